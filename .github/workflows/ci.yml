name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
          # `make semver` reads the released commit.
          fetch-depth: 0
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: /home/runner/.local/bin/micromamba
      - run: rustup toolchain install 1.95.0 --component clippy,rustfmt && rustup default 1.95.0
      - uses: Swatinem/rust-cache@v2
      - run: .ci/run
