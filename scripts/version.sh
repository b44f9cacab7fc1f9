#!/usr/bin/env bash
# Prints the project's version, and needs no Rust.
set -euo pipefail

sed -n 's/^version = "\(.*\)".*/\1/p' "$(dirname "$0")/../Cargo.toml"
