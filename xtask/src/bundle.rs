//! The objects of `deploy/base` in one file, which `statusguard manifests` is built with. A
//! published crate cannot reach outside its folder.
//!
//! This does the little of Kustomize that those folders use. A test holds it to the real one.

use anyhow::{Context, Result};
use serde::Deserialize;
use serde_json::{Value, json};

pub(crate) const PATH: &str = "crates/cli/src/manifests/objects.yaml";

const FOLDERS: [&str; 6] = ["server", "openshift", "configs", "lookups", "kubevirt", "other-kinds"];

/// Files that are about to be written, which count in place of those on the disk.
type Generated<'a> = &'a [(&'static str, String)];

pub(crate) fn objects(generated: Generated<'_>) -> Result<Value> {
    let folders = FOLDERS.iter().map(|folder| render(folder, generated));
    Ok(folders.collect::<Result<Vec<_>>>()?.concat().into())
}

fn render(folder: &str, generated: Generated<'_>) -> Result<Vec<Value>> {
    let read = |name: &Value| {
        let path = format!("deploy/base/{folder}/{}", name.as_str().unwrap_or_default());
        documents(&path, generated).with_context(|| format!("reading {path}"))
    };
    let kustomization = read(&json!("kustomization.yaml"))?.remove(0);
    let entries = |key: &str| kustomization[key].as_array().into_iter().flatten();

    let mut objects = Vec::new();
    for resource in entries("resources") {
        for document in read(resource)? {
            objects.extend(document["items"].as_array().cloned().unwrap_or(vec![document]));
        }
    }
    for entry in entries("patches") {
        let patch = read(&entry["path"])?.remove(0);
        let policy = objects.iter_mut().find(|object| object["kind"] == "ClusterAdmissionPolicy");
        let policy = policy.with_context(|| format!("{folder} has a patch, and no policy"))?;
        if patch.is_array() {
            json_patch::patch(policy, &json_patch::Patch::deserialize(patch)?)?;
        } else {
            json_patch::merge(policy, &patch);
        }
    }
    for object in &mut objects {
        object["metadata"]["labels"] = kustomization["labels"][0]["pairs"].clone();
    }
    Ok(objects)
}

fn documents(path: &str, generated: Generated<'_>) -> Result<Vec<Value>> {
    let text = match generated.iter().find(|(known, _)| *known == path) {
        Some((_, text)) => text.clone(),
        None => std::fs::read_to_string(crate::root().join(path))?,
    };
    let documents = yaml_serde::Deserializer::from_str(&text).map(Value::deserialize);
    Ok(documents.collect::<Result<_, _>>()?)
}
