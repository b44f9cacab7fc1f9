//! MachineConfigs: whether the operator takes one, what a pool renders from several, and whether
//! its nodes can change to that.
//!
//! Nothing here shows what is under `spec.config`, apart from paths, modes, names and versions.

mod admission;
mod generated;
pub(crate) mod ignition;
pub(crate) mod irreconcilable;
pub(crate) mod on_node;
mod redaction;
pub(crate) mod rendering;
pub(crate) mod spec;

pub use admission::new_appends;
pub(crate) use admission::{differences_for_a_node, inspect};
pub use generated::{GENERATED_BY, is_generated_name};
pub(crate) use ignition::Index;
pub use redaction::IgnitionRedactor;
pub(crate) use rendering::MergeOrder;

/// Whether a config with this name, and owners of these kinds, is one that a pool rendered.
pub fn is_rendered(name: &str, mut owner_kinds: impl Iterator<Item: AsRef<str>>) -> bool {
    name.starts_with("rendered-") || owner_kinds.any(|kind| kind.as_ref() == "MachineConfigPool")
}
