//! Where a change sends each node, and what differs there.

use std::collections::{BTreeMap, BTreeSet};

use statusguard::pool::{MachineConfigPool, NodeState};
use statusguard_core::config::{Item, Merged};

use super::attribution::Attribution;
use super::impact::{Comparison, Nodes};
use super::rendering::Rendering;
use super::side::differences;

/// A way from one rendered config to another, which many nodes may share.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Transition<'a> {
    pub from: &'a str,
    /// Where the node was going anyway. The change is not blamed for that part of the way.
    pub bound_for: &'a str,
    to: &'a str,
    pub old_pool: Option<&'a str>,
}

impl<'a> Comparison<'a> {
    /// Each with its number of nodes. An empty pool has the transition that a node of it would make.
    pub fn transitions(
        &self,
        old: Option<&'a MachineConfigPool>,
        pool: &'a MachineConfigPool,
        members: &[NodeState<'a>],
    ) -> BTreeMap<Transition<'a>, usize> {
        let mut transitions = BTreeMap::new();
        for transition in members.iter().filter_map(|node| self.transition(*node, pool)) {
            *transitions.entry(transition).or_default() += 1;
        }
        let unseen = match self.unseen_nodes(pool) {
            Nodes::Counted(0) if !members.is_empty() => return transitions,
            Nodes::Counted(count) => count,
            Nodes::Uncounted => 0,
        };
        if let Some(transition) = old.and_then(|old| of_unseen_node(old, pool)) {
            *transitions.entry(transition).or_default() += unseen;
        }
        transitions
    }

    /// `None` if the change sends the node nowhere new.
    fn transition(
        &self,
        node: NodeState<'a>,
        pool: &'a MachineConfigPool,
    ) -> Option<Transition<'a>> {
        let was = self.before.node(node.name())?;
        let from = was.desired_config();
        let old_pool = self.was_in.get(node.name()).map(|(_, old)| *old);
        let heading = old_pool.filter(|old| !old.is_paused() || pool.is_paused());
        let bound_for = heading.and_then(MachineConfigPool::target).unwrap_or(from);
        let old_pool = old_pool.map(MachineConfigPool::name);
        if let Some(to) = pool.target().filter(|to| ![from, bound_for].contains(to)) {
            return Some(Transition { from, bound_for, to, old_pool });
        }
        // An edit of its annotations sets its daemon going too.
        let (current, to) = (node.current_config(), node.desired_config());
        let from = if current == was.current_config() { from } else { current };
        let can_start = |name: &str| !name.is_empty() && !self.before.is_without(name);
        let starts = from != to && can_start(from) && can_start(to);
        starts.then_some(Transition { from, bound_for: from, to, old_pool })
    }

    /// What changes on the way, each with its description, if the dump has enough to tell.
    pub fn items(
        &self,
        transition: &Transition<'_>,
        pool: &MachineConfigPool,
        rendering: &Rendering,
    ) -> Option<BTreeMap<Item, String>> {
        let Self { before, after, .. } = self;
        let names = BTreeSet::from([transition.from, transition.bound_for]).into_iter();
        let (destination, starts): (_, Vec<_>) = match rendering {
            Rendering::Fresh(_, merged) if pool.target() == Some(transition.to) => (
                Merged::clone(merged),
                names.filter_map(|name| before.merged_contents(name)).collect(),
            ),
            _ => (
                before.contents(transition.to)?,
                names.filter_map(|name| before.contents(name)).collect(),
            ),
        };
        let release = before.release_of(before.inventory.pool(pool.name()).unwrap_or(pool));
        let differences = starts.iter().map(|start| differences(&destination, start, release));
        let mut items = differences.reduce(|these, those| &these & &those)?;
        items.extend(self.pending_image(transition, pool));

        let old_pool = transition.old_pool.and_then(|name| before.inventory.pool(name));
        let old_configs = old_pool.map(|old| before.selected(old)).unwrap_or_default();
        let sources =
            Attribution::new(starts.first()?, &destination, &old_configs, &after.selected(pool));
        Some(items.into_iter().map(|item| (item.clone(), sources.describe(&item))).collect())
    }

    /// A release's OS image is in no source, so only the old target shows that a pause held it back.
    fn pending_image(&self, transition: &Transition<'_>, pool: &MachineConfigPool) -> Option<Item> {
        let old = self.before.inventory.pool(pool.name())?;
        let is_resumed =
            old.is_paused() && !pool.is_paused() && transition.old_pool == Some(old.name());
        let held_back = self.before.contents(old.target().filter(|_| is_resumed)?)?;
        differences(&held_back, &self.before.contents(transition.from)?, None).take(&Item::OsImage)
    }
}

/// That of a node that the dump lacks. It has at least the config that the whole pool has reached.
fn of_unseen_node<'a>(
    old: &'a MachineConfigPool,
    pool: &'a MachineConfigPool,
) -> Option<Transition<'a>> {
    let (target, to) = (old.target()?, pool.target()?);
    let reached = old.status.as_ref().map_or("", |status| &status.configuration.name);
    let is_resumed = old.is_paused() && !pool.is_paused();
    let from = if reached.is_empty() && !is_resumed { target } else { reached };
    let bound_for = if is_resumed { from } else { target };
    // Some nodes may have left `from`, so a revert to it moves them.
    let from = if from == to { bound_for } else { from };
    (bound_for != to).then_some(Transition { from, bound_for, to, old_pool: Some(pool.name()) })
}
