//! What would keep a node from draining.

mod budget;
mod evictions;
mod instances;
mod selection;
mod terminating;

use std::collections::{HashMap, HashSet};

use statusguard::pool::NodeState;

use super::order::{FindingId, Stage};
use super::pools::Pool;
use super::survey::Survey;
use super::trouble::Trouble;
use super::words::{few, name};
use crate::Dump;
use crate::cluster::Live;

const TOPOLOGY: &str = "machineconfiguration.openshift.io/controlPlaneTopology";

/// The nodes whose drain has already failed, each with a blocker that holds it.
pub(super) type FailedDrains<'a> = HashMap<&'a str, FindingId>;

impl Dump {
    /// The node's daemon goes by the topology, so added workers do not drain either.
    pub(super) fn is_single_node(&self) -> bool {
        let said =
            |kind, keys: &[&str]| self.of_kind(kind).find_map(|live| live.manifest.tree.text(keys));
        let topology = said("Infrastructure", &["status", "controlPlaneTopology"])
            .or_else(|| said("Node", &["metadata", "annotations", TOPOLOGY]));
        let has_one_node =
            || self.of_kind("Node").count() == 1 && self.coverage_of("Node").is_complete();
        topology.map_or_else(has_one_node, |topology| topology == "SingleReplica")
    }
}

pub(super) fn inspect<'a>(survey: &mut Survey<'_>, pools: &[Pool<'a>]) -> FailedDrains<'a> {
    let mut drains = Drains::of(pools);
    if !survey.dump.is_single_node() {
        evictions::inspect(survey, &mut drains);
        instances::inspect(survey, &mut drains);
        terminating::inspect(survey);
    }
    drains.held
}

/// Its daemon says so after an hour of trying.
pub(super) fn has_failed_to_drain(node: NodeState<'_>) -> bool {
    node.is_degraded() && node.reason().contains("failed to drain")
}

/// What the pools show of each node's drain.
#[derive(Default)]
struct Drains<'a> {
    /// The nodes that an update does not drain, each with its paused pool.
    paused: HashMap<&'a str, &'a str>,
    failed: HashSet<&'a str>,
    held: FailedDrains<'a>,
}

impl<'a> Drains<'a> {
    fn of(pools: &[Pool<'a>]) -> Self {
        let mut drains = Self::default();
        for pool in pools {
            for node in pool.members {
                if has_failed_to_drain(*node) {
                    drains.failed.insert(node.name());
                } else if pool.typed.is_paused() {
                    drains.paused.insert(node.name(), pool.name());
                }
            }
        }
        drains
    }

    /// Reports what holds up the drains of some nodes, as harshly as those nodes call for.
    fn report(&mut self, survey: &mut Survey<'_>, mut trouble: Trouble<'_>, nodes: &[&str]) {
        let mut failed = Vec::from_iter(nodes.iter().filter_map(|n| self.failed.get(*n).copied()));
        failed.sort_unstable();
        failed.dedup();
        let paused = nodes.iter().map(|node| self.paused.get(*node)).collect::<Option<Vec<_>>>();
        if let Some([pool, ..]) = paused.as_deref() {
            trouble.problem += &format!(". That matters once pool {} is unpaused", name(pool));
            trouble = trouble.only_warning();
        } else if !failed.is_empty() {
            trouble.problem += &format!(". A drain has already failed on {}", few(&failed));
            trouble = trouble.at_stage(Stage::FailedDrain);
        }
        if let Some(blocker) = survey.report(trouble) {
            for node in failed {
                self.held.entry(node).or_insert(blocker);
            }
        }
    }
}

fn full_name(live: &Live) -> String {
    let namespace = live.manifest.metadata("namespace").map(|namespace| name(namespace) + "/");
    namespace.unwrap_or_default() + &name(live.manifest.name())
}
