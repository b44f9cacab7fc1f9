#!/usr/bin/env bash
# Prints the krew manifest for the archives that a SHA256SUMS file lists.
# Usage: scripts/krew-manifest.sh SHA256SUMS RELEASE_URL
set -euo pipefail

version=$("$(dirname "$0")/version.sh")

cat <<YAML
apiVersion: krew.googlecontainertools.github.com/v1alpha2
kind: Plugin
metadata:
  name: statusguard
spec:
  version: v$version
  shortDescription: Check OpenShift changes before you apply them
  description: |
    Checks OpenShift and KubeVirt manifests, says what a change will reboot,
    and says whether an update of the cluster will finish.
  platforms:
YAML

while read -r sum file; do
  program=kubectl-statusguard
  case $file in
    *-linux-*.tar.gz) os=linux ;;
    *-darwin.tar.gz) os=darwin ;;
    *-windows-*.tar.gz) os=windows program+=.exe ;;
    *) continue ;;
  esac
  case $file in
    *-x86_64-*) arch=amd64 ;;
    *-aarch64-*) arch=arm64 ;;
    *) continue ;;
  esac
  cat <<YAML
    - selector:
        matchLabels: {os: $os, arch: $arch}
      uri: "$2/$file"
      sha256: "$sum"
      bin: $program
      files:
        - {from: $program, to: .}
        - {from: LICENSE, to: .}
YAML
done <"$1"
