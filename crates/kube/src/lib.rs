//! Status writers for kube-rs controllers, and drivers for the rules in [`statusguard`].
//!
//! The API server answers 200 to a status that was sent to the wrong route, and drops it. It does
//! the same to a field that the CRD's schema lacks. [`StrictWriter`] and [`AdaptiveWriter`] report
//! a write as done only if it was kept. Start with [`StrictWriter::update_status`].
//!
//! ```no_run
//! use kube::{Api, CustomResource};
//! use schemars::JsonSchema;
//! use serde::{Deserialize, Serialize};
//! use statusguard_kube::StrictWriter;
//!
//! #[derive(CustomResource, Clone, Debug, Serialize, Deserialize, JsonSchema)]
//! #[kube(group = "example.com", version = "v1", kind = "Backup", status = "BackupStatus")]
//! struct BackupSpec {}
//!
//! #[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
//! struct BackupStatus {
//!     runs: u32,
//! }
//!
//! # async fn example(api: Api<Backup>) -> anyhow::Result<()> {
//! let backup = api.get("nightly").await?;
//! StrictWriter::new(api).update_status(&backup, |status| status.runs += 1).await?;
//! # Ok(()) }
//! ```

mod adaptive;
mod backoff;
mod endpoint;
mod error;
mod failure;
mod json;
mod kept;
mod nulls;
mod operations;
mod operator;
mod outdated;
mod patch;
mod same_object;
mod status;
mod strict;
mod update;

pub use adaptive::{AdaptiveWriter, Route};
pub use error::WriteError;
pub use operator::{SyncError, Synced, sync_operator, sync_operator_with};
pub use outdated::write_outdated_count;
pub use patch::StatusPatch;
pub use status::WithStatus;
pub use strict::{Conflicts, StrictWriter};
