#!/usr/bin/env bash
# Builds the npm package into pkg/. Run it through `make npm`.
set -euo pipefail
cd "$(dirname "$0")/.."

# The package has a TypeScript layer and a package.json of its own, so wasm-pack writes only the glue.
scripts/reproducibly.sh wasm-pack build crates/js --mode no-install --target web --profile npm \
  --no-opt --no-pack --out-dir ts/wasm --out-name statusguard -- --locked

rm -rf pkg
crates/js/node_modules/.bin/tsc --project crates/js
mkdir pkg/wasm
cp crates/js/ts/wasm/{statusguard.js,statusguard_bg.wasm} pkg/wasm
cp crates/js/{package.json,README.md} LICENSE pkg
(cd pkg && npm pkg delete private scripts devDependencies)
