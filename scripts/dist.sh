#!/usr/bin/env bash
# Gathers a release in dist/. Run it through `make dist`.
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/reproducibly.sh cargo build --locked --release --package statusguard-cli
command=${CARGO_TARGET_DIR:-target}/release/statusguard
version=$("$command" --version)
host=$(rustc --version --verbose | sed -n 's/^host: //p')

rm -rf dist
mkdir dist
cp annotated-policy.wasm artifacthub-pkg.yml settings.schema.json dist
tar -czf "dist/statusguard-${version##* }-$host.tar.gz" LICENSE -C "$(dirname "$command")" \
  statusguard kubectl-statusguard
npm pack --silent --pack-destination dist ./pkg

cd dist
if command -v sha256sum >/dev/null; then sums=$(sha256sum -- *); else sums=$(shasum -a 256 -- *); fi
tee SHA256SUMS <<<"$sums"
