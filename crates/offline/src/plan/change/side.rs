//! The cluster on one side of a change, as typed objects.

use std::collections::{BTreeMap, BTreeSet};

use statusguard::pool::{MachineConfigPool, NodeState};
use statusguard_core::Release;
use statusguard_core::config::{self, ConfigError, Item, MachineConfig, Merged, Overrides};
use statusguard_core::release::{Fact, Holds};

use super::disruption::UNIT_ORDER;
use super::states::Given;
use crate::cluster::{CONFIG, POOL};
use crate::plan::inventory::{Inventory, typed};
use crate::read::Tree;
use crate::{Dump, InputError};

pub(super) const RENDER_DEGRADED: &str = "RenderDegraded";

pub(super) struct Side<'a> {
    pub inventory: Inventory<'a>,
    pub configs: BTreeMap<String, MachineConfig>,
    pub given: Given<'a>,
}

impl<'a> Side<'a> {
    /// `None` if any object cannot be read, since every answer could then be wrong.
    pub fn read(state: &'a Dump, given: Given<'a>, errors: &mut Vec<InputError>) -> Option<Self> {
        let known_errors = errors.len();
        let inventory = Inventory::read(state, errors)?;
        let configs: Vec<MachineConfig> = typed(state, CONFIG, Tree::to_value, errors);
        let configs =
            configs.into_iter().map(|config| (config.name().to_owned(), config)).collect();
        (errors.len() == known_errors).then_some(Self { inventory, configs, given })
    }

    pub fn node(&self, name: &str) -> Option<NodeState<'_>> {
        let nodes = &self.inventory.nodes;
        let index = nodes.binary_search_by_key(&name, |node| NodeState::of(node).name()).ok()?;
        nodes.get(index).map(NodeState::of)
    }

    pub fn machine_configuration(&self) -> Option<&'a Tree> {
        Some(&self.inventory.dump.named("MachineConfiguration", "cluster")?.manifest.tree)
    }

    pub fn overrides(&self) -> Overrides {
        self.machine_configuration().map(|tree| Overrides::of(&tree.to_value())).unwrap_or_default()
    }

    pub fn lost_pools(&self, before: &Side<'_>) -> Vec<String> {
        let names = before.inventory.pools.iter().map(MachineConfigPool::name);
        names.filter(|name| self.inventory.pool(name).is_none()).map(str::to_owned).collect()
    }

    /// The user's word, or else the release that renders for the pool, or else the cluster's.
    pub fn release_of(&self, pool: &MachineConfigPool) -> Option<Release> {
        let target = pool.target().and_then(|name| self.configs.get(name));
        // A pool that has stopped rendering may have an earlier release's target.
        let own = target.filter(|_| !is_render_degraded(pool)).and_then(Release::of_rendered);
        self.given.change.release.or(own).or(self.given.release)
    }

    /// The pool's configs, in the order that they merge.
    pub fn selected(&self, pool: &MachineConfigPool) -> Vec<&MachineConfig> {
        config::selected(&pool.spec.unmodelled, self.configs.values())
    }

    /// The pool's configs merged, whether they are valid or not.
    pub fn merged(&self, pool: &MachineConfigPool) -> Result<Merged, ConfigError> {
        Merged::trusting(self.release_of(pool), self.selected(pool), |_| true)
    }

    /// Whether the dump itself has the configs that the pool selects.
    pub fn has_sources_of(&self, pool: &MachineConfigPool) -> bool {
        let collected = self
            .given
            .dump
            .and_then(|dump| Some(dump.has_configs_of(dump.named(POOL, pool.name())?)));
        let may_select_none = is_render_degraded(pool) || pool.target().is_none();
        collected == Some(true) && (may_select_none || !self.selected(pool).is_empty())
    }

    /// What a rendered config holds. If the dump lacks a pool's target, its sources stand in.
    pub fn contents(&self, rendered: &str) -> Option<Merged> {
        self.stored(rendered).or_else(|| self.sources_of(rendered))
    }

    /// The same, to be compared with other merged sources. Whatever our merge gets wrong is then on
    /// both sides, and so is a fingerprint that stands for a generated file.
    pub fn merged_contents(&self, rendered: &str) -> Option<Merged> {
        self.sources_of(rendered).or_else(|| self.stored(rendered))
    }

    pub fn stored(&self, rendered: &str) -> Option<Merged> {
        Merged::already_rendered(self.configs.get(rendered)?).ok()
    }

    fn sources_of(&self, rendered: &str) -> Option<Merged> {
        let pool = self.inventory.pools.iter().find(|pool| pool.target() == Some(rendered))?;
        let is_current = !is_render_degraded(pool) && self.has_sources_of(pool);
        is_current.then(|| self.merged(pool).ok()).flatten()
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

    /// This side's configs that the other lacks, or has otherwise, but for the rendered ones.
    pub fn configs_unlike(&self, other: &Side<'_>) -> impl Iterator<Item = &MachineConfig> {
        self.configs.values().filter(|config| !config.is_rendered() && !other.has_same(config))
    }
}

pub(super) fn is_render_degraded(pool: &MachineConfigPool) -> bool {
    pool.status.iter().any(|status| status.conditions.is_true(RENDER_DEGRADED))
}

/// What a node has to change to get from `current` to `next`.
pub(super) fn differences(
    next: &Merged,
    current: &Merged,
    release: Option<Release>,
) -> BTreeSet<Item> {
    let may_reboot_for_order = Fact::UnitOrderReboots.on(release) != Holds::No;
    let order = (may_reboot_for_order && next.reorders_units(current)).then_some(UNIT_ORDER);
    next.changes_from(current).into_iter().map(|change| change.item).chain(order).collect()
}
