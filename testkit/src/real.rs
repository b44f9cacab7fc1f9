//! Objects dumped from real clusters. They belong to openshift/oc and argoproj/argo-cd, so they
//! are read from `../shared/real` and never committed.

use std::path::{Path, PathBuf};

use serde_json::Value;

/// The folder.
pub fn folder() -> PathBuf {
    crate::shared("real").expect(r#"this test must have #[needs("../shared/real")]"#)
}

/// The objects in a file, or in every YAML file below a folder.
pub fn objects(path: &Path) -> Vec<Value> {
    if path.is_dir() {
        return crate::entries(path).iter().flat_map(|entry| objects(entry)).collect();
    }
    if path.extension().is_none_or(|extension| extension != "yaml") {
        return Vec::new();
    }
    let documents = crate::read_yaml(path).into_iter();
    documents
        .flat_map(|doc| doc["items"].as_array().cloned().unwrap_or_else(|| vec![doc]))
        .collect()
}
