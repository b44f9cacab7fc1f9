//! What a plan holds. Its JSON form is that of `statusguard plan --format json`.

use serde::Serialize;
use statusguard::pool::PoolStatus;

use super::{ChangePlan, PoolChange};
use crate::{Diagnostic, InputError, Schedule, Unjudged};

/// What happens next in each pool of a dump.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Plan {
    /// The pools, by name.
    pub pools: Vec<PoolPlan>,
    /// How many nodes were read.
    pub nodes: usize,
    /// Nodes that belong to no pool, because several custom pools select them.
    pub contested: Vec<ContestedNode>,
    /// What could not be read or planned.
    #[cfg_attr(feature = "typescript", ts(skip))]
    pub errors: Vec<InputError>,
    /// The update of the cluster that is under way, if the dump shows one.
    pub update: Option<ClusterUpdate>,
    /// In the plan of a change, what it does to the cluster as a whole.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "typescript", ts(optional))]
    pub change: Option<ChangePlan>,
    /// What `check` finds in the change, deletions included, and then what holds up its drains.
    pub findings: Vec<Diagnostic>,
    /// How long the nodes that are drained take. If none is and there is no change, how long an
    /// update of the cluster would take.
    pub schedule: Option<Schedule>,
    /// What could not be told of the drains or their time.
    pub notes: Vec<String>,
    /// The kinds that a live cluster did not show.
    #[serde(rename = "notChecked", skip_serializing_if = "Vec::is_empty")]
    #[cfg_attr(feature = "typescript", ts(skip))]
    pub not_checked: Vec<String>,
    /// The parts of a change of which it cannot be told whether they reboot a node.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[cfg_attr(feature = "typescript", ts(as = "Option<_>", optional))]
    pub unjudged: Vec<Unjudged>,
}

/// An update of the cluster that has not finished. It gives the pools new targets near its end.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct ClusterUpdate {
    /// The version before it. An installation has none.
    pub from: Option<String>,
    /// The version that it goes to.
    pub to: Option<String>,
    /// When it began.
    pub since: Option<String>,
    /// Whether the ClusterVersion's `Failing` condition is true.
    pub failing: bool,
    /// What the version operator says of it.
    pub message: Option<String>,
}

/// One pool's progress and next steps.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct PoolPlan {
    /// The pool's name.
    pub name: String,
    /// What it is doing.
    pub state: PoolState,
    /// `spec.configuration.name`.
    pub target: Option<String>,
    /// How many nodes may be unavailable at once, if that is known.
    pub limit: Option<usize>,
    /// The status that the rules compute, if they compute one. A condition whose status would
    /// change has no `lastTransitionTime`.
    #[cfg_attr(feature = "typescript", ts(type = "PoolStatus | null"))]
    pub status: Option<PoolStatus>,
    /// Where the written status says something else.
    pub differences: Vec<Difference>,
    /// The nodes that are in trouble or in the middle of an update, worst first.
    pub blockers: Vec<Blocker>,
    /// The nodes to update now.
    pub next: Vec<String>,
    /// Every node that has yet to start, in groups, if all goes well. `next` is the first group,
    /// unless it is empty.
    pub waves: Vec<Vec<String>>,
    /// Whether `spec.paused` is true, even with nothing pending.
    pub paused: bool,
    /// The waves that its pause holds back.
    pub waves_once_unpaused: Vec<Vec<String>>,
    /// What lifting its pause would do, if that holds a node back. The plan of a change has none.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "typescript", ts(optional))]
    pub held_back: Option<PoolChange>,
    /// The release that rendered its target, if the input has that config.
    pub release: Option<String>,
    /// Why it has no nodes, if it has none.
    pub empty_because: Option<String>,
    /// The waves that a new target would take, once any pause is lifted. Only a pool whose nodes
    /// are all at its target has them.
    pub waves_if_retargeted: Vec<Vec<String>>,
    /// In the plan of a change, what it does to this pool.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "typescript", ts(optional))]
    pub change: Option<PoolChange>,
}

/// What a pool is doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "kebab-case")]
pub enum PoolState {
    /// Every node is updated and ready.
    Updated,
    /// Every node is at its target, but nothing shows that the update under way has reached it.
    AwaitingUpdate,
    /// It is on its way to the target.
    Updating,
    /// It is paused, and some node is not updated and ready.
    Paused,
    /// It is being deleted.
    Deleting,
    /// It waits for the other of `master` and `arbiter`.
    AwaitingQuorum,
    /// It has no `spec.configuration.name`.
    NoTarget,
    /// It is built on the cluster as an image, which is out of scope.
    ImageBuilt,
    /// The input has no Nodes at all.
    NodesUnknown,
    /// Its `maxUnavailable` is invalid.
    #[cfg_attr(feature = "typescript", ts(skip))]
    Invalid,
}

/// A field of the status on which the dump and the rules disagree.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Difference {
    /// A count, `configuration.name`, `observedGeneration`, or a condition's type.
    pub field: &'static str,
    /// Its value in the dump.
    pub written: String,
    /// Its value by the rules.
    pub computed: String,
}

/// A node that holds its pool up.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Blocker {
    /// The node's name.
    pub node: String,
    /// Its sort of trouble.
    pub phase: Phase,
    /// The details.
    pub reason: String,
    /// Whether it has been told to go to a config that it does not have yet.
    #[serde(skip)]
    pub is_moving: bool,
}

/// Why a node holds its pool up, worst first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub enum Phase {
    /// Its daemon reports an error.
    Degraded,
    /// It is cordoned, not ready or has never reported, and is not updating or has died in its update.
    Unhealthy,
    /// It is in the middle of an update.
    Updating,
}

/// A node that several custom pools select.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct ContestedNode {
    /// The node's name.
    pub node: String,
    /// The pools' names.
    pub pools: Vec<String>,
}
