//! Which pool each node belongs to.

use std::collections::{BTreeMap, BTreeSet};

use k8s_openapi::api::core::v1::Node;

use super::{MachineConfigPool, NodeState, PoolError};
use statusguard_core::pool::Placement;
use statusguard_core::selector::{Selector, SelectorIndex};

/// What marked a pool as built as an image, before there were MachineOSConfigs.
const LAYERING_LABEL: &str = "machineconfiguration.openshift.io/layering-enabled";

/// Every pool and every node of a cluster at one moment. A pool's status and its next nodes are
/// computed from this, because its members depend on the other pools.
///
/// ```
/// use k8s_openapi::api::core::v1::Node;
/// use serde_json::{from_value, json};
/// use statusguard::pool::{Fleet, MachineConfigPool};
///
/// let pool: MachineConfigPool = from_value(json!({
///     "metadata": {"name": "infra"},
///     "spec": {"configuration": {"name": "new"}, "nodeSelector": {"matchLabels": {"infra": ""}}},
/// }))?;
/// let node: Node = from_value(json!({"metadata": {
///     "name": "a",
///     "labels": {"infra": ""},
///     "annotations": {
///         "machineconfiguration.openshift.io/currentConfig": "old",
///         "machineconfiguration.openshift.io/desiredConfig": "old",
///         "machineconfiguration.openshift.io/state": "Done",
///     },
/// }}))?;
///
/// let fleet = Fleet::new([&pool], [&node])?;
/// assert_eq!(fleet.counts(&pool).updated, 0);
/// assert_eq!(fleet.rollout(&pool)?.next()[0].name(), "a");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Fleet<'a> {
    pools: BTreeMap<&'a str, (&'a MachineConfigPool, Vec<NodeState<'a>>)>,
    contested: Vec<Contested<'a>>,
    pub(super) operator_node: Option<&'a str>,
    /// The pools that have a MachineOSConfig, if the caller has said.
    image_built: Option<BTreeSet<&'a str>>,
}

/// A node that several custom pools select. It belongs to none of them.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Contested<'a> {
    /// The node's name.
    pub node: &'a str,
    /// The custom pools' names.
    pub pools: Vec<&'a str>,
}

impl<'a> Fleet<'a> {
    /// Assigns each node to its pool: `master` beats a custom pool, which beats `worker`.
    ///
    /// # Errors
    /// Any pool's `nodeSelector` is invalid.
    pub fn new(
        pools: impl IntoIterator<Item = &'a MachineConfigPool>,
        nodes: impl IntoIterator<Item = &'a Node>,
    ) -> Result<Self, PoolError> {
        let pools: BTreeMap<_, _> =
            pools.into_iter().map(|p| (p.name(), (p, Vec::new()))).collect();
        let selectors = pools.iter().map(|(name, (pool, _))| {
            let selector = pool.spec.node_selector.as_ref().map(Selector::try_of).transpose();
            let selector = selector.map_err(|fault| PoolError::InvalidSelector {
                pool: (*name).to_owned(),
                problem: fault.to_string(),
            })?;
            Ok((*name, selector.unwrap_or_default()))
        });
        let selectors = selectors.collect::<Result<Vec<_>, PoolError>>()?;
        let mut nodes: Vec<_> = nodes.into_iter().map(NodeState::of).collect();
        // A cache lists nodes in any order, and the status's messages must not depend on it.
        nodes.sort_by_key(|node| node.name());
        let mut fleet =
            Self { pools, contested: Vec::new(), operator_node: None, image_built: None };
        let index = SelectorIndex::new(&Vec::from_iter(selectors.iter().map(|(_, it)| Some(it))));
        for node in nodes {
            let candidates = index.candidates(node.labels());
            let candidates = candidates.into_iter().filter_map(|position| selectors.get(position));
            fleet.assign(node, Placement::of(candidates, |key| node.label(key)));
        }
        Ok(fleet)
    }

    fn assign(&mut self, node: NodeState<'a>, placement: Placement<&'a str>) {
        if placement.is_contested() {
            self.contested.push(Contested { node: node.name(), pools: placement.custom });
        } else if let Some((_, members)) =
            placement.pool().and_then(|name| self.pools.get_mut(name))
        {
            members.push(node);
        }
    }

    /// Names the node that runs the operator, so that `master` updates it last.
    #[must_use]
    pub fn with_operator_on(self, node: &'a str) -> Self {
        Self { operator_node: Some(node), ..self }
    }

    /// Names the pools that have a MachineOSConfig, and so are built as images. The obsolete
    /// `layering-enabled` label, which stands in for this list, then counts for nothing.
    #[must_use]
    pub fn with_image_built(self, pools: impl IntoIterator<Item = &'a str>) -> Self {
        Self { image_built: Some(pools.into_iter().collect()), ..self }
    }

    /// The nodes of the pool with this one's name, by name.
    pub fn members(&self, pool: &MachineConfigPool) -> &[NodeState<'a>] {
        self.pools.get(pool.name()).map_or(&[], |(_, members)| members)
    }

    /// The nodes that were skipped, because several custom pools select them.
    pub fn contested(&self) -> &[Contested<'a>] {
        &self.contested
    }

    pub(super) fn pool(&self, name: &str) -> Option<&'a MachineConfigPool> {
        self.pools.get(name).map(|(pool, _)| *pool)
    }

    pub(super) fn refuse_image_built(&self, pool: &MachineConfigPool) -> Result<(), PoolError> {
        let is_built = match &self.image_built {
            Some(pools) => pools.contains(pool.name()),
            None => pool.metadata.labels.iter().any(|all| all.contains_key(LAYERING_LABEL)),
        };
        if is_built || self.members(pool).iter().any(|node| node.wants_image()) {
            return Err(PoolError::ImageBuilt { pool: pool.name().to_owned() });
        }
        Ok(())
    }
}
