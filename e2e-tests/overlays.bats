#!/usr/bin/env bats
# The manual's script for a repository of Kustomize overlays, run as it is written.
# Run it through `make e2e-tests`.

bats_require_minimum_version 1.5.0

setup() {
  root=$(cd "$BATS_TEST_DIRNAME/.." && pwd)
  cd "$BATS_TEST_TMPDIR" || return
  mkdir bin
  # shellcheck disable=SC2016 # The backticks are the page's fences.
  sed -n '/^```bash$/,/^```$/{/^```/d;p}' "$root/docs/plan.md" >bin/plan-overlays
  # shellcheck disable=SC2016 # The stand-in expands these.
  printf '#!/usr/bin/env bash\n[[ "$1 $2" == "pr comment" ]] && cp "${!#}" "$HOME/comment.md"\n' >bin/gh
  chmod +x bin/*
  ln -s "$STATUSGUARD" bin/statusguard
  export HOME=$PWD PATH=$PWD/bin:$PATH TMPDIR=$PWD

  git init --quiet --initial-branch=main checkout
  cd checkout || return
  mkdir base
  echo '{apiVersion: v1, kind: ConfigMap, metadata: {name: app}}' >base/app.yaml
  cp "$root/examples/chrony.yaml" base
  echo 'resources: [app.yaml, chrony.yaml]' >base/kustomization.yaml
  overlay prod 'resources: [../../base]'
  overlay test 'resources: [../../base]'
  git add . && git -c user.name=test -c user.email=test@example.com commit --quiet --message=base
}

overlay() { mkdir -p "clusters/$1" && echo "$2" >"clusters/$1/kustomization.yaml"; }
section() { sed -n "/^### $1\$/,/^### /p" "$HOME/comment.md"; }

@test "overlays: an edit of an application reboots nothing" {
  echo '{apiVersion: v1, kind: ConfigMap, metadata: {name: app}, data: {a: b}}' >base/app.yaml
  run -0 plan-overlays main
  [[ $(grep -c 'reboots no node' "$HOME/comment.md") == 2 ]]
}

@test "overlays: a config that one overlay deletes reboots that cluster alone" {
  # shellcheck disable=SC2016 # $patch is Kustomize's.
  overlay prod '{resources: [../../base], patches: [{patch: "{$patch: delete, apiVersion: machineconfiguration.openshift.io/v1, kind: MachineConfig, metadata: {name: 60-chrony}}"}]}'
  run -1 plan-overlays main
  [[ $(section prod) == *'reboots the nodes of worker'*/etc/chrony.conf* ]]
  [[ $(section test) == *'reboots no node'* ]]
}

@test "overlays: a new overlay is planned against nothing" {
  overlay edge 'resources: [../../base]'
  run -1 plan-overlays main
  [[ $(section edge) == *'reboots the nodes of worker'* ]]
}

@test "overlays: a render that fails is no all-clear" {
  overlay prod 'resources: [../../missing]'
  run -2 plan-overlays main
  [[ $(section prod) == *'incomplete'* ]]
}
