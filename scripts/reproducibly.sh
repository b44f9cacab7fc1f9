#!/usr/bin/env bash
# Runs cargo, or a command that ends in its arguments, so that no path of this machine is in its output.
set -euo pipefail
cd "$(dirname "$0")/.."

# The registry's folder must exist before it can be named.
cargo metadata --locked --format-version 1 >/dev/null
flags=
for registry in "${CARGO_HOME:-$HOME/.cargo}"/registry/src/*; do
  flags+="'--remap-path-prefix=$registry=/crates',"
done
# With the rust-src component, the standard library's paths would point into the toolchain.
commit=$(rustc --version --verbose | sed -n 's/^commit-hash: //p')
flags+="'--remap-path-prefix=$(rustc --print sysroot)/lib/rustlib/src/rust=/rustc/$commit'"

# This adds to the flags in .cargo/config.toml. Either variable would replace both.
unset RUSTFLAGS CARGO_ENCODED_RUSTFLAGS
config=(--config "target.'cfg(all())'.rustflags=[$flags]")
if [[ $1 == cargo ]]; then exec cargo "${config[@]}" "${@:2}"; else exec "$@" "${config[@]}"; fi
