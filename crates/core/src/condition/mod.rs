//! The conditions in a status.

mod admission;
#[cfg(feature = "reconcile")]
mod model;
#[cfg(feature = "schemars")]
mod schema;
#[cfg(feature = "reconcile")]
mod standard;

pub(crate) use admission::inspect;
#[cfg(feature = "reconcile")]
pub use model::{Condition, ConditionStatus, Conditions};
#[cfg(feature = "reconcile")]
pub use standard::UndatedCondition;
