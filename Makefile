SHELL := bash
.SHELLFLAGS := -euo pipefail -c
.DELETE_ON_ERROR:
.NOTPARALLEL:

TARGET := $(or $(CARGO_TARGET_DIR),target)
TOOL_GROUPS := control-plane wasm-bindgen wasm-pack node linters bats opa cargo-fuzz semver-checks
export PATH := $(subst bin $(CURDIR),bin:$(CURDIR),$(TOOL_GROUPS:%=$(CURDIR)/.tools/%/bin)):$(PATH)
NEED := scripts/tools.sh
WASI_BUILD := scripts/reproducibly.sh cargo build --locked --profile policy --target wasm32-wasip1
FUZZ_SECONDS ?= 600

.PHONY: push demo test e2e-tests bats npm npm-test lint semver fmt generate bench fuzz dist release-check clean
# Cargo knows best when these are out of date.
.PHONY: policy.wasm annotated-policy.wasm

policy.wasm:
	@$(NEED) wasm32-wasip1
	$(WASI_BUILD) --package statusguard-policy
	cp $(TARGET)/wasm32-wasip1/policy/statusguard_policy.wasm $@

annotated-policy.wasm: policy.wasm
ifneq ($(shell command -v kwctl),)
	kwctl annotate --metadata-path policy-metadata.yml --usage-path README.md --output-path $@ $<
else
	cargo run --locked --quiet --package xtask -- annotate $< $@
endif

# Pushes to the address in policy-metadata.yml, which `generate` copies into deploy/.
push: generate annotated-policy.wasm
	kwctl push annotated-policy.wasm "$$(grep -o 'registry://.*' deploy/components/module/kustomization.yaml)"

demo: policy.wasm
	cargo run --locked --package statusguard-demo

# Every other host build says --workspace, so that they share one build of the dependencies.
test: annotated-policy.wasm
	@$(NEED) control-plane
	cargo test --locked --workspace
	@$(MAKE) --no-print-directory --assume-old=annotated-policy.wasm bats npm-test

e2e-tests: annotated-policy.wasm bats
	@$(NEED) control-plane
	cargo build --locked --workspace --tests
	cargo test --locked --workspace --test e2e

bats: annotated-policy.wasm
ifneq ($(shell command -v kwctl),)
	@$(NEED) bats control-plane
	bats e2e-tests/e2e.bats
else
	@echo "*** SKIPPED the bats suite: kwctl is not on PATH ***" >&2
endif

npm:
	@$(NEED) wasm32-unknown-unknown wasm-pack node
	scripts/build-npm.sh

# The package must answer as the command does.
npm-test: npm
	cargo build --locked --workspace --tests
	STATUSGUARD=$(abspath $(TARGET))/debug/statusguard npm --prefix crates/js test

lint: npm
	@$(NEED) linters
	cargo fmt --all --check
	cargo clippy --locked --workspace --all-targets -- -D warnings
	cargo clippy --locked --package statusguard-policy --package statusguard --no-default-features -- -D warnings
	RUSTDOCFLAGS="-D warnings" cargo doc --locked --workspace --no-deps
	shellcheck .ci/run scripts/*.sh e2e-tests/*.bats
	actionlint .github/workflows/*.yml
	opa check --strict bench/policy.rego
	opa fmt --fail --list bench/policy.rego
	npm --prefix crates/js run lint

semver:
	@$(NEED) semver-checks
	scripts/semver.sh

fmt:
	cargo fmt --all

generate:
	cargo run --locked --quiet --package xtask -- generate

bench: annotated-policy.wasm
	@$(NEED) opa
	$(WASI_BUILD) --package statusguard-baselines --examples
	scripts/reproducibly.sh cargo build --locked --release --package statusguard-cli
	BUILD_DIR=$(abspath $(TARGET)) cargo bench --locked --workspace --profile dev --bench policy -- $(ONLY)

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
