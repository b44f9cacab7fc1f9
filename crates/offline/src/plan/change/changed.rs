//! The MachineConfigs that a change edits, and the pools that it touches through them.

use std::collections::BTreeSet;

use statusguard::pool::MachineConfigPool;
use statusguard_core::config::{self, MachineConfig};

use super::notes::Notes;
use super::side::Side;
use crate::Unjudged;
use crate::cluster::{BUILT_IN_POOLS, CONFIG, Coverage, Gap, MACHINES, POOL, ROLE};

pub(super) struct ChangedConfigs<'a> {
    before: &'a Side<'a>,
    after: &'a Side<'a>,
    old: Vec<&'a MachineConfig>,
    new: Vec<&'a MachineConfig>,
}

impl<'a> ChangedConfigs<'a> {
    pub fn between(before: &'a Side<'a>, after: &'a Side<'a>) -> Self {
        let (old, new) =
            (before.configs_unlike(after).collect(), after.configs_unlike(before).collect());
        Self { before, after, old, new }
    }

    /// Whether the pool selects any, as it was or as it will be.
    pub fn touch(&self, pool: &MachineConfigPool) -> bool {
        !config::selected(&pool.spec.unmodelled, self.old.iter().chain(&self.new).copied())
            .is_empty()
    }

    /// That no pool selects a config is known only if the input has every pool and the config.
    pub fn note_unselected(&self, notes: &mut Notes) {
        let given = self.after.given;
        let pools = given.dump.map_or(Coverage::Absent, |dump| dump.coverage_of(POOL));
        let is_earlier_known = given.change.has_base() || given.shows_all(MACHINES, CONFIG);
        let (mut idle, mut unseen) = (Vec::new(), BTreeSet::new());
        for (side, configs) in [(self.after, &self.new), (self.before, &self.old)] {
            let selected =
                side.inventory.pools.iter().flat_map(|pool| {
                    config::selected(&pool.spec.unmodelled, configs.iter().copied())
                });
            let selected = BTreeSet::from_iter(selected.map(MachineConfig::name));
            for config in configs {
                let is_selected = selected.contains(config.name());
                let is_known = match pools {
                    Coverage::Complete => is_selected || is_earlier_known,
                    _ => is_selected && !may_reach_missing_pool(config, side, pools),
                };
                if !is_known && unseen.insert(config.name()) {
                    notes.unjudged.extend(unjudged(side, config));
                } else if !is_selected && std::ptr::eq(side, self.after) {
                    idle.push(config.name().to_owned());
                }
            }
        }
        notes.warn_of("Selected by no pool, so with no effect", idle);
    }
}

fn unjudged(side: &Side<'_>, config: &MachineConfig) -> Option<Unjudged> {
    let live = side.inventory.dump.named(CONFIG, config.name())?;
    let remedy = match side.given.dump {
        Some(_) => "Add the output of oc get machineconfigpools,machineconfigs -o yaml.",
        None => "Give it a role label, or plan it against a dump.",
    };
    Some(
        Unjudged::of_object(live, "the input does not show which pools it reaches")
            .settled_by(remedy),
    )
}

fn may_reach_missing_pool(config: &MachineConfig, side: &Side<'_>, pools: Coverage) -> bool {
    let role = config.metadata.labels.as_ref().and_then(|labels| labels.get(ROLE));
    role.is_some_and(|role| {
        let is_inherited = role == "worker" && pools == Coverage::Partial(Gap::OwnerOfRendered);
        is_inherited
            || (BUILT_IN_POOLS.contains(&role.as_str()) && side.inventory.pool(role).is_none())
    })
}
