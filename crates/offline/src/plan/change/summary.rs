//! The answer, and the outcome of a change in a few sentences.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::ChangePlan;
use super::impact::{Impact, Nodes};
use super::notes::Notes;
use crate::Unjudged;
use crate::plan::{Plan, PoolPlan};
use crate::words::{counted, listed, sentence};

/// Completes a plan that has its pools. `impacts` has one for each of them, and `for_every_node`
/// has the causes for which every node reboots.
pub(super) fn conclude(
    plan: &mut Plan,
    mut whole: ChangePlan,
    impacts: Vec<Impact>,
    for_every_node: &[String],
    mut notes: Notes,
) {
    let pools = Vec::from_iter(plan.pools.iter().zip(&impacts));
    for (unknown, names) in grouped(&pools, |_, impact| impact.open_question()) {
        let unjudged = Unjudged::new(named("Pool", &names), &unknown.reason);
        notes.unjudged.push(Unjudged { remedy: unknown.remedy.map(str::to_owned), ..unjudged });
    }
    notes.warnings.extend(impacts.iter().flat_map(|impact| impact.outcome.caveats()));
    let unjudged = without_repeats(notes.unjudged);
    let reboots = !for_every_node.is_empty() || impacts.iter().any(Impact::reboots);
    // A known reboot wins over an unknown.
    whole.reboots = (reboots || unjudged.is_empty()).then_some(reboots);
    whole.warnings = without_repeats(notes.warnings);
    whole.summary = sentences(&whole, pools, &without_repeats(for_every_node.to_vec()));
    (plan.change, plan.unjudged) = (Some(whole), unjudged);
    for (planned, Impact { mut change, outcome, .. }) in plan.pools.iter_mut().zip(impacts) {
        outcome.write_to(&mut change);
        // The written status is of the time before.
        planned.differences.clear();
        planned.change = Some(change);
    }
}

fn without_repeats<T: Ord + Clone>(mut items: Vec<T>) -> Vec<T> {
    let mut seen = BTreeSet::new();
    items.retain(|item| seen.insert(item.clone()));
    items
}

type Pools<'a> = Vec<(&'a PoolPlan, &'a Impact)>;

fn sentences(whole: &ChangePlan, mut pools: Pools<'_>, for_every_node: &[String]) -> Vec<String> {
    let breaks = grouped(&pools, |_, impact| impact.outcome.breaks.as_ref());
    pools.sort_by_key(|(_, impact)| Reverse((impact.change.rebooting, impact.change.affected)));
    let (rebooting, spared): (Pools<'_>, Pools<'_>) =
        pools.into_iter().partition(|(_, impact)| impact.reboots());

    let mut deeds = Vec::new();
    if !for_every_node.is_empty() {
        deeds.push(format!("reboots every node, for {}", listed(for_every_node)));
    } else if whole.reboots == Some(false) {
        deeds.push("reboots no node".to_owned());
    }
    let adds_to_that =
        |(_, impact): &(_, &Impact)| for_every_node.is_empty() || impact.nodes != Nodes::Uncounted;
    deeds.extend(rollouts(&Vec::from_iter(rebooting.into_iter().filter(adds_to_that))));
    deeds.extend(
        breaks
            .iter()
            .map(|(cause, names)| format!("stops {} from rendering: {cause}", listed(names))),
    );
    deeds.extend(rollouts(&spared));
    deeds.extend(moves(whole));
    if !whole.deleted_pools.is_empty() {
        deeds.push(format!("deletes the {}", named("pool", &whole.deleted_pools)));
    }
    let cannot_tell = whole
        .reboots
        .is_none()
        .then(|| "Cannot tell whether this change reboots a node.".to_owned());
    let deeds = deeds.iter().enumerate().map(|(index, deed)| {
        let subject = if index == 0 && cannot_tell.is_none() { "This change" } else { "It" };
        sentence(format!("{subject} {deed}"))
    });
    cannot_tell.iter().cloned().chain(deeds).collect()
}

/// As in `pools infra and worker`.
fn named(noun: &str, names: &[impl AsRef<str>]) -> String {
    format!("{noun}{} {}", if names.len() == 1 { "" } else { "s" }, listed(names))
}

/// The names of the pools that share each key.
fn grouped<'a, K: Ord>(
    pools: &Pools<'a>,
    key: impl Fn(&'a PoolPlan, &'a Impact) -> Option<K>,
) -> BTreeMap<K, Vec<&'a str>> {
    let mut names: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for (pool, impact) in pools {
        if let Some(key) = key(pool, impact) {
            names.entry(key).or_default().push(pool.name.as_str());
        }
    }
    names
}

/// As in `reboots 59 workers, 6 at a time, for /etc/chrony.conf`. Pools with no count share one.
fn rollouts(pools: &Pools<'_>) -> Vec<String> {
    let deed = |impact: &Impact, nodes: String| {
        if impact.reboots() {
            format!("reboots {nodes}")
        } else {
            format!("updates {nodes} with no reboot")
        }
    };
    let is_known = |impact: &Impact| impact.outcome.open_question().is_none();
    let counted = pools.iter().filter(|(_, impact)| impact.change.affected > 0 && is_known(impact));
    let counted = counted.map(|(pool, impact)| {
        let count = if impact.change.rebooting > 0 {
            impact.change.rebooting
        } else {
            impact.change.affected
        };
        let pace = pool
            .limit
            .filter(|_| count > 1)
            .map(|limit| format!(", {} at a time", limit.min(count)));
        format!(
            "{}{}{}",
            deed(impact, nodes(count, pool)),
            pace.unwrap_or_default(),
            circumstances(pool, impact)
        )
    });
    let uncounted = grouped(pools, |pool, impact| {
        let has_no_count = impact.nodes == Nodes::Uncounted && impact.change.affected == 0;
        let changes = has_no_count && is_known(impact) && !impact.outcome.edits.is_empty();
        changes.then(|| circumstances(pool, impact))
    });
    let uncounted = uncounted.into_iter().filter_map(|(circumstances, names)| {
        let (_, impact) = pools.first()?;
        Some(deed(impact, format!("the nodes of {}", listed(&names))) + &circumstances)
    });
    counted.chain(uncounted).collect()
}

fn circumstances(pool: &PoolPlan, impact: &Impact) -> String {
    let causes = impact.outcome.causes();
    let causes = (!causes.is_empty()).then(|| format!(", for {}", listed(&causes)));
    causes.unwrap_or_default() + if pool.paused { ", once the pool is unpaused" } else { "" }
}

fn nodes(count: usize, pool: &PoolPlan) -> String {
    match pool.name.as_str() {
        name @ ("master" | "worker") => counted(count, name),
        name => counted(count, &format!("{name} node")),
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
