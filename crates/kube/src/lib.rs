//! Status writers for kube-rs controllers, and drivers for the rules in [`statusguard`].
//!
//! The API server answers 200 to a status that was sent to the wrong route, and drops it.
//! [`StrictWriter`] and [`AdaptiveWriter`] report a write as done only if it was kept.
//!
//! ```no_run
//! use kube::{Api, Client};
//! use serde_json::json;
//! use statusguard::kubevirt::VirtualMachine;
//! use statusguard_kube::{StatusPatch, StrictWriter};
//!
//! # async fn example(client: Client) -> anyhow::Result<()> {
//! let api: Api<VirtualMachine> = Api::default_namespaced(client);
//! let vm = api.get("demo").await?;
//! let ready = StatusPatch::Merge(json!({"status": {"ready": true}}));
//! StrictWriter::new(api).patch(&vm, &ready).await?;
//! # Ok(()) }
//! ```

mod adaptive;
mod error;
mod operator;
mod outdated;
mod patch;
mod strict;

pub use adaptive::{AdaptiveWriter, Route};
pub use error::WriteError;
pub use operator::{SyncError, Synced, sync_operator};
pub use outdated::write_outdated_count;
pub use patch::StatusPatch;
pub use strict::StrictWriter;
