# shellcheck shell=bash

# Ends the step as the command ends on bad input. No text of a pull request goes in here.
fail() {
  echo "::error title=statusguard::$1" >&2
  exit 2
}

# The checksum of standard input. macOS has no sha256sum.
sha256() {
  if command -v sha256sum >/dev/null; then sha256sum; else shasum -a 256; fi | cut -d ' ' -f 1
}
