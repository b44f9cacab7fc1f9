//! Reaches the status of an object, whatever its type.

use kube::api::DynamicObject;
use kube::core::object::HasStatus;
use serde_json::Value;
use statusguard::{Unmodelled, kubevirt, operator, pool, version};

/// An object whose status `update_status` can change: a derived `CustomResource`, a
/// `DynamicObject`, or one of [`statusguard`]'s objects.
///
/// `Source` only keeps those implementations apart, and is inferred. To add a type from another
/// crate, use any type of your own for it:
///
/// ```
/// use k8s_openapi::api::core::v1::{Service, ServiceStatus};
/// use statusguard_kube::WithStatus;
///
/// struct Mine;
///
/// impl WithStatus<Mine> for Service {
///     type Status = ServiceStatus;
///
///     fn status_or_default(&mut self) -> &mut ServiceStatus {
///         self.status.get_or_insert_default()
///     }
/// }
/// ```
pub trait WithStatus<Source> {
    /// The type of its status.
    type Status;

    /// Its status, after giving it an empty one if it had none.
    fn status_or_default(&mut self) -> &mut Self::Status;
}

/// The `Source` of the types that have kube's `HasStatus`.
#[derive(Debug)]
pub enum Derived {}

/// The `Source` of the types that are listed here.
#[derive(Debug)]
pub enum Listed {}

impl<K: HasStatus<Status: Default>> WithStatus<Derived> for K {
    type Status = K::Status;

    fn status_or_default(&mut self) -> &mut K::Status {
        self.status_mut().get_or_insert_default()
    }
}

impl WithStatus<Listed> for DynamicObject {
    type Status = Value;

    fn status_or_default(&mut self) -> &mut Value {
        if !self.data.is_object() {
            self.data = Value::Null;
        }
        &mut self.data["status"]
    }
}

macro_rules! with_status {
    ($($object:ty => $status:ty,)*) => {$(
        impl WithStatus<Listed> for $object {
            type Status = $status;

            fn status_or_default(&mut self) -> &mut $status {
                self.status.get_or_insert_default()
            }
        }
    )*};
}

with_status! {
    pool::MachineConfigPool => pool::PoolStatus,
    version::ClusterVersion => version::VersionStatus,
    operator::ClusterOperator => operator::OperatorStatus,
    kubevirt::KubeVirt => kubevirt::KubeVirtStatus,
    kubevirt::VirtualMachine => Unmodelled,
    kubevirt::VirtualMachineInstance => kubevirt::InstanceStatus,
    kubevirt::VirtualMachineInstanceMigration => Unmodelled,
    kubevirt::VirtualMachineInstanceReplicaSet => Unmodelled,
}
