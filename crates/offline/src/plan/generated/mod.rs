//! A source is the config that it generates. Each kind's model writes the MachineConfigs that the
//! operator would, with a fingerprint for each file's text, and the plan then sees only those.

mod config;
mod pool_sources;
mod registries;

use statusguard_core::{Kind, Release};

pub(super) use self::pool_sources::Product;
use super::change::{Drains, Notes};
use crate::Dump;

/// What shows the cluster's MachineConfigs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Evidence {
    Dump,
    /// Only the base does, and it has none of those that the operator writes.
    Git,
}

/// The machine-config operator, with the cluster on each side of a change.
///
/// A file that the change leaves alone keeps the text that the dump has. Where the input lacks a
/// generated config, a model writes it on both sides, so that like is compared with like.
pub(super) struct Operator<'a> {
    /// With the base's objects in place of any that the dump does not show.
    pub before: &'a mut Dump,
    /// With the change's manifests applied, and the generated configs still as they were.
    pub after: &'a mut Dump,
    pub release: Option<Release>,
    pub evidence: Evidence,
    pub notes: &'a mut Notes,
}

/// What the generated configs do not show by themselves.
pub(super) struct Generation {
    pub products: Vec<Product>,
    /// Whether the edit of `registries.conf` drains the nodes.
    pub registries_drain: Drains,
}

impl Default for Generation {
    /// A user's own `registries.conf` may have any text.
    fn default() -> Self {
        Self { products: Vec::new(), registries_drain: Drains::Unknown }
    }
}

impl Operator<'_> {
    pub fn sync(mut self) -> Generation {
        let mut products = pool_sources::sync(&mut self, Kind::KubeletConfig);
        products.extend(pool_sources::sync(&mut self, Kind::ContainerRuntimeConfig));
        let registries_drain = registries::sync(&mut self).unwrap_or(Drains::Unknown);
        Generation { products, registries_drain }
    }
}
