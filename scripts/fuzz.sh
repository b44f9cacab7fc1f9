#!/usr/bin/env bash
# Usage: scripts/fuzz.sh SECONDS [TARGET...]
set -euo pipefail
cd "$(dirname "$0")/.."

seconds=$1
shift
(($#)) || set -- request settings manifest preflight

for target; do
  corpus=fuzz/corpus/$target
  mkdir -p "$corpus"
  case $target in
    request) cp e2e-tests/cases/*.json "$corpus" ;;
    settings) cp fuzz/seeds/settings.* "$corpus" ;;
    manifest) cp examples/*.yaml fuzz/seeds/manifest.* "$corpus" ;;
    preflight) cp examples/*cluster.yaml examples/alerts.json "$corpus" ;;
  esac
  # The sanitizers need nightly Rust, and the crates under test have no unsafe code.
  cargo fuzz run --sanitizer none --debug-assertions "$target" "$corpus" -- \
    -max_total_time="$seconds" -max_len=12000 -timeout=10 -print_final_stats=1
done
