//! What each pool's nodes go through.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use statusguard::config::Item;
use statusguard::pool::{Fleet, MachineConfigPool, NodeState, PoolError};

use super::disruption::Policy;
use super::rendering::{LACKS_CONFIGS, Rendering};
use super::side::Side;
use super::transition::Transition;
use super::{ConfigEdit, Disruption, Move, PoolChange};

/// What `because` starts with, where the disruption is not known.
pub(super) const UNKNOWN: &str = "cannot be known: ";

type Membership<'a> = BTreeMap<&'a str, (NodeState<'a>, &'a MachineConfigPool)>;

pub(super) struct Comparison<'a> {
    pub before: &'a Side<'a>,
    /// With the pools' new targets.
    pub after: &'a Side<'a>,
    pub was_in: Membership<'a>,
    pub is_in: Membership<'a>,
    pub fleet: &'a Fleet<'a>,
    pub policy: Policy<'a>,
}

pub(super) struct Impact<'a> {
    pub change: PoolChange,
    pub rendering: &'a Rendering,
    /// What `change.because` is about.
    pub causes: BTreeSet<Item>,
    pub warnings: Vec<String>,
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
        rendering: &'a Rendering,
        moves: &[Move],
    ) -> Impact<'a> {
        let old = self.before.inventory.pool(pool.name());
        let members = self.fleet.members(pool);
        let moved = |end: fn(&Move) -> &Option<String>| {
            let own = moves.iter().filter(|moved| end(moved).as_deref() == Some(pool.name()));
            own.map(|moved| moved.node.clone()).collect()
        };
        let change = PoolChange {
            retargeted: Some(old.is_some() && matches!(rendering, Rendering::Fresh(..))),
            machine_count: self.machine_count(pool, members),
            joins: moved(|moved| &moved.to),
            leaves: moved(|moved| &moved.from),
            created: old.is_none(),
            ..PoolChange::default()
        };
        let mut impact =
            Impact { change, rendering, causes: BTreeSet::new(), warnings: Vec::new() };
        if let Rendering::Unknown(cause) = rendering {
            impact.change.retargeted.take_if(|_| old.is_some());
            impact.set_unknown(cause);
            return impact;
        }
        self.add_transitions(&mut impact, pool, &self.transitions(old, pool, members));
        if let Rendering::Breaks(cause) | Rendering::StaysBroken(cause) = rendering {
            impact.change.render_fails = true;
            impact.change.because.push(cause.clone());
        }
        impact
    }

    /// In a dump with no Nodes, the pool's own count is all that there is.
    pub fn machine_count(&self, pool: &MachineConfigPool, members: &[NodeState<'_>]) -> usize {
        let written = pool.status.as_ref().filter(|_| self.before.inventory.nodes.is_empty());
        written.and_then(|status| status.counts.machines.try_into().ok()).unwrap_or(members.len())
    }

    fn is_image_built(&self, pool: &MachineConfigPool) -> bool {
        matches!(self.fleet.rollout(pool), Err(PoolError::ImageBuilt { .. }))
    }

    fn add_transitions(
        &self,
        impact: &mut Impact<'_>,
        pool: &MachineConfigPool,
        transitions: &BTreeMap<Transition<'_>, usize>,
    ) {
        let mut edits = BTreeSet::new();
        let mut is_known = true;
        for (transition, nodes) in transitions {
            impact.change.affected += nodes;
            let Some(items) = self.items(transition, pool, impact.rendering) else {
                is_known = false;
                continue;
            };
            if items.keys().any(|item| self.policy.disruption(item) == Disruption::Reboot) {
                impact.change.rebooting += nodes;
            }
            let items = items.into_iter();
            edits.extend(
                items.map(|(item, what)| (Reverse(self.policy.disruption(&item)), what, item)),
            );
        }
        impact.set_edits(edits, &self.policy);
        if impact.change.disruption == Some(Disruption::Reboot) {
            return;
        }
        if !is_known {
            impact.set_unknown(LACKS_CONFIGS);
        } else if !transitions.is_empty() && self.is_image_built(pool) {
            impact.set_unknown("the pool is built as an image");
        } else if transitions.keys().any(|transition| transition.from != transition.bound_for) {
            impact.warnings.push(format!(
                "Some nodes of {} have yet to take an earlier update, which may still reboot them.",
                pool.name()
            ));
        }
    }
}

impl Impact<'_> {
    fn set_unknown(&mut self, cause: &str) {
        self.change.disruption = None;
        self.change.because = vec![format!("{UNKNOWN}{cause}")];
        self.change.actions.clear();
    }

    /// The edits come with the most disruptive first.
    fn set_edits(
        &mut self,
        edits: BTreeSet<(Reverse<Disruption>, String, Item)>,
        policy: &Policy<'_>,
    ) {
        let worst = edits.first().map_or(Disruption::None, |(Reverse(worst), ..)| *worst);
        self.change.disruption = Some(worst);
        if worst != Disruption::Reboot {
            let actions =
                BTreeSet::from_iter(edits.iter().flat_map(|(.., item)| policy.actions(item)));
            self.change.actions = actions.iter().map(ToString::to_string).collect();
        }
        for (Reverse(disruption), what, item) in edits {
            if disruption == worst {
                self.change.because.push(what.clone());
                self.causes.insert(item);
            }
            self.change.edits.push(ConfigEdit { what, disruption });
        }
    }
}
