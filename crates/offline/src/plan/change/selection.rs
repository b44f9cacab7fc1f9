//! Labels and selectors of manifests, for the steps that come before any typed object is read.

use std::collections::BTreeMap;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;
use serde::Serialize;
use serde_json::Value;
use statusguard_core::selector::Selector;

use crate::cluster::{POOL_LABEL, ROLE};
use crate::read::{Manifest, Tree};

pub(super) const NODE_ROLE: &str = "node-role.kubernetes.io/";

#[derive(Default, Serialize)]
pub(super) struct Labels(BTreeMap<String, String>);

/// The selector in this field of the spec.
pub(super) fn selector(manifest: &Manifest, field: &str) -> LabelSelector {
    let value = manifest.tree.get(&["spec", field]).map(Tree::to_value).unwrap_or_default();
    serde_json::from_value(value).unwrap_or_default()
}

impl Labels {
    pub fn of(manifest: &Manifest) -> Self {
        Self::from_map(
            &manifest.tree.get(&["metadata", "labels"]).map(Tree::to_value).unwrap_or_default(),
        )
    }

    pub fn from_map(map: &Value) -> Self {
        let members = map.as_object().into_iter().flatten();
        Self(
            members
                .map(|(key, value)| (key.clone(), value.as_str().unwrap_or_default().to_owned()))
                .collect(),
        )
    }

    /// The fewest labels that a selector could match.
    pub fn meeting(selector: &LabelSelector) -> Self {
        let needed = selector.match_expressions.iter().flatten();
        let needed = needed.filter(|needed| matches!(needed.operator.as_str(), "In" | "Exists"));
        let needed = needed.map(|needed| {
            (needed.key.clone(), needed.values.iter().flatten().next().cloned().unwrap_or_default())
        });
        Self(selector.match_labels.clone().into_iter().flatten().chain(needed).collect())
    }

    /// The role that any of them names.
    pub fn role(&self) -> Option<&str> {
        let in_key = self
            .0
            .keys()
            .find_map(|key| key.strip_prefix(POOL_LABEL).or(key.strip_prefix(NODE_ROLE)));
        self.0.get(ROLE).map(String::as_str).or(in_key).filter(|role| !role.is_empty())
    }

    pub fn are_all_on(&self, manifest: &Manifest) -> bool {
        let own = Self::of(manifest);
        !self.0.is_empty() && self.0.iter().all(|(key, value)| own.0.get(key) == Some(value))
    }

    /// An empty selector selects nothing, as the operator has it.
    pub fn are_selected_by(&self, manifest: &Manifest, field: &str) -> bool {
        let selector = selector(manifest, field);
        Selector::of(&selector)
            .is_some_and(|own| !own.is_empty() && own.matches(|key| self.0.get(key)))
    }

    /// The keys whose values differ.
    pub fn differing<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = &'a str> {
        let keys = self.0.keys().chain(other.0.keys());
        keys.filter(|key| self.0.get(*key) != other.0.get(*key)).map(String::as_str)
    }
}
