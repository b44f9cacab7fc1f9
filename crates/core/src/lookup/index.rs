//! Finds the parts of a list, for a source that answers many reviews from one list.

use std::borrow::Cow;
use std::collections::BTreeMap;

use super::pools::PoolView;
use super::{Listed, Part};
use crate::json::{Json, Object};
use crate::selector::{LabelIndex, Selector, SelectorIndex, ascending};
use crate::source::registries::mirrored_sources;

/// An index of one list's objects.
pub struct ListIndex {
    by_name: BTreeMap<String, usize>,
    by_label: LabelIndex,
    node_selectors: SelectorIndex,
    config_selectors: SelectorIndex,
    pool_selectors: SelectorIndex,
    by_mirrored: BTreeMap<String, Vec<usize>>,
}

impl ListIndex {
    /// `objects` are JSON, and no two have one name.
    pub fn new<'o>(objects: impl IntoIterator<Item = &'o str>) -> Self {
        let objects = Vec::from_iter(objects.into_iter().map(Listed::of_text));
        let mut by_label = LabelIndex::default();
        objects.iter().for_each(|object| by_label.push(labels(object.labels.source())));
        let mut by_mirrored = BTreeMap::<_, Vec<_>>::new();
        for (position, object) in objects.iter().enumerate() {
            for source in mirrored_sources(*object) {
                by_mirrored.entry(source.into_owned()).or_default().push(position);
            }
        }
        let of_pools = objects.iter().map(|it| it.spec.pick(["machineConfigPoolSelector"])[0]);
        let of_pools = Vec::from_iter(of_pools.map(Selector::read));
        // Any other object has no such selectors, and so selects nothing.
        let pools = Vec::from_iter(objects.into_iter().map(PoolView::of));
        let of_nodes = Vec::from_iter(pools.iter().map(|pool| pool.node_selector.as_ref()));
        let of_configs = Vec::from_iter(pools.iter().map(|pool| pool.config_selector.as_ref()));
        Self {
            by_name: pools.iter().map(|pool| pool.name.to_string()).zip(0..).collect(),
            by_label,
            node_selectors: SelectorIndex::new(&of_nodes),
            config_selectors: SelectorIndex::new(&of_configs),
            pool_selectors: SelectorIndex::new(&Vec::from_iter(
                of_pools.iter().map(Option::as_ref),
            )),
            by_mirrored,
        }
    }

    /// The positions, in ascending order, of the objects that may be in any of these parts.
    pub fn find(&self, parts: &[Part<'_>]) -> Vec<usize> {
        let positions = parts.iter().flat_map(|part| match part {
            Part::Named(name) => Vec::from_iter(self.by_name.get(*name).copied()),
            Part::SelectedBy(selector) => self.by_label.candidates(selector),
            Part::PoolsOfNode(json) => self.node_selectors.candidates(labels(json)),
            Part::PoolsOfConfig(json) => self.config_selectors.candidates(labels(json)),
            Part::SourcesOfPool(json) => self.pool_selectors.candidates(labels(json)),
            Part::MirrorsOf(source) => self.by_mirrored.get(*source).cloned().unwrap_or_default(),
        });
        ascending(positions.collect())
    }
}

fn labels(json: &str) -> Vec<(Cow<'_, str>, Cow<'_, str>)> {
    let labels = Object::split(Json::parse(json).unwrap_or_default());
    labels.iter().filter_map(|(key, value)| Some((key.clone(), value.as_str()?))).collect()
}
