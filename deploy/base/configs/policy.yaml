# Judges each MachineConfig by itself.
apiVersion: policies.kubewarden.io/v1
kind: ClusterAdmissionPolicy
metadata:
  name: statusguard-configs
spec:
  # `module` comes from components/module, and `rules` and `matchConditions` from routing.yaml.
  policyServer: statusguard
  # It never mutates. Only the mutating phase sees the half of a write that the API server drops.
  mutating: true
  failurePolicy: Ignore
  timeoutSeconds: 2
  # An audit would need the scanner to read MachineConfigs, which hold the pull secret.
  backgroundAudit: false
  settings: {}
