//! The answer, and the outcome of a change in a few sentences.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use statusguard_core::model::{Drains, Failure, PoolForecast};

use super::ChangePlan;
use super::outlook::Outlook;
use crate::plan::PoolPlan;
use crate::words::{counted, listed, sentence};

/// The first says whether nodes reboot, and the next whether others are drained.
pub(super) fn sentences(outlook: &Outlook, plans: &[PoolPlan]) -> Vec<String> {
    let (whole, mut clauses) = (&outlook.whole, Vec::new());
    let everywhere =
        Vec::from_iter(BTreeSet::from_iter(outlook.everywhere.iter().map(|it| &it.edit.cause)));
    if !everywhere.is_empty() {
        clauses.push(format!("reboots every node, for {}", listed(&everywhere)));
    } else if whole.reboots == Some(false) {
        clauses.push("reboots no node".to_owned());
    }
    let pools = || outlook.pools.values().map(|pool| &pool.forecast);
    let is_told = |pool: &&PoolForecast| {
        pool.moves_nodes()
            && pool.open_question().is_none()
            && (everywhere.is_empty() || pool.nodes.is_some())
    };
    let mut moving = Vec::from_iter(pools().filter(is_told));
    moving.sort_by_key(|pool| {
        Reverse((pool.reboots(), pool.drains(), pool.rebooting, pool.affected))
    });
    let (disrupted, spared) =
        moving.split_at(moving.partition_point(|pool| pool.drains() != Drains::No));
    let limits = BTreeMap::from_iter(
        plans.iter().filter_map(|plan| Some((plan.name.as_str(), plan.limit?))),
    );
    clauses.extend(rollouts(disrupted, &limits));
    let mut broken = BTreeMap::<_, Vec<_>>::new();
    for pool in pools() {
        if let Some(Failure::New(cause)) = &pool.failure {
            broken.entry(cause).or_default().push(&pool.name);
        }
    }
    clauses.extend(
        broken
            .iter()
            .map(|(cause, names)| format!("stops {} from rendering: {cause}", listed(names))),
    );
    clauses.extend(rollouts(spared, &limits));
    clauses.extend(moves(whole));
    if !whole.deleted_pools.is_empty() {
        clauses.push(format!("deletes the {}", named("pool", &whole.deleted_pools)));
    }
    let cannot_tell = whole
        .reboots
        .is_none()
        .then(|| "Cannot tell whether this change reboots a node.".to_owned());
    let sentences = clauses.iter().enumerate().map(|(index, clause)| {
        let subject = if index == 0 && cannot_tell.is_none() { "This change" } else { "It" };
        sentence(format!("{subject} {clause}"))
    });
    let approved = (!whole.approvals.is_empty())
        .then(|| sentence(format!("Approved in {}", listed(&whole.approvals))));
    cannot_tell.iter().cloned().chain(sentences).chain(approved).collect()
}

/// As in `pools infra and worker`.
pub(super) fn named(noun: &str, names: &[impl AsRef<str>]) -> String {
    // One that nothing names has a description, as in `the pool that ...`.
    if names.iter().any(|name| name.as_ref().contains(' ')) {
        return sentence(listed(names)).trim_end_matches('.').to_owned();
    }
    format!("{noun}{} {}", if names.len() == 1 { "" } else { "s" }, listed(names))
}

/// As in `reboots 59 workers, 6 at a time, for /etc/chrony.conf`. Pools with no count share a clause.
fn rollouts(pools: &[&PoolForecast], limits: &BTreeMap<&str, usize>) -> Vec<String> {
    let mut clauses = Vec::new();
    let mut uncounted = BTreeMap::<_, Vec<_>>::new();
    for pool in pools {
        let (verb, manner) = match pool.drains() {
            _ if pool.reboots() => ("reboots", ""),
            Drains::Yes => ("drains", " with no reboot"),
            Drains::Unknown => ("may drain", " with no reboot"),
            Drains::No => ("updates", " with no reboot"),
        };
        let count = if pool.rebooting > 0 { pool.rebooting } else { pool.affected };
        if count == 0 {
            uncounted
                .entry((
                    Reverse((pool.reboots(), pool.drains())),
                    verb,
                    manner,
                    circumstances(pool),
                ))
                .or_default()
                .push(&pool.name);
            continue;
        }
        let limit = limits.get(pool.name.as_str()).filter(|_| count > 1);
        let pace =
            limit.map(|limit| format!(", {} at a time", count.min(*limit))).unwrap_or_default();
        let nodes = match pool.name.as_str() {
            name @ ("master" | "worker") => counted(count, name),
            name => counted(count, &format!("{name} node")),
        };
        clauses.push(format!("{verb} {nodes}{manner}{pace}{}", circumstances(pool)));
    }
    let uncounted = uncounted.into_iter().map(|((_, verb, manner, circumstances), names)| {
        format!("{verb} the nodes of {}{manner}{circumstances}", listed(&names))
    });
    clauses.into_iter().chain(uncounted).collect()
}

fn circumstances(pool: &PoolForecast) -> String {
    let causes = pool.causes();
    let causes = (!causes.is_empty()).then(|| format!(", for {}", listed(&causes)));
    let wait = match &pool.held_by {
        Some(source) => format!(", once {source} no longer stops the pool from rendering"),
        None if pool.is_paused => ", once the pool is unpaused".to_owned(),
        None => String::new(),
    };
    causes.unwrap_or_default() + &wait
}

fn moves(whole: &ChangePlan) -> Vec<String> {
    let mut by_way: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for moved in &whole.moves {
        by_way.entry((&moved.from, &moved.to)).or_default().push(&moved.node);
    }
    let clauses = by_way.into_iter().map(|(way, nodes)| match way {
        (Some(from), Some(to)) => format!("moves {} from {from} to {to}", listed(&nodes)),
        (Some(from), None) => format!("takes {} out of {from}", listed(&nodes)),
        (None, to) => format!("puts {} in {}", listed(&nodes), to.as_deref().unwrap_or_default()),
    });
    clauses.collect()
}
