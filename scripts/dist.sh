#!/usr/bin/env bash
# Gathers a release in dist/, with the command for this machine. Run it through `make dist`.
# ARCHIVES may name a folder with the archives of other machines, and RELEASE_URL the address from
# which these files will be served.
set -euo pipefail
cd "$(dirname "$0")/.."

host=$(rustc --version --verbose | sed -n 's/^host: //p')
module=$(grep -o 'registry://.*' deploy/components/module/kustomization.yaml)

rm -rf dist
mkdir dist
[[ -z ${ARCHIVES:-} ]] || cp "$ARCHIVES"/*.tar.gz dist
cp annotated-policy.wasm artifacthub-pkg.yml settings.schema.json dist
npm pack --silent --pack-destination dist ./pkg

# On Linux it is static, so that it runs on any distribution.
archive=$(scripts/archive.sh "${host/%-linux-gnu/-linux-musl}" dist)
unpacked=$(mktemp -d)
trap 'rm -rf "$unpacked"' EXIT
tar -xzf "$archive" -C "$unpacked"
scripts/try-command.sh "$unpacked/statusguard"
for mode in warn enforce; do
  "$unpacked/statusguard" manifests --module "$module" --mode $mode >dist/statusguard-$mode.yaml
done

checksums() (
  cd dist
  if command -v sha256sum >/dev/null; then sha256sum -- *; else shasum -a 256 -- *; fi
)
sums=$(checksums)
scripts/krew-manifest.sh <(echo "$sums") "${RELEASE_URL:-file://$PWD/dist}" >dist/statusguard-krew.yaml
sums=$(checksums)
tee dist/SHA256SUMS <<<"$sums"
