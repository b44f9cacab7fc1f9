# A cluster with each trouble that preflight finds, cut down to the fields that it reads.
apiVersion: config.openshift.io/v1
kind: ClusterVersion
metadata: {name: version, resourceVersion: "1"}
spec: {channel: stable-4.19, clusterID: 6f1c2a9e-3b7d-4c58-9a41-0d2e8b5c7f13}
status:
  desired: {version: 4.18.5}
  availableUpdates: [{version: 4.18.9}, {version: 4.19.2}]
  history: [{version: 4.18.5, state: Completed}]
  conditions:
    - type: Failing
      status: "True"
      reason: ClusterOperatorDegraded
      message: Cluster operator ingress is degraded
      lastTransitionTime: "2026-03-02T09:05:00Z"
---
apiVersion: config.openshift.io/v1
kind: ClusterOperator
metadata: {name: ingress, resourceVersion: "2"}
status:
  conditions:
    - {type: Available, status: "True"}
    - {type: Upgradeable, status: "False", reason: OldCertificate}
    - type: Degraded
      status: "True"
      reason: CanaryChecksFailing
      message: The canary route does not answer.
      lastTransitionTime: "2026-03-02T09:00:00Z"
---
apiVersion: machineconfiguration.openshift.io/v1
kind: MachineConfigPoolList
items:
  - metadata: {name: master, resourceVersion: "3"}
    spec:
      machineConfigSelector: {matchLabels: {machineconfiguration.openshift.io/role: master}}
      nodeSelector: {matchLabels: {node-role.kubernetes.io/master: ""}}
      configuration: {name: rendered-master}
  - metadata: {name: worker, resourceVersion: "4"}
    spec:
      machineConfigSelector: {matchLabels: {machineconfiguration.openshift.io/role: worker}}
      nodeSelector: {matchLabels: {node-role.kubernetes.io/worker: ""}}
      configuration: {name: rendered-worker}
      maxUnavailable: 2
    status:
      conditions:
        - {type: RenderDegraded, status: "True", message: 99-chrony cannot be parsed}
  - metadata: {name: edge, resourceVersion: "16"}
    spec:
      machineConfigSelector: {matchLabels: {machineconfiguration.openshift.io/role: worker}}
      nodeSelector: {matchLabels: {node-role.kubernetes.io/edge: ""}}
      configuration: {name: rendered-edge}
      paused: true
---
apiVersion: v1
kind: NodeList
items:
  - metadata:
      name: master-1
      resourceVersion: "5"
      labels: {node-role.kubernetes.io/master: ""}
      annotations:
        machineconfiguration.openshift.io/currentConfig: rendered-master
        machineconfiguration.openshift.io/desiredConfig: rendered-master
        machineconfiguration.openshift.io/state: Done
    spec: {unschedulable: true}
  - metadata:
      name: worker-1
      resourceVersion: "6"
      labels: {node-role.kubernetes.io/worker: ""}
      annotations:
        machineconfiguration.openshift.io/currentConfig: rendered-worker
        machineconfiguration.openshift.io/desiredConfig: rendered-worker
        machineconfiguration.openshift.io/state: Done
  - metadata:
      name: worker-2
      resourceVersion: "9"
      labels: {node-role.kubernetes.io/worker: ""}
      annotations:
        machineconfiguration.openshift.io/currentConfig: rendered-worker
        machineconfiguration.openshift.io/desiredConfig: rendered-worker
        machineconfiguration.openshift.io/state: Done
    spec: {unschedulable: true}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: db, namespace: shop, resourceVersion: "7"}
spec: {minAvailable: 1, selector: {matchLabels: {app: db}}}
status: {expectedPods: 1, currentHealthy: 1, desiredHealthy: 1, disruptionsAllowed: 0}
---
apiVersion: v1
kind: Pod
metadata:
  name: db-0
  namespace: shop
  resourceVersion: "8"
  labels: {app: db}
  ownerReferences: [{apiVersion: apps/v1, kind: StatefulSet, name: db, controller: true}]
spec: {nodeName: worker-1}
status: {phase: Running, conditions: [{type: Ready, status: "True"}]}
---
apiVersion: kubevirt.io/v1
kind: VirtualMachineInstance
metadata: {name: ledger, namespace: shop, resourceVersion: "10"}
spec: {evictionStrategy: LiveMigrate}
status:
  phase: Running
  nodeName: worker-1
  conditions: [{type: LiveMigratable, status: "False", reason: DisksNotLiveMigratable}]
---
apiVersion: v1
kind: Pod
metadata:
  name: report-0
  namespace: shop
  resourceVersion: "11"
  deletionTimestamp: "2026-03-01T22:00:00Z"
  finalizers: [backup]
spec: {nodeName: worker-1}
---
apiVersion: config.openshift.io/v1
kind: Infrastructure
metadata: {name: cluster, resourceVersion: "12"}
status: {infrastructureName: prod-x7k2p, controlPlaneTopology: HighlyAvailable}
---
apiVersion: apiserver.openshift.io/v1
kind: APIRequestCount
metadata: {name: flowschemas.v1beta3.flowcontrol.apiserver.k8s.io, resourceVersion: "13"}
status:
  removedInRelease: "1.32"
  requestCount: 24
  last24h:
    - byNode: [{byUser: [{username: "system:serviceaccount:shop:tuner", requestCount: 24}]}]
---
apiVersion: machineconfiguration.openshift.io/v1
kind: MachineConfigList
items:
  - metadata:
      name: 99-own-kubelet
      resourceVersion: "14"
      labels: {machineconfiguration.openshift.io/role: worker}
      annotations: {machineconfiguration.openshift.io/generated-by-controller-version: 5c1f0ab}
  - metadata:
      name: 99-own-image
      resourceVersion: "15"
      labels: {machineconfiguration.openshift.io/role: worker}
    spec: {osImageURL: "registry.example/os@sha256:0f5e0f5e0f5e0f5e0f5e0f5e0f5e0f5e0f5e0f5e0f5e0f5e0f5e0f5e0f5e0f5e"}
