//! What the plan of a change adds to a plan.

use serde::Serialize;
use statusguard_core::Level;
use statusguard_core::model::{Disruption, Move};

use crate::{Diagnostic, Plan};

/// What a change does to the cluster as a whole.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct ChangePlan {
    /// Whether it reboots a node, now or when a pause is lifted. `None` if that cannot be known.
    pub reboots: Option<bool>,
    /// Whether it drains a node, with or without a reboot. `None` if that cannot be known.
    pub drains: Option<bool>,
    /// The same two, without what the change approves.
    pub unapproved: Harms,
    /// Each object whose disruption it approves, with the reason that it gives.
    pub approvals: Vec<String>,
    /// A `nodeDisruptionPolicy`, as YAML, that would spare every node its reboot.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "typescript", ts(optional))]
    pub sparing_policy: Option<String>,
    /// Whether it was planned against a cluster's nodes. From Git alone, every count is 0.
    pub counted: bool,
    /// Whether it starts an update of the cluster.
    #[serde(skip)]
    pub updates_cluster: bool,
    /// The outcome, in a few sentences. The first says whether it reboots a node.
    pub summary: Vec<String>,
    /// What else is worth knowing, and breaks no rule.
    pub warnings: Vec<String>,
    /// The nodes that change pools.
    pub moves: Vec<Move>,
    /// The pools that it deletes.
    pub deleted_pools: Vec<String>,
}

/// Whether a change does some harm. `None` if that cannot be known.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Harms {
    /// Whether it reboots a node, now or when a pause is lifted.
    pub reboots: Option<bool>,
    /// Whether it drains one. A reboot does too.
    pub drains: Option<bool>,
}

/// What a change must not do without approval.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gate {
    Reboot,
    Drain,
}

impl Plan {
    /// Whether the change is stopped at a gate, as any denial stops it. `None` if that cannot be known.
    pub fn fails(&self, gate: Gate) -> Option<bool> {
        let unapproved = self.change.as_ref()?.unapproved;
        match gate {
            _ if self.denials().next().is_some() => Some(true),
            Gate::Reboot => unapproved.reboots,
            Gate::Drain => unapproved.drains,
        }
    }

    /// The findings that would refuse the change.
    pub fn denials(&self) -> impl Iterator<Item = &Diagnostic> {
        self.findings.iter().filter(|found| found.finding.level == Level::Deny)
    }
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
