//! The cluster's pools, as the rules read them.

use std::borrow::Cow;

use super::cluster::Listed;
use super::{Cluster, Part};
use crate::json::Json;
use crate::request::ConditionViews;
use crate::request::reader::Reader;
use crate::selector::Selector;

pub const MASTER: &str = "master";
pub const WORKER: &str = "worker";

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
    pub status: Json<'a>,
}

impl Cluster<'_> {
    pub fn pools(&self) -> Option<Vec<PoolView<'_>>> {
        Some(self.listed_pools()?.into_iter().map(PoolView::of).collect())
    }

    /// At least the pools in these parts.
    pub fn pools_in<'s>(
        &'s self,
        parts: &[Part<'_>],
    ) -> Option<impl Iterator<Item = PoolView<'s>> + use<'s>> {
        Some(self.listed_pools_in(parts)?.map(PoolView::of))
    }
}

impl<'a> PoolView<'a> {
    pub fn of(pool: Listed<'a>) -> Self {
        let [nodes, configs, configuration, paused] =
            pool.spec.pick(["nodeSelector", "machineConfigSelector", "configuration", "paused"]);
        let [target, sources] = configuration.pick(["name", "source"]);
        Self {
            name: pool.name.as_str().unwrap_or_default(),
            labels: pool.labels,
            node_selector: Selector::read(nodes),
            config_selector: Selector::read(configs),
            target: target.as_str().unwrap_or_default(),
            sources,
            is_paused: paused.as_bool() == Some(true),
            status: pool.status,
        }
    }

    /// The configs that it last rendered from.
    pub fn source_names(&self) -> impl Iterator<Item = Cow<'a, str>> + use<'a> {
        self.sources.records(["name"]).flatten().filter_map(|[name]| name.as_str())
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
