name: statusguard
description: Checks a pull request's OpenShift and KubeVirt manifests, and says what it would reboot.
branding:
  icon: shield
  color: blue

inputs:
  path:
    description: The folder or file to judge. Whatever it leads to is built and judged too.
    default: .
  base:
    description: >-
      The same manifests before the change, if you build them yourself. By default the base branch
      is built, which needs a checkout with `fetch-depth: 2`.
  settings:
    description: A file with the policy's settings.
  openshift-release:
    description: The cluster's release, such as 4.18.
  fail-on-reboot:
    description: Fail if the change reboots a node, or if that cannot be told.
    default: "false"
  fetch:
    description: Let builds fetch the remote bases and charts that the change bears on.
    default: "true"
  comment:
    description: Keep one comment on the pull request up to date. It needs to write pull requests.
    default: "true"
  token:
    description: The token of the workflow or of an app, for the comment.
    default: ${{ github.token }}
  release-url:
    description: >-
      A mirror of the folder that holds this version's release files. By default they come from the
      repository of this action.
  sha256:
    description: The archive's checksum, to pin it. By default it is read from the release.

outputs:
  reboots:
    description: Whether the change reboots a node, as true, false or unknown.
    value: ${{ steps.plan.outputs.reboots }}
  drains:
    description: Whether it drains a node, with or without a reboot, as true, false or unknown.
    value: ${{ steps.plan.outputs.drains }}
  denied:
    description: Whether a rule denies it, as true, false or unknown.
    value: ${{ steps.plan.outputs.denied }}

runs:
  using: composite
  steps:
    # Everything goes through the environment, so that no text of a pull request becomes code.
    - id: plan
      shell: bash
      run: '"$GITHUB_ACTION_PATH/scripts/action/run.sh"'
      env:
        ACTION_REPOSITORY: ${{ github.action_repository }}
        PULL_REQUEST: ${{ github.event.pull_request.number }}
        GH_TOKEN: ${{ inputs.token }}
        INPUT_PATH: ${{ inputs.path }}
        INPUT_BASE: ${{ inputs.base }}
        INPUT_SETTINGS: ${{ inputs.settings }}
        INPUT_OPENSHIFT_RELEASE: ${{ inputs.openshift-release }}
        INPUT_FAIL_ON_REBOOT: ${{ inputs.fail-on-reboot }}
        INPUT_FETCH: ${{ inputs.fetch }}
        INPUT_COMMENT: ${{ inputs.comment }}
        INPUT_RELEASE_URL: ${{ inputs.release-url }}
        INPUT_SHA256: ${{ inputs.sha256 }}
