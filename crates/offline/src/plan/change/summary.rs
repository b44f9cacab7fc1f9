//! The outcome of a change in a few sentences.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use statusguard::config::Item;

use super::impact::{Impact, UNKNOWN};
use super::manifests::Change;
use super::rendering::Rendering;
use super::{ChangePlan, Disruption, warnings};
use crate::plan::PoolPlan;
use crate::words::{listed, sentence};

pub(super) fn reboots(impacts: &[Impact<'_>]) -> Option<bool> {
    if impacts.iter().any(|impact| impact.change.rebooting > 0) {
        return Some(true);
    }
    (!impacts.iter().any(is_unknown)).then_some(false)
}

fn is_unknown(impact: &Impact<'_>) -> bool {
    impact.change.disruption.is_none() && impact.change.machine_count > 0
}

pub(super) fn sentences(
    whole: &ChangePlan,
    pools: &[PoolPlan],
    impacts: &[Impact<'_>],
    change: &Change,
) -> Vec<String> {
    let mut pools: Vec<_> = pools.iter().zip(impacts).collect();
    let breaks = by_cause(&pools, |impact| match impact.rendering {
        Rendering::Breaks(cause) => Some(cause),
        _ => None,
    });
    let unknown = by_cause(&pools, |impact| {
        impact.change.because.first().filter(|_| is_unknown(impact))?.strip_prefix(UNKNOWN)
    });
    pools.sort_by_key(|(_, impact)| Reverse((impact.change.rebooting, impact.change.affected)));

    let mut deeds = Vec::new();
    deeds.extend(breaks.map(|(names, cause)| format!("stops {names} from rendering: {cause}")));
    deeds.extend(pools.iter().filter_map(|(pool, impact)| rollout(pool, impact)));
    if whole.reboots == Some(false) && pools.iter().all(|(_, impact)| impact.change.affected == 0) {
        let has_unplanned = change.others.iter().any(warnings::may_change_nodes);
        let scope = if has_unplanned { ", as far as it is planned" } else { "" };
        deeds.push(format!("reboots no node{scope}"));
    }
    deeds.extend(moves(whole));
    if !whole.deleted_pools.is_empty() {
        let noun = if whole.deleted_pools.len() == 1 { "pool" } else { "pools" };
        deeds.push(format!("deletes the {noun} {}", listed(&whole.deleted_pools)));
    }
    let deeds = deeds.iter().enumerate().map(|(index, deed)| {
        sentence(format!("{} {deed}", if index == 0 { "This change" } else { "It" }))
    });
    let unknown = unknown.map(|(names, cause)| {
        sentence(format!("Whether nodes of {names} reboot cannot be known: {cause}"))
    });
    deeds.chain(unknown).collect()
}

/// The names of the pools that share each cause.
fn by_cause<'a>(
    pools: &[(&PoolPlan, &'a Impact<'a>)],
    cause: fn(&'a Impact<'a>) -> Option<&'a str>,
) -> impl Iterator<Item = (String, &'a str)> + use<'a> {
    let mut names: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for (pool, impact) in pools {
        if let Some(cause) = cause(impact) {
            names.entry(cause).or_default().push(pool.name.clone());
        }
    }
    names.into_iter().map(|(cause, names)| (listed(&names), cause))
}

/// As in `reboots 59 workers, 6 at a time, for /etc/chrony.conf`.
fn rollout(pool: &PoolPlan, impact: &Impact<'_>) -> Option<String> {
    let change = &impact.change;
    let (count, mut deed) = match change.disruption.filter(|_| change.affected > 0)? {
        Disruption::Reboot => {
            (change.rebooting, format!("reboots {}", nodes(change.rebooting, pool)))
        }
        _ => (change.affected, format!("updates {} with no reboot", nodes(change.affected, pool))),
    };
    if let Some(limit) = pool.limit.filter(|_| count > 1) {
        deed += &format!(", {} at a time", limit.min(count));
    }
    let causes = impact.causes.iter().map(|item| match item {
        Item::File(name) | Item::Unit(name) => name.clone(),
        Item::User(name) => format!("the keys or password of {name}"),
        other => other.to_string(),
    });
    if !impact.causes.is_empty() {
        deed += &format!(", for {}", listed(&Vec::from_iter(causes)));
    }
    if pool.paused {
        deed += ", once the pool is unpaused";
    }
    Some(deed)
}

fn nodes(count: usize, pool: &PoolPlan) -> String {
    let plural = if count == 1 { "" } else { "s" };
    match pool.name.as_str() {
        name @ ("master" | "worker") => format!("{count} {name}{plural}"),
        name => format!("{count} {name} node{plural}"),
    }
}

fn moves(whole: &ChangePlan) -> Vec<String> {
    let mut by_way: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for moved in &whole.moves {
        by_way.entry((&moved.from, &moved.to)).or_default().push(&moved.node);
    }
    let deeds = by_way.into_iter().map(|(way, nodes)| match way {
        (Some(from), Some(to)) => format!("moves {} from {from} to {to}", listed(&nodes)),
        (Some(from), None) => format!("takes {} out of {from}", listed(&nodes)),
        (None, to) => format!("puts {} in {}", listed(&nodes), to.as_deref().unwrap_or_default()),
    });
    deeds.collect()
}
