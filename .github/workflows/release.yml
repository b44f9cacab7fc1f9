name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  ci:
    uses: ./.github/workflows/ci.yml

  command:
    strategy:
      matrix:
        # `make dist` builds the one for Linux on x86-64.
        include:
          - {runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-musl}
          - {runner: macos-latest, target: aarch64-apple-darwin}
          - {runner: macos-latest, target: x86_64-apple-darwin}
          - {runner: windows-latest, target: x86_64-pc-windows-msvc}
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 45
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@11d5960a326750d5838078e36cf38b85af677262 # v4.4.0
        with:
          persist-credentials: false
      - run: rustup toolchain install 1.95.0 && rustup default 1.95.0
      - run: scripts/archive.sh "$TARGET" archives
        env:
          TARGET: ${{ matrix.target }}
          # Git's bash on Windows would rewrite the paths in rustc's flags.
          MSYS2_ARG_CONV_EXCL: target.
      - uses: actions/upload-artifact@ea165f8d65b6e75b540449e92b4886f43607fa02 # v4.6.2
        with:
          name: ${{ matrix.target }}
          path: archives
          if-no-files-found: error

  release:
    needs: [ci, command]
    runs-on: ubuntu-latest
    timeout-minutes: 60
    permissions:
      contents: write
      packages: write
    steps:
      - uses: actions/checkout@11d5960a326750d5838078e36cf38b85af677262 # v4.4.0
        with:
          persist-credentials: false
      - name: Check that the tag is the project's version
        run: test "$GITHUB_REF_NAME" = "v$(scripts/version.sh)"
      - uses: ./.github/actions/toolchain
      - uses: actions/download-artifact@d3f86a106a0bac45b974a628896c90dbdf5c8093 # v4.3.0
        with:
          path: ${{ runner.temp }}/archives
          merge-multiple: true
      - run: make release-check
      - name: Build the release, with this repository's addresses
        run: |
          make address OCI_URL="ghcr.io/${GITHUB_REPOSITORY,,}"
          export ARCHIVES=$RUNNER_TEMP/archives
          export RELEASE_URL=$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/releases/download/$GITHUB_REF_NAME
          make dist
      - name: Push the module, and draft the release
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<<"$GH_TOKEN"
          kwctl push dist/annotated-policy.wasm "registry://ghcr.io/${GITHUB_REPOSITORY,,}:$GITHUB_REF_NAME"
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes dist/*
