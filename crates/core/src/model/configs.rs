//! The MachineConfigs on both sides of the writes, and those that each pool selects.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::render::Config;
use super::world::{Pool, When, World, are_same_labels};
use crate::collections::set_of;
use crate::config::GENERATED_BY;
use crate::json::Json;
use crate::lookup::pools::PoolView;
use crate::lookup::{Listed, query};
use crate::selector::LabelIndex;

/// Each costs a lookup. Few pools select a config that has no role, and so is in no list.
const MAX_UNLISTED: usize = 8;

/// The config of one name. Both sides share one that does not change.
#[derive(Default)]
pub(super) struct Slot<'w> {
    pub before: Option<Rc<Config<'w>>>,
    pub after: Option<Rc<Config<'w>>>,
    /// The places of the writes that change it.
    pub writes: BTreeSet<usize>,
    /// Whether the operator generates it from those writes' objects.
    pub is_generated: bool,
}

#[derive(Default)]
pub(super) struct Configs<'w> {
    pub by_name: BTreeMap<Cow<'w, str>, Slot<'w>>,
    /// Whether a config that is not here is one that no pool merges.
    pub are_complete: bool,
    by_label: LabelIndex,
    /// What the index numbers, each with the one side that has it, unless both do.
    indexed: Vec<(Rc<Config<'w>>, Option<When>)>,
}

impl<'w> Slot<'w> {
    pub fn at(&self, when: When) -> Option<&Rc<Config<'w>>> {
        match when {
            When::Before => self.before.as_ref(),
            When::After => self.after.as_ref(),
        }
    }

    pub fn is_changed(&self) -> bool {
        self.before.as_ref().map(Rc::as_ptr) != self.after.as_ref().map(Rc::as_ptr)
    }
}

impl<'w> Configs<'w> {
    pub fn read(world: &World<'w, '_>, pools: &[Pool<'w>]) -> Self {
        let listed = world.cluster.list(&query::CONFIGS);
        let are_complete = listed.is_some() && world.cluster.is_complete(&query::CONFIGS);
        let mut configs = Self { are_complete, ..Self::default() };
        for config in world.with_writes(&query::CONFIGS, listed.unwrap_or_default()) {
            let before = config.before.map(Config::new).map(Rc::new);
            let is_same = config.before.zip(config.after).is_some_and(are_alike);
            let after =
                if is_same { before.clone() } else { config.after.map(Config::new).map(Rc::new) };
            let writes = set_of(config.write);
            configs
                .by_name
                .insert(config.name, Slot { before, after, writes, is_generated: false });
        }
        let named = pools.iter().flat_map(|pool| &pool.before).flat_map(PoolView::source_names);
        let unlisted = named.filter(|name| are_complete && !configs.by_name.contains_key(name));
        for name in set_of(unlisted.map(String::from)).into_iter().take(MAX_UNLISTED) {
            if let Some(config) = world.get(&query::CONFIGS, &name).and_then(|it| it.before) {
                configs.assume(Config::new(config));
            }
        }
        configs
    }

    pub fn get(&self, name: &str, when: When) -> Option<&Rc<Config<'w>>> {
        self.by_name.get(name)?.at(when)
    }

    /// Puts in, on both sides, a config that the cluster has and the list lacks.
    pub fn assume(&mut self, config: Config<'w>) {
        let (name, config) = (config.name.clone(), Some(Rc::new(config)));
        self.by_name
            .insert(name, Slot { before: config.clone(), after: config, ..Slot::default() });
    }

    /// The operator's own write, which follows from these of the user's. `None` deletes.
    pub fn generate(&mut self, name: &str, config: Option<Config<'w>>, writes: &BTreeSet<usize>) {
        let slot = self.by_name.entry(name.to_owned().into()).or_default();
        (slot.after, slot.is_generated) = (config.map(Rc::new), true);
        slot.writes.extend(writes);
    }

    /// Once the last config is in.
    pub fn indexed(mut self) -> Self {
        for slot in self.by_name.values() {
            let sides = if slot.is_changed() {
                [(&slot.before, Some(When::Before)), (&slot.after, Some(When::After))]
            } else {
                [(&slot.before, None), (&None, None)]
            };
            for (config, only) in sides {
                let Some(config) = config else { continue };
                let labels = config.labels.iter();
                self.by_label.push(labels.filter_map(|(key, value)| Some((key, value.as_str()?))));
                self.indexed.push((Rc::clone(config), only));
            }
        }
        self
    }

    fn matching(&self, pool: &PoolView<'_>) -> Vec<&(Rc<Config<'w>>, Option<When>)> {
        let Some(selector) = &pool.config_selector else { return Vec::new() };
        let candidates = self.by_label.candidates(selector).into_iter();
        let candidates = candidates.filter_map(|at| self.indexed.get(at));
        candidates.filter(|(config, _)| selector.selects_labels(&config.labels)).collect()
    }

    /// By name.
    pub fn selected(&self, pool: &PoolView<'_>, when: When) -> Vec<Rc<Config<'w>>> {
        let there =
            self.matching(pool).into_iter().filter(|(_, only)| only.is_none_or(|it| it == when));
        there.map(|(config, _)| Rc::clone(config)).collect()
    }

    /// The configs that the pool selects, as they were or as they will be, and that change.
    pub fn changed_for(&self, pool: &PoolView<'_>) -> impl Iterator<Item = &Rc<Config<'w>>> {
        self.matching(pool).into_iter().filter(|(_, only)| only.is_some()).map(|(config, _)| config)
    }

    pub fn is_changed(&self, name: &str) -> bool {
        self.by_name.get(name).is_some_and(Slot::is_changed)
    }
}

/// In all that a pool reads of them.
fn are_alike((old, new): (Listed<'_>, Listed<'_>)) -> bool {
    let [[was], [is]] = [old, new].map(|config| config.annotations.pick([GENERATED_BY]));
    old.spec.is_identical(new.spec)
        && are_same_labels(old.labels, new.labels)
        && Json::is_identical(was, is)
}
