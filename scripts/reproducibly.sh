#!/usr/bin/env bash
# Runs a build command so that no path of this machine ends up in what it builds.
set -euo pipefail
cd "$(dirname "$0")/.."

# The registry's folder must exist before it can be named.
cargo metadata --locked --format-version 1 >/dev/null
flags=()
for registry in "${CARGO_HOME:-$HOME/.cargo}"/registry/src/*; do
  flags+=("--remap-path-prefix=$registry=/crates")
done
# With the rust-src component, the standard library's paths would point into the toolchain.
commit=$(rustc --version --verbose | sed -n 's/^commit-hash: //p')
flags+=("--remap-path-prefix=$(rustc --print sysroot)/lib/rustlib/src/rust=/rustc/$commit")

CARGO_ENCODED_RUSTFLAGS=$(IFS=$'\x1f'; echo "${flags[*]}") exec "$@"
