//! The ClusterVersion. `status.desired` is the release that the running operator reconciles
//! towards, which is not always the requested one.

mod admission;
pub mod release;

pub(crate) use admission::{abandons_update, inspect};
