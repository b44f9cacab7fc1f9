//! The nodes on both sides of the writes, and the pool that each is in.

use std::borrow::Cow;

use indexmap::IndexMap;

use super::forecast::{Forecast, Move, Unknown};
use super::world::{Counting, Pool, Versions, When, World};
use crate::json::Object;
use crate::lookup::nodes::{CURRENT_CONFIG, DESIRED_CONFIG};
use crate::lookup::{Listed, query};
use crate::pool::Placement;
use crate::selector::{Selector, SelectorIndex};

const DESIRED_IMAGE: &str = "machineconfiguration.openshift.io/desiredImage";

/// Where a node stands.
#[derive(Clone, PartialEq, Eq)]
pub(super) struct Standing<'w> {
    pub pool: Option<Cow<'w, str>>,
    pub current: Cow<'w, str>,
    pub desired: Cow<'w, str>,
    pub takes_an_image: bool,
}

pub(super) type Node<'w> = Versions<'w, Standing<'w>>;

#[derive(Default)]
pub(super) struct Nodes<'w> {
    /// By the pool that each is in afterwards.
    members: IndexMap<Cow<'w, str>, Vec<Node<'w>>>,
    /// How many of those that are seen each pool had.
    had: IndexMap<Cow<'w, str>, usize>,
    are_complete: bool,
}

impl<'w> Nodes<'w> {
    pub fn read(world: &World<'w, '_>, pools: &[Pool<'w>], forecast: &mut Forecast) -> Self {
        let reselecting = Vec::from_iter(pools.iter().filter(|pool| pool.changes_node_selector()));
        let is_listed = world.question.counting == Counting::EachNode || !reselecting.is_empty();
        let listed = is_listed.then(|| world.cluster.list(&query::NODES)).flatten();
        let are_complete = listed.is_some() && world.cluster.is_complete(&query::NODES);
        for pool in reselecting.iter().filter(|_| !are_complete) {
            let reason =
                "it changes which nodes the pool selects, and the input does not show every node";
            forecast.leave_open(pool.write, Unknown::lacking("Node", reason));
        }
        let mut nodes = Self { are_complete, ..Self::default() };
        let seen = world.with_writes(&query::NODES, listed.unwrap_or_default());
        if seen.is_empty() {
            return nodes;
        }
        // An invalid selector stops every pool, and so leaves each node where it was.
        let [old, new] = [When::Before, When::After].map(|when| Selectors::of(pools, when));
        let Some((old, new)) = old.as_ref().or(new.as_ref()).zip(new.as_ref().or(old.as_ref()))
        else {
            return nodes;
        };
        for Versions { name, before, after, write } in seen {
            let labels = Object::split(before.unwrap_or_default().labels);
            let before = before.map(|node| old.standing(node, &labels));
            let after = match write {
                Some(_) => after.map(|node| new.standing(node, &Object::split(node.labels))),
                None if reselecting.is_empty() => before.clone(),
                None => before.clone().map(|was| Standing { pool: new.pool_of(&labels), ..was }),
            };
            let [from, to] = [&before, &after].map(|node| node.as_ref()?.pool.clone());
            if from != to {
                let (from, to) = (from.clone().map(String::from), to.clone().map(String::from));
                forecast.moves.push(Move { node: name.to_string(), from, to });
            }
            if let Some(from) = from {
                *nodes.had.entry(from).or_default() += 1;
            }
            if let Some(to) = to {
                nodes.members.entry(to).or_default().push(Node { name, before, after, write });
            }
        }
        nodes
    }

    /// Whether any node goes to another pool, or is told to go to another config.
    pub fn change_course(&self) -> bool {
        self.members.values().flatten().any(|node| node.before != node.after)
    }

    pub fn members(&self, pool: &str) -> &[Node<'w>] {
        self.members.get(pool).map_or(&[], Vec::as_slice)
    }

    /// How many nodes the pool's status counts beside those that are seen. `None` if nothing counts.
    pub fn unseen(&self, pool: &Pool<'_>) -> Option<usize> {
        let Some(old) = pool.before.as_ref().filter(|_| !self.are_complete) else { return Some(0) };
        let seen = self.had.get(&*pool.name).copied().unwrap_or_default();
        Some(old.count("machineCount")?.saturating_sub(seen))
    }
}

/// Those by which the pools select nodes.
struct Selectors<'w> {
    pools: Vec<(Cow<'w, str>, Selector<'w>)>,
    index: SelectorIndex,
}

impl<'w> Selectors<'w> {
    /// `None` if one is invalid.
    fn of(pools: &[Pool<'w>], when: When) -> Option<Self> {
        let pools = pools.iter().filter_map(|pool| pool.at(when));
        let pools: Vec<_> = pools
            .map(|pool| Some((pool.name.clone(), pool.node_selector.clone()?)))
            .collect::<Option<_>>()?;
        let index = SelectorIndex::new(&Vec::from_iter(pools.iter().map(|(_, it)| Some(it))));
        Some(Self { pools, index })
    }

    fn pool_of(&self, labels: &Object<'_>) -> Option<Cow<'w, str>> {
        let candidates = self
            .index
            .candidates(labels.iter().filter_map(|(key, value)| Some((key, value.as_str()?))));
        let candidates = candidates.into_iter().filter_map(|at| self.pools.get(at));
        Placement::of(candidates, |key| labels.get(key).as_str()).pool().cloned()
    }

    fn standing(&self, node: Listed<'w>, labels: &Object<'_>) -> Standing<'w> {
        let [current, desired, image] =
            node.annotations.pick([CURRENT_CONFIG, DESIRED_CONFIG, DESIRED_IMAGE]);
        Standing {
            pool: self.pool_of(labels),
            current: current.as_str().unwrap_or_default(),
            desired: desired.as_str().unwrap_or_default(),
            takes_an_image: !image.is_zero(),
        }
    }
}
