# A made-up dump of a cluster in the middle of an update, cut down to the fields that matter.
apiVersion: v1
kind: List
items:
  - apiVersion: config.openshift.io/v1
    kind: ClusterVersion
    metadata: {name: version, resourceVersion: "4101"}
    spec: {channel: stable-4.19, clusterID: 6f1c2a9e-3b7d-4c58-9a41-0d2e8b5c7f13}
    status:
      desired: {version: 4.18.5, image: "registry.example/release@sha256:4185"}
      history:
        - {state: Partial, version: 4.18.5, image: "registry.example/release@sha256:4185"}
        - {state: Completed, version: 4.17.20, image: "registry.example/release@sha256:41720"}
  - apiVersion: machineconfiguration.openshift.io/v1
    kind: MachineConfigPool
    metadata: {name: worker, resourceVersion: "4102", generation: 3}
    spec:
      configuration: {name: rendered-worker-new}
      machineConfigSelector: {matchLabels: {machineconfiguration.openshift.io/role: worker}}
      maxUnavailable: 3
      nodeSelector: {matchLabels: {node-role.kubernetes.io/worker: ""}}
    status:
      configuration: {name: rendered-worker-old}
      observedGeneration: 3
      machineCount: 9
      updatedMachineCount: 2
      readyMachineCount: 2
      unavailableMachineCount: 2
      degradedMachineCount: 1
      conditions:
        - {type: Updated, status: "False"}
        - {type: Updating, status: "True"}
        - {type: NodeDegraded, status: "True"}
        - {type: Degraded, status: "True"}
  - apiVersion: v1
    kind: Node
    metadata:
      name: worker-1
      labels: {node-role.kubernetes.io/worker: ""}
      annotations:
        machineconfiguration.openshift.io/currentConfig: rendered-worker-new
        machineconfiguration.openshift.io/desiredConfig: rendered-worker-new
        machineconfiguration.openshift.io/state: Done
  - apiVersion: v1
    kind: Node
    metadata:
      name: worker-2
      labels: {node-role.kubernetes.io/worker: ""}
      annotations:
        machineconfiguration.openshift.io/currentConfig: rendered-worker-new
        machineconfiguration.openshift.io/desiredConfig: rendered-worker-new
        machineconfiguration.openshift.io/state: Done
  - apiVersion: v1
    kind: Node
    metadata:
      name: worker-3
      labels: {node-role.kubernetes.io/worker: ""}
      annotations:
        machineconfiguration.openshift.io/currentConfig: rendered-worker-new
        machineconfiguration.openshift.io/desiredConfig: rendered-worker-new
        machineconfiguration.openshift.io/state: Done
  - apiVersion: v1
    kind: Node
    metadata:
      name: worker-4
      labels: {node-role.kubernetes.io/worker: ""}
      annotations:
        machineconfiguration.openshift.io/currentConfig: rendered-worker-old
        machineconfiguration.openshift.io/desiredConfig: rendered-worker-new
        machineconfiguration.openshift.io/state: Degraded
        machineconfiguration.openshift.io/reason: "failed to drain: a PodDisruptionBudget allows no eviction"
  - apiVersion: v1
    kind: Node
    metadata:
      name: worker-5
      labels: {node-role.kubernetes.io/worker: ""}
      annotations:
        machineconfiguration.openshift.io/currentConfig: rendered-worker-old
        machineconfiguration.openshift.io/desiredConfig: rendered-worker-new
        machineconfiguration.openshift.io/state: Working
    spec: {unschedulable: true}
  - apiVersion: v1
    kind: Node
    metadata:
      name: worker-6
      labels: {node-role.kubernetes.io/worker: ""}
      annotations:
        machineconfiguration.openshift.io/currentConfig: rendered-worker-old
        machineconfiguration.openshift.io/desiredConfig: rendered-worker-old
        machineconfiguration.openshift.io/state: Done
  - apiVersion: v1
    kind: Node
    metadata:
      name: worker-7
      labels: {node-role.kubernetes.io/worker: ""}
      annotations:
        machineconfiguration.openshift.io/currentConfig: rendered-worker-old
        machineconfiguration.openshift.io/desiredConfig: rendered-worker-old
        machineconfiguration.openshift.io/state: Done
  - apiVersion: v1
    kind: Node
    metadata:
      name: worker-8
      labels: {node-role.kubernetes.io/worker: ""}
      annotations:
        machineconfiguration.openshift.io/currentConfig: rendered-worker-old
        machineconfiguration.openshift.io/desiredConfig: rendered-worker-old
        machineconfiguration.openshift.io/state: Done
  - apiVersion: v1
    kind: Node
    metadata:
      name: worker-9
      labels: {node-role.kubernetes.io/worker: ""}
      annotations:
        machineconfiguration.openshift.io/currentConfig: rendered-worker-old
        machineconfiguration.openshift.io/desiredConfig: rendered-worker-old
        machineconfiguration.openshift.io/state: Done
