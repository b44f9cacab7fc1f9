//! KubeVirt's typed objects. They model only the fields that the rules read.

use serde::{Deserialize, Serialize};

use crate::Unmodelled;
use crate::resource::resource;

resource! {
    /// A KubeVirt installation.
    KubeVirt("kubevirt.io/v1", "kubevirts", NamespaceResourceScope) {
        spec: Unmodelled,
        status: KubeVirtStatus,
    }
}

resource! {
    /// The definition of a virtual machine.
    VirtualMachine("kubevirt.io/v1", "virtualmachines", NamespaceResourceScope) {
        spec: Unmodelled,
        status: Unmodelled,
    }
}

resource! {
    /// A running virtual machine. It has no `/status`.
    VirtualMachineInstance("kubevirt.io/v1", "virtualmachineinstances", NamespaceResourceScope) {
        spec: Unmodelled,
        status: InstanceStatus,
    }
}

resource! {
    /// A set of identical instances.
    VirtualMachineInstanceReplicaSet("kubevirt.io/v1", "virtualmachineinstancereplicasets", NamespaceResourceScope) {
        spec: Unmodelled,
        status: Unmodelled,
    }
}

resource! {
    /// A request to move an instance to another node.
    VirtualMachineInstanceMigration("kubevirt.io/v1", "virtualmachineinstancemigrations", NamespaceResourceScope) {
        spec: Unmodelled,
        status: Unmodelled,
    }
}

/// What KubeVirt's operator and controllers report on the installation.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct KubeVirtStatus {
    /// `Deployed` once it is installed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub phase: Option<String>,
    /// The deployment that runs.
    #[serde(rename = "observedDeploymentID", skip_serializing_if = "Option::is_none")]
    pub observed_deployment_id: Option<String>,
    /// The deployment that is asked for.
    #[serde(rename = "targetDeploymentID", skip_serializing_if = "Option::is_none")]
    pub target_deployment_id: Option<String>,
    /// How many instances run an old launcher.
    #[serde(
        rename = "outdatedVirtualMachineInstanceWorkloads",
        skip_serializing_if = "Option::is_none"
    )]
    pub outdated_workloads: Option<i64>,
    /// Any other fields.
    #[serde(flatten)]
    pub unmodelled: Unmodelled,
}

/// What KubeVirt's controllers report on an instance.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct InstanceStatus {
    /// Such as `Running`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub phase: Option<String>,
    /// The launcher image that it runs in.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub launcher_container_image_version: Option<String>,
    /// Any other fields.
    #[serde(flatten)]
    pub unmodelled: Unmodelled,
}
