//! The state of a node that is not simply done and healthy. `plan` and `preflight` both tell this.

use k8s_openapi::jiff::SignedDuration;
use statusguard::pool::NodeState;

use super::Phase;
use super::inventory::Inventory;
use crate::cluster::{Condition, Live};
use crate::words::{name, since};

/// A reboot takes minutes, and on a physical host up to half an hour.
const LONGEST_REBOOT: SignedDuration = SignedDuration::from_hours(1);

pub(crate) struct Holdup<'a> {
    pub node: NodeState<'a>,
    pub live: &'a Live,
    pub phase: Phase,
    /// Such as `not ready since 2026-03-02T09:00:00Z`. Empty if it is only updating.
    pub state: String,
    pub since: Option<&'a str>,
    /// Whether its daemon has work in hand, however badly that goes.
    is_at_work: bool,
}

impl<'a> Inventory<'a> {
    pub fn holdup(&self, node: NodeState<'a>) -> Option<Holdup<'a>> {
        if node.is_done() && node.is_healthy() {
            return None;
        }
        let live = self.dump.named("Node", node.name())?;
        let has_reported = !node.current_config().is_empty() && !node.desired_config().is_empty();
        let is_moving = node.current_config() != node.desired_config();
        let has_started = has_reported && (is_moving || !(node.is_done() || node.is_degraded()));
        let has_died = has_started && self.is_long_gone(node);
        let condition = node.bad_condition().and_then(|bad| Condition::of(live, &bad.type_));
        let (state, began) = match condition {
            Some(bad) if bad.type_() == "Ready" => ("not ready".to_owned(), bad.since()),
            Some(bad) => (bad.brief(), bad.since()),
            None if !node.is_healthy() => ("cordoned".to_owned(), cordoned_since(live)),
            None if node.is_degraded() => ("degraded".to_owned(), None),
            None if has_reported => (String::new(), None),
            None => ("its daemon has not reported".to_owned(), None),
        };
        let mut state = state + &since(began);
        if has_died {
            state += &format!(", in the middle of its update to {}", name(node.desired_config()));
        }
        let is_at_work = has_started && !has_died;
        let phase = match (node.is_degraded(), is_at_work) {
            (true, _) => Phase::Degraded,
            (false, true) => Phase::Updating,
            (false, false) => Phase::Unhealthy,
        };
        Some(Holdup { node, live, phase, state, since: began, is_at_work })
    }

    /// Whether it has been down for longer than a reboot takes.
    fn is_long_gone(&self, node: NodeState<'_>) -> bool {
        let mut conditions =
            node.node().status.iter().flat_map(|it| it.conditions.iter().flatten());
        let down = conditions.find(|it| it.type_ == "Ready" && it.status != "True");
        let began = down
            .and_then(|it| it.last_transition_time.as_ref().or(it.last_heartbeat_time.as_ref()));
        began.zip(self.now).is_some_and(|(began, now)| now.duration_since(began.0) > LONGEST_REBOOT)
    }
}

impl Holdup<'_> {
    /// Whether it takes a place in its pool's limit, and will not give it up by itself.
    pub fn is_idle(&self) -> bool {
        self.node.is_unavailable() && !self.is_at_work
    }

    pub fn told(&self) -> String {
        format!("{} ({})", name(self.node.name()), self.state)
    }
}

fn cordoned_since(node: &Live) -> Option<&str> {
    let mut taints = node.manifest.tree.items_at(&["spec", "taints"]).iter();
    let cordon = taints.find(|t| t.text(&["key"]) == Some("node.kubernetes.io/unschedulable"))?;
    cordon.text(&["timeAdded"])
}
