#!/usr/bin/env bash
# Builds the npm package into pkg/. Run it through `make npm`.
set -euo pipefail
cd "$(dirname "$0")/.."

# no-install keeps wasm-pack from downloading its helpers.
scripts/reproducibly.sh wasm-pack --quiet build crates/js --mode no-install --no-opt --no-pack \
  --target web --profile npm --out-dir ts/wasm --out-name statusguard -- --locked

rm -rf pkg
crates/js/node_modules/.bin/tsc --project crates/js
mkdir pkg/wasm
cp crates/js/ts/wasm/{statusguard.js,statusguard_bg.wasm} pkg/wasm
cp crates/js/{package.json,README.md} LICENSE pkg
(cd pkg && npm pkg delete private scripts devDependencies)
