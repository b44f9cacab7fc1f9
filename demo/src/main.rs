//! `make demo`: the real module judges a few recorded writes.

mod cluster;
mod host;

use std::path::Path;

use anyhow::{Context, Result};
use serde_json::{Value, json};

use crate::cluster::Cluster;
use crate::host::Host;

/// Each has a request, and the cluster that it was sent to.
const SCENES: [(&str, &str); 4] = [
    ("scenes/config-created", "An admin adds a file to the workers"),
    ("source-scenes/tag-mirror-added", "An admin adds a mirror for tags"),
    ("scenes/update-of-a-healthy-cluster", "An admin starts an update"),
    ("source-scenes/kubelet-cannot-start", "An admin gives the kubelets a soft eviction threshold"),
];

const CASES: [(&str, &str); 4] = [
    (
        "pool-status-merge-patch-on-main",
        "An admin patches a pool's status through the main resource",
    ),
    ("update-forced-downgrade", "An admin forces a downgrade"),
    ("pool-rollout-completes", "The pool's controller reports a finished rollout"),
    ("pool-status-on-main-by-controller", "The pool's controller sends status to the wrong route"),
];

fn main() -> Result<()> {
    let module = read("policy.wasm").context("run `make policy.wasm` first")?;
    let host = Host::new(&module)?;
    for (folder, story) in SCENES {
        let (review, cluster) = scene(folder)?;
        tell(&host, story, &review, json!({"lookups": true}), cluster)?;
    }

    let freeze = json!({"lookups": true, "rules": {"change-reboots": "deny"}});
    let (mut review, cluster) = scene("source-scenes/kubelet-created")?;
    let story = "During a freeze, an admin lets the workers run more pods";
    tell(&host, story, &review, freeze.clone(), cluster.clone())?;
    review["request"]["object"]["metadata"]["annotations"]["statusguard/approved"] =
        "CHG-1042".into();
    tell(&host, "The same, with statusguard/approved: CHG-1042", &review, freeze, cluster)?;

    for (case, story) in CASES {
        let review = recorded(&format!("cases/{case}.json"))?;
        tell(&host, story, &review, json!({}), Cluster::default())?;
    }
    Ok(())
}

fn tell(host: &Host, story: &str, review: &Value, settings: Value, cluster: Cluster) -> Result<()> {
    let payload = json!({"request": review["request"], "settings": settings}).to_string();
    let response: Value =
        serde_json::from_slice(&host.call("validate", payload.into_bytes(), cluster)?)?;
    println!("\n{story}: {}", if response["accepted"] == true { "allowed" } else { "DENIED" });
    for denial in response["message"].as_str().unwrap_or_default().lines() {
        println!("  {denial}");
    }
    for warning in response["warnings"].as_array().into_iter().flatten() {
        println!("  Warning: {}", warning.as_str().unwrap_or_default());
    }
    Ok(())
}

fn scene(folder: &str) -> Result<(Value, Cluster)> {
    let objects = recorded(&format!("{folder}/cluster.json"))?["items"].take();
    Ok((recorded(&format!("{folder}/request.json"))?, Cluster(serde_json::from_value(objects)?)))
}

fn recorded(path: &str) -> Result<Value> {
    Ok(serde_json::from_slice(&read(&format!("e2e-tests/{path}"))?)?)
}

/// A file of the checkout.
fn read(path: &str) -> Result<Vec<u8>> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    std::fs::read(root.join(path)).with_context(|| format!("cannot read {path}"))
}
