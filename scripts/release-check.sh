#!/usr/bin/env bash
# The slow checks of the committed tree: reproducing the module, and installing the command.
set -euo pipefail
cd "$(dirname "$0")/.."

checkout=$PWD
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
unset CARGO_TARGET_DIR

echo "== Two builds of the module from different folders are identical"
for folder in one another/folder; do
  git clone --quiet "$checkout" "$scratch/$folder"
  make --directory "$scratch/$folder" annotated-policy.wasm
done
for module in policy.wasm annotated-policy.wasm; do
  cmp "$scratch/one/$module" "$scratch/another/folder/$module"
done
if grep --quiet --fixed-strings -e "$scratch" -e "${CARGO_HOME:-$HOME/.cargo}" "$scratch/one/policy.wasm"; then
  echo "policy.wasm holds a path of this machine" >&2
  exit 1
fi

# Outside the checkout, its .cargo/config.toml does not apply.
cd "$scratch"
export CARGO_TARGET_DIR=$scratch/target
# These only show that it installs, so they are not optimised, and share their dependencies.
export CARGO_PROFILE_DEV_DEBUG=false

echo "== The command installs from a git URL"
cargo install --debug --locked --root from-git --git "file://$scratch/one" statusguard-cli
"$checkout/scripts/try-command.sh" "$scratch/from-git/bin/statusguard"

echo "== The crates package, and the command installs from them"
libraries=(statusguard-json statusguard-core statusguard statusguard-install statusguard-offline)
(cd one && cargo package --locked --no-verify "${libraries[@]/#/--package=}" \
  --package=statusguard-kube --package=statusguard-cli)
mkdir crates
for crate in target/package/*.crate; do tar -xzf "$crate" -C crates; done
patches=()
for library in "${libraries[@]}"; do
  patches+=(--config "patch.crates-io.$library.path='$(echo "$scratch/crates/$library"-[0-9]*)'")
done
cargo install --debug --root from-crates --path crates/statusguard-cli-* "${patches[@]}"
"$checkout/scripts/try-command.sh" "$scratch/from-crates/bin/statusguard"
(cd crates/statusguard-kube-* && cargo check --examples "${patches[@]:0:6}")

echo "== All release checks passed"
