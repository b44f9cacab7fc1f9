//! The rules on which pools select a node. A write is blamed only for what it makes newly wrong.

use std::borrow::Cow;

use super::moves::{Cause, Move, Moves};
use crate::catalogue::finding::Fault;
use crate::json::Object;
use crate::judging::inspection::Inspection;
use crate::lookup::pools::PoolView;
use crate::lookup::{Freshness, query};
use crate::wording::text::Few;

/// Each costs a lookup.
const MAX_POOLS_CONFIRMED: usize = 4;

pub(super) fn overlap(write: &Inspection<'_>, moves: &Moves<'_>) -> Option<Fault> {
    let (nodes, pools) = affected(moves, |m| m.after.is_contested() && !m.before.is_contested())?;
    // The lists lag, so a denial is confirmed on the objects themselves.
    let nodes = match &moves.cause {
        Cause::Labels(labels) => (count_selecting(write, &pools, labels) > 1).then_some(nodes)?,
        Cause::Selector(own) => {
            let rivals =
                Vec::from_iter(pools.iter().filter(|pool| **pool != write.name()).cloned());
            write.cluster.confirmed(nodes, &|node| {
                let labels = node.labels();
                own.selects_labels(&labels) && count_selecting(write, &rivals, &labels) > 0
            })?
        }
    };
    let (path, nodes, pools) = (moves.path(), Few(&nodes), Few(&pools));
    let problem = format!(
        "{path} would put {nodes} in the custom pools {pools}, and a node in two is never updated"
    );
    let remedy = match moves.cause {
        Cause::Labels(_) => "Remove the other pool's label in the same write.",
        Cause::Selector(_) => {
            "Narrow the selector, or first take those nodes out of the other pool."
        }
    };
    Some(Fault::new(path, problem).with_remedy(remedy))
}

pub(super) fn selects_master(moves: &Moves<'_>) -> Option<Fault> {
    let (nodes, pools) = affected(moves, |Move { before, after, .. }| {
        let was_so = before.is_master() && after.custom.iter().all(|p| before.custom.contains(p));
        after.is_master() && after.custom.len() == 1 && !was_so
    })?;
    let (path, nodes, pools) = (moves.path(), Few(&nodes), Few(&pools));
    let problem =
        format!("{path} matches {pools} to {nodes}, but a master gets none of its configs");
    Some(Fault::new(path, problem))
}

pub(super) fn unmanaged(moves: &Moves<'_>) -> Option<Fault> {
    if !moves.knows_every_selector {
        return None;
    }
    let (nodes, _) = affected(moves, |Move { before, after, .. }| {
        before.pool().is_some() && after.pool().is_none() && !after.is_contested()
    })?;
    let (path, nodes) = (moves.path(), Few(&nodes));
    Some(Fault::new(path, format!("{path} would leave {nodes} in no pool, with no more updates")))
}

type Names<'w> = Vec<Cow<'w, str>>;

/// The nodes whose move is of this sort, and the custom pools that they then match, in order.
fn affected<'w>(moves: &Moves<'w>, is_so: fn(&Move<'w>) -> bool) -> Option<(Names<'w>, Names<'w>)> {
    let (mut nodes, mut pools) = (Vec::new(), Vec::new());
    for found in moves.nodes.iter().filter(|found| is_so(found)) {
        nodes.push(found.node.clone());
        pools.extend(found.after.custom.iter().cloned());
    }
    tiny_sort::stable::sort(&mut nodes);
    tiny_sort::stable::sort(&mut pools);
    pools.dedup();
    (!nodes.is_empty()).then_some((nodes, pools))
}

/// How many of these pools select the labels, as the API server has the pools now.
fn count_selecting(write: &Inspection<'_>, pools: &[Cow<'_, str>], labels: &Object<'_>) -> usize {
    let selects = |name: &&Cow<'_, str>| {
        write.cluster.get(&query::POOLS, name, Freshness::Fresh).found().is_some_and(|pool| {
            PoolView::of(pool.listed()).node_selector.is_some_and(|s| s.selects_labels(labels))
        })
    };
    pools.iter().take(MAX_POOLS_CONFIRMED).filter(selects).count()
}
