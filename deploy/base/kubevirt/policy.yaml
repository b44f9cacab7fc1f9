# Judges each write to one of KubeVirt's kinds by itself.
apiVersion: policies.kubewarden.io/v1
kind: ClusterAdmissionPolicy
metadata:
  name: statusguard-kubevirt
spec:
  # `module` comes from components/module, and `rules` and `matchConditions` from routing.yaml.
  policyServer: statusguard
  # It never mutates. Only the mutating phase sees the half of a write that the API server drops.
  mutating: true
  failurePolicy: Ignore
  timeoutSeconds: 2
  settings: {}
