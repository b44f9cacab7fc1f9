//! MachineConfigPools, and the rules that a pool's controller follows. `spec.configuration` is
//! the target, and `status.configuration` is what every node has reached.

mod error;
mod fleet;
mod model;
mod node;
mod rollout;
mod status;
mod target;
mod validity;

pub use error::PoolError;
pub use fleet::{Contested, Fleet};
pub use model::{Configuration, MachineConfigPool, PoolSpec, PoolStatus};
pub use node::NodeState;
pub use rollout::{Hold, Rollout};
pub use statusguard_core::pool::{Counts, InvalidMaxUnavailable, MaxUnavailable};
pub use validity::{ExpectedRelease, InvalidPool};
