//! The model's answer.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use super::{Disruption, Drains, Item};
use crate::collections::set_of;

/// What comes of some writes.
#[derive(Debug, Default)]
pub struct Forecast {
    /// Each pool that there is afterwards, by name.
    pub pools: Vec<PoolForecast>,
    /// What reboots every node, in whatever pool. Each pool has these among its edits too.
    pub everywhere: Vec<NodeEdit>,
    pub moves: Vec<Move>,
    pub deleted_pools: Vec<String>,
    /// With any of these, the writes are not known to leave the nodes alone.
    pub gaps: Vec<Gap>,
    /// Whole sentences on what no rule reports.
    pub notes: Vec<String>,
    /// Whether the disruption is the worst that may come, and no node may move after all.
    pub is_worst_case: bool,
}

/// A node that changes pools.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Move {
    /// The node's name.
    pub node: String,
    /// Its pool before, if it had one.
    pub from: Option<String>,
    /// Its pool afterwards, if it has one.
    pub to: Option<String>,
}

/// A write whose effect cannot be told.
#[derive(Debug)]
pub struct Gap {
    /// Its place among the writes.
    pub write: usize,
    pub unknown: Unknown,
}

/// Why something cannot be told.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Unknown {
    /// As a clause.
    pub reason: String,
    /// The kind of which more would settle it.
    pub lacks: Option<&'static str>,
    /// Anything else that would, as a sentence.
    pub remedy: Option<&'static str>,
}

/// What comes of the writes for one pool.
#[derive(Debug, Default)]
pub struct PoolForecast {
    pub name: String,
    pub is_new: bool,
    pub is_paused: bool,
    /// The source that keeps it from rendering, because the operator refuses it.
    pub held_by: Option<String>,
    /// Its target afterwards, and the configs that this is made of, if the pool renders anew.
    pub target: Option<(String, Vec<String>)>,
    /// Whether its target is replaced, if that is known.
    pub retargeted: Option<bool>,
    pub failure: Option<Failure>,
    /// How many nodes it has afterwards, if anything says so.
    pub nodes: Option<usize>,
    /// How many of them may be unavailable at once.
    pub limit: Option<usize>,
    /// How many of them go to another configuration, and how many of those reboot.
    pub affected: usize,
    pub rebooting: usize,
    /// The most disruptive first.
    pub edits: BTreeSet<NodeEdit>,
    /// There may be more edits than those.
    pub unknown: Option<Unknown>,
    /// Whether the pool is in trouble, and the writes may be the way out.
    pub may_be_repaired: bool,
    pub(super) is_rolling_out: bool,
}

/// Why a pool does not render afterwards.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Failure {
    /// It renders now.
    New(String),
    /// It does not render now either. The cause is known if the writes touch the pool.
    Old(Option<String>),
}

/// One thing that changes on a node. The most disruptive sorts first.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct NodeEdit {
    pub(super) disruption: Reverse<Disruption>,
    /// As in `/etc/chrony.conf`, or `the update to 4.18.9`.
    pub cause: String,
    /// `None` for what an operator does by ways that the model does not follow.
    pub item: Option<Item>,
    pub origin: Origin,
    /// The places of the writes that bring it about.
    pub writes: BTreeSet<usize>,
    /// What the node does in place of a reboot.
    pub actions: Vec<String>,
    pub drains: Drains,
    /// What to say because the release is unknown.
    pub caveat: Option<String>,
}

/// Where an edit comes from, in the user's terms.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Origin {
    /// The MachineConfig of this name.
    Config(String),
    /// That one, which no longer gives it.
    LostConfig(String),
    /// The written objects, from which an operator makes it.
    Writes,
    Unknown,
}

/// Stands for a pool's next target, whose real name ends in a hash that only the operator makes.
pub fn new_target(pool: &str) -> String {
    format!("rendered-{pool}-(new)")
}

impl Unknown {
    pub(super) fn because(reason: impl Into<String>) -> Self {
        Self { reason: reason.into(), lacks: None, remedy: None }
    }

    pub(super) fn lacking(kind: &'static str, reason: impl Into<String>) -> Self {
        Self { lacks: Some(kind), ..Self::because(reason) }
    }

    pub(super) fn lacking_configs() -> Self {
        Self::lacking("MachineConfig", "the input lacks MachineConfigs")
    }

    pub(super) fn settled_by(self, remedy: &'static str) -> Self {
        Self { remedy: Some(remedy), ..self }
    }
}

impl Forecast {
    pub(super) fn leave_open(&mut self, write: Option<usize>, unknown: Unknown) {
        self.gaps.extend(write.map(|write| Gap { write, unknown }));
    }
}

/// How the cause of an update of the cluster begins.
pub(super) const UPDATE_TO: &str = "the update to";
pub(super) const MOVE_TO_MULTI: &str = "the move to the multi-architecture release";

impl NodeEdit {
    pub fn is_cluster_update(&self) -> bool {
        self.cause.starts_with(UPDATE_TO) || self.cause == MOVE_TO_MULTI
    }

    pub fn disruption(&self) -> Disruption {
        self.disruption.0
    }

    pub fn reboots(&self) -> bool {
        self.disruption() == Disruption::Reboot
    }
}

impl PoolForecast {
    /// Whether any node of it reboots. A pool that nobody has counted may have some.
    pub fn reboots(&self) -> bool {
        self.rebooting > 0 || (self.nodes.is_none() && self.needs_reboot())
    }

    /// Whether a node of it would reboot, if it has one.
    pub fn needs_reboot(&self) -> bool {
        self.edits.first().is_some_and(NodeEdit::reboots)
    }

    /// Whether a node of it would be drained, if it has one.
    pub fn drains(&self) -> Drains {
        let unknown = self.open_question().map(|_| Drains::Unknown);
        self.edits.iter().map(|edit| edit.drains).chain(unknown).max().unwrap_or(Drains::No)
    }

    /// Whether any node of it goes to another configuration.
    pub fn moves_nodes(&self) -> bool {
        self.affected > 0 || (self.nodes.is_none() && !self.edits.is_empty())
    }

    /// A known reboot makes the unknown moot.
    pub fn open_question(&self) -> Option<&Unknown> {
        self.unknown.as_ref().filter(|_| !self.needs_reboot())
    }

    /// The edits that cause its worst disruption. A drain is worse than a reload or a restart.
    pub fn worst(&self) -> impl Iterator<Item = &NodeEdit> {
        let weight = |edit: &NodeEdit| (edit.reboots(), edit.drains, edit.disruption());
        let worst = self.edits.iter().map(weight).max();
        self.edits.iter().filter(move |edit| Some(weight(edit)) == worst)
    }

    /// What that disruption is for.
    pub fn causes(&self) -> Vec<&str> {
        Vec::from_iter(set_of(self.worst().map(|edit| edit.cause.as_str())))
    }

    /// Adds edits that every node of the pool gets, by a new target.
    pub(super) fn add_for_all(&mut self, edits: impl IntoIterator<Item = NodeEdit>) {
        for edit in edits {
            self.retargeted = Some(!self.is_new);
            self.affected = self.nodes.unwrap_or_default();
            if edit.reboots() {
                self.rebooting = self.affected;
            }
            let sources = self.target.take().map(|(_, sources)| sources).unwrap_or_default();
            self.target = Some((new_target(&self.name), sources));
            self.edits.insert(edit);
        }
    }
}
