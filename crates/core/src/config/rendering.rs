//! What a pool renders from the configs that it selects.

use super::ignition::{Record, merge};
use super::spec::Spec;

pub(super) struct Rendering<'a> {
    pub ignition: Record<'a>,
    pub fips: bool,
}

/// Sorts configs for merging. Those of `worker` come first, so a custom pool's own win over them.
pub(super) fn merge_order<'n>(name: &'n str, role: Option<&str>) -> (bool, &'n str) {
    (role != Some("worker"), name)
}

impl<'a> Rendering<'a> {
    /// The specs are in [`merge_order`].
    pub fn of(specs: &[&Spec<'a>]) -> Self {
        let trees: Vec<_> = specs.iter().map(|spec| spec.ignition.tree()).collect();
        Self { ignition: merge(&trees), fips: specs.iter().any(|spec| spec.fips) }
    }
}
