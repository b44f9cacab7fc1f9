# pre-commit's own Rust support installs only a repository's root crate, which here is the policy.
- id: statusguard
  name: statusguard check
  description: Checks OpenShift and KubeVirt manifests with the statusguard rules.
  entry: scripts/pre-commit-hook.sh
  language: script
  files: (?i)\.(ya?ml|json)$
  require_serial: true
