//! What a pool renders from the configs that it selects.

use super::ignition::{Record, merge};
use super::spec::Spec;
use crate::Release;
use crate::pool::WORKER;
use crate::release::{Fact, Holds};

pub(crate) struct Rendering<'a> {
    pub ignition: Record<'a>,
    pub fips: bool,
}

/// The order in which a pool merges its configs. A later one wins.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum MergeOrder {
    /// Those of `worker` come first, so a custom pool's own win over them.
    WorkerFirst,
    ByName,
}

impl MergeOrder {
    /// That of the newest release, if the release is unknown.
    pub fn on(release: Option<Release>) -> Self {
        Self::possible_on(release)[0]
    }

    pub fn possible_on(release: Option<Release>) -> &'static [Self] {
        match Fact::WorkerConfigsMergeFirst.on(release) {
            Holds::Yes => &[Self::WorkerFirst],
            Holds::No => &[Self::ByName],
            Holds::Unknown => &[Self::WorkerFirst, Self::ByName],
        }
    }

    /// What to sort a config by.
    pub fn key<'n>(self, name: &'n str, role: Option<&str>) -> (bool, &'n str) {
        (self == Self::WorkerFirst && role != Some(WORKER), name)
    }
}

impl<'a> Rendering<'a> {
    /// The specs are in a [`MergeOrder`].
    pub fn of(specs: &[&Spec<'a>]) -> Self {
        let trees: Vec<_> = specs.iter().map(|spec| spec.ignition.tree()).collect();
        Self { ignition: merge(&trees), fips: specs.iter().any(|spec| spec.fips) }
    }
}
