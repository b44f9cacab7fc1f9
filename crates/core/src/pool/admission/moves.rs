//! What a write does to the pools that nodes are in.

use std::borrow::Cow;

use crate::json::Object;
use crate::judging::inspection::Inspection;
use crate::lookup::Part;
use crate::lookup::nodes::{CURRENT_CONFIG, NodeView};
use crate::lookup::pools::PoolView;
use crate::pool::placement::Placement;
use crate::request::Action;
use crate::selector::Selector;

type NamedSelectors<'w> = Vec<(Cow<'w, str>, Selector<'w>)>;

pub(super) struct Moves<'w> {
    pub cause: Cause<'w>,
    pub nodes: Vec<Move<'w>>,
    /// If not, a node that seems to be in no pool may be in one whose selector we cannot use.
    pub knows_every_selector: bool,
}

pub(super) enum Cause<'w> {
    /// A pool's new `nodeSelector`.
    Selector(Selector<'w>),
    /// A node's new labels.
    Labels(Object<'w>),
}

pub(super) struct Move<'w> {
    pub node: Cow<'w, str>,
    /// Its `currentConfig`.
    pub running: Option<Cow<'w, str>>,
    pub before: Placement<Cow<'w, str>>,
    pub after: Placement<Cow<'w, str>>,
}

impl<'w> Moves<'w> {
    /// For a pool's creation, or a change of its `nodeSelector`.
    pub fn by_selector(write: &'w Inspection<'_>) -> Option<Self> {
        // A stored selector that is invalid has stopped every pool, so any valid one is a repair.
        let change = write.spec_change("nodeSelector")?;
        let (mut old, new) = (Selector::read(change.before)?, Selector::read(change.after)?);
        if old.is_empty() && new.is_empty() {
            return None;
        }
        let (name, cluster) = (write.name(), &write.cluster);
        let own = cluster.pools_in(&[Part::Named(&name)])?.find(|pool| pool.name == name);
        // A restore creates pools that exist, and expects the API server's 409.
        if let Some(existing) = own.filter(|_| write.action == Action::Create) {
            old = existing.node_selector?;
        }
        let nodes = cluster.nodes_in(&[Part::SelectedBy(&old), Part::SelectedBy(&new)])?;
        let nodes = Vec::from_iter(nodes.filter(|node| {
            let labels = node.labels();
            old.selects_labels(&labels) != new.selects_labels(&labels)
        }));
        let pools = cluster.pools_in(&Vec::from_iter(nodes.iter().map(NodeView::pools)))?;
        let (others, knows_every_selector) =
            usable_selectors(pools.filter(|pool| pool.name != name).collect());
        let with_own = |own: &Selector<'w>| [&others[..], &[(name.clone(), own.clone())]].concat();
        let (before, after) = (with_own(&old), with_own(&new));
        let nodes = nodes.into_iter().map(|node| {
            let labels = node.labels();
            Move {
                node: node.name(),
                running: node.current_config(),
                before: place(&before, &labels),
                after: place(&after, &labels),
            }
        });
        Some(Self { nodes: nodes.collect(), cause: Cause::Selector(new), knows_every_selector })
    }

    /// For a change of a node's labels.
    pub fn by_labels(write: &'w Inspection<'_>) -> Option<Self> {
        let (old, new) = write.label_change()?;
        let parts = [&old, &new].map(|labels| Part::PoolsOfNode(labels.json().source()));
        let (pools, knows_every_selector) =
            usable_selectors(write.cluster.pools_in(&parts)?.collect());
        let [running] = write.sent.metadata.get("annotations").pick([CURRENT_CONFIG]);
        let own = Move {
            node: write.name(),
            running: running.as_str(),
            before: place(&pools, &old),
            after: place(&pools, &new),
        };
        Some(Self { cause: Cause::Labels(new), nodes: vec![own], knows_every_selector })
    }

    pub fn path(&self) -> &'static str {
        match self.cause {
            Cause::Selector(_) => "spec.nodeSelector",
            Cause::Labels(_) => "metadata.labels",
        }
    }
}

/// Also tells whether they are all there.
fn usable_selectors(pools: Vec<PoolView<'_>>) -> (NamedSelectors<'_>, bool) {
    let count = pools.len();
    let usable = pools.into_iter().filter_map(|pool| Some((pool.name, pool.node_selector?)));
    let usable: Vec<_> = usable.collect();
    let is_complete = usable.len() == count;
    (usable, is_complete)
}

fn place<'w>(pools: &NamedSelectors<'w>, labels: &Object<'_>) -> Placement<Cow<'w, str>> {
    Placement::of(pools, |key| labels.get(key).as_str())
}
