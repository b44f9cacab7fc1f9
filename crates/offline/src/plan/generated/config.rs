//! A MachineConfig that the operator writes, as far as its files go.

use std::collections::BTreeMap;
use std::hash::Hash;

use serde_json::{Value, json};

use crate::Dump;
use crate::cluster::{CONFIG, Live, MACHINES, ROLE};
use crate::read::{Manifest, digest};

/// Each file's Ignition entry, by path.
pub(super) type Files = BTreeMap<String, Value>;

/// Those of the config with this name. One that is not there has none.
pub(super) fn files_of(cluster: &Dump, name: &str) -> Files {
    let config = cluster.named(CONFIG, name).into_iter();
    let files =
        config.flat_map(|it| it.manifest.tree.items_at(&["spec", "config", "storage", "files"]));
    files.filter_map(|file| Some((file.text(&["path"])?.to_owned(), file.to_value()))).collect()
}

/// An entry that is equal for equal contents, and unlike any real one.
pub(super) fn fingerprinted(path: &str, contents: &impl Hash) -> Value {
    let source = format!("data:,{:x}", digest(contents));
    json!({"path": path, "mode": 0o644, "overwrite": true, "contents": {"source": source}})
}

/// Creates the config, or replaces its namesake.
pub(super) fn write(cluster: &mut Dump, name: &str, role: &str, files: &Files) {
    let manifest = Manifest::from_value(&json!({
        "apiVersion": format!("{MACHINES}/v1"),
        "kind": CONFIG,
        "metadata": {"name": name, "labels": {ROLE: role}},
        "spec": {"config": {
            "ignition": {"version": "3.2.0"},
            "storage": {"files": Vec::from_iter(files.values())},
        }},
    }));
    cluster.put(Live { file: "<generated>".to_owned(), manifest });
}

pub(super) fn delete(cluster: &mut Dump, name: &str) {
    if let Some(config) = cluster.named(CONFIG, name).map(|live| live.manifest.clone()) {
        cluster.delete(&config);
    }
}
