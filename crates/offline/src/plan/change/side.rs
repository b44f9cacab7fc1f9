//! The cluster on one side of a change: before it, or after.

use std::collections::BTreeMap;

use statusguard::config::{self, MachineConfig, Merged};
use statusguard::pool::{MachineConfigPool, NodeState};

use super::manifests::CONFIG;
use crate::plan::inventory::{Inventory, typed};
use crate::read::Tree;
use crate::{Dump, InputError};

pub(super) const RENDER_DEGRADED: &str = "RenderDegraded";

pub(super) struct Side<'a> {
    pub inventory: Inventory<'a>,
    pub configs: BTreeMap<String, MachineConfig>,
}

impl<'a> Side<'a> {
    /// `None` if any object cannot be read.
    pub fn read(dump: &'a Dump, errors: &mut Vec<InputError>) -> Option<Self> {
        let known_errors = errors.len();
        let inventory = Inventory::read(dump, errors)?;
        let configs: Vec<MachineConfig> = typed(dump, CONFIG, Tree::to_value, errors);
        let configs =
            configs.into_iter().map(|config| (config.name().to_owned(), config)).collect();
        (errors.len() == known_errors).then_some(Self { inventory, configs })
    }

    pub fn node(&self, name: &str) -> Option<NodeState<'_>> {
        let nodes = &self.inventory.nodes;
        let index = nodes.binary_search_by_key(&name, |node| NodeState::of(node).name()).ok()?;
        nodes.get(index).map(NodeState::of)
    }

    pub fn machine_configuration(&self) -> Option<&'a Tree> {
        let mut all = self.inventory.dump.of_kind("MachineConfiguration");
        all.find(|live| live.manifest.name() == "cluster").map(|live| &live.manifest.tree)
    }

    pub fn lost_pools(&self, before: &Side<'_>) -> Vec<String> {
        let names = before.inventory.pools.iter().map(MachineConfigPool::name);
        names.filter(|name| self.inventory.pool(name).is_none()).map(str::to_owned).collect()
    }

    /// The pool's configs, in the order that they merge.
    pub fn selected(&self, pool: &MachineConfigPool) -> Vec<&MachineConfig> {
        config::selected(pool, self.configs.values())
    }

    /// Whether the dump has the configs that the pool selects. The sources that a pool lists are
    /// out of date while it fails to render.
    pub fn has_sources_of(&self, pool: &MachineConfigPool) -> bool {
        if is_render_degraded(pool) || pool.target().is_none() {
            return self.configs.values().any(|config| !config.is_rendered());
        }
        let mut listed = pool.spec.configuration.source.iter().flat_map(|source| &source.name);
        listed.all(|name| self.configs.contains_key(name)) && !self.selected(pool).is_empty()
    }

    /// What a rendered config holds. If the dump lacks a pool's target, its sources stand in.
    pub fn contents(&self, rendered: &str) -> Option<Merged> {
        let stored = self.configs.get(rendered).and_then(|own| Merged::from_rendered(own).ok());
        stored.or_else(|| {
            let pool = self.inventory.pools.iter().find(|pool| pool.target() == Some(rendered))?;
            let is_current = self.has_sources_of(pool) && !is_render_degraded(pool);
            Merged::of(self.selected(pool)).ok().filter(|_| is_current)
        })
    }

    /// Whether the dump has rendered configs, and this is not among them.
    pub fn is_without(&self, rendered: &str) -> bool {
        !self.configs.contains_key(rendered)
            && self.configs.values().any(MachineConfig::is_rendered)
    }

    /// Whether this side has the config, with the same labels and spec.
    pub fn has_same(&self, config: &MachineConfig) -> bool {
        self.configs.get(config.name()).is_some_and(|own| {
            (&own.metadata.labels, &own.spec) == (&config.metadata.labels, &config.spec)
        })
    }
}

pub(super) fn is_render_degraded(pool: &MachineConfigPool) -> bool {
    pool.status.iter().any(|status| status.conditions.is_true(RENDER_DEGRADED))
}
