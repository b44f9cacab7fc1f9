//! The cluster's nodes, as the rules read them.

use std::borrow::Cow;

use super::cluster::Listed;
use super::{Cluster, Freshness, Got, Part, query};
use crate::json::{Json, Object};

pub const CURRENT_CONFIG: &str = "machineconfiguration.openshift.io/currentConfig";
pub const DESIRED_CONFIG: &str = "machineconfiguration.openshift.io/desiredConfig";

/// How many nodes are asked for afresh, before a lagging list is given up on.
const MAX_CONFIRMATIONS: usize = 3;

#[derive(Clone, Copy)]
pub(crate) struct NodeView<'a>(Listed<'a>);

impl<'a> NodeView<'a> {
    pub fn name(&self) -> Cow<'a, str> {
        self.0.name.as_str().unwrap_or_default()
    }

    pub fn labels(&self) -> Object<'a> {
        Object::split(self.0.labels)
    }

    /// The pools that may select it.
    pub fn pools(&self) -> Part<'a> {
        Part::PoolsOfNode(self.0.labels.source())
    }

    pub fn current_config(&self) -> Option<Cow<'a, str>> {
        let [name] = self.0.annotations.pick([CURRENT_CONFIG]);
        name.as_str()
    }

    /// The configs that it is at and that it is told to go to.
    pub fn configs(&self) -> impl Iterator<Item = Cow<'a, str>> + use<'a> {
        self.0
            .annotations
            .pick([CURRENT_CONFIG, DESIRED_CONFIG])
            .into_iter()
            .filter_map(Json::as_str)
    }
}

impl Cluster<'_> {
    pub fn nodes(&self) -> Option<Vec<NodeView<'_>>> {
        Some(self.list(&query::NODES)?.into_iter().map(NodeView).collect())
    }

    /// At least the nodes in these parts.
    pub fn nodes_in<'s>(
        &'s self,
        parts: &[Part<'_>],
    ) -> Option<impl Iterator<Item = NodeView<'s>> + use<'s>> {
        Some(self.list_parts(&query::NODES, parts)?.map(NodeView))
    }

    /// The names of those of `nodes` that `is_wanted` accepts, in order. `None` if there are none, or if
    /// they could not be confirmed.
    pub fn names_where<'n>(
        &self,
        nodes: &[NodeView<'n>],
        is_wanted: &dyn Fn(NodeView<'_>) -> bool,
    ) -> Option<Vec<Cow<'n, str>>> {
        let wanted = nodes.iter().filter(|node| is_wanted(**node));
        self.confirmed(wanted.map(|node| node.name()).collect(), is_wanted)
    }

    /// The list lags, and an admin may have just repaired a node. So a denial needs one node that
    /// the API server still shows so. Those that it shows otherwise are left out.
    pub fn confirmed<'n>(
        &self,
        mut names: Vec<Cow<'n, str>>,
        is_wanted: &dyn Fn(NodeView<'_>) -> bool,
    ) -> Option<Vec<Cow<'n, str>>> {
        tiny_sort::stable::sort(&mut names);
        for (repaired, name) in names.iter().enumerate().take(MAX_CONFIRMATIONS) {
            match self.get(&query::NODES, name, Freshness::Fresh) {
                Got::Found(node) if is_wanted(NodeView(node.listed())) => {
                    return Some(names.split_off(repaired));
                }
                Got::Found(_) | Got::NotFound => {}
                Got::Unavailable => break,
            }
        }
        None
    }
}
