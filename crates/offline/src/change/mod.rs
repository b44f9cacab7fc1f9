//! Pairs a base with new manifests: which are created, edited, removed, unchanged or ambiguous.

mod baseline;
mod pairing;

pub use baseline::Baseline;
pub(crate) use baseline::Partners;
pub(crate) use pairing::{Address, Difference, Paired, differences};
