#!/usr/bin/env bash
# Runs a command that runs tests, and then says how many of them were ignored, and why.
# Usage: scripts/count-ignored.sh COMMAND...
set -euo pipefail

log=$(mktemp)
trap 'rm -f "$log"' EXIT

status=0
"$@" | tee "$log" || status=$?

# Rust's harness and scripts/bats.sh print the first two forms, and Node's the third.
reasons=$(sed -n -E \
  -e 's/^test .* \.\.\. ignored, (.*)/\1/p' \
  -e 's/^test .* \.\.\. ignored$/gives no reason/p' \
  -e 's/^ *﹣ .* # (.*)/\1/p' "$log")

echo
if [[ -z $reasons ]]; then
  echo "Ignored tests: 0"
else
  echo "Ignored tests: $(grep -c '' <<<"$reasons")"
  sort <<<"$reasons" | uniq -c | sort -rn
fi
exit "$status"
