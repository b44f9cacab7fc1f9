//! MachineConfigPools. `spec.configuration` is the target, and `status.configuration` is what
//! every node has reached.

mod admission;
mod counts;
mod max_unavailable;
mod placement;
#[cfg(feature = "reconcile")]
mod reconcile;
mod running;

pub(crate) use admission::{inspect, inspect_node};
pub use counts::Counts;
pub use max_unavailable::{InvalidMaxUnavailable, MaxUnavailable};
#[cfg(feature = "reconcile")]
pub use reconcile::*;
pub(crate) use running::Running;

pub(crate) use crate::lookup::pools::{MASTER, WORKER};

#[cfg(feature = "reconcile")]
pub use crate::selector::Selector;

const ARBITER: &str = "arbiter";
