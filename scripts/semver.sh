#!/usr/bin/env bash
# Fails if a program written against the released libraries would no longer compile.
set -euo pipefail
cd "$(dirname "$0")/.."

released=2a9e0dfcba9f715edd7b5fe5db6d9ab98e705571
libraries=(statusguard statusguard-kube statusguard-offline)
mkdir -p "${CARGO_TARGET_DIR:-target}/semver"
work=$(cd "${CARGO_TARGET_DIR:-target}/semver" && pwd)

has_release() { git cat-file -e "$released^{commit}" 2>/dev/null; }

if ! has_release && ! { git fetch --quiet --no-tags origin "$released" && has_release; }; then
  echo "The released commit $released is not in this clone, and origin did not give it." >&2
  echo "Fetch the whole history (git fetch --unshallow), and run this again." >&2
  exit 1
fi

# cargo-semver-checks would build each library by itself, against the newest dependencies. This
# builds each side once, from its own lock file.
# Usage: describe_api CHECKOUT TARGET_DIR
describe_api() (
  cd "$1"
  export CARGO_TARGET_DIR=$2 CARGO_BUILD_BUILD_DIR=$2 RUSTC_BOOTSTRAP=1
  export RUSTDOCFLAGS="-Z unstable-options --output-format=json --document-private-items --document-hidden-items --cap-lints=allow"
  cargo doc --locked --quiet --no-deps --lib --all-features "${libraries[@]/#/--package=}"
)

rm -rf "$work/source"
mkdir -p "$work/source"
git archive "$released" | tar -x -C "$work/source"
describe_api "$work/source" "$work/released"
describe_api . "$work/current"

status=0
for library in "${libraries[@]}"; do
  echo "== $library"
  api=doc/${library//-/_}.json
  # Additions pass and breaks fail, whatever the version numbers say.
  cargo semver-checks --release-type minor \
    --baseline-rustdoc "$work/released/$api" --current-rustdoc "$work/current/$api" || status=1
done
exit $status
