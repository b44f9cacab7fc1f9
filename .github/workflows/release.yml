name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  ci:
    uses: ./.github/workflows/ci.yml

  release:
    needs: ci
    runs-on: ubuntu-latest
    timeout-minutes: 60
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - name: Check that the tag is the policy's version
        run: 'grep --fixed-strings --line-regexp "version: ${GITHUB_REF_NAME#v}" artifacthub-pkg.yml'
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: /home/runner/.local/bin/micromamba
      - run: rustup toolchain install 1.95.0 && rustup default 1.95.0
      - run: make release-check dist
      - name: Draft the release
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes dist/*
