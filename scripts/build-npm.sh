#!/usr/bin/env bash
# Builds the npm package into pkg/. Run it through `make npm`.
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/reproducibly.sh cargo build --locked --profile npm --target wasm32-unknown-unknown --package statusguard-js
cargo run --locked --package statusguard-bindgen --features glue -- \
  "${CARGO_TARGET_DIR:-target}/wasm32-unknown-unknown/npm/statusguard_js.wasm" crates/js/ts/wasm

rm -rf pkg
crates/js/node_modules/.bin/tsc --project crates/js
mkdir pkg/wasm
cp crates/js/ts/wasm/{statusguard.js,statusguard_bg.wasm} pkg/wasm
cp crates/js/{package.json,README.md} LICENSE pkg
(cd pkg && npm pkg delete private scripts devDependencies)
