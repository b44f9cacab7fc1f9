//! MachineConfigPools. `spec.configuration` is the target, and `status.configuration` is what
//! every node has reached.

mod admission;
mod counts;
mod max_unavailable;
#[cfg(feature = "reconcile")]
pub(crate) mod reconcile;
mod selector;

pub(crate) use admission::{inspect_spec, inspect_status};
pub use counts::Counts;
pub use max_unavailable::{InvalidMaxUnavailable, MaxUnavailable};
#[cfg(feature = "reconcile")]
pub use reconcile::*;

const MASTER: &str = "master";
