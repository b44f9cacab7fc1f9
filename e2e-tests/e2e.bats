#!/usr/bin/env bats
# kwctl on the annotated module. Run it through `make e2e-tests`.

bats_require_minimum_version 1.5.0

setup() {
  command -v kwctl >/dev/null || skip "needs kwctl"
  cd "$BATS_TEST_DIRNAME/.." || return
}

# Usage: judge CASE [SETTINGS]
judge() {
  kwctl run --sigstore-trust-config examples/no-trust-root.json \
    --request-path "e2e-tests/cases/$1.json" --settings-json "${2:-null}" annotated-policy.wasm
}

# kwctl exits with 0 on a denial too, so the answer is in its output.
answer_has() {
  echo "$output"
  jq --exit-status "$1" <<<"$output"
}

@test "denies status on the main resource, and says what to do" {
  run -0 --separate-stderr judge pool-status-merge-patch-on-main
  answer_has '.allowed == false and .status.code == 400'
  answer_has '.status.message | startswith("[status-via-main]") and contains("Leave status out")'
}

@test "denies a spec change on /status" {
  run -0 --separate-stderr judge pool-spec-via-status
  answer_has '.allowed == false and .auditAnnotations == {"spec-via-status": "deny"}'
}

@test "lists every denial" {
  run -0 --separate-stderr judge pool-wipe-beside-wrong-type
  answer_has '.status.message | contains("[status-via-main]") and contains("[pool-configuration-empty]")'
}

@test "denies a forced downgrade, and warns of the force" {
  run -0 --separate-stderr judge update-forced-downgrade
  answer_has '.allowed == false and (.warnings[0] | startswith("[update-forced]"))'
}

@test "allows a controller's status write, and does not mutate it" {
  run -0 --separate-stderr judge pool-rollout-completes '{"enforceOnControllers": true}'
  answer_has '.allowed and .patch == null and .warnings == null'
}

@test "only warns in warn mode" {
  run -0 --separate-stderr judge pool-kubectl-replace '{"mode": "warn"}'
  answer_has '.allowed and (.auditAnnotations["pool-configuration-empty"] | endswith("warn-mode"))'
}

@test "refuses misspelt settings, and suggests the nearest" {
  run ! judge pool-create '{"rules": {"pool-qorum": "deny"}}'
  [[ $output == *'did you mean'*'pool-quorum'* ]]
}

@test "carries its metadata" {
  run -0 --separate-stderr kwctl inspect --output yaml annotated-policy.wasm
  [[ $output == *'mutating: true'* && $output == *'machineconfigpools/status'* ]]
}
