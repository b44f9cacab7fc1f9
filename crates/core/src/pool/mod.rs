//! MachineConfigPools. `spec.configuration` is the target, and `status.configuration` is what
//! every node has reached.

mod admission;
mod counts;
mod max_unavailable;
mod placement;
mod running;

pub(crate) use admission::{inspect, inspect_node};
pub use counts::Counts;
pub use max_unavailable::{InvalidMaxUnavailable, MaxUnavailable};
pub use placement::Placement;
pub(crate) use running::Running;

pub use crate::lookup::pools::{MASTER, WORKER};

pub const ARBITER: &str = "arbiter";
