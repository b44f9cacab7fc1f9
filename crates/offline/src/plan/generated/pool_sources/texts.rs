//! The text of each file that a source generates: a real one where the dump has it.

use std::collections::BTreeMap;

use serde_json::Value;
use statusguard_core::source::{KUBELET_CONF, Values};

use super::source::Source;
use crate::Dump;
use crate::plan::generated::config::{Files, files_of, fingerprinted};

/// What decides a file's text: its path, the role whose base it starts from, and its values.
type Recipe = (&'static str, &'static str, Values);

pub(super) struct Texts {
    known: BTreeMap<Recipe, Value>,
    /// Only `worker` gets that profile, and the custom pools' base then differs from its own.
    has_latency_profile: bool,
}

impl Texts {
    pub fn of(cluster: &Dump) -> Self {
        let node = cluster.get("config.openshift.io", "Node", "", "cluster");
        let profile = node.and_then(|it| it.manifest.tree.text(&["spec", "workerLatencyProfile"]));
        let has_latency_profile = profile.is_some_and(|profile| profile != "Default");
        let mut texts = Self { known: BTreeMap::new(), has_latency_profile };
        for pool in ["master", "worker"] {
            let base =
                files_of(cluster, &format!("98-{pool}-generated-kubelet")).remove(KUBELET_CONF);
            let recipe = texts.recipe(KUBELET_CONF, pool, &Values::new());
            texts.known.extend(base.map(|file| (recipe, file)));
        }
        texts
    }

    /// Takes note of what the operator has made of a source.
    pub fn learn(&mut self, source: &Source, pool: &str, stored: &Files) {
        for (path, values) in &source.model.files {
            if let Some(file) = stored.get(*path) {
                self.known.insert(self.recipe(path, pool, values), file.clone());
            }
        }
    }

    pub fn files(&self, source: &Source, pool: &str) -> Files {
        let files = source.model.files.iter().map(|(path, values)| {
            let recipe = self.recipe(path, pool, values);
            let known = self.known.get(&recipe).cloned();
            ((*path).to_owned(), known.unwrap_or_else(|| fingerprinted(path, &recipe)))
        });
        files.collect()
    }

    fn recipe(&self, path: &'static str, pool: &str, values: &Values) -> Recipe {
        let role = match pool {
            "master" => "master",
            "arbiter" => "arbiter",
            "worker" => "worker",
            _ if self.has_latency_profile && path == KUBELET_CONF => "custom",
            _ => "worker",
        };
        (path, role, values.clone())
    }
}
