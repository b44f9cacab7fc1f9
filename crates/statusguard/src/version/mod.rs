//! The ClusterVersion, and the rules that the version operator follows. `status.desired` is the
//! release that the running operator reconciles towards, which is not always the requested one.

mod history;
mod model;
mod sync;

pub use model::{ClusterVersion, HistoryEntry, Release, Verification, VersionSpec, VersionStatus};
pub use sync::{Progress, VersionSync};
