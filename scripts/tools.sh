#!/usr/bin/env bash
# Installs what a make target lacks into .tools/, or says what to install.
# Usage: scripts/tools.sh GROUP...   The Makefile puts .tools/*/bin on PATH.
set -euo pipefail
cd "$(dirname "$0")/.."

have() {
  local program
  for program; do command -v "$program" >/dev/null || return 1; done
}

from_conda_forge() {
  local group=$1 installer
  shift
  for installer in micromamba mamba conda; do
    if have "$installer"; then
      echo "Installing $* from conda-forge into .tools/$group" >&2
      rm -rf ".tools/$group"
      "$installer" create --yes --quiet --prefix "$PWD/.tools/$group" \
        --override-channels --channel conda-forge "$@" >&2
      return
    fi
  done
  echo "This needs the programs in these conda-forge packages on PATH: $*" >&2
  echo "Install them, or install micromamba (or mamba, or conda) and run this again." >&2
  exit 1
}

rust_target() {
  [[ -d "$(rustc --print sysroot)/lib/rustlib/$1" ]] && return
  have rustup || { echo "Install Rust's standard library for $1, or install rustup." >&2; exit 1; }
  rustup target add "$1"
}

node_modules() {
  [[ crates/js/node_modules/.package-lock.json -nt crates/js/package-lock.json ]] ||
    (cd crates/js && PATH="$OLDPWD/.tools/node/bin:$PATH" npm ci --no-audit --no-fund)
}

# The command must have the version of the library. Without it, wasm-pack would download one.
wasm_bindgen() {
  local version
  version=$(cargo pkgid --locked wasm-bindgen | sed 's/.*@//')
  [[ $(wasm-bindgen --version 2>/dev/null) == "wasm-bindgen $version" ]] ||
    CARGO_PROFILE_DEV_DEBUG=false cargo install --debug --root .tools/wasm-bindgen \
      --no-default-features --bin wasm-bindgen --version "$version" wasm-bindgen-cli
}

for group; do
  case $group in
    wasm32-* | x86_64-* | aarch64-*) rust_target "$group" ;;
    control-plane)
      have etcd kube-apiserver kube-controller-manager kube-scheduler kubectl jq ||
        from_conda_forge "$group" etcd kubernetes-server kubernetes-client jq
      ;;
    renderers) have kustomize helm || from_conda_forge "$group" kustomize kubernetes-helm ;;
    dump-readers) have jq yq || from_conda_forge "$group" jq go-yq ;;
    wasm-pack | cargo-deny) have "$group" || from_conda_forge "$group" "$group" ;;
    wasm-bindgen) wasm_bindgen ;;
    # Another version gives another module.
    binaryen) [[ $(wasm-opt --version 2>/dev/null) == "wasm-opt version 121"* ]] || from_conda_forge "$group" binaryen=121 ;;
    node)
      have node npm || from_conda_forge "$group" nodejs
      node_modules
      ;;
    linters)
      { cargo fmt --version && cargo clippy --version; } >/dev/null 2>&1 || rustup component add rustfmt clippy
      have shellcheck actionlint opa || from_conda_forge "$group" shellcheck actionlint opa
      ;;
    bats) have bats || from_conda_forge "$group" bats-core ;;
    opa) have opa || from_conda_forge "$group" opa ;;
    cargo-fuzz) have cargo-fuzz || cargo install --debug --locked --root .tools/cargo-fuzz cargo-fuzz ;;
    *) echo "unknown group of tools: $group" >&2; exit 2 ;;
  esac
done
