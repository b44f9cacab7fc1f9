//! What a change does to one pool's nodes, edit by edit.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use statusguard::pool::MachineConfigPool;
use statusguard_core::config::Item;
use statusguard_core::release::Fact;

use super::disruption::{Action, Policy, UNIT_ORDER};
use super::other_kinds::Reboot;
use super::side::Side;
use super::{ConfigEdit, Disruption, PoolChange};

/// Whether a node is drained. Of several answers, the greatest holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::plan) enum Drains {
    No,
    Unknown,
    Yes,
}

/// One thing that changes on a node. The most disruptive sorts first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct NodeEdit {
    disruption: Reverse<Disruption>,
    /// As in `file /etc/chrony.conf, from 60-chrony`.
    what: String,
    /// As in `/etc/chrony.conf`.
    cause: String,
    actions: Vec<String>,
    drains: Drains,
    /// What to say because the release is unknown.
    caveat: Option<String>,
}

impl NodeEdit {
    pub fn reboots(&self) -> bool {
        self.disruption == Reverse(Disruption::Reboot)
    }
}

impl From<&Reboot> for NodeEdit {
    fn from(Reboot { cause, source, .. }: &Reboot) -> Self {
        Self {
            disruption: Reverse(Disruption::Reboot),
            what: format!("{cause}, from {source}"),
            cause: cause.clone(),
            actions: Vec::new(),
            drains: Drains::Yes,
            caveat: None,
        }
    }
}

/// Says what a pool's nodes do about each item.
pub(super) struct Daemon<'a> {
    /// Before the change and after it. A sync may write the policy before the config, or after.
    policies: [Policy<'a>; 2],
    registries_drain: Drains,
}

impl<'a> Daemon<'a> {
    pub fn of(
        pool: &MachineConfigPool,
        [before, after]: [&Side<'a>; 2],
        registries_drain: Drains,
    ) -> Self {
        let release = before.release_of(before.inventory.pool(pool.name()).unwrap_or(pool));
        let policies =
            [before, after].map(|side| Policy::of(side.machine_configuration(), release));
        Self { policies, registries_drain }
    }

    pub fn edit(&self, item: &Item, what: String) -> NodeEdit {
        let [old, new] = self.policies.each_ref().map(|policy| policy.entry(item));
        let entry = if old.disruption() > new.disruption() { old } else { new };
        let actions =
            entry.actions.iter().filter_map(|action| match (action, self.registries_drain) {
                (Action::MayDrain, Drains::No) => None,
                (Action::MayDrain, Drains::Yes) => Some(Action::Drain),
                _ => Some(*action),
            });
        let actions = Vec::from_iter(actions);
        let drains = actions.iter().map(|action| match action {
            Action::Drain | Action::Reboot => Drains::Yes,
            Action::MayDrain => Drains::Unknown,
            _ => Drains::No,
        });
        let cause = match item {
            Item::File(name) | Item::Unit(name) => name.clone(),
            Item::User(name) => format!("the keys or password of {name}"),
            _ if *item == UNIT_ORDER => what.clone(),
            other => other.to_string(),
        };
        NodeEdit {
            disruption: Reverse(entry.disruption()),
            drains: drains.max().unwrap_or(Drains::No),
            actions: actions.iter().map(ToString::to_string).collect(),
            caveat: entry.depends_on.map(|fact| caveat(fact, &cause)),
            what,
            cause,
        }
    }
}

fn caveat(fact: Fact, cause: &str) -> String {
    let releases = fact.releases();
    let older = match fact {
        Fact::UnitOrderReboots => format!("Nodes reboot for {cause} {releases}"),
        _ => format!("Nodes are spared a reboot for {cause} only {releases}"),
    };
    format!("{older}. The release is unknown, so the plan is for the newest; give --release.")
}

/// Why a pool's outcome cannot be told.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Unknown {
    pub reason: String,
    pub remedy: Option<&'static str>,
}

impl Unknown {
    pub fn because(reason: impl ToString) -> Self {
        Self { reason: reason.to_string(), remedy: None }
    }

    pub fn lacking_configs() -> Self {
        let remedy = Some("Add the output of oc get machineconfigs -o yaml.");
        Self { remedy, ..Self::because("the input lacks MachineConfigs") }
    }
}

#[derive(Default)]
pub(super) struct Outcome {
    pub edits: BTreeSet<NodeEdit>,
    /// There may be more edits than those. A known reboot makes that moot.
    pub unknown: Option<Unknown>,
    /// Why the change stops the pool from rendering.
    pub breaks: Option<String>,
}

impl Outcome {
    pub fn unknown(unknown: Unknown) -> Self {
        Self { unknown: Some(unknown), ..Self::default() }
    }

    pub fn is_empty(&self) -> bool {
        self.edits.is_empty() && self.unknown.is_none() && self.breaks.is_none()
    }

    pub fn add(&mut self, other: Self) {
        self.edits.extend(other.edits);
        self.unknown = self.unknown.take().or(other.unknown);
        self.breaks = self.breaks.take().or(other.breaks);
    }

    pub fn reboots(&self) -> bool {
        self.edits.first().is_some_and(NodeEdit::reboots)
    }

    /// `None` if it is known.
    pub fn open_question(&self) -> Option<&Unknown> {
        self.unknown.as_ref().filter(|_| !self.reboots())
    }

    fn worst(&self) -> impl Iterator<Item = &NodeEdit> {
        let worst = self.edits.first().map(|edit| edit.disruption);
        self.edits.iter().take_while(move |edit| Some(edit.disruption) == worst)
    }

    /// What the worst disruption is for.
    pub fn causes(&self) -> Vec<&str> {
        Vec::from_iter(BTreeSet::from_iter(self.worst().map(|edit| edit.cause.as_str())))
    }

    pub fn caveats(&self) -> impl Iterator<Item = String> {
        self.edits.iter().filter(|_| !self.reboots()).filter_map(|edit| edit.caveat.clone())
    }

    pub fn write_to(&self, change: &mut PoolChange) {
        let edit =
            |edit: &NodeEdit| ConfigEdit { what: edit.what.clone(), disruption: edit.disruption.0 };
        change.edits = self.edits.iter().map(edit).collect();
        let drains = self
            .edits
            .iter()
            .map(|edit| edit.drains)
            .chain(self.open_question().map(|_| Drains::Unknown));
        change.drains = match drains.max().unwrap_or(Drains::No) {
            Drains::No => Some(false),
            Drains::Unknown => None,
            Drains::Yes => Some(true),
        };
        if let Some(Unknown { reason, .. }) = self.open_question() {
            change.because.insert(0, format!("cannot be known: {reason}"));
            return;
        }
        change.disruption =
            Some(self.edits.first().map_or(Disruption::None, |edit| edit.disruption.0));
        change.because.splice(..0, self.worst().map(|edit| edit.what.clone()));
        if !self.reboots() {
            let actions = BTreeSet::from_iter(self.edits.iter().flat_map(|edit| &edit.actions));
            change.actions = actions.into_iter().cloned().collect();
        }
    }
}
