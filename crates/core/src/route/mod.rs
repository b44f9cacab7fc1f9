//! What was sent where, and by whom.

mod action;
mod admission;
mod built_in;
mod defaults;
mod halves;
mod listed;
mod manifest;
mod metadata;
mod strategy;
mod writer;
mod written_kind;

pub use action::Action;
pub(crate) use admission::{inspect, inspect_instance};
pub(crate) use halves::changes_kept_half;
pub(crate) use listed::inspect_listed;
pub(crate) use manifest::came_from_manifest;
pub(crate) use writer::{Role, Writer};
pub(crate) use written_kind::WrittenKind;
