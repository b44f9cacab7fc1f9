mode: enforce
rules:
  pool-quorum: deny
  update-forced: "off"
  pool-configuration-unset: deny
enforceOnControllers: true
statusWriters:
  - user: "system:serviceaccount:velero:*"
  - group: auditors
    kinds: [MachineConfigPool, ClusterVersion, ClusterOperator]
controllers:
  - group: "system:serviceaccounts:my-kubevirt"
    kinds:
      - KubeVirt
      - VirtualMachine
      - VirtualMachineInstance
      - VirtualMachineInstanceMigration
      - VirtualMachineInstanceReplicaSet
breakGlassGroup: on-call
