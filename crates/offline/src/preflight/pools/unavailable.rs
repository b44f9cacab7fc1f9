//! `pool-stalled` and `node-unavailable`: nodes that are unavailable, and are not updating.

use statusguard::pool::NodeState;
use statusguard_core::Rule;

use super::Pool;
use crate::Dump;
use crate::cluster::{Condition, Live};
use crate::preflight::order::FindingId;
use crate::preflight::survey::Survey;
use crate::preflight::trouble::Trouble;
use crate::preflight::words::{argument, name, since};
use crate::words::listed_by;

struct Unavailable<'a> {
    live: &'a Live,
    state: NodeState<'a>,
    why: String,
    since: Option<&'a str>,
}

/// `degraded` is the pool's `pool-degraded` blocker, if it has one.
pub(super) fn inspect(survey: &mut Survey<'_>, pool: &Pool<'_>, degraded: Option<FindingId>) {
    let dump = survey.dump;
    let idle = pool.members.iter().filter(|node| node.is_unavailable() && !is_updating(**node));
    let idle = Vec::from_iter(idle.filter_map(|node| Unavailable::of(*node, dump)));
    let Some(first) = idle.first() else { return };
    let own = name(pool.name());
    let nodes = listed_by(&idle, Unavailable::told);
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
        None => return idle.iter().for_each(|node| report_node(survey, pool, node)),
    };
    let trouble = Trouble::new(Rule::PoolStalled, pool.live, "spec.maxUnavailable", problem)
        .since(idle.iter().filter_map(|node| node.since).min())
        .affecting(idle.iter().map(|node| node.state.name()))
        .repeating(degraded.filter(|_| idle.iter().all(|node| node.state.is_degraded())));
    // The update leaves such a pool alone.
    let is_left_out = pool.typed.is_paused() && !pool.is_required();
    survey.report(first.advise(if is_left_out { trouble.only_warning() } else { trouble }));
}

/// The nodes that have gone down in the middle of their update, as a list in a sentence.
pub(super) fn down_while_updating(dump: &Dump, pool: &Pool<'_>) -> Option<String> {
    let down =
        pool.members.iter().filter(|node| is_updating(**node) && node.bad_condition().is_some());
    let down = Vec::from_iter(down.filter_map(|node| Unavailable::of(*node, dump)));
    (!down.is_empty()).then(|| listed_by(&down, Unavailable::told))
}

fn report_node(survey: &mut Survey<'_>, pool: &Pool<'_>, node: &Unavailable<'_>) {
    let problem = format!(
        "Node {} is unavailable ({}), and takes a place in the limit of pool {}",
        name(node.state.name()),
        node.why,
        name(pool.name())
    );
    let trouble = Trouble::new(Rule::NodeUnavailable, node.live, "status", problem);
    survey.report(node.advise(trouble.since(node.since)));
}

/// Whether its daemon has work in hand, however badly that goes.
fn is_updating(node: NodeState<'_>) -> bool {
    let is_moving = node.current_config() != node.desired_config();
    let has_reported = !node.current_config().is_empty() && !node.desired_config().is_empty();
    has_reported && (is_moving || !(node.is_done() || node.is_degraded()))
}

impl<'a> Unavailable<'a> {
    fn of(state: NodeState<'a>, dump: &'a Dump) -> Option<Self> {
        let live = dump.named("Node", state.name())?;
        let condition = state.bad_condition().and_then(|bad| Condition::of(live, &bad.type_));
        let (why, began) = match condition {
            Some(condition) => (condition.brief(), condition.since()),
            None if !state.is_healthy() => ("cordoned".to_owned(), cordoned_since(live)),
            None if state.is_degraded() => ("degraded".to_owned(), None),
            None => ("its daemon has not reported".to_owned(), None),
        };
        Some(Self { live, state, why: why + &since(began), since: began })
    }

    fn told(&self) -> String {
        format!("{} ({})", name(self.state.name()), self.why)
    }

    /// Someone may be at work on a cordoned node.
    fn advise<'t>(&self, trouble: Trouble<'t>) -> Trouble<'t> {
        let is_only_cordoned = !self.state.is_healthy() && self.state.bad_condition().is_none();
        let purpose = if is_only_cordoned {
            "Find out why it was cordoned, and uncordon it once that work is done"
        } else {
            "Find out what is wrong with the node, and repair it"
        };
        trouble.next(purpose, format!("oc describe node {}", argument(self.state.name())))
    }
}

fn cordoned_since(node: &Live) -> Option<&str> {
    let mut taints = node.manifest.tree.items_at(&["spec", "taints"]).iter();
    let cordon = taints.find(|t| t.text(&["key"]) == Some("node.kubernetes.io/unschedulable"))?;
    cordon.text(&["timeAdded"])
}
