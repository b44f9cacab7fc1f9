//! Reports what the drains of an update would meet, and how long it would take.

use std::collections::{BTreeSet, HashMap, HashSet};

use statusguard::pool::{Fleet, NodeState};
use statusguard_core::Rule;

use super::checklist::{Checklist, FindingId, Stage};
use super::coverage::{DRAINS, EVICTION_DEFAULT, RUNNING_MACHINES, VOLUMES};
use crate::drain::{self, Consulted, Obstacle, Occasion, Rollout, full_name};
use crate::plan::inventory::Inventory;
use crate::plan::update::under_way;
use crate::words::{few, listed_by};

/// The nodes whose drain has already failed, each with a blocker that holds it.
pub(super) type FailedDrains<'a> = HashMap<&'a str, FindingId>;

/// Its daemon says so after an hour of trying.
pub(super) fn has_failed_to_drain(node: NodeState<'_>) -> bool {
    node.is_degraded() && node.reason().contains("failed to drain")
}

pub(super) fn inspect<'a>(
    list: &mut Checklist<'_>,
    inventory: &'a Inventory<'a>,
    fleet: Option<&Fleet<'a>>,
) -> FailedDrains<'a> {
    let rollouts = inventory.pools.iter().filter_map(|pool| Rollout::of_new_target(fleet?, pool));
    let rollouts = Vec::from_iter(rollouts);
    let forecast =
        drain::forecast(inventory.dump, Occasion::ClusterUpdate, &rollouts, list.options.window);
    list.result.errors.extend(forecast.errors);
    for kind in forecast.consulted {
        list.needs(match kind {
            Consulted::Machines => &RUNNING_MACHINES,
            Consulted::EvictionDefault => &EVICTION_DEFAULT,
            Consulted::Volumes => &VOLUMES,
        });
    }
    if !forecast.budgets_without_pods.is_empty() {
        let budgets = listed_by(&forecast.budgets_without_pods, |budget| full_name(budget));
        list.lacks(&DRAINS, &["Pod"], format!("the pods of {budgets} are not in the dump"));
    }
    let has_every_wave = rollouts.len() == inventory.pools.len()
        && ["MachineConfigPool", "Node"].iter().all(|kind| list.sees_every(kind));
    if has_every_wave && under_way(list.dump).is_none() {
        list.result.schedule = forecast.schedule;
    } else if list.options.window.is_some() {
        list.note("Whether it fits the window is not known: that takes the pools and nodes of a cluster that is not updating.".to_owned());
    }
    let failed = inventory.nodes.iter().map(NodeState::of).filter(|it| has_failed_to_drain(*it));
    let failed: HashSet<_> = failed.map(NodeState::name).collect();
    let mut held = FailedDrains::new();
    for Obstacle { mut draft, nodes } in forecast.obstacles {
        let stuck = nodes
            .into_iter()
            .filter(|node| draft.rule != Rule::DrainStops && failed.contains(node));
        let stuck = Vec::from_iter(BTreeSet::from_iter(stuck));
        if stuck.is_empty() {
            list.report_at(Stage::Ahead, draft);
            continue;
        }
        draft.problem += &format!(". A drain has already failed on {}", few(&stuck));
        if let Some(blocker) = list.report_at(Stage::FailedDrain, draft) {
            stuck.into_iter().for_each(|node| _ = held.entry(node).or_insert(blocker));
        }
    }
    held
}
