//! The rules on writes that the API server drops, in whole or in part.

mod admission;
mod built_in;
mod defaults;
mod halves;
mod listed;
mod manifest;
mod metadata;
mod strategy;

pub(crate) use admission::{inspect, inspect_instance};
pub(crate) use halves::changes_kept_half;
pub(crate) use listed::inspect_listed;
pub(crate) use manifest::came_from_manifest;
