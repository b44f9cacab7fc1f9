#!/usr/bin/env bash
# The GitHub action: runs `check` and `plan` on a pull request. action.yml sets its environment.
set -euo pipefail
here=$(dirname "$0")
# shellcheck source=scripts/action/common.sh
source "$here/common.sh"

# A comment holds 65,536 characters.
CHECK_BYTES=15000
PLAN_BYTES=48000

for flag in "$INPUT_FAIL_ON_REBOOT" "$INPUT_COMMENT"; do
  [[ $flag == true || $flag == false ]] || fail "fail-on-reboot and comment take true or false."
done

work=$(mktemp -d "$RUNNER_TEMP/statusguard.XXXXXX")
"$here/install.sh" "$work"
statusguard=$work/statusguard

new=$INPUT_PATH
if [[ -n $INPUT_BASE ]]; then
  options=("--old=$INPUT_BASE")
else
  export GIT_LITERAL_PATHSPECS=1
  # GitHub checks a pull request out as a merge, whose first parent is the base branch. Any other
  # commit's parent would hide a part of the change.
  if [[ $GITHUB_EVENT_NAME != pull_request || $(git rev-parse HEAD) != "$GITHUB_SHA" ]] ||
    ! git rev-parse --quiet --verify 'HEAD^2' >/dev/null; then
    fail "Run on pull_request, after a checkout with fetch-depth: 2 and no ref. Or give base."
  fi
  [[ $new != /* && $new != ..* ]] || fail "A path outside the checkout needs base."

  # Git tells what the pull request adds or removes. A file that is merely missing is a failed render.
  has_path() { [[ -n $(git ls-tree "$1" -- "$INPUT_PATH") ]]; }
  if ! git diff --quiet HEAD -- "$new" || { [[ -e $new ]] && ! has_path HEAD; }; then
    fail "path is not as the pull request has it. If a step renders it, render the base branch too, and give base."
  fi
  has_path HEAD || has_path 'HEAD^1' || fail "path is in neither the pull request nor its base."

  git worktree add --quiet --detach "$work/base" 'HEAD^1'
  trap 'git worktree remove --force "$work/base"' EXIT
  # The command takes a side with no object for a failed render. This one it passes over.
  nothing=$work/nothing.json
  echo '{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "none"}}' >"$nothing"
  options=("--old=$nothing")
  if has_path 'HEAD^1'; then options+=("--old=$work/base/$new"); fi
  has_path HEAD || new=$nothing
fi

[[ -z $INPUT_SETTINGS ]] || options+=("--settings=$INPUT_SETTINGS")
[[ -z $INPUT_OPENSHIFT_RELEASE ]] || options+=("--release=$INPUT_OPENSHIFT_RELEASE")
plan_options=("${options[@]}" "--apply=$new" --format=markdown)
[[ $INPUT_FAIL_ON_REBOOT == false ]] || plan_options+=(--fail-on-reboot)

# The first run puts findings on the pull request's lines. Errors can quote the input, so they go
# only to the log.
checked=0 planned=0
"$statusguard" check "${options[@]}" --format=github -- "$new" || checked=$?
"$statusguard" check "${options[@]}" -- "$new" >"$work/check.txt" 2>/dev/null || true
"$statusguard" plan "${plan_options[@]}" >"$work/plan.md" || planned=$?

# Usage: within BYTES   Passes on as many whole lines as fit, and says if it left some out.
within() {
  LC_ALL=C awk -v room="$1" '
    (room -= length + 1) >= 0 { print }
    END { if (room < 0) print "\n*The rest is cut. The summary of the job has all of it.*" }'
}

# Usage: report CHECK_BYTES PLAN_BYTES
report() {
  # Each path has a comment of its own.
  echo "<!-- statusguard $(sha256 <<<"$INPUT_PATH") -->"
  printf '### statusguard, at %s\n\n' "${GITHUB_SHA:0:7}"
  case $checked in
    0) printf '**Nothing is denied.**\n\n' ;;
    1) printf '**This change is denied.**\n\n' ;;
    *) printf '**The check is incomplete.** The log of the job names the cause.\n\n' ;;
  esac
  # Indented text is code, and nothing in it can end the block.
  sed 's/^/    /' "$work/check.txt" | within "$1"
  printf '\n#### Reboots\n\n'
  [[ -s $work/plan.md ]] || echo "**No plan was made.** The log of the job names the cause."
  within "$2" <"$work/plan.md"
}

# A job's summary holds 1 MiB.
report 500000 500000 >>"$GITHUB_STEP_SUMMARY"
if [[ $INPUT_COMMENT == true && -n $PULL_REQUEST ]]; then
  report $CHECK_BYTES $PLAN_BYTES >"$work/comment.md"
  # The token of a pull request from a fork cannot write, and the verdict must not depend on that.
  "$here/comment.sh" "$work/comment.md" ||
    echo "::warning title=statusguard::Cannot comment, which needs pull-requests: write. The job's summary has the report."
fi

exit $((checked ? checked : planned))
