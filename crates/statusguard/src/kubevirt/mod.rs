//! KubeVirt's objects, and its count of outdated workloads.

mod model;
mod outdated;

pub use model::{
    InstanceStatus, KubeVirt, KubeVirtStatus, VirtualMachine, VirtualMachineInstance,
    VirtualMachineInstanceMigration, VirtualMachineInstanceReplicaSet,
};
pub use outdated::count_outdated;
