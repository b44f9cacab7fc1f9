apiVersion: policies.kubewarden.io/v1
kind: ClusterAdmissionPolicy
metadata:
  name: statusguard-kubevirt
spec:
  # `module` comes from components/module.
  policyServer: statusguard
  # It never mutates. Only the mutating phase sees the half of a write that the API server drops.
  mutating: true
  failurePolicy: Ignore
  timeoutSeconds: 2
  settings: {}
  rules:
    - apiGroups: ["kubevirt.io"]
      apiVersions: ["v1"]
      resources:
        - kubevirts
        - virtualmachines
        - virtualmachineinstancereplicasets
        - virtualmachineinstancemigrations
        - virtualmachineinstances
      operations: ["CREATE", "UPDATE"]
    - apiGroups: ["kubevirt.io"]
      apiVersions: ["v1"]
      resources:
        - kubevirts/status
        - virtualmachines/status
        - virtualmachineinstancereplicasets/status
        - virtualmachineinstancemigrations/status
      operations: ["UPDATE"]
  # These writers never reach the webhook, so not even its failure can deny them.
  matchConditions:
    - name: not-break-glass
      expression: >-
        !has(request.userInfo.groups) || !('statusguard-break-glass' in request.userInfo.groups)
    - name: not-a-controller
      expression: >-
        !request.userInfo.username.matches('^system:serviceaccount:(kubevirt:|openshift-cnv:|[^:]*:kubevirt-)')
