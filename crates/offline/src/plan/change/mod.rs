//! Plans a change: what the pools would do once some manifests are applied and deleted.

mod report;

pub use report::{ChangePlan, ConfigEdit, Disruption, Move, PoolChange};
