//! What the nodes of a pool run, which is not always the pool's target.

use std::borrow::Cow;

use super::placement::Placement;
use crate::lookup::nodes::NodeView;
use crate::lookup::pools::PoolView;
use crate::lookup::{Cluster, Part};

pub(crate) enum Running<'c> {
    NoNodes,
    /// The names of the rendered configs, each once. There is at least one.
    Configs(Vec<Cow<'c, str>>),
}

impl<'c> Running<'c> {
    /// The nodes are listed only while the pool's status says that some are behind.
    pub fn in_pool(cluster: &'c Cluster<'_>, pool: &PoolView<'c>) -> Self {
        let [machines, updated, configuration] =
            pool.status.pick(["machineCount", "updatedMachineCount", "configuration"]);
        if machines.as_integer() == Some(0) {
            return Self::NoNodes;
        }
        let [reached] = configuration.pick(["name"]);
        let reached = reached.as_str().filter(|name| !name.is_empty());
        let reached = reached.unwrap_or_else(|| pool.target.clone());
        let is_at_rest = reached == pool.target && machines.as_integer() == updated.as_integer();
        let seen = if is_at_rest { None } else { current_configs(cluster, pool) };
        Self::Configs(seen.unwrap_or_else(|| vec![reached]))
    }
}

/// `None` if no node of the pool is seen.
fn current_configs<'c>(cluster: &'c Cluster<'_>, pool: &PoolView<'_>) -> Option<Vec<Cow<'c, str>>> {
    let nodes =
        Vec::from_iter(cluster.nodes_in(&[Part::SelectedBy(pool.node_selector.as_ref()?)])?);
    let pools = cluster.pools_in(&Vec::from_iter(nodes.iter().map(NodeView::pools)))?;
    let selectors: Vec<_> =
        pools.filter_map(|pool| Some((pool.name, pool.node_selector?))).collect();
    let members = nodes.into_iter().filter(|node| {
        let labels = node.labels();
        let placement = Placement::of(&selectors, |key| labels.get(key).as_str());
        placement.pool().is_some_and(|name| *name == pool.name)
    });
    let mut names: Vec<_> = members.filter_map(|node| node.current_config()).collect();
    tiny_sort::stable::sort(&mut names);
    names.dedup();
    (!names.is_empty()).then_some(names)
}
