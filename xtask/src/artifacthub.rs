//! `artifacthub-pkg.yml`, with the fields that `kwctl scaffold artifacthub` gives.

use anyhow::Result;
use serde_json::{Value, json};

use crate::Metadata;

/// Artifact Hub requires a date. A fixed one keeps the file the same on every run.
const CREATED_AT: &str = "2026-12-25T00:00:00Z";

pub(crate) fn package(metadata: &Metadata) -> Result<Value> {
    let image = metadata.image()?;
    let install = format!(
        "Register it as a mutating policy, as the project's `deploy/` does. To look at it first:\n\
         ```console\nkwctl pull registry://{image}\n```\n"
    );
    Ok(json!({
        "version": metadata.policy("version")?,
        "name": metadata.policy("title")?,
        "displayName": metadata.annotation("io.artifacthub.displayName")?,
        "createdAt": CREATED_AT,
        "description": metadata.policy("description")?,
        "license": metadata.policy("license")?,
        "containersImages": [{"name": "policy", "image": image}],
        "keywords": Value::from_iter(metadata.annotation("io.artifacthub.keywords")?.split(", ")),
        "install": install,
        "provider": {"name": "statusguard"},
        "recommendations": [{"url": "https://artifacthub.io/packages/helm/kubewarden/kubewarden-controller"}],
        "annotations": {
            "kubewarden/contextAwareResources": serde_saphyr::to_string(&metadata.0["contextAwareResources"])?,
            "kubewarden/mutation": metadata.0["mutating"].to_string(),
            "kubewarden/questions-ui": crate::yaml(&[crate::questions::questions()])?,
            "kubewarden/resources": metadata.annotation("io.artifacthub.resources")?,
            "kubewarden/rules": serde_saphyr::to_string(&metadata.0["rules"])?,
        },
    }))
}
