//! The pools and their nodes.

mod degraded;
mod nodes;
mod paused;
mod unavailable;

use statusguard::pool::{Fleet, MachineConfigPool, NodeState};

pub(super) use self::nodes::{missing_configs, outside_pools};
use super::drain::FailedDrains;
use super::survey::Survey;
use super::words::name;
use crate::Dump;
use crate::cluster::Live;
use crate::plan::inventory::Inventory;
use crate::words::counted;

const REQUIRED: &str = "operator.machineconfiguration.openshift.io/required-for-upgrade";

/// A pool, and its nodes as far as they are known.
pub(super) struct Pool<'a> {
    live: &'a Live,
    pub typed: &'a MachineConfigPool,
    pub members: &'a [NodeState<'a>],
}

impl<'a> Pool<'a> {
    /// Every pool, with those that an update waits for in front.
    pub fn all(inventory: &'a Inventory<'a>, fleet: Option<&'a Fleet<'a>>) -> Vec<Self> {
        let pools = inventory.dump.of_kind("MachineConfigPool").zip(&inventory.pools);
        let mut pools = Vec::from_iter(pools.map(|(live, typed)| Self {
            live,
            typed,
            members: fleet.map(|fleet| fleet.members(typed)).unwrap_or_default(),
        }));
        pools.sort_by_key(|pool| !pool.is_required());
        pools
    }

    pub fn name(&self) -> &'a str {
        self.typed.name()
    }

    /// Whether an update waits until every one of its nodes is updated and ready.
    fn is_required(&self) -> bool {
        self.name() == "master"
            || self.live.manifest.tree.get(&["metadata", "labels", REQUIRED]).is_some()
    }

    /// The dump may lack some of its nodes.
    fn size(&self) -> usize {
        self.live.machine_count().max(self.members.len())
    }

    /// The nodes that have yet to reach its target.
    fn waiting(&self) -> usize {
        let is_waiting = |target| self.members.iter().filter(move |n| n.current_config() != target);
        self.typed.target().map_or(0, |target| is_waiting(target).count())
    }
}

pub(super) fn inspect(
    survey: &mut Survey<'_>,
    pools: &[Pool<'_>],
    failed_drains: &FailedDrains<'_>,
) {
    for pool in pools {
        let degraded = degraded::inspect(survey, pool, failed_drains);
        unavailable::inspect(survey, pool, degraded);
        paused::inspect(survey, pool);
        if pool.waiting() > 0 && !pool.typed.is_paused() {
            survey.note(rollout(survey.dump, pool));
        }
    }
}

/// With no clock, a node that is rebooting looks like one that will never be back.
fn rollout(dump: &Dump, pool: &Pool<'_>) -> String {
    let (own, waiting, nodes) = (name(pool.name()), pool.waiting(), counted(pool.size(), "node"));
    let mut note =
        format!("Pool {own} is in the middle of a rollout, with {waiting} of {nodes} to go.");
    if let Some(nodes) = unavailable::down_while_updating(dump, pool) {
        note += &format!(" It is waiting for {nodes} to come back.");
    }
    note
}
