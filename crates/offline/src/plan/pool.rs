//! The plan of one pool.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use k8s_openapi::jiff::Timestamp;
use statusguard::condition::Condition;
use statusguard::pool::{
    Fleet, Hold, MachineConfigPool, NodeState, PoolError, PoolStatus, Rollout,
};
use statusguard_core::model::new_target;

use super::holdup::Holdup;
use super::inventory::Inventory;
use super::{Blocker, Difference, Phase, PoolPlan, PoolState, update};

/// The error is a fault of the pool that stops its rollout.
pub(super) fn plan(
    inventory: &Inventory<'_>,
    fleet: &Fleet<'_>,
    pool: &MachineConfigPool,
) -> (PoolPlan, Option<PoolError>) {
    let status = undated_status(fleet, pool);
    let is_updated = fleet.counts(pool).is_fully_updated();
    let (state, rollout, error) = match fleet.rollout(pool) {
        Ok(rollout) => (state(rollout.hold(), is_updated), Some(rollout), None),
        Err(PoolError::ImageBuilt { .. }) => (PoolState::ImageBuilt, None, None),
        Err(error) => (PoolState::Invalid, None, Some(error)),
    };
    let holdups = fleet.members(pool).iter().filter_map(|node| inventory.holdup(*node));
    let mut blockers = Vec::from_iter(holdups.map(blocker));
    blockers.sort_by_key(|blocker| blocker.phase);
    let written = pool.status.clone().unwrap_or_default();
    let plan = PoolPlan {
        name: pool.name().to_owned(),
        state,
        target: pool.target().map(str::to_owned),
        limit: rollout.as_ref().map(Rollout::limit),
        differences: status
            .as_ref()
            .map(|status| differences(&written, status))
            .unwrap_or_default(),
        status,
        blockers,
        next: rollout.as_ref().map(|rollout| names(rollout.next())).unwrap_or_default(),
        waves: rollout.iter().flat_map(Rollout::waves).map(names).collect(),
        paused: pool.is_paused(),
        waves_once_unpaused: waves_once_unpaused(fleet, pool),
        held_back: None,
        release: update::release_of(inventory.dump, pool).map(str::to_owned),
        empty_because: None,
        waves_if_retargeted: waves_if_retargeted(fleet, pool),
        change: None,
    };
    (plan, error)
}

impl PoolPlan {
    pub(super) fn holds_nodes_back(&self) -> bool {
        !self.waves_once_unpaused.is_empty()
    }

    /// That of a pool of which nothing but the name is known.
    pub(super) fn unseen(name: &str) -> Self {
        Self {
            name: name.to_owned(),
            state: PoolState::NodesUnknown,
            target: None,
            limit: None,
            status: None,
            differences: Vec::new(),
            blockers: Vec::new(),
            next: Vec::new(),
            waves: Vec::new(),
            paused: false,
            waves_once_unpaused: Vec::new(),
            held_back: None,
            release: None,
            empty_because: None,
            waves_if_retargeted: Vec::new(),
            change: None,
        }
    }
}

fn names(nodes: &[NodeState<'_>]) -> Vec<String> {
    nodes.iter().map(|node| node.name().to_owned()).collect()
}

fn waves_if_retargeted(fleet: &Fleet<'_>, pool: &MachineConfigPool) -> Vec<Vec<String>> {
    let counts = fleet.counts(pool);
    if counts.updated < counts.machines {
        return Vec::new();
    }
    retargeted_waves(fleet, pool, new_target(pool.name()))
}

fn waves_once_unpaused(fleet: &Fleet<'_>, pool: &MachineConfigPool) -> Vec<Vec<String>> {
    let target = pool.target().filter(|_| pool.is_paused());
    target.map(|target| retargeted_waves(fleet, pool, target.to_owned())).unwrap_or_default()
}

fn retargeted_waves(
    fleet: &Fleet<'_>,
    pool: &MachineConfigPool,
    target: String,
) -> Vec<Vec<String>> {
    let mut retargeted = pool.clone();
    (retargeted.spec.configuration.name, retargeted.spec.paused) = (target, None);
    fleet.rollout(&retargeted).iter().flat_map(Rollout::waves).map(names).collect()
}

fn state(hold: Option<Hold>, is_updated: bool) -> PoolState {
    match hold {
        Some(Hold::NoTarget) => PoolState::NoTarget,
        Some(Hold::Deleting) => PoolState::Deleting,
        _ if is_updated => PoolState::Updated,
        Some(Hold::Paused) => PoolState::Paused,
        Some(Hold::Quorum) => PoolState::AwaitingQuorum,
        _ => PoolState::Updating,
    }
}

/// A dump does not say when the controller will next run, so new transitions get no time.
fn undated_status(fleet: &Fleet<'_>, pool: &MachineConfigPool) -> Option<PoolStatus> {
    let unknown = Time(Timestamp::UNIX_EPOCH);
    let mut status = fleet.status(pool, &unknown).ok()??;
    let undated = status.conditions.iter().cloned().map(|mut condition| {
        condition.last_transition_time.take_if(|time| *time == unknown);
        condition
    });
    status.conditions = undated.collect();
    Some(status)
}

fn blocker(Holdup { node, phase, state, .. }: Holdup<'_>) -> Blocker {
    let reason = match phase {
        Phase::Unhealthy => state,
        Phase::Updating if state.is_empty() => format!("to {}", node.desired_config()),
        Phase::Updating => format!("to {}, {state}", node.desired_config()),
        Phase::Degraded => {
            let reason = Some(node.reason()).filter(|reason| !reason.is_empty());
            let reason = reason.unwrap_or("its daemon gives no reason");
            node.bad_condition().map_or_else(|| reason.to_owned(), |_| format!("{state}; {reason}"))
        }
    };
    let is_moving = node.current_config() != node.desired_config();
    Blocker { node: node.name().to_owned(), phase, reason, is_moving }
}

fn differences(written: &PoolStatus, computed: &PoolStatus) -> Vec<Difference> {
    let pairs = compared_fields(written).into_iter().zip(compared_fields(computed));
    let fields =
        pairs.map(|((field, written), (_, computed))| Difference { field, written, computed });
    fields.filter(|field| field.written != field.computed).collect()
}

fn compared_fields(status: &PoolStatus) -> Vec<(&'static str, String)> {
    let counts = status.counts;
    let numbers = [
        ("machineCount", counts.machines),
        ("updatedMachineCount", counts.updated),
        ("readyMachineCount", counts.ready),
        ("unavailableMachineCount", counts.unavailable),
        ("degradedMachineCount", counts.degraded),
        ("observedGeneration", status.observed_generation.unwrap_or_default()),
    ];
    let conditions = ["Updated", "Updating", "NodeDegraded", "Degraded"].map(|type_| {
        let word = |condition: &Condition| condition.status.as_str().to_owned();
        (type_, status.conditions.get(type_).map_or_else(|| "absent".to_owned(), word))
    });
    let reached = ("configuration.name", status.configuration.name.clone());
    numbers
        .map(|(field, n)| (field, n.to_string()))
        .into_iter()
        .chain([reached])
        .chain(conditions)
        .collect()
}
