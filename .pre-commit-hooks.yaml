# pre-commit builds a Rust hook only from a repository's root crate, which here is the policy.
# So this runs the `statusguard` that is on PATH.
- id: statusguard
  name: statusguard check
  description: Checks OpenShift and KubeVirt manifests with the statusguard rules.
  entry: statusguard check
  language: system
  files: (?i)\.(ya?ml|json)$
