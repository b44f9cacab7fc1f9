//! Pairs a base with new manifests.

mod baseline;

pub use baseline::Baseline;
pub(crate) use baseline::{Identity, identity, is_from_cluster};
