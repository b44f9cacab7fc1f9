//! The rules that a pool's controller follows.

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
pub use validity::{ExpectedRelease, InvalidPool};

use super::ARBITER;
