//! `pool-degraded`.

use statusguard::pool::NodeState;
use statusguard_core::Rule;

use super::Pool;
use crate::cluster::Condition;
use crate::preflight::drain::{FailedDrains, has_failed_to_drain};
use crate::preflight::message::quote;
use crate::preflight::order::FindingId;
use crate::preflight::survey::Survey;
use crate::preflight::trouble::Trouble;
use crate::preflight::words::{argument, few, name, since};
use crate::words::counted;

const DRAIN_LOG: &str =
    "oc logs -n openshift-machine-config-operator deploy/machine-config-controller";

pub(super) fn inspect(
    survey: &mut Survey<'_>,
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
    let trouble = Trouble::new(Rule::PoolDegraded, pool.live, "status", problem);
    let trouble = trouble.shown_by(condition).affecting(names);
    let describe = format!("oc describe mcp {}", argument(pool.name()));
    survey.report(match render {
        Some(render) => trouble
            .repeating(config_named_by(survey, render).filter(|_| nodes.is_empty()))
            .next("Correct the config that it names", describe),
        None if nodes.iter().copied().any(has_failed_to_drain) => trouble
            .repeating(holder_of_all(&nodes, failed_drains))
            .next("See which pods the drain cannot evict, and ask their owners", DRAIN_LOG),
        None => trouble.next("Repair what each node reports", describe),
    })
}

fn config_named_by(survey: &Survey<'_>, render: Condition<'_>) -> Option<FindingId> {
    let is_separator = |c: char| !c.is_ascii_alphanumeric() && c != '-' && c != '.';
    let is_named = |config: &str| render.message().split(is_separator).any(|word| word == config);
    survey.blocker(|found| found.finding.rule == Rule::ConfigInvalid && is_named(&found.name))
}

/// The first of the blockers that hold these nodes' drains, if each node has one.
fn holder_of_all(nodes: &[NodeState<'_>], failed_drains: &FailedDrains<'_>) -> Option<FindingId> {
    let holders = nodes.iter().map(|node| failed_drains.get(node.name()).copied());
    holders.collect::<Option<Vec<_>>>()?.first().copied()
}
