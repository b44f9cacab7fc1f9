//! The guarded kinds.

use std::fmt;

/// A kind of object that statusguard guards.
///
/// ```
/// use statusguard::Kind;
///
/// assert_eq!(Kind::find("kubevirt.io", "VirtualMachine"), Some(Kind::VirtualMachine));
/// assert_eq!(Kind::find("example.com", "VirtualMachine"), None);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Kind {
    /// OpenShift's group of nodes that share a configuration.
    MachineConfigPool,
    /// OpenShift's requested and running release.
    ClusterVersion,
    /// An OpenShift operator's report on itself.
    ClusterOperator,
    /// A KubeVirt installation.
    KubeVirt,
    /// KubeVirt's definition of a virtual machine.
    VirtualMachine,
    /// KubeVirt's set of identical instances.
    VirtualMachineInstanceReplicaSet,
    /// KubeVirt's request to move an instance.
    VirtualMachineInstanceMigration,
    /// KubeVirt's running virtual machine.
    VirtualMachineInstance,
}

impl Kind {
    /// Every guarded kind.
    pub const ALL: &'static [Self] = &[
        Self::MachineConfigPool,
        Self::ClusterVersion,
        Self::ClusterOperator,
        Self::KubeVirt,
        Self::VirtualMachine,
        Self::VirtualMachineInstanceReplicaSet,
        Self::VirtualMachineInstanceMigration,
        Self::VirtualMachineInstance,
    ];

    /// The guarded kind with this API group and name.
    pub fn find(group: &str, name: &str) -> Option<Self> {
        Self::named(name).filter(|kind| kind.group() == group)
    }

    /// The guarded kind with this name.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|kind| kind.name() == name)
    }

    /// The object's `kind`.
    pub const fn name(self) -> &'static str {
        match self {
            Self::MachineConfigPool => "MachineConfigPool",
            Self::ClusterVersion => "ClusterVersion",
            Self::ClusterOperator => "ClusterOperator",
            Self::KubeVirt => "KubeVirt",
            Self::VirtualMachine => "VirtualMachine",
            Self::VirtualMachineInstanceReplicaSet => "VirtualMachineInstanceReplicaSet",
            Self::VirtualMachineInstanceMigration => "VirtualMachineInstanceMigration",
            Self::VirtualMachineInstance => "VirtualMachineInstance",
        }
    }

    /// The API group.
    pub const fn group(self) -> &'static str {
        match self {
            Self::MachineConfigPool => "machineconfiguration.openshift.io",
            Self::ClusterVersion | Self::ClusterOperator => "config.openshift.io",
            _ => "kubevirt.io",
        }
    }

    /// Whether status is written through `/status`. An instance's goes through the main resource.
    pub const fn has_status_subresource(self) -> bool {
        !matches!(self, Self::VirtualMachineInstance)
    }

    /// Whether the kind is one of KubeVirt's, which are all namespaced.
    pub const fn is_kubevirt(self) -> bool {
        !matches!(self, Self::MachineConfigPool | Self::ClusterVersion | Self::ClusterOperator)
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
