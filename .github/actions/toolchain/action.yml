name: Toolchain
description: Installs Rust, micromamba and kwctl. The Makefile installs the other tools.
runs:
  using: composite
  steps:
    - uses: mamba-org/setup-micromamba@add3a49764cedee8ee24e82dfde87f5bc2914462 # v2.0.7
      with:
        micromamba-binary-path: /home/runner/.local/bin/micromamba
    - uses: kubewarden/github-actions/kwctl-installer@143b9e4b11ddc47370482267383586e6f1bc7efe # v7.0.1
      with:
        kwctl-version: latest
    # Without kwctl on PATH its tests would be ignored, and the job would pass.
    - run: kwctl --version
      shell: bash
    - run: rustup toolchain install 1.95.0 --component clippy,rustfmt && rustup default 1.95.0
      shell: bash
