# A made-up dump of a cluster at rest, with its MachineConfigs, cut down to the fields that matter.
apiVersion: v1
kind: List
items:
  - apiVersion: machineconfiguration.openshift.io/v1
    kind: MachineConfigPool
    metadata:
      name: master
      resourceVersion: "503"
      labels: {pools.operator.machineconfiguration.openshift.io/master: ""}
    spec:
      configuration: {name: rendered-master-1, source: [{name: 00-master}]}
      machineConfigSelector: {matchLabels: {machineconfiguration.openshift.io/role: master}}
      nodeSelector: {matchLabels: {node-role.kubernetes.io/master: ""}}
    status:
      configuration: {name: rendered-master-1}
      machineCount: 3
      updatedMachineCount: 3
      readyMachineCount: 3
      conditions: &at-rest
        - {type: Updated, status: "True"}
        - {type: Updating, status: "False"}
        - {type: NodeDegraded, status: "False"}
        - {type: Degraded, status: "False"}
  - apiVersion: machineconfiguration.openshift.io/v1
    kind: MachineConfig
    metadata: {name: 00-master, labels: {machineconfiguration.openshift.io/role: master}}
    spec: &base
      config:
        ignition: {version: 3.4.0}
        storage:
          files: [{path: /etc/motd, overwrite: true, contents: {source: "data:,Welcome"}}]
  - apiVersion: machineconfiguration.openshift.io/v1
    kind: MachineConfig
    metadata: {name: rendered-master-1}
    spec: *base
  - apiVersion: v1
    kind: Node
    metadata: &master
      name: master-1
      labels: {node-role.kubernetes.io/master: ""}
      annotations:
        machineconfiguration.openshift.io/currentConfig: rendered-master-1
        machineconfiguration.openshift.io/desiredConfig: rendered-master-1
        machineconfiguration.openshift.io/state: Done
  - {apiVersion: v1, kind: Node, metadata: {<<: *master, name: master-2}}
  - {apiVersion: v1, kind: Node, metadata: {<<: *master, name: master-3}}
  - apiVersion: machineconfiguration.openshift.io/v1
    kind: MachineConfigPool
    metadata:
      name: worker
      resourceVersion: "505"
      labels: {pools.operator.machineconfiguration.openshift.io/worker: ""}
    spec:
      configuration: {name: rendered-worker-1, source: [{name: 00-worker}]}
      machineConfigSelector: {matchLabels: {machineconfiguration.openshift.io/role: worker}}
      maxUnavailable: 2
      nodeSelector: {matchLabels: {node-role.kubernetes.io/worker: ""}}
    status:
      configuration: {name: rendered-worker-1}
      machineCount: 5
      updatedMachineCount: 5
      readyMachineCount: 5
      conditions: *at-rest
  - apiVersion: machineconfiguration.openshift.io/v1
    kind: MachineConfig
    metadata: {name: 00-worker, labels: {machineconfiguration.openshift.io/role: worker}}
    spec: *base
  - apiVersion: machineconfiguration.openshift.io/v1
    kind: MachineConfig
    metadata: {name: rendered-worker-1}
    spec: *base
  - apiVersion: v1
    kind: Node
    metadata: &worker
      name: worker-1
      labels: {node-role.kubernetes.io/worker: ""}
      annotations:
        machineconfiguration.openshift.io/currentConfig: rendered-worker-1
        machineconfiguration.openshift.io/desiredConfig: rendered-worker-1
        machineconfiguration.openshift.io/state: Done
  - {apiVersion: v1, kind: Node, metadata: {<<: *worker, name: worker-2}}
  - {apiVersion: v1, kind: Node, metadata: {<<: *worker, name: worker-3}}
  - {apiVersion: v1, kind: Node, metadata: {<<: *worker, name: worker-4}}
  - {apiVersion: v1, kind: Node, metadata: {<<: *worker, name: worker-5}}
