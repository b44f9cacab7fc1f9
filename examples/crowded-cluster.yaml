# A healthy cluster whose workers are too full for a virtual machine to leave its node.
apiVersion: config.openshift.io/v1
kind: ClusterVersion
metadata: {name: version}
spec: {clusterID: 6f1c2a9e-3b7d-4c58-9a41-0d2e8b5c7f13, channel: stable-4.19}
status:
  desired: {version: 4.18.5}
  availableUpdates: [{version: 4.19.2}, {version: 4.19.1}]
  history:
    - {version: 4.18.5, state: Completed, startedTime: "2026-03-02T09:00:00Z", completionTime: "2026-03-02T10:20:00Z"}
    - {version: 4.18.3, state: Completed, startedTime: "2026-01-12T09:00:00Z", completionTime: "2026-01-12T09:30:00Z"}
---
apiVersion: config.openshift.io/v1
kind: ClusterOperator
metadata: {name: machine-config}
status: {conditions: [{type: Available, status: "True"}]}
---
apiVersion: config.openshift.io/v1
kind: Infrastructure
metadata: {name: cluster}
status: {infrastructureName: prod-m4q9d, controlPlaneTopology: HighlyAvailable}
---
apiVersion: machineconfiguration.openshift.io/v1
kind: MachineConfigPool
metadata: {name: master}
spec:
  machineConfigSelector: {matchLabels: {machineconfiguration.openshift.io/role: master}}
  nodeSelector: {matchLabels: {node-role.kubernetes.io/master: ""}}
  configuration: {name: rendered-master-1}
status: {configuration: {name: rendered-master-1}, machineCount: 3, updatedMachineCount: 3, readyMachineCount: 3}
---
apiVersion: machineconfiguration.openshift.io/v1
kind: MachineConfigPool
metadata: {name: worker}
spec:
  machineConfigSelector: {matchLabels: {machineconfiguration.openshift.io/role: worker}}
  nodeSelector: {matchLabels: {node-role.kubernetes.io/worker: ""}}
  configuration: {name: rendered-worker-1}
status: {configuration: {name: rendered-worker-1}, machineCount: 3, updatedMachineCount: 3, readyMachineCount: 3}
---
apiVersion: v1
kind: Node
metadata:
  name: master-1
  labels: {node-role.kubernetes.io/master: ""}
  annotations:
    machineconfiguration.openshift.io/currentConfig: rendered-master-1
    machineconfiguration.openshift.io/desiredConfig: rendered-master-1
    machineconfiguration.openshift.io/state: Done
spec: {taints: [{key: node-role.kubernetes.io/master, effect: NoSchedule}]}
status: {allocatable: {cpu: "16", memory: 64Gi}, conditions: [{type: Ready, status: "True"}]}
---
apiVersion: v1
kind: Node
metadata:
  name: master-2
  labels: {node-role.kubernetes.io/master: ""}
  annotations:
    machineconfiguration.openshift.io/currentConfig: rendered-master-1
    machineconfiguration.openshift.io/desiredConfig: rendered-master-1
    machineconfiguration.openshift.io/state: Done
spec: {taints: [{key: node-role.kubernetes.io/master, effect: NoSchedule}]}
status: {allocatable: {cpu: "16", memory: 64Gi}, conditions: [{type: Ready, status: "True"}]}
---
apiVersion: v1
kind: Node
metadata:
  name: master-3
  labels: {node-role.kubernetes.io/master: ""}
  annotations:
    machineconfiguration.openshift.io/currentConfig: rendered-master-1
    machineconfiguration.openshift.io/desiredConfig: rendered-master-1
    machineconfiguration.openshift.io/state: Done
spec: {taints: [{key: node-role.kubernetes.io/master, effect: NoSchedule}]}
status: {allocatable: {cpu: "16", memory: 64Gi}, conditions: [{type: Ready, status: "True"}]}
---
apiVersion: v1
kind: Node
metadata:
  name: worker-1
  labels: {node-role.kubernetes.io/worker: ""}
  annotations:
    machineconfiguration.openshift.io/currentConfig: rendered-worker-1
    machineconfiguration.openshift.io/desiredConfig: rendered-worker-1
    machineconfiguration.openshift.io/state: Done
status: {allocatable: {cpu: "16", memory: 64Gi}, conditions: [{type: Ready, status: "True"}]}
---
apiVersion: v1
kind: Node
metadata:
  name: worker-2
  labels: {node-role.kubernetes.io/worker: ""}
  annotations:
    machineconfiguration.openshift.io/currentConfig: rendered-worker-1
    machineconfiguration.openshift.io/desiredConfig: rendered-worker-1
    machineconfiguration.openshift.io/state: Done
status: {allocatable: {cpu: "16", memory: 64Gi}, conditions: [{type: Ready, status: "True"}]}
---
apiVersion: v1
kind: Node
metadata:
  name: worker-3
  labels: {node-role.kubernetes.io/worker: ""}
  annotations:
    machineconfiguration.openshift.io/currentConfig: rendered-worker-1
    machineconfiguration.openshift.io/desiredConfig: rendered-worker-1
    machineconfiguration.openshift.io/state: Done
status: {allocatable: {cpu: "16", memory: 64Gi}, conditions: [{type: Ready, status: "True"}]}
---
apiVersion: kubevirt.io/v1
kind: VirtualMachineInstance
metadata: {name: ledger, namespace: shop}
spec: {evictionStrategy: LiveMigrate}
status: {phase: Running, nodeName: worker-1, conditions: [{type: LiveMigratable, status: "True"}]}
---
apiVersion: v1
kind: Pod
metadata:
  name: virt-launcher-ledger
  namespace: shop
  labels: {app: virt}
  ownerReferences: [{apiVersion: kubevirt.io/v1, kind: VirtualMachineInstance, name: ledger, controller: true}]
spec:
  nodeName: worker-1
  containers: [{name: main, resources: {requests: {cpu: "8", memory: 48Gi}}}]
status: {phase: Running, conditions: [{type: Ready, status: "True"}]}
---
apiVersion: v1
kind: Pod
metadata:
  name: db-0
  namespace: shop
  labels: {app: db}
  ownerReferences: [{apiVersion: apps/v1, kind: StatefulSet, name: db, controller: true}]
spec:
  nodeName: worker-2
  containers: [{name: main, resources: {requests: {cpu: "4", memory: 40Gi}}}]
status: {phase: Running, conditions: [{type: Ready, status: "True"}]}
---
apiVersion: v1
kind: Pod
metadata:
  name: db-1
  namespace: shop
  labels: {app: db}
  ownerReferences: [{apiVersion: apps/v1, kind: StatefulSet, name: db, controller: true}]
spec:
  nodeName: worker-3
  containers: [{name: main, resources: {requests: {cpu: "4", memory: 40Gi}}}]
status: {phase: Running, conditions: [{type: Ready, status: "True"}]}
---
apiVersion: v1
kind: Pod
metadata:
  name: import
  namespace: shop
  labels: {app: import}
spec:
  nodeName: worker-3
  containers: [{name: main, resources: {requests: {cpu: "1", memory: 1Gi}}}]
status: {phase: Running, conditions: [{type: Ready, status: "True"}]}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: db, namespace: shop}
spec: {minAvailable: 1, selector: {matchLabels: {app: db}}}
status: {expectedPods: 2, currentHealthy: 2, desiredHealthy: 1, disruptionsAllowed: 1}
