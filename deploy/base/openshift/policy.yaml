apiVersion: policies.kubewarden.io/v1
kind: ClusterAdmissionPolicy
metadata:
  name: statusguard-openshift
spec:
  # `module` comes from components/module.
  policyServer: statusguard
  # It never mutates. Only the mutating phase sees the half of a write that the API server drops.
  mutating: true
  failurePolicy: Ignore
  timeoutSeconds: 2
  settings: {}
  rules:
    - apiGroups: ["machineconfiguration.openshift.io"]
      apiVersions: ["v1"]
      resources: ["machineconfigpools"]
      operations: ["CREATE", "UPDATE"]
    - apiGroups: ["machineconfiguration.openshift.io"]
      apiVersions: ["v1"]
      resources: ["machineconfigpools/status"]
      operations: ["UPDATE"]
    - apiGroups: ["config.openshift.io"]
      apiVersions: ["v1"]
      resources: ["clusterversions", "clusteroperators"]
      operations: ["CREATE", "UPDATE"]
    - apiGroups: ["config.openshift.io"]
      apiVersions: ["v1"]
      resources: ["clusterversions/status", "clusteroperators/status"]
      operations: ["UPDATE"]
  # These writers never reach the webhook, so not even its failure can deny them.
  matchConditions:
    - name: not-break-glass
      expression: >-
        !has(request.userInfo.groups) || !('statusguard-break-glass' in request.userInfo.groups)
    - name: not-a-controller
      expression: >-
        !(request.kind.kind == 'MachineConfigPool'
          && request.userInfo.username.startsWith('system:serviceaccount:openshift-machine-config-operator:')
        || request.kind.kind == 'ClusterVersion'
          && request.userInfo.username.startsWith('system:serviceaccount:openshift-cluster-version:')
        || request.kind.kind == 'ClusterOperator'
          && (request.userInfo.username.startsWith('system:serviceaccount:')
            || request.userInfo.username == 'system:hosted-cluster-config'))
