//! The ClusterVersion. `status.desired` is the release that the running operator reconciles
//! towards, which is not always the requested one.

mod admission;
#[cfg(feature = "reconcile")]
mod reconcile;
mod release;

pub(crate) use admission::inspect;
#[cfg(feature = "reconcile")]
pub use reconcile::*;
