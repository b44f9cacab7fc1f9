//! The kinds from which the machine-config operator generates MachineConfigs.
//!
//! What is public here is for `plan` and `preflight`, and is no part of the public API.

mod flaw;
pub(crate) mod kubelet;
mod naming;
mod pool_source;
pub(crate) mod profile;
pub mod registries;
pub(crate) mod runtime;
mod targeting;
mod units;

pub use naming::config_names;
pub use pool_source::{KUBELET_CONF, NODE_SIZING, PoolSource, Values};
