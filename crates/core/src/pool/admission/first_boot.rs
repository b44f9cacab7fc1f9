//! The part of `config-irreconcilable` on a node that changes its pool. It only warns: the move may
//! be the way out of a worse pool, and the next one undoes it.

use std::borrow::Cow;

use super::moves::{Cause, Move, Moves};
use crate::catalogue::finding::Fault;
use crate::config::differences_for_a_node;
use crate::judging::inspection::Inspection;
use crate::lookup::Part;
use crate::lookup::pools::PoolView;
use crate::wording::text::{Few, Quoted};

/// Each costs two lookups.
const MAX_COMPARISONS: usize = 3;

pub(super) fn cannot_apply(write: &Inspection<'_>, moves: &Moves<'_>) -> Option<Fault> {
    let mut routes = Vec::new();
    for route in moves.nodes.iter().filter_map(route_of) {
        if routes.len() < MAX_COMPARISONS && !routes.contains(&route) {
            routes.push(route);
        }
    }
    let parts = Vec::from_iter(routes.iter().map(|(_, pool)| Part::Named(pool)));
    let pools = Vec::from_iter(routes.first().and_then(|_| write.cluster.pools_in(&parts))?);
    routes.into_iter().find_map(|route @ (running, pool)| {
        let target = target_of(&pools, pool).filter(|target| *target != running)?;
        let differences = differences_for_a_node(&write.cluster, running, target);
        let nodes = moves.nodes.iter().filter(|found| route_of(found) == Some(route));
        let nodes = Vec::from_iter(nodes.map(|found| found.node.clone()));
        let problem = format!(
            "{} would move {} to {}, which differs in {}, so it would degrade",
            moves.path(),
            Few(&nodes),
            Quoted(pool),
            differences.first()?
        );
        let remedy = match moves.cause {
            Cause::Labels(_) => "Only a first boot applies that: add a new machine to the pool.",
            Cause::Selector(_) => "Only a first boot applies that: select new machines alone.",
        };
        Some(Fault::new(moves.path(), problem).with_remedy(remedy).only_warning())
    })
}

/// The config that a node runs, and its new pool. `None` if it gets no new pool.
fn route_of<'m>(found: &'m Move<'_>) -> Option<(&'m str, &'m str)> {
    let pool = found.after.pool().filter(|pool| found.before.pool() != Some(pool))?;
    Some((found.running.as_deref()?, pool))
}

fn target_of<'p, 'w>(pools: &'p [PoolView<'w>], name: &str) -> Option<&'p Cow<'w, str>> {
    let pool = pools.iter().find(|pool| pool.name == name)?;
    (!pool.target.is_empty()).then_some(&pool.target)
}
