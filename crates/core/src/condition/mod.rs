//! The conditions in a status.

mod admission;
#[cfg(feature = "reconcile")]
mod model;

pub(crate) use admission::{ConditionViews, inspect};
#[cfg(feature = "reconcile")]
pub use model::{Condition, ConditionStatus, Conditions};
