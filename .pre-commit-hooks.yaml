# pre-commit installs a repository's root crate, which here is the policy and has no command.
# The additional dependency makes it install the command's crate from the same checkout.
- id: statusguard
  name: statusguard check
  description: Checks OpenShift and KubeVirt manifests with the statusguard rules.
  entry: statusguard check --as-found
  language: rust
  additional_dependencies: ["cli:--path=crates/cli"]
  files: (?i)\.(ya?ml|json)$
  require_serial: true
