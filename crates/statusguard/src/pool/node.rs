//! Classifies a node by what its daemon reports.

use k8s_openapi::api::core::v1::{Node, NodeCondition};
use serde_json::{Value, json};

use statusguard_core::lookup::nodes::{CURRENT_CONFIG, DESIRED_CONFIG};

const CURRENT_IMAGE: &str = "machineconfiguration.openshift.io/currentImage";
const DESIRED_IMAGE: &str = "machineconfiguration.openshift.io/desiredImage";
const STATE: &str = "machineconfiguration.openshift.io/state";
const REASON: &str = "machineconfiguration.openshift.io/reason";

/// A node as the machine-config controller sees it. An absent annotation reads as `""`.
///
/// ```
/// use k8s_openapi::api::core::v1::Node;
/// use statusguard::pool::NodeState;
///
/// let node: Node = serde_json::from_str(r#"{"metadata": {"annotations": {
///     "machineconfiguration.openshift.io/currentConfig": "old",
///     "machineconfiguration.openshift.io/desiredConfig": "new",
///     "machineconfiguration.openshift.io/state": "Working"}}}"#)?;
/// assert!(NodeState::of(&node).is_unavailable());
/// # Ok::<(), serde_json::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct NodeState<'a>(&'a Node);

impl<'a> NodeState<'a> {
    /// Looks at a node.
    pub fn of(node: &'a Node) -> Self {
        Self(node)
    }

    /// The node itself.
    pub fn node(self) -> &'a Node {
        self.0
    }

    /// `metadata.name`.
    pub fn name(self) -> &'a str {
        self.0.metadata.name.as_deref().unwrap_or_default()
    }

    pub(super) fn label(self, key: &str) -> Option<&'a str> {
        self.0.metadata.labels.as_ref()?.get(key).map(String::as_str)
    }

    pub(super) fn labels(self) -> impl Iterator<Item = (&'a String, &'a String)> {
        self.0.metadata.labels.iter().flatten()
    }

    fn annotation(self, key: &str) -> &'a str {
        let annotations = self.0.metadata.annotations.as_ref();
        annotations.and_then(|all| all.get(key)).map_or("", String::as_str)
    }

    /// The configuration that it runs.
    pub fn current_config(self) -> &'a str {
        self.annotation(CURRENT_CONFIG)
    }

    /// The configuration that it was told to go to.
    pub fn desired_config(self) -> &'a str {
        self.annotation(DESIRED_CONFIG)
    }

    /// Its daemon's explanation of a degraded state.
    pub fn reason(self) -> &'a str {
        self.annotation(REASON)
    }

    pub(super) fn wants_image(self) -> bool {
        !self.annotation(DESIRED_IMAGE).is_empty()
    }

    /// Whether it has finished what it was last told to do.
    pub fn is_done(self) -> bool {
        !self.current_config().is_empty()
            && self.current_config() == self.desired_config()
            && self.annotation(STATE) == "Done"
            && self.annotation(CURRENT_IMAGE) == self.annotation(DESIRED_IMAGE)
    }

    /// The first condition that keeps it from running workloads.
    pub fn bad_condition(self) -> Option<&'a NodeCondition> {
        let mut conditions = self.0.status.as_ref()?.conditions.iter().flatten();
        conditions.find(|condition| match condition.type_.as_str() {
            "Ready" => condition.status != "True",
            "DiskPressure" | "NetworkUnavailable" => condition.status != "False",
            _ => false,
        })
    }

    /// Why it cannot run workloads, such as `Ready=Unknown` or `cordoned`. `None` if it can.
    pub fn illness(self) -> Option<String> {
        let is_cordoned = self.0.spec.as_ref().is_some_and(|spec| spec.unschedulable == Some(true));
        let condition = self.bad_condition().map(|bad| format!("{}={}", bad.type_, bad.status));
        condition.or_else(|| is_cordoned.then(|| "cordoned".to_owned()))
    }

    /// Whether it is schedulable and ready, with its disk and network in order.
    pub fn is_healthy(self) -> bool {
        self.illness().is_none()
    }

    /// Whether its daemon reports an error.
    pub fn is_degraded(self) -> bool {
        matches!(self.annotation(STATE), "Degraded" | "Unreconcilable")
    }

    /// Whether it is degraded on the way to another configuration.
    pub fn is_failing(self) -> bool {
        self.is_degraded() && self.current_config() != self.desired_config()
    }

    /// Whether it is done, and at `target`.
    pub fn is_updated(self, target: &str) -> bool {
        self.is_done() && self.current_config() == target && !self.wants_image()
    }

    /// Whether it is updated and healthy.
    pub fn is_ready(self, target: &str) -> bool {
        self.is_updated(target) && self.is_healthy()
    }

    /// Whether it is unhealthy, or in the middle of an update.
    pub fn is_unavailable(self) -> bool {
        !self.is_healthy() || !(self.is_done() || self.is_failing())
    }
}

/// The merge patch that tells a node to go to `target`.
pub(super) fn desired_config_patch(target: &str) -> Value {
    json!({"metadata": {"annotations": {DESIRED_CONFIG: target}}})
}
