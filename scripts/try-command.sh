#!/usr/bin/env bash
# Runs each job of an installed command once, outside the checkout and with nothing on its PATH.
# Usage: scripts/try-command.sh ABSOLUTE_PATH
set -euo pipefail

command=$1
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cp "$(dirname "$0")"/../examples/*.yaml "$folder"
cd "$folder"

# Usage: expect EXIT_CODE TEXT ARGUMENT...
expect() {
  local output status=0
  output=$(PATH='' "$command" "${@:3}") || status=$?
  if [[ $status != "$1" || $output != *"$2"* ]]; then
    echo "statusguard ${*:3} should exit with $1 and print $2. It exited with $status:" >&2
    echo "$output" >&2
    exit 1
  fi
}

expect 1 '[update-downgrade]' check downgrade.yaml --old cluster.yaml
expect 1 /etc/chrony.conf plan idle-cluster.yaml --apply chrony.yaml --fail-on-reboot
expect 1 '"deny"' preflight troubled-cluster.yaml --format json
expect 0 'kind: PolicyServer' manifests --module registry.example/statusguard:v1
