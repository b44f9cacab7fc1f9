//! The conditions in a status.

mod admission;
#[cfg(feature = "reconcile")]
mod model;

pub(crate) use admission::{ConditionView, inspect};
#[cfg(feature = "reconcile")]
pub use model::{Condition, ConditionStatus, Conditions};
