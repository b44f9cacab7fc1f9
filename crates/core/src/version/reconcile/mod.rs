//! The rules that the version operator follows.

mod history;
mod model;
mod sync;

pub use model::{ClusterVersion, HistoryEntry, Release, Verification, VersionSpec, VersionStatus};
pub use sync::{Progress, VersionSync};
