SHELL := bash
.SHELLFLAGS := -euo pipefail -c
.DELETE_ON_ERROR:
.NOTPARALLEL:

TARGET := $(or $(CARGO_TARGET_DIR),target)
TOOL_GROUPS := control-plane renderers kubewarden node wasm-pack wasm-bindgen binaryen linters cargo-deny bats opa dump-readers cargo-fuzz
export PATH := $(subst bin $(CURDIR),bin:$(CURDIR),$(TOOL_GROUPS:%=$(CURDIR)/.tools/%/bin)):$(PATH)
COMMAND := $(abspath $(TARGET))/debug/statusguard
NEED := scripts/tools.sh
WASI := --locked --profile policy --target wasm32-wasip1
WASI_BUILD := scripts/reproducibly.sh cargo build $(WASI)
# At opt-level "z", even a comparison of two strings is a call. This costs 9 KiB, and saves 6% of the fuel.
INLINE_SMALL_FUNCTIONS := -C llvm-args=-inline-threshold=25
# The module is stripped, so it does not say which features it uses.
WASM_OPT := wasm-opt -Oz $(addprefix --enable-,simd bulk-memory sign-ext nontrapping-float-to-int reference-types multivalue)
XTASK = cargo run --locked --quiet --package xtask --
BENCH := BUILD_DIR=$(abspath $(TARGET)) cargo bench --locked --workspace --profile dev --bench policy --
MODULE_COMPONENT := deploy/components/module/kustomization.yaml
FUZZ_SECONDS ?= 600
# When this changes, cargo compiles the tests again, and `#[needs]` sees what has come or gone.
export OPTIONAL_TEST_INPUTS := $(wildcard ../shared/*/ .tools/kubewarden/bin/*) $(shell command -v kwctl policy-server)

.PHONY: address push demo test e2e-tests rust-tests test-binaries bats npm npm-test lint advisories fmt generate bench budgets fuzz dist release-check clean
# Cargo knows best when these are out of date.
.PHONY: policy.wasm annotated-policy.wasm

policy.wasm:
	@$(NEED) wasm32-wasip1 binaryen
	scripts/reproducibly.sh cargo rustc $(WASI) --package statusguard-policy -- $(INLINE_SMALL_FUNCTIONS)
	$(WASM_OPT) $(TARGET)/wasm32-wasip1/policy/statusguard_policy.wasm --output $@

annotated-policy.wasm: policy.wasm
ifneq ($(shell command -v kwctl),)
	kwctl annotate --metadata-path policy-metadata.yml --usage-path README.md --output-path $@ $<
else
	$(XTASK) annotate $< $@
endif

# Sets the module's address in policy-metadata.yml, and in the two files that repeat it.
address:
	@test -n "$${OCI_URL:-}" || { echo "usage: make address OCI_URL=REGISTRY/REPOSITORY" >&2; exit 2; }
	perl -pi -e 's/(policy\.ociUrl: ).*/$$1$$ENV{OCI_URL}/' policy-metadata.yml
	$(XTASK) generate artifacthub-pkg.yml $(MODULE_COMPONENT)

push: annotated-policy.wasm
	kwctl push annotated-policy.wasm "$$(grep -o 'registry://.*' $(MODULE_COMPONENT))"

demo: policy.wasm
	cargo run --locked --package statusguard-demo

# Every other host build says --workspace, so that they share one build of the dependencies.
test:
	@scripts/count-ignored.sh $(MAKE) --no-print-directory rust-tests bats npm-test

e2e-tests:
	@scripts/count-ignored.sh $(MAKE) --no-print-directory rust-tests bats ONLY="--test e2e"

# By itself, xtask would build its dependencies a second time, with other features.
# The baselines have no tests, and would build the Kubewarden SDK for this machine.
rust-tests: XTASK = $(TARGET)/debug/xtask
rust-tests: test-binaries annotated-policy.wasm
	cargo test --locked --workspace --exclude statusguard-baselines $(ONLY)

# `#[needs]` looks for the tools as the tests are compiled.
test-binaries:
	@$(NEED) control-plane renderers
	cargo build --locked --workspace --tests

bats: test-binaries annotated-policy.wasm
	@$(NEED) bats
	STATUSGUARD=$(COMMAND) scripts/bats.sh e2e-tests/*.bats

npm:
	@$(NEED) wasm32-unknown-unknown node wasm-pack wasm-bindgen
	scripts/build-npm.sh

# The package must answer as the command does.
npm-test: npm test-binaries
	STATUSGUARD=$(COMMAND) npm --prefix crates/js test

lint: npm
	@$(NEED) linters cargo-deny
	cargo fmt --all --check
	cargo clippy --locked --workspace --all-targets -- -D warnings
	cargo clippy --locked --package statusguard-policy --package statusguard-core --no-default-features -- -D warnings
	cargo deny --locked --workspace check licenses sources bans
	RUSTDOCFLAGS="-D warnings" cargo doc --locked --workspace --no-deps
	shellcheck .ci/run scripts/*.sh scripts/action/*.sh e2e-tests/*.bats e2e-tests/stand-ins/*
	actionlint .github/workflows/*.yml
	opa check --strict bench/policy.rego
	opa fmt --fail --list bench/policy.rego
	npm --prefix crates/js run lint

# It fetches RustSec's database, and can begin to fail with no change here, so it is not in `lint`.
advisories:
	@$(NEED) cargo-deny
	cargo deny --locked --workspace check advisories

fmt:
	cargo fmt --all

generate:
	$(XTASK) generate
	cargo run --locked --quiet --package statusguard-types

bench: annotated-policy.wasm
	@$(NEED) opa dump-readers renderers
	$(WASI_BUILD) --package statusguard-baselines --examples
	scripts/reproducibly.sh cargo build --locked --release --package statusguard-cli
	$(BENCH) $(ONLY)

budgets: policy.wasm
	$(WASI_BUILD) --package statusguard-baselines --example stock
	$(BENCH) budgets

fuzz:
	@$(NEED) cargo-fuzz
	scripts/fuzz.sh $(FUZZ_SECONDS) $(ONLY)

dist: annotated-policy.wasm npm
	scripts/dist.sh

release-check:
	scripts/release-check.sh

clean:
	cargo clean
	rm -rf dist pkg policy.wasm annotated-policy.wasm crates/js/ts/wasm
