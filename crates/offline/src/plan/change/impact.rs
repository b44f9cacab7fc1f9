//! What each pool's nodes go through.

use std::collections::{BTreeMap, BTreeSet};

use statusguard::pool::{Fleet, MachineConfigPool, NodeState, PoolError};

use super::notes::Notes;
use super::outcome::{Daemon, Drains, NodeEdit, Outcome, Unknown};
use super::rendering::Rendering;
use super::side::{Side, is_render_degraded};
use super::{Move, PoolChange, from_git};
use crate::cluster::POOL;

type Membership<'a> = BTreeMap<&'a str, (NodeState<'a>, &'a MachineConfigPool)>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Nodes {
    Counted(usize),
    /// Nothing says how many there are, so there may be some.
    Uncounted,
}

pub(super) struct Impact {
    /// Without what the outcome adds.
    pub change: PoolChange,
    pub outcome: Outcome,
    pub nodes: Nodes,
}

impl Impact {
    /// Adds edits that every node of the pool gets, by a new target.
    pub fn add_for_all(&mut self, outcome: Outcome) {
        let change = &mut self.change;
        if !outcome.edits.is_empty() {
            (change.retargeted, change.affected) = (Some(!change.created), change.machine_count);
        }
        if outcome.reboots() {
            change.rebooting = change.machine_count;
        }
        self.outcome.add(outcome);
    }

    pub fn reboots(&self) -> bool {
        self.change.rebooting > 0 || (self.nodes == Nodes::Uncounted && self.outcome.reboots())
    }

    /// A pool with no nodes reboots none, whatever it renders.
    pub fn open_question(&self) -> Option<&Unknown> {
        self.outcome.open_question().filter(|_| self.nodes != Nodes::Counted(0))
    }
}

pub(super) struct Comparison<'a> {
    pub before: &'a Side<'a>,
    /// With the pools' new targets.
    pub after: &'a Side<'a>,
    pub was_in: Membership<'a>,
    pub is_in: Membership<'a>,
    pub old_fleet: &'a Fleet<'a>,
    pub fleet: &'a Fleet<'a>,
    pub has_every_node: bool,
    pub registries_drain: Drains,
}

impl<'a> Comparison<'a> {
    pub fn moves(&self) -> Vec<Move> {
        let nodes = BTreeSet::from_iter(self.was_in.keys().chain(self.is_in.keys()));
        let moves = nodes.into_iter().map(|node| {
            let pool = |of: &Membership<'_>| of.get(node).map(|(_, pool)| pool.name().to_owned());
            Move { node: (*node).to_owned(), from: pool(&self.was_in), to: pool(&self.is_in) }
        });
        moves.filter(|moved| moved.from != moved.to).collect()
    }

    pub fn impact(
        &self,
        pool: &'a MachineConfigPool,
        rendering: &Rendering,
        notes: &mut Notes,
    ) -> Impact {
        let old = self.before.inventory.pool(pool.name());
        let (members, unseen) = (self.fleet.members(pool), self.unseen_nodes(pool));
        let nodes = match unseen {
            Nodes::Counted(unseen) => Nodes::Counted(members.len().saturating_add(unseen)),
            Nodes::Uncounted => Nodes::Uncounted,
        };
        let strangers = |nodes: &[NodeState<'_>], other_side: &Membership<'_>| {
            let is_there =
                |node: &str| other_side.get(node).is_some_and(|(_, own)| own.name() == pool.name());
            nodes
                .iter()
                .map(|node| node.name())
                .filter(|node| !is_there(node))
                .map(str::to_owned)
                .collect()
        };
        let change = PoolChange {
            retargeted: Some(old.is_some() && matches!(rendering, Rendering::Fresh(..))),
            machine_count: if let Nodes::Counted(count) = nodes { count } else { members.len() },
            joins: strangers(members, &self.was_in),
            leaves: strangers(self.old_fleet.members(pool), &self.is_in),
            created: old.is_none(),
            ..PoolChange::default()
        };
        let mut impact = Impact { change, outcome: Outcome::default(), nodes };
        let daemon = || Daemon::of(pool, [self.before, self.after], self.registries_drain);
        match rendering {
            Rendering::Unknown(unknown) => {
                impact.change.retargeted.take_if(|_| old.is_some());
                impact.outcome.unknown = Some(unknown.clone());
                return impact;
            }
            Rendering::Breaks(cause) | Rendering::StaysBroken(cause) => {
                impact.change.render_fails = true;
                impact.change.because.push(cause.clone());
                impact.outcome.breaks =
                    matches!(rendering, Rendering::Breaks(_)).then(|| cause.clone());
            }
            Rendering::Untouched(_) => impact.change.render_fails = is_render_degraded(pool),
            Rendering::Fresh(..)
                if unseen != Nodes::Counted(0) && old.is_some_and(|old| old.target().is_none()) =>
            {
                impact.outcome.unknown =
                    Some(Unknown::because("the input does not show what its nodes have now"));
            }
            Rendering::OnlyInGit(_) | Rendering::Kept(_) | Rendering::Fresh(..) => {}
        }
        let transitions = self.transitions(old, pool, members);
        for (transition, count) in &transitions {
            impact.change.affected += count;
            let Some(items) = self.items(transition, pool, rendering) else {
                impact.outcome.unknown = Some(Unknown::lacking_configs());
                continue;
            };
            let daemon = daemon();
            let edits =
                Vec::from_iter(items.into_iter().map(|(item, what)| daemon.edit(&item, what)));
            if edits.iter().any(NodeEdit::reboots) {
                impact.change.rebooting += count;
            }
            impact.outcome.edits.extend(edits);
        }
        if let Rendering::OnlyInGit(_) = rendering {
            impact.add_for_all(from_git::outcome(pool, self.before, self.after, &daemon()));
        }
        let moves_nodes = !transitions.is_empty() || !impact.outcome.edits.is_empty();
        let is_behind =
            transitions.keys().any(|transition| transition.from != transition.bound_for);
        if moves_nodes && matches!(self.fleet.rollout(pool), Err(PoolError::ImageBuilt { .. })) {
            impact
                .outcome
                .unknown
                .get_or_insert_with(|| Unknown::because("the pool is built as an image"));
        } else if is_behind && !impact.outcome.reboots() && impact.outcome.unknown.is_none() {
            notes.warnings.push(format!(
                "Some nodes of {} have yet to take an earlier update, which may still reboot them.",
                pool.name()
            ));
        }
        impact
    }

    /// Those that the pool's own status counts, and that the dump lacks.
    pub fn unseen_nodes(&self, pool: &MachineConfigPool) -> Nodes {
        let live = self.before.inventory.dump.named(POOL, pool.name());
        let Some(live) = live.filter(|_| !self.has_every_node) else { return Nodes::Counted(0) };
        if live.manifest.tree.get(&["status", "machineCount"]).is_none() {
            return Nodes::Uncounted;
        }
        Nodes::Counted(live.machine_count().saturating_sub(self.old_fleet.members(pool).len()))
    }
}
