//! The cluster's pools, as the rules read them.

use std::borrow::Cow;

use super::cluster::Listed;
use super::{Cluster, Part, query};
use crate::json::Json;
use crate::pool::MaxUnavailable;
use crate::request::ConditionViews;
use crate::request::reader::Reader;
use crate::selector::Selector;

pub const MASTER: &str = "master";
pub const WORKER: &str = "worker";

/// With its name at the end, the operator gives each built-in pool this label. Admins copy the habit.
pub const POOL_LABEL: &str = "pools.operator.machineconfiguration.openshift.io/";
pub const BUILT_IN_LABEL: &str = "machineconfiguration.openshift.io/mco-built-in";

pub(crate) struct PoolView<'a> {
    pub name: Cow<'a, str>,
    pub labels: Json<'a>,
    /// `None` if it is invalid or cannot be read, and likewise the next.
    pub node_selector: Option<Selector<'a>>,
    pub config_selector: Option<Selector<'a>>,
    /// `spec.configuration.name`, which is empty until the pool has rendered.
    pub target: Cow<'a, str>,
    /// `spec.configuration.source`.
    pub sources: Json<'a>,
    pub is_paused: bool,
    pub max_unavailable: Json<'a>,
    pub status: Json<'a>,
}

impl Cluster<'_> {
    pub fn pools(&self) -> Option<Vec<PoolView<'_>>> {
        Some(self.list(&query::POOLS)?.into_iter().map(PoolView::of).collect())
    }

    /// At least the pools in these parts.
    pub fn pools_in<'s>(
        &'s self,
        parts: &[Part<'_>],
    ) -> Option<impl Iterator<Item = PoolView<'s>> + use<'s>> {
        Some(self.list_parts(&query::POOLS, parts)?.map(PoolView::of))
    }
}

impl<'a> PoolView<'a> {
    pub fn of(pool: Listed<'a>) -> Self {
        let [nodes, configs, configuration, paused, max_unavailable] = pool.spec.pick([
            "nodeSelector",
            "machineConfigSelector",
            "configuration",
            "paused",
            "maxUnavailable",
        ]);
        let [target, sources] = configuration.pick(["name", "source"]);
        Self {
            name: pool.name.as_str().unwrap_or_default(),
            labels: pool.labels,
            node_selector: Selector::read(nodes),
            config_selector: Selector::read(configs),
            target: target.as_str().unwrap_or_default(),
            sources,
            is_paused: paused.as_bool() == Some(true),
            max_unavailable,
            status: pool.status,
        }
    }

    /// The configs that it last rendered from.
    pub fn source_names(&self) -> impl Iterator<Item = Cow<'a, str>> + use<'a> {
        self.sources.records(["name"]).flatten().filter_map(|[name]| name.as_str())
    }

    /// The config that all of its nodes have reached. It is empty until they have reached one.
    pub fn reached(&self) -> Cow<'a, str> {
        self.status.pick(["configuration"])[0].pick(["name"])[0].as_str().unwrap_or_default()
    }

    /// Whether its nodes are on their way to its target. One that never comes back degrades nothing,
    /// and its pool just stays so.
    pub fn is_rolling_out(&self) -> bool {
        let is_at_rest = self.is_paused && self.count("unavailableMachineCount") == Some(0);
        !is_at_rest && self.reached() != self.target
    }

    /// One of the numbers in its status.
    pub fn count(&self, field: &str) -> Option<usize> {
        self.status.pick([field])[0].as_integer()?.try_into().ok()
    }

    /// How many of that many nodes may be unavailable at once. `None` if the setting is invalid.
    pub fn limit(&self, nodes: usize) -> Option<usize> {
        let setting = match (self.max_unavailable.as_str(), self.max_unavailable.as_integer()) {
            (Some(text), _) => MaxUnavailable::from_string(&text).ok()?,
            (_, Some(count)) => MaxUnavailable::from_integer(count).ok()?,
            _ => MaxUnavailable::default(),
        };
        setting.limit(nodes as u64).try_into().ok()
    }

    pub fn is_master(&self) -> bool {
        self.name == MASTER
    }

    /// Whether the condition of this type is `True`.
    pub fn is(&self, type_: &str) -> bool {
        let [conditions] = self.status.pick(["conditions"]);
        ConditionViews::read(&Reader::default(), conditions).find(type_, "True").is_some()
    }
}
