//! `pool-degraded`, `pool-stalled`, `node-unavailable` and `pool-paused`.

use statusguard::pool::{Fleet, MachineConfigPool, NodeState};
use statusguard_core::Rule;

use super::checklist::{Checklist, FindingId};
use super::drains::{FailedDrains, has_failed_to_drain};
use crate::Phase;
use crate::cluster::{Condition, Live};
use crate::draft::Draft;
use crate::plan::holdup::Holdup;
use crate::plan::inventory::Inventory;
use crate::plan::update::under_way;
use crate::words::{argument, counted, few, listed_by, name, quote, since};

const REQUIRED: &str = "operator.machineconfiguration.openshift.io/required-for-upgrade";

/// A pool, and its nodes as far as they are known.
struct Pool<'a> {
    live: &'a Live,
    typed: &'a MachineConfigPool,
    members: &'a [NodeState<'a>],
}

impl<'a> Pool<'a> {
    /// Every pool, with those that an update waits for in front.
    fn all(inventory: &'a Inventory<'a>, fleet: Option<&'a Fleet<'a>>) -> Vec<Self> {
        let pools = inventory.dump.of_kind("MachineConfigPool").zip(&inventory.pools);
        let mut pools = Vec::from_iter(pools.map(|(live, typed)| Self {
            live,
            typed,
            members: fleet.map(|fleet| fleet.members(typed)).unwrap_or_default(),
        }));
        pools.sort_by_key(|pool| !pool.is_required());
        pools
    }

    fn name(&self) -> &'a str {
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

pub(super) fn inspect<'a>(
    list: &mut Checklist<'_>,
    inventory: &'a Inventory<'a>,
    fleet: Option<&'a Fleet<'a>>,
    failed_drains: &FailedDrains<'_>,
) {
    for pool in &Pool::all(inventory, fleet) {
        let degraded = degraded(list, pool, failed_drains);
        unavailable(list, inventory, pool, degraded);
        paused(list, pool);
        if pool.waiting() > 0 && !pool.typed.is_paused() {
            list.note(rollout(inventory, pool));
        }
    }
}

fn rollout(inventory: &Inventory<'_>, pool: &Pool<'_>) -> String {
    let (own, waiting, nodes) = (name(pool.name()), pool.waiting(), counted(pool.size(), "node"));
    let mut note =
        format!("Pool {own} is in the middle of a rollout, with {waiting} of {nodes} to go.");
    let down = pool.members.iter().filter(|node| node.bad_condition().is_some());
    let down = down.filter_map(|node| inventory.holdup(*node));
    let down = Vec::from_iter(down.filter(|node| node.phase == Phase::Updating));
    if !down.is_empty() {
        note += &format!(" It is waiting for {} to come back.", listed_by(&down, Holdup::told));
    }
    note
}

const DRAIN_LOG: &str =
    "oc logs -n openshift-machine-config-operator deploy/machine-config-controller";

fn degraded(
    list: &mut Checklist<'_>,
    pool: &Pool<'_>,
    failed_drains: &FailedDrains<'_>,
) -> Option<FindingId> {
    let [render, node, either] = ["RenderDegraded", "NodeDegraded", "Degraded"]
        .map(|type_| Condition::with_status(pool.live, type_, "True"));
    let condition = render.or(node).or(either);
    let nodes = Vec::from_iter(pool.members.iter().copied().filter(|node| node.is_degraded()));
    let names = Vec::from_iter(nodes.iter().map(|node| node.name()));
    let own = name(pool.name());
    let mut problem = match condition {
        // The nodes tell their own story below.
        Some(condition) if render.is_none() && !nodes.is_empty() => {
            format!("Pool {own} has been degraded{}", since(condition.since()))
        }
        Some(condition) => format!("Pool {own} has {}", condition.account()),
        None if nodes.is_empty() => return None,
        None => format!("Pool {own} is degraded"),
    };
    if !nodes.is_empty() {
        problem += &format!(". It has {}: {}", counted(nodes.len(), "degraded node"), few(&names));
    }
    if let Some(node) = nodes.iter().find(|node| !node.reason().is_empty()) {
        problem += &format!(". Node {} says {}", name(node.name()), quote(node.reason()));
    }
    let draft = Draft::new(Rule::PoolDegraded, pool.live, "status", problem);
    let draft = draft.shown_by(condition).affecting(names);
    let describe = format!("oc describe mcp {}", argument(pool.name()));
    list.report(match render {
        Some(render) => draft
            .repeating(config_named_by(list, render).filter(|_| nodes.is_empty()))
            .next("Correct the config that it names", describe),
        None if nodes.iter().copied().any(has_failed_to_drain) => draft
            .repeating(holder_of_all(&nodes, failed_drains))
            .next("See which pods the drain cannot evict, and ask their owners", DRAIN_LOG),
        None => draft.next("Repair what each node reports", describe),
    })
}

fn config_named_by(list: &Checklist<'_>, render: Condition<'_>) -> Option<FindingId> {
    let is_separator = |c: char| !c.is_ascii_alphanumeric() && c != '-' && c != '.';
    let is_named = |config: &str| render.message().split(is_separator).any(|word| word == config);
    list.blocker(|found| found.finding.rule == Rule::ConfigInvalid && is_named(&found.subject.name))
}

/// The first of the blockers that hold these nodes' drains, if each node has one.
fn holder_of_all(nodes: &[NodeState<'_>], failed_drains: &FailedDrains<'_>) -> Option<FindingId> {
    let holders = nodes.iter().map(|node| failed_drains.get(node.name()).copied());
    holders.collect::<Option<Vec<_>>>()?.first().copied()
}

/// `degraded` is the pool's `pool-degraded` blocker, if it has one.
fn unavailable(
    list: &mut Checklist<'_>,
    inventory: &Inventory<'_>,
    pool: &Pool<'_>,
    degraded: Option<FindingId>,
) {
    let idle = pool.members.iter().filter_map(|node| inventory.holdup(*node));
    let idle = Vec::from_iter(idle.filter(Holdup::is_idle));
    let Some(first) = idle.first() else { return };
    let own = name(pool.name());
    let nodes = listed_by(&idle, Holdup::told);
    let limit = pool.typed.max_unavailable().ok().map(|most| most.limit(pool.size() as u64));
    let problem = match limit.filter(|limit| idle.len() as u64 >= *limit) {
        Some(limit) => format!(
            "Pool {own} would update no node. Its limit of {limit} unavailable is filled by {nodes}"
        ),
        None if pool.is_required() => {
            format!(
                "An update waits until every node of pool {own} is ready, so it would wait for {nodes}"
            )
        }
        None => return idle.iter().for_each(|node| report_node(list, pool, node)),
    };
    let draft = Draft::new(Rule::PoolStalled, pool.live, "spec.maxUnavailable", problem)
        .since(idle.iter().filter_map(|node| node.since).min())
        .affecting(idle.iter().map(|idle| idle.node.name()))
        .repeating(degraded.filter(|_| idle.iter().all(|idle| idle.node.is_degraded())));
    // The update leaves such a pool alone.
    let is_left_out = pool.typed.is_paused() && !pool.is_required();
    list.report(with_next_step(if is_left_out { draft.only_warning() } else { draft }, first));
}

fn report_node(list: &mut Checklist<'_>, pool: &Pool<'_>, node: &Holdup<'_>) {
    let problem = format!(
        "Node {} is unavailable ({}), and takes a place in the limit of pool {}",
        name(node.node.name()),
        node.state,
        name(pool.name())
    );
    let draft = Draft::new(Rule::NodeUnavailable, node.live, "status", problem);
    list.report(with_next_step(draft.since(node.since), node));
}

/// Someone may be at work on a cordoned node.
fn with_next_step<'a>(draft: Draft<'a>, Holdup { node, .. }: &Holdup<'_>) -> Draft<'a> {
    let is_only_cordoned = !node.is_healthy() && node.bad_condition().is_none();
    let purpose = if is_only_cordoned {
        "Find out why it was cordoned, and uncordon it once that work is done"
    } else {
        "Find out what is wrong with the node, and repair it"
    };
    draft.next(purpose, format!("oc describe node {}", argument(node.name())))
}

enum HeldBack<'a> {
    Nothing,
    Move {
        nodes: usize,
        target: &'a str,
    },
    /// The update under way has yet to give the pool its new target.
    ComingUpdate,
    Unknown,
}

/// Unpausing starts all that the pause has held back, so the advice says what that is.
fn paused(list: &mut Checklist<'_>, pool: &Pool<'_>) {
    if !pool.typed.is_paused() {
        return;
    }
    let draft = |outcome: &str| {
        let problem = format!("Pool {} is paused, so {outcome}", name(pool.name()));
        Draft::new(Rule::PoolPaused, pool.live, "spec.paused", problem)
    };
    let draft = if pool.is_required() {
        draft("no update can finish")
    } else {
        draft("its nodes would stay on the old release").only_warning()
    };
    let own = argument(pool.name());
    list.report(match held_back(list, pool) {
        HeldBack::Nothing => draft.next(
            "It holds back no change now, only the reboots of the next update. If those are welcome, unpause it",
            format!(r#"oc patch mcp {own} --type=merge -p '{{"spec":{{"paused":false}}}}'"#),
        ),
        HeldBack::Move { nodes, target } => {
            let (nodes, target) = (counted(nodes, "node"), name(target));
            let purpose = format!(
                "It holds back the move of {nodes} to {target}. Unpausing starts that move, which may reboot each node, so look at it first"
            );
            draft.next(purpose, "statusguard plan --live")
        }
        HeldBack::ComingUpdate => draft.advise(
            "It holds its nodes back from the update that is under way. Unpause it only when each of them may reboot.",
        ),
        HeldBack::Unknown => draft.next(
            "What it holds back is not known, and unpausing may reboot its nodes, so look first",
            "statusguard plan --live",
        ),
    });
}

fn held_back<'a>(list: &Checklist<'_>, pool: &Pool<'a>) -> HeldBack<'a> {
    let Some(target) = pool.typed.target() else { return HeldBack::Unknown };
    let has_every_node = list.sees_every("Node") && pool.size() == pool.members.len();
    // Such a pool has a change waiting that its target does not show.
    let cannot_render = Condition::with_status(pool.live, "RenderDegraded", "True").is_some();
    match pool.waiting() {
        _ if !has_every_node => HeldBack::Unknown,
        0 if cannot_render => HeldBack::Unknown,
        0 if under_way(list.dump).is_some() => HeldBack::ComingUpdate,
        0 => HeldBack::Nothing,
        nodes => HeldBack::Move { nodes, target },
    }
}
