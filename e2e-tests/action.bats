#!/usr/bin/env bats
# The GitHub action's script, on a local folder of release files and with a stand-in for `gh`.
# Run it through `make e2e-tests`.
# shellcheck disable=SC2030,SC2031 # Each test is meant to have its own environment.

bats_require_minimum_version 1.5.0

setup() {
  root=$(cd "$BATS_TEST_DIRNAME/.." && pwd)
  cd "$BATS_TEST_TMPDIR" || return
  make_release

  export HOME=$PWD PATH=$root/e2e-tests/stand-ins:$PATH COMMENTS=$PWD/comments.json
  echo '[]' >"$COMMENTS"
  export RUNNER_OS=Linux RUNNER_ARCH=X64 RUNNER_TEMP=$PWD GITHUB_STEP_SUMMARY=$PWD/summary.md
  export GITHUB_SERVER_URL=file://$PWD/server GITHUB_REPOSITORY=team/cluster GITHUB_EVENT_NAME=pull_request
  export ACTION_REPOSITORY=owner/statusguard PULL_REQUEST=7 GH_TOKEN=token
  export INPUT_PATH=. INPUT_FAIL_ON_REBOOT=false INPUT_FETCH=true INPUT_COMMENT=true GITHUB_OUTPUT=$PWD/outputs
  export INPUT_BASE='' INPUT_SETTINGS='' INPUT_OPENSHIFT_RELEASE='' INPUT_RELEASE_URL='' INPUT_SHA256=''

  git config --global user.name test
  git config --global user.email test@example.com
  git init --quiet --initial-branch=main checkout
  cd checkout || return
  echo '{apiVersion: v1, kind: ConfigMap, metadata: {name: unrelated}}' >unrelated.yaml
  git add . && git commit --quiet --message=base
}

# The archive holds a script in place of the large unoptimised command.
make_release() {
  local version
  version=$("$root/scripts/version.sh")
  release=$PWD/server/owner/statusguard/releases/download/v$version
  archive=statusguard-$version-x86_64-unknown-linux-musl.tar.gz
  mkdir -p "$release"
  printf '#!/usr/bin/env bash\nexec %q "$@"\n' "$STATUSGUARD" >statusguard
  chmod +x statusguard
  tar -czf "$release/$archive" statusguard
  (cd "$release" && shasum -a 256 "$archive" >SHA256SUMS)
}

# Checks the working tree out as GitHub does a pull request.
open_pull_request() {
  git switch --quiet --force-create change
  git add . && git commit --quiet --message=change
  git switch --quiet --detach main
  git merge --quiet --no-ff --message=merge change
  GITHUB_SHA=$(git rev-parse HEAD)
  export GITHUB_SHA
}

# Usage: propose EXAMPLE [PATH]
propose() {
  mkdir -p "$(dirname "${2:-$1}")"
  cp "$root/examples/$1" "${2:-$1}"
  open_pull_request
}

action() { "$root/scripts/action/run.sh"; }
comment_count() { jq length "$COMMENTS"; }
answer() { last_comment | sed -n 2p; }
outputs() { tail -n 3 "$GITHUB_OUTPUT" | xargs; }
last_comment() { jq --raw-output '.[-1].body' "$COMMENTS"; }

@test "action: a denial fails the job, on the line and in a comment" {
  propose infra-pool.yaml
  run -1 action
  [[ $output == *'::error file=infra-pool.yaml,line=7,title=pool-max-unavailable-invalid::'* ]]
  [[ $(answer) == *[Dd]enied*'Write 3, without quotes'* && $(outputs) == *denied=true ]]
  [[ $(<"$GITHUB_STEP_SUMMARY") == "$(last_comment)" ]]
  [[ -z $(git status --porcelain) && $(git worktree list | wc -l) -eq 1 ]]
}

@test "action: a reboot is reported, and fails the job only on request" {
  propose chrony.yaml
  INPUT_OPENSHIFT_RELEASE=4.18 run -0 action
  [[ $(answer) == *reboots*/etc/chrony.conf* ]]
  [[ $(outputs) == 'reboots=true drains=true denied=false' ]]
  INPUT_FAIL_ON_REBOOT=true run -1 action
}

@test "action: what the base branch already has is no part of the change" {
  cp "$root/examples/chrony.yaml" .
  git add . && git commit --quiet --message=chrony
  echo text >README
  open_pull_request
  INPUT_FAIL_ON_REBOOT=true run -0 action
  [[ $(last_comment) != *chrony.conf* ]]
}

@test "action: it rewrites its own comment, and no other" {
  propose infra-pool.yaml
  run -1 action
  jq '[(.[0] | .id = 100 | .user.type = "User"), .[0]]' "$COMMENTS" >../both.json
  mv ../both.json "$COMMENTS"
  sed -i.old 's/"3"/3/' infra-pool.yaml && rm infra-pool.yaml.old
  open_pull_request
  run -0 action
  [[ $(comment_count) == 2 && $(last_comment) != *Denied* ]]
  jq --exit-status '.[0].body | contains("Denied")' "$COMMENTS"

  INPUT_PATH=infra-pool.yaml run -0 action
  [[ $(comment_count) == 3 ]]
}

@test "action: a folder may be new, or gone" {
  export INPUT_PATH=cluster INPUT_FAIL_ON_REBOOT=true
  propose chrony.yaml cluster/chrony.yaml
  run -1 action
  git branch --force main HEAD
  git rm --quiet -r cluster
  open_pull_request
  run -1 action
  [[ $(last_comment) == *reboots*/etc/chrony.conf* ]]
  INPUT_PATH=misspelt run -2 action
}

@test "action: a folder may get its first manifest" {
  mkdir cluster && echo text >cluster/README
  git add . && git commit --quiet --message=folder
  propose chrony.yaml cluster/chrony.yaml
  INPUT_PATH=cluster INPUT_FAIL_ON_REBOOT=true run -1 action
}

@test "action: manifests that the workflow rendered are compared with its base" {
  mkdir ../old ../new
  cp "$root/examples/chrony.yaml" ../old
  cp unrelated.yaml ../new
  GITHUB_SHA=0 INPUT_PATH=../new INPUT_BASE=../old INPUT_FAIL_ON_REBOOT=true run -1 action
  [[ $(last_comment) == *reboots*/etc/chrony.conf* ]]
}

@test "action: a failed or empty render never passes" {
  export GITHUB_SHA=0
  mkdir ../empty-folder ../folder-with-an-empty-file
  touch ../empty.yaml ../folder-with-an-empty-file/all.yaml
  echo 'Error: accumulating resources' >../error.yaml
  local failed
  for failed in ../missing.yaml ../empty.yaml ../error.yaml ../empty-folder ../folder-with-an-empty-file; do
    echo "$failed"
    INPUT_PATH=$failed INPUT_BASE=unrelated.yaml run -2 action
    [[ $(last_comment) == *'plan is incomplete'* && $(outputs) == *denied=unknown ]]
    INPUT_PATH=unrelated.yaml INPUT_BASE=$failed run -2 action
    [[ $(last_comment) == *'plan is incomplete'* ]]
  done
}

@test "action: a build that fails never passes, and its repair does" {
  cp "$root/examples/chrony.yaml" .
  echo 'resources: [chrony.yaml, misspelt.yaml]' >kustomization.yaml
  open_pull_request
  run -2 action
  [[ $(last_comment) == *misspelt.yaml* && $(outputs) == *denied=unknown ]]
  git branch --force main HEAD
  echo 'resources: [chrony.yaml]' >kustomization.yaml
  open_pull_request
  run -0 action
}

@test "action: what a step has written or removed is not taken for the pull request's change" {
  propose chrony.yaml cluster/chrony.yaml
  cp unrelated.yaml rendered.yaml
  INPUT_PATH=rendered.yaml run -2 action
  [[ $output == *'give base'* ]]
  rm -r cluster
  INPUT_PATH=cluster run -2 action
  [[ $output == *'give base'* && $(comment_count) == 0 ]]
}

@test "action: a reboot that cannot be told fails the job only on request" {
  echo '{apiVersion: kataconfiguration.openshift.io/v1, kind: KataConfig, metadata: {name: kata}}' >kata.yaml
  open_pull_request
  run -0 action
  [[ $(last_comment) == *KataConfig* && $(outputs) == reboots=unknown* ]]
  INPUT_FAIL_ON_REBOOT=true run -2 action
  [[ $(last_comment) == *KataConfig* && $(outputs) == *denied=false ]]
}

# A repository beside the checkout, with a config that reboots.
make_remote() {
  git init --quiet --initial-branch=main ../remote
  cp "$root/examples/chrony.yaml" ../remote
  echo 'resources: [chrony.yaml]' >../remote/kustomization.yaml
  git -C ../remote add . && git -C ../remote commit --quiet --message=chrony
}

@test "action: overlays are built, with a remote base if it may be fetched" {
  make_remote
  # This ssh runs the far side's command here.
  export GIT_SSH_VARIANT=simple GIT_SSH_COMMAND="cd '$BATS_TEST_TMPDIR' && exec git upload-pack remote #"
  mkdir east && echo 'resources: [ssh://git@git.example.invalid/team/remote]' >east/kustomization.yaml
  open_pull_request
  INPUT_FAIL_ON_REBOOT=true run -1 action
  [[ $(answer) == *'reboots nodes in east'* ]]
  INPUT_FETCH=false INPUT_FAIL_ON_REBOOT=true run -2 action
}

@test "action: another repository of the runner is not read" {
  make_remote
  mkdir east && echo "resources: ['file://$BATS_TEST_TMPDIR/remote']" >east/kustomization.yaml
  open_pull_request
  INPUT_FAIL_ON_REBOOT=true run -2 action
  [[ $(last_comment) == *'not allowed'* && $(last_comment) != *chrony.conf* ]]
}

@test "action: a checkout that is not the pull request's merge is refused" {
  propose chrony.yaml
  git switch --quiet change
  run -2 action
  [[ $output == *'fetch-depth: 2'* && $(comment_count) == 0 ]]
}

@test "action: a pull request's text stays text" {
  # shellcheck disable=SC2016
  local name='$(touch ran) `touch ran`; @team'
  INPUT_PATH=$name
  propose infra-pool.yaml "$name/$name.yaml"
  run -1 action
  [[ ! -e ran ]]
  [[ $(last_comment) == *@team.yaml:7* ]]
  [[ -z $(last_comment | grep -E '(^| )@team' || true) ]]
}

@test "action: a long report is cut to fit a comment, and says so" {
  for index in {1..400}; do
    sed "s/name: infra/name: infra-$index/" "$root/examples/infra-pool.yaml" >"pool-$index.yaml"
  done
  open_pull_request
  run -1 action
  [[ $(last_comment | wc -c) -lt 65536 && $(last_comment) == *'Cut to fit in a comment'* ]]
  [[ $output == *pool-400.yaml* ]]
}

@test "action: a token that cannot comment leaves the verdict as it is" {
  propose chrony.yaml
  GH_TOKEN=read-only run -0 action
  [[ $output == *'::warning'*'pull-requests: write'* && -s $GITHUB_STEP_SUMMARY ]]
  INPUT_COMMENT=false run -0 action
  [[ $(comment_count) == 0 ]]
}

@test "action: an archive runs only if it has the expected checksum" {
  propose chrony.yaml
  INPUT_SHA256=0123 run -2 action
  [[ $output == *'is not the expected one'* ]]
  echo damage >>"$release/$archive"
  run -2 action
  [[ $output == *'is not the expected one'* ]]
  : >"$release/SHA256SUMS"
  run -2 action
  [[ $output == *'does not list'* ]]
  INPUT_RELEASE_URL=file://$PWD/nowhere run -2 action
  [[ $output == *'Cannot download'* && ! -e $GITHUB_STEP_SUMMARY ]]
}

@test "action: the krew manifest has a platform for each archive" {
  local target
  for target in aarch64-apple-darwin x86_64-pc-windows-msvc; do
    echo "0123  statusguard-1-$target.tar.gz"
  done >>"$release/SHA256SUMS"
  echo "4567  statusguard-1.tgz" >>"$release/SHA256SUMS"
  "$root/scripts/krew-manifest.sh" "$release/SHA256SUMS" https://example.com/v1 >krew.yaml
  run -0 kubectl patch --local --filename=krew.yaml --type=merge --patch='{}' --output=json
  jq --exit-status --arg uri "https://example.com/v1/$archive" '.spec.platforms
    | .[0].uri == $uri and .[1].sha256 == "0123" and .[2].bin == "kubectl-statusguard.exe"
    and map(.selector.matchLabels | .os + "/" + .arch) == ["linux/amd64", "darwin/arm64", "windows/amd64"]' <<<"$output"
}
