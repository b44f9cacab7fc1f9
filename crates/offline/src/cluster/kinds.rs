//! The kinds that every dump keeps.

/// A kind that the rules read from a cluster, and where its API server has it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DumpKind {
    /// The API group. The core group is empty.
    pub group: &'static str,
    /// The API version.
    pub version: &'static str,
    /// The objects' `kind`.
    pub name: &'static str,
    /// The resource's name.
    pub plural: &'static str,
    scope: Scope,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Scope {
    Cluster,
    Namespace,
}

const CONFIG: &str = "config.openshift.io";
pub(crate) const MACHINES: &str = "machineconfiguration.openshift.io";
const KUBEVIRT: &str = "kubevirt.io";

const fn kind(
    group: &'static str,
    name: &'static str,
    plural: &'static str,
    scope: Scope,
) -> DumpKind {
    DumpKind { group, version: "v1", name, plural, scope }
}

#[rustfmt::skip]
const KINDS: &[DumpKind] = &[
    kind(CONFIG, "ClusterVersion", "clusterversions", Scope::Cluster),
    kind(CONFIG, "ClusterOperator", "clusteroperators", Scope::Cluster),
    kind(CONFIG, "Infrastructure", "infrastructures", Scope::Cluster),
    kind(MACHINES, "MachineConfigPool", "machineconfigpools", Scope::Cluster),
    kind(MACHINES, "MachineConfig", "machineconfigs", Scope::Cluster),
    kind(MACHINES, "MachineOSConfig", "machineosconfigs", Scope::Cluster),
    kind(MACHINES, "KubeletConfig", "kubeletconfigs", Scope::Cluster),
    kind(MACHINES, "ContainerRuntimeConfig", "containerruntimeconfigs", Scope::Cluster),
    kind(CONFIG, "Image", "images", Scope::Cluster),
    kind(CONFIG, "ImageDigestMirrorSet", "imagedigestmirrorsets", Scope::Cluster),
    kind(CONFIG, "ImageTagMirrorSet", "imagetagmirrorsets", Scope::Cluster),
    DumpKind {
        version: "v1alpha1",
        ..kind("operator.openshift.io", "ImageContentSourcePolicy", "imagecontentsourcepolicies", Scope::Cluster)
    },
    kind("operator.openshift.io", "MachineConfiguration", "machineconfigurations", Scope::Cluster),
    kind("apiserver.openshift.io", "APIRequestCount", "apirequestcounts", Scope::Cluster),
    kind("", "Node", "nodes", Scope::Cluster),
    kind("", "Pod", "pods", Scope::Namespace),
    kind("", "PersistentVolume", "persistentvolumes", Scope::Cluster),
    kind("policy", "PodDisruptionBudget", "poddisruptionbudgets", Scope::Namespace),
    kind("apiextensions.k8s.io", "CustomResourceDefinition", "customresourcedefinitions", Scope::Cluster),
    kind(KUBEVIRT, "KubeVirt", "kubevirts", Scope::Namespace),
    kind(KUBEVIRT, "VirtualMachine", "virtualmachines", Scope::Namespace),
    kind(KUBEVIRT, "VirtualMachineInstance", "virtualmachineinstances", Scope::Namespace),
    kind(KUBEVIRT, "VirtualMachineInstanceMigration", "virtualmachineinstancemigrations", Scope::Namespace),
    kind(KUBEVIRT, "VirtualMachineInstanceReplicaSet", "virtualmachineinstancereplicasets", Scope::Namespace),
];

impl DumpKind {
    /// Every kind that a dump keeps whatever the settings. No two have the same name.
    pub const ALL: &'static [Self] = KINDS;

    /// The kind with this name.
    pub fn named(name: &str) -> Option<Self> {
        KINDS.iter().copied().find(|kind| kind.name == name)
    }

    /// The kind with this API group and name.
    pub fn find(group: &str, name: &str) -> Option<Self> {
        Self::named(name).filter(|kind| kind.group == group)
    }

    /// Whether its objects have a namespace.
    pub fn is_namespaced(self) -> bool {
        self.scope == Scope::Namespace
    }

    /// Its name for `oc get`. Another API group has images too.
    pub fn resource(self) -> String {
        let is_plain = self.name != "Image" && KINDS.contains(&self);
        if is_plain { self.plural.to_owned() } else { format!("{}.{}", self.plural, self.group) }
    }

    /// The command that prints every object of it.
    pub(crate) fn dump_command(self) -> String {
        Self::command_for(&[self])
    }

    pub(crate) fn command_for(kinds: &[Self]) -> String {
        let resources = Vec::from_iter(kinds.iter().map(|kind| kind.resource())).join(",");
        let everywhere = if kinds.iter().any(|kind| kind.is_namespaced()) { " -A" } else { "" };
        format!("oc get {resources}{everywhere} -o yaml")
    }
}
