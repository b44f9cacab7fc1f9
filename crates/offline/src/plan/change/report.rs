//! What the plan of a change adds to a plan.

use serde::Serialize;

/// What a change does to the cluster as a whole.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct ChangePlan {
    /// Whether it reboots a node, now or when a pause is lifted. `None` if that cannot be known.
    pub reboots: Option<bool>,
    /// Whether it was planned against a cluster's nodes. From Git alone, every count is 0.
    pub counted: bool,
    /// The outcome, in a few sentences. The first says whether it reboots a node.
    pub summary: Vec<String>,
    /// Harm that it does beside that, and the parts of it that have no effect.
    pub warnings: Vec<String>,
    /// The nodes that change pools.
    pub moves: Vec<Move>,
    /// The pools that it deletes.
    pub deleted_pools: Vec<String>,
}

/// A node that changes pools.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Move {
    /// The node's name.
    pub node: String,
    /// Its pool before, if it had one.
    pub from: Option<String>,
    /// Its pool afterwards, if it has one.
    pub to: Option<String>,
}

/// What a change does to one pool.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct PoolChange {
    /// Whether its target is replaced. `None` if that cannot be known. A new pool has no target
    /// to replace.
    pub retargeted: Option<bool>,
    /// Whether it is known to select no config afterwards, or invalid or irreconcilable ones.
    pub render_fails: bool,
    /// How many nodes it has afterwards.
    pub machine_count: usize,
    /// The nodes that it gains.
    pub joins: Vec<String>,
    /// The nodes that it loses.
    pub leaves: Vec<String>,
    /// The worst that any of its nodes goes through. `None` if that cannot be known.
    pub disruption: Option<Disruption>,
    /// Whether any of its nodes is drained. `None` if that cannot be known.
    pub drains: Option<bool>,
    /// The edits that cause that disruption, or why it fails to render or cannot be known.
    pub because: Vec<String>,
    /// Whether the change creates the pool.
    pub created: bool,
    /// How many of its nodes the change sends to another configuration.
    pub affected: usize,
    /// How many of those reboot.
    pub rebooting: usize,
    /// What its nodes do in place of a reboot, such as `restart crio.service`.
    pub actions: Vec<String>,
    /// Everything that changes on its nodes, the most disruptive first.
    pub edits: Vec<ConfigEdit>,
}

impl PoolChange {
    /// Whether the change does nothing to the pool.
    pub fn is_left_alone(&self) -> bool {
        (self.retargeted, self.created, self.affected) == (Some(false), false, 0)
            && self.because.is_empty()
            && self.joins.is_empty()
            && self.leaves.is_empty()
    }
}

/// One thing that changes on a node.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct ConfigEdit {
    /// Its name and its source, as in `file /etc/chrony.conf, from 60-chrony`. Never its contents.
    pub what: String,
    /// What it would cause alone.
    pub disruption: Disruption,
}

/// What a node goes through to take up a configuration, mildest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub enum Disruption {
    /// No service is touched.
    None,
    /// A service, or systemd, reloads.
    Reload,
    /// A service restarts.
    Restart,
    /// The node is drained, and reboots.
    Reboot,
}
