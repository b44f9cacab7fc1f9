#!/usr/bin/env bash
# Unpacks the released command of this checkout's version, once its checksum is verified.
# Usage: install.sh FOLDER
set -euo pipefail
here=$(dirname "$0")
# shellcheck source=scripts/action/common.sh
source "$here/common.sh"

folder=$1
version=$("$here/../version.sh")

case $RUNNER_OS-$RUNNER_ARCH in
  Linux-X64) target=x86_64-unknown-linux-musl ;;
  Linux-ARM64) target=aarch64-unknown-linux-musl ;;
  macOS-X64) target=x86_64-apple-darwin ;;
  macOS-ARM64) target=aarch64-apple-darwin ;;
  Windows-X64) target=x86_64-pc-windows-msvc ;;
  *) fail "No release is built for $RUNNER_OS on $RUNNER_ARCH." ;;
esac
archive=statusguard-$version-$target.tar.gz

[[ -n $INPUT_RELEASE_URL$ACTION_REPOSITORY ]] || fail "An action that is used by its path needs release-url."
release=${INPUT_RELEASE_URL:-$GITHUB_SERVER_URL/$ACTION_REPOSITORY/releases/download/v$version}

download() {
  curl --fail --silent --show-error --location --retry 3 --output "$folder/$1" --url "${release%/}/$1" ||
    fail "Cannot download $1 of release v$version."
}

download "$archive"
expected=$INPUT_SHA256
if [[ -z $expected ]]; then
  download SHA256SUMS
  expected=$(awk -v name="$archive" '$2 == name { print $1 }' "$folder/SHA256SUMS")
  [[ -n $expected ]] || fail "SHA256SUMS does not list $archive."
fi
actual=$(sha256 <"$folder/$archive")
[[ $actual == "$expected" ]] || fail "$archive has the checksum $actual, which is not the expected one."

(cd "$folder" && tar -xzf "$archive")
