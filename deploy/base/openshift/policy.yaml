# Judges each write to a pool, the ClusterVersion or a ClusterOperator by itself.
apiVersion: policies.kubewarden.io/v1
kind: ClusterAdmissionPolicy
metadata:
  name: statusguard-openshift
spec:
  # `module` comes from components/module, and `rules` and `matchConditions` from routing.yaml.
  policyServer: statusguard
  # It never mutates. Only the mutating phase sees the half of a write that the API server drops.
  mutating: true
  failurePolicy: Ignore
  timeoutSeconds: 2
  settings: {}
