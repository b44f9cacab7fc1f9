#!/usr/bin/env bash
# The GitHub action: runs `plan` on a pull request. action.yml sets its environment.
set -euo pipefail
here=$(dirname "$0")
# shellcheck source=scripts/action/common.sh
source "$here/common.sh"

for flag in "$INPUT_FAIL_ON_REBOOT" "$INPUT_FETCH" "$INPUT_COMMENT"; do
  [[ $flag == true || $flag == false ]] || fail "fail-on-reboot, fetch and comment take true or false."
done

work=$(mktemp -d "$RUNNER_TEMP/statusguard.XXXXXX")
"$here/install.sh" "$work"

options=("--apply=$INPUT_PATH")
if [[ -n $INPUT_BASE ]]; then
  options+=("--old=$INPUT_BASE")
else
  # GitHub checks a pull request out as a merge, whose first parent is the base branch. Any other
  # commit's parent would hide a part of the change.
  if [[ $GITHUB_EVENT_NAME != pull_request || $(git rev-parse HEAD) != "$GITHUB_SHA" ]] ||
    ! git rev-parse --quiet --verify 'HEAD^2' >/dev/null; then
    fail "Run on pull_request, after a checkout with fetch-depth: 2 and no ref. Or give base."
  fi
  if ! git --literal-pathspecs diff --quiet HEAD -- "$INPUT_PATH" ||
    [[ -e $INPUT_PATH && -z $(git --literal-pathspecs ls-tree HEAD -- "$INPUT_PATH") ]]; then
    fail "path is not as the pull request has it. If a step builds it, build the base branch too, and give base."
  fi
  options+=('--base=HEAD^1')
fi
[[ -z $INPUT_SETTINGS ]] || options+=("--settings=$INPUT_SETTINGS")
[[ -z $INPUT_OPENSHIFT_RELEASE ]] || options+=("--release=$INPUT_OPENSHIFT_RELEASE")
[[ $INPUT_FAIL_ON_REBOOT == false ]] || options+=(--fail-on-reboot)
[[ $INPUT_FETCH == false ]] || options+=(--fetch)

# Its output puts findings on the pull request's lines. Errors can quote the input, so they go only
# to the log. The token is for the comment alone, and the runner's other repositories are not to be read.
code=0
env -u GH_TOKEN GIT_ALLOW_PROTOCOL=git:http:https:ssh "$work/statusguard" plan "${options[@]}" --format=github \
  --save "markdown=$work/plan.md" --save "json=$work/plan.json" || code=$?
[[ -s $work/plan.md ]] || echo '**This plan is incomplete.** The log of the job names the cause.' >"$work/plan.md"
[[ -s $work/plan.json ]] || echo '{}' >"$work/plan.json"

jq --raw-output '
  def answer: if . == null then "unknown" else . end;
  def is_checked: .change and all(.errors[]?; .file == "the input");
  "reboots=\(.change.reboots | answer)",
  "drains=\(.change.drains | answer)",
  "denied=\(if any(.findings[]?; .level == "deny") then true elif is_checked then false else "unknown" end)"
' "$work/plan.json" | tee -a "$GITHUB_OUTPUT" >"$work/outputs"

{
  # Each path has a comment of its own.
  echo "<!-- statusguard $(sha256 <<<"$INPUT_PATH") -->"
  cat "$work/plan.md"
  printf '\n<sub>statusguard, at %s</sub>\n' "${GITHUB_SHA:0:7}"
} | tee -a "$GITHUB_STEP_SUMMARY" >"$work/comment.md"
if [[ $INPUT_COMMENT == true && -n $PULL_REQUEST ]]; then
  # The token of a pull request from a fork cannot write, and the verdict must not depend on that.
  "$here/comment.sh" "$work/comment.md" ||
    echo "::warning title=statusguard::Cannot comment, which needs pull-requests: write. The job's summary has the report."
fi

if ((code == 0)) && grep --quiet '^denied=true' "$work/outputs"; then code=1; fi
exit "$code"
