#!/usr/bin/env bash
# Fails if a program written against the released libraries would no longer compile.
set -euo pipefail
cd "$(dirname "$0")/.."

releases=(2a9e0dfcba9f715edd7b5fe5db6d9ab98e705571 8e5cdb74cb5a59e1aa03015c8e2382f91756a171)
libraries=(statusguard statusguard-kube statusguard-offline)
mkdir -p "${CARGO_TARGET_DIR:-target}/semver"
work=$(cd "${CARGO_TARGET_DIR:-target}/semver" && pwd)

has_commit() { git cat-file -e "$1^{commit}" 2>/dev/null; }

for release in "${releases[@]}"; do
  if ! has_commit "$release" && ! { git fetch --quiet --no-tags origin "$release" && has_commit "$release"; }; then
    echo "The released commit $release is not in this clone, and origin did not give it." >&2
    echo "Fetch the whole history (git fetch --unshallow), and run this again." >&2
    exit 1
  fi
done

# cargo-semver-checks would build each library by itself, against the newest dependencies. This
# builds each side once, from its own lock file, and the sides share the dependencies' build.
# Usage: describe_api CHECKOUT NAME
describe_api() (
  cd "$1"
  export CARGO_TARGET_DIR=$work/build CARGO_BUILD_BUILD_DIR=$work/build RUSTC_BOOTSTRAP=1
  export RUSTDOCFLAGS="-Z unstable-options --output-format=json --document-private-items --document-hidden-items --cap-lints=allow"
  # The sides' crates have the same names and versions, so cargo would take one's build for another's.
  cargo clean --locked --quiet "${libraries[@]/#/--package=}"
  rm -rf "$work/build/doc" "${work:?}/$2"
  cargo doc --locked --quiet --no-deps --lib --all-features "${libraries[@]/#/--package=}"
  mv "$work/build/doc" "$work/$2"
)

describe_api . current
status=0
for release in "${releases[@]}"; do
  rm -rf "$work/source"
  mkdir -p "$work/source"
  git archive "$release" | tar -x -C "$work/source"
  describe_api "$work/source" "$release"
  for library in "${libraries[@]}"; do
    echo "== $library, against ${release:0:7}"
    api=${library//-/_}.json
    # Additions pass and breaks fail, whatever the version numbers say.
    cargo semver-checks --release-type minor \
      --baseline-rustdoc "$work/$release/$api" --current-rustdoc "$work/current/$api" || status=1
  done
done
exit $status
