//! `pool-degraded`, `pool-paused`, `pool-stalled` and `node-unavailable`.

use statusguard::Rule;
use statusguard::pool::{MachineConfigPool, NodeState};

use super::condition::Condition;
use super::nodes;
use super::survey::{Survey, Trouble};
use super::words::{argument, counted, few, few_by, name, quote, since};
use crate::cluster::Live;
use crate::plan::inventory::Inventory;

/// A pool, and its nodes as far as they are known.
struct Pool<'a> {
    live: &'a Live,
    typed: &'a MachineConfigPool,
    members: &'a [NodeState<'a>],
}

pub(super) fn inspect(survey: &mut Survey<'_>) {
    let dump = survey.dump;
    survey.needs("MachineConfigPool");
    survey.needs("Node");
    let Some(inventory) = Inventory::read(dump, &mut survey.result.errors) else { return };
    // An invalid selector is a finding of the admission rules.
    let fleet = inventory.fleet().ok();
    for (live, typed) in dump.of_kind("MachineConfigPool").zip(&inventory.pools) {
        let members = fleet.as_ref().map(|fleet| fleet.members(typed)).unwrap_or_default();
        let pool = Pool { live, typed, members };
        degraded(survey, &pool);
        paused(survey, &pool);
        unavailable(survey, &pool);
        note_rollout(survey, &pool);
    }
    match &fleet {
        Some(fleet) => nodes::outside_pools(survey, &inventory, fleet),
        None => survey.note("No node was judged, because a nodeSelector is invalid.".to_owned()),
    }
    nodes::missing_configs(survey, &inventory);
}

fn degraded(survey: &mut Survey<'_>, pool: &Pool<'_>) {
    let [render, node, either] = ["RenderDegraded", "NodeDegraded", "Degraded"]
        .map(|type_| Condition::with_status(pool.live, type_, "True"));
    let condition = render.or(node).or(either);
    let nodes: Vec<_> = pool.members.iter().filter(|node| node.is_degraded()).collect();
    let names: Vec<_> = nodes.iter().map(|node| node.name()).collect();
    let own = pool.typed.name();
    let mut problem = match condition {
        // The nodes tell their own story below.
        Some(condition) if render.is_none() && !nodes.is_empty() => {
            format!("Pool {} has been degraded{}", name(own), since(condition.since()))
        }
        Some(condition) => format!("Pool {} has {}", name(own), condition.account()),
        None if nodes.is_empty() => return,
        None => format!("Pool {} is degraded", name(own)),
    };
    if !nodes.is_empty() {
        problem += &format!(". It has {}: {}", counted(nodes.len(), "degraded node"), few(&names));
    }
    if let Some(node) = nodes.iter().find(|node| !node.reason().is_empty()) {
        problem += &format!(". Node {} says {}", name(node.name()), quote(node.reason()));
    }
    let what = if render.is_some() { "Correct the config" } else { "Repair each node" };
    let remedy = format!("{what} that it names: oc describe mcp {}", argument(own));
    let trouble = Trouble::new(Rule::PoolDegraded, pool.live, "status", problem);
    survey.report(trouble.shown_by(condition).affecting(names).next(remedy));
}

fn paused(survey: &mut Survey<'_>, pool: &Pool<'_>) {
    if !pool.typed.is_paused() {
        return;
    }
    let own = pool.typed.name();
    let trouble = |outcome: &str| {
        let problem = format!("Pool {} is paused, so {outcome}", name(own));
        let patch = r#"-p '{"spec":{"paused":false}}'"#;
        let remedy = format!("Unpause it: oc patch mcp {} --type=merge {patch}", argument(own));
        Trouble::new(Rule::PoolPaused, pool.live, "spec.paused", problem).next(remedy)
    };
    survey.report(match own {
        "master" => trouble("no update can finish"),
        _ => trouble("its nodes would stay on the old release").mild(),
    });
}

fn unavailable(survey: &mut Survey<'_>, pool: &Pool<'_>) {
    let dump = survey.dump;
    let idle = pool.members.iter().filter(|node| node.is_unavailable() && !is_updating(**node));
    let idle: Vec<_> = idle
        .filter_map(|node| Some(Idle::of(*node, dump.get("", "Node", "", node.name())?)))
        .collect();
    let limit = pool.typed.max_unavailable().ok().map(|most| most.limit(pool.members.len() as u64));
    let own = name(pool.typed.name());
    if let Some(limit) = limit.filter(|limit| idle.len() as u64 >= *limit) {
        let nodes = few_by(&idle, |node| format!("{} ({})", name(node.name), node.why));
        let problem = format!(
            "Pool {own} would update no node. Its limit of {limit} unavailable is filled by {nodes}"
        );
        let remedy = match pool.typed.name() {
            "master" | "arbiter" => "Uncordon or repair those nodes.",
            _ => "Uncordon or repair those nodes, or raise maxUnavailable.",
        };
        let trouble = Trouble::new(Rule::PoolStalled, pool.live, "spec.maxUnavailable", problem);
        let trouble = trouble.since(idle.iter().filter_map(|node| node.since).min());
        return survey.report(trouble.affecting(idle.iter().map(|node| node.name)).next(remedy));
    }
    for node in idle {
        let problem = format!(
            "Node {} is unavailable ({}), and takes a place in the limit of pool {own}",
            name(node.name),
            node.why
        );
        let trouble = Trouble::new(Rule::NodeUnavailable, node.live, "status", problem);
        survey.report(trouble.since(node.since));
    }
}

/// Whether its daemon has work in hand, however badly that goes.
fn is_updating(node: NodeState<'_>) -> bool {
    let is_moving = node.current_config() != node.desired_config();
    let has_reported = !node.current_config().is_empty() && !node.desired_config().is_empty();
    has_reported && (is_moving || !(node.is_done() || node.is_degraded()))
}

/// A node that is unavailable and is not updating.
struct Idle<'a> {
    live: &'a Live,
    name: &'a str,
    why: String,
    since: Option<&'a str>,
}

impl<'a> Idle<'a> {
    fn of(node: NodeState<'a>, live: &'a Live) -> Self {
        let (why, began) = match node.illness() {
            Some(illness) => {
                match illness.split_once('=').and_then(|(t, _)| Condition::of(live, t)) {
                    Some(condition) => (condition.brief(), condition.since()),
                    None => (illness, cordoned_since(live)),
                }
            }
            None if node.is_degraded() => ("degraded".to_owned(), None),
            None => ("its daemon has not reported".to_owned(), None),
        };
        Self { live, name: node.name(), why: why + &since(began), since: began }
    }
}

fn cordoned_since(node: &Live) -> Option<&str> {
    let mut taints = node.manifest.tree.get(&["spec", "taints"])?.items().iter();
    let cordon = taints.find(|t| t.text(&["key"]) == Some("node.kubernetes.io/unschedulable"))?;
    cordon.text(&["timeAdded"])
}

fn note_rollout(survey: &mut Survey<'_>, pool: &Pool<'_>) {
    let Some(target) = pool.typed.target() else { return };
    let waiting = pool.members.iter().filter(|node| node.current_config() != target).count();
    if waiting > 0 {
        let (own, nodes) = (name(pool.typed.name()), counted(pool.members.len(), "node"));
        survey.note(format!(
            "Pool {own} is in the middle of a rollout, with {waiting} of {nodes} to go."
        ));
    }
}
