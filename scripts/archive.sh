#!/usr/bin/env bash
# Builds the command for one target, packs it, and prints the archive's path.
# Usage: scripts/archive.sh TARGET FOLDER
set -euo pipefail
cd "$(dirname "$0")/.."

target=$1
archive=$2/statusguard-$(scripts/version.sh)-$target.tar.gz
programs=(statusguard kubectl-statusguard)
[[ $target != *-windows-* ]] || programs=("${programs[@]/%/.exe}")

# The C code of ring and mimalloc calls only what glibc and musl have alike, so the machine's own
# compiler does in place of musl-gcc.
[[ $target != *-musl ]] || export "CC_${target//-/_}=cc" "CFLAGS_${target//-/_}=-U_FORTIFY_SOURCE"

scripts/tools.sh "$target" >&2
scripts/reproducibly.sh cargo build --locked --release --package statusguard-cli --target "$target"
mkdir -p "$2"
tar -czf "$archive" LICENSE -C "${CARGO_TARGET_DIR:-target}/$target/release" "${programs[@]}"
echo "$archive"
