#!/usr/bin/env bash
# Posts a report on the pull request, or rewrites the earlier comment that has the same first line.
# Usage: comment.sh FILE
set -euo pipefail

report=$1
MARKER=$(head -n 1 "$report")
export MARKER
export GH_HOST=${GITHUB_SERVER_URL#*://} GH_ENTERPRISE_TOKEN=$GH_TOKEN
issues=repos/$GITHUB_REPOSITORY/issues

# A person who quotes the report must not have their comment rewritten.
own='.[] | select(.user.type == "Bot" and (.body | startswith(env.MARKER))) | .id'
ids=$(gh api "$issues/$PULL_REQUEST/comments" --paginate --jq "$own")

if [[ -n $ids ]]; then
  gh api "$issues/comments/${ids%%$'\n'*}" --method PATCH --field "body=@$report" --silent
else
  gh api "$issues/$PULL_REQUEST/comments" --method POST --field "body=@$report" --silent
fi
