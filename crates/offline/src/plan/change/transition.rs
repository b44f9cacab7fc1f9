//! Where a change sends each node, and what differs there.

use std::collections::{BTreeMap, BTreeSet};

use statusguard::config::{Item, Merged};
use statusguard::pool::{MachineConfigPool, NodeState};

use super::attribution::Attribution;
use super::impact::Comparison;
use super::rendering::Rendering;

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
        let ends = old.and_then(MachineConfigPool::target).zip(pool.target());
        if let Some((from, to)) = ends.filter(|(from, to)| members.is_empty() && from != to) {
            let transition = Transition { from, bound_for: from, to, old_pool: Some(pool.name()) };
            transitions.insert(transition, self.machine_count(pool, members));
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
        let destination = match rendering {
            Rendering::Fresh(_, merged) if pool.target() == Some(transition.to) => {
                Merged::clone(merged)
            }
            _ => before.contents(transition.to)?,
        };
        let names = BTreeSet::from([transition.from, transition.bound_for]);
        let starts: Vec<_> = names.into_iter().filter_map(|name| before.contents(name)).collect();
        let differences = starts.iter().map(|start| differences(&destination, start));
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
        differences(&held_back, &self.before.contents(transition.from)?).take(&Item::OsImage)
    }
}

fn differences(next: &Merged, current: &Merged) -> BTreeSet<Item> {
    next.changes_from(current).into_iter().map(|change| change.item).collect()
}
