# Judges a write against the cluster's pools, nodes and MachineConfigs. It is a policy of its own,
# so that a slow lookup does not cost the other rules their two seconds.
apiVersion: policies.kubewarden.io/v1
kind: ClusterAdmissionPolicy
metadata:
  name: statusguard-lookups
spec:
  # `module` comes from components/module, and `rules` and `matchConditions` from routing.yaml.
  policyServer: statusguard
  # It never mutates. Only the mutating phase sees the half of a write that the API server drops.
  mutating: true
  failurePolicy: Ignore
  timeoutSeconds: 2
  # An audit makes no lookups.
  backgroundAudit: false
  settings:
    lookups: true
