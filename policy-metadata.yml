# The audit scanner reads the rules that list CREATE, so /status has rules of its own.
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
# It never mutates. Only the mutating phase sees the half of a write that the API server drops.
mutating: true
contextAwareResources: []
executionMode: kubewarden-wapc
backgroundAudit: true
annotations:
  io.artifacthub.displayName: statusguard
  io.artifacthub.resources: MachineConfigPool, ClusterVersion, ClusterOperator, KubeVirt, VirtualMachine, VirtualMachineInstanceReplicaSet, VirtualMachineInstanceMigration, VirtualMachineInstance
  io.artifacthub.keywords: openshift, kubevirt, status, upgrade, machineconfigpool
  # Nothing is published yet. This is the one place to set the address; then run `make generate`.
  io.kubewarden.policy.ociUrl: registry.example/policies/statusguard
  io.kubewarden.policy.title: statusguard
  io.kubewarden.policy.version: 0.1.0
  io.kubewarden.policy.description: Refuses writes to OpenShift and KubeVirt objects that the API server would drop silently, or store to the cluster's harm
  io.kubewarden.policy.license: Apache-2.0
  io.kubewarden.policy.category: Resource validation
  io.kubewarden.policy.severity: high
