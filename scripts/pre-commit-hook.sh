#!/usr/bin/env bash
# The pre-commit hook. On its first run it builds the command, inside pre-commit's own clone of
# this repository, so each pinned revision gets its own.
set -euo pipefail

checkout=$(cd "$(dirname "$0")/.." && pwd)
installed=$checkout/.tools/hook

if [[ ! -x $installed/bin/statusguard ]]; then
  if ! command -v cargo >/dev/null; then
    echo "error: the statusguard hook builds its command with cargo; install Rust from https://rustup.rs" >&2
    exit 2
  fi
  build=$(mktemp -d)
  trap 'rm -rf "$build"' EXIT
  (cd "$checkout" && cargo install --quiet --locked --path crates/cli --bin statusguard \
    --root "$installed" --target-dir "$build")
fi
"$installed/bin/statusguard" check --as-found "$@"
