//! The typed MachineConfig, and the render controller's rules for it.

mod change;
mod error;
mod merged;
mod model;
mod refusal;
mod source;

pub use change::{Change, Edit, Item};
pub use error::ConfigError;
pub use merged::{Merged, selected};
pub use model::{ConfigSpec, MachineConfig};
