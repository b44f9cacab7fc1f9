#!/usr/bin/env bash
# Runs bats. TAP calls a skipped test "ok", so this words those as Rust's harness does.
set -euo pipefail

bats --tap "$@" | sed -E 's/^ok [0-9]+ (.*) # skip (.*)/test \1 ... ignored, \2/'
