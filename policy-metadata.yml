# It never mutates. Only the mutating phase sees the half of a write that the API server drops.
mutating: true
executionMode: kubewarden-wapc
backgroundAudit: true
# It makes these calls only under the setting `lookups: true`.
hostCapabilities:
  - kubernetes/get_resource
  - kubernetes/list_resources_all
annotations:
  io.artifacthub.displayName: statusguard
  io.artifacthub.keywords: openshift, kubevirt, status, upgrade, machineconfigpool
  # Nothing is published yet. `make address OCI_URL=…` sets this, as the release workflow does.
  io.kubewarden.policy.ociUrl: registry.example/policies/statusguard
  io.kubewarden.policy.title: statusguard
  io.kubewarden.policy.version: 0.1.0
  io.kubewarden.policy.description: Refuses writes to OpenShift and KubeVirt objects that the API server would drop silently, or store to the cluster's harm
  io.kubewarden.policy.license: Apache-2.0
  io.kubewarden.policy.category: Resource validation
  io.kubewarden.policy.severity: high
# `make generate` writes everything below this line.
  io.artifacthub.resources: MachineConfigPool, ClusterVersion, ClusterOperator, KubeVirt, VirtualMachine, VirtualMachineInstanceReplicaSet, VirtualMachineInstanceMigration, VirtualMachineInstance, MachineConfig, Node, KubeletConfig, ContainerRuntimeConfig, ImageDigestMirrorSet, ImageTagMirrorSet, ImageContentSourcePolicy, Image, Proxy, APIServer, FeatureGate, PerformanceProfile
contextAwareResources:
- apiVersion: machineconfiguration.openshift.io/v1
  kind: MachineConfigPool
- apiVersion: v1
  kind: Node
- apiVersion: machineconfiguration.openshift.io/v1
  kind: MachineConfig
- apiVersion: operator.openshift.io/v1
  kind: MachineConfiguration
- apiVersion: config.openshift.io/v1
  kind: ClusterVersion
- apiVersion: apiextensions.k8s.io/v1
  kind: CustomResourceDefinition
- apiVersion: machineconfiguration.openshift.io/v1
  kind: KubeletConfig
- apiVersion: machineconfiguration.openshift.io/v1
  kind: ContainerRuntimeConfig
- apiVersion: config.openshift.io/v1
  kind: ImageDigestMirrorSet
- apiVersion: config.openshift.io/v1
  kind: ImageTagMirrorSet
- apiVersion: operator.openshift.io/v1alpha1
  kind: ImageContentSourcePolicy
- apiVersion: config.openshift.io/v1
  kind: Image
- apiVersion: config.openshift.io/v1
  kind: Node
- apiVersion: config.openshift.io/v1
  kind: Infrastructure
- apiVersion: machineconfiguration.openshift.io/v1
  kind: MachineOSConfig
rules:
- apiGroups:
  - machineconfiguration.openshift.io
  apiVersions:
  - v1
  operations:
  - CREATE
  - UPDATE
  - DELETE
  resources:
  - machineconfigpools
  - machineconfigs
  - kubeletconfigs
  - containerruntimeconfigs
- apiGroups:
  - machineconfiguration.openshift.io
  apiVersions:
  - v1
  operations:
  - UPDATE
  resources:
  - machineconfigpools/status
- apiGroups:
  - config.openshift.io
  apiVersions:
  - v1
  operations:
  - CREATE
  - UPDATE
  - DELETE
  resources:
  - clusterversions
  - imagedigestmirrorsets
  - imagetagmirrorsets
  - images
  - proxies
  - apiservers
  - featuregates
  - nodes
- apiGroups:
  - config.openshift.io
  apiVersions:
  - v1
  operations:
  - UPDATE
  resources:
  - clusterversions/status
  - clusteroperators/status
- apiGroups:
  - config.openshift.io
  apiVersions:
  - v1
  operations:
  - CREATE
  - UPDATE
  resources:
  - clusteroperators
- apiGroups:
  - kubevirt.io
  apiVersions:
  - v1
  operations:
  - CREATE
  - UPDATE
  resources:
  - kubevirts
  - virtualmachines
  - virtualmachineinstancereplicasets
  - virtualmachineinstancemigrations
  - virtualmachineinstances
- apiGroups:
  - kubevirt.io
  apiVersions:
  - v1
  operations:
  - UPDATE
  resources:
  - kubevirts/status
  - virtualmachines/status
  - virtualmachineinstancereplicasets/status
  - virtualmachineinstancemigrations/status
- apiGroups:
  - ""
  apiVersions:
  - v1
  operations:
  - UPDATE
  resources:
  - nodes
- apiGroups:
  - operator.openshift.io
  apiVersions:
  - v1alpha1
  operations:
  - CREATE
  - UPDATE
  - DELETE
  resources:
  - imagecontentsourcepolicies
- apiGroups:
  - performance.openshift.io
  apiVersions:
  - v2
  operations:
  - CREATE
  - UPDATE
  - DELETE
  resources:
  - performanceprofiles
