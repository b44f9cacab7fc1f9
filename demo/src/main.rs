//! `make demo`: the real module judges a few recorded writes.

mod host;

use std::path::Path;

use anyhow::{Context, Result};
use serde_json::{Value, json};

use crate::host::Host;

const WRITES: [(&str, &str); 8] = [
    (
        "source-scenes/kubelet-cannot-start/request.json",
        "An admin gives the kubelets a soft eviction threshold",
    ),
    (
        "cases/pool-status-merge-patch-on-main.json",
        "An admin patches a pool's status through the main resource",
    ),
    ("cases/pool-spec-via-status.json", "An admin pauses a pool through /status"),
    (
        "cases/pool-kubectl-replace.json",
        "An admin runs kubectl replace with the pool's original manifest",
    ),
    ("cases/update-forced-downgrade.json", "An admin forces a downgrade"),
    ("cases/update-to-offered-minor.json", "An admin asks for an update that the cluster offers"),
    ("cases/pool-rollout-completes.json", "The pool's controller reports a finished rollout"),
    (
        "cases/pool-status-on-main-by-controller.json",
        "The pool's controller sends status to the wrong route",
    ),
];

fn main() -> Result<()> {
    let module = read("policy.wasm").context("run `make policy.wasm` first")?;
    let host = Host::new(&module)?;
    for (file, story) in WRITES {
        let review: Value = serde_json::from_slice(&read(&format!("e2e-tests/{file}"))?)?;
        let payload = json!({"request": review["request"], "settings": {}}).to_string();
        let response: Value =
            serde_json::from_slice(&host.call("validate", payload.into_bytes())?)?;
        println!("\n{story}: {}", if response["accepted"] == true { "allowed" } else { "DENIED" });
        for denial in response["message"].as_str().unwrap_or_default().lines() {
            println!("  {denial}");
        }
        for warning in response["warnings"].as_array().into_iter().flatten() {
            println!("  Warning: {}", warning.as_str().unwrap_or_default());
        }
    }
    Ok(())
}

/// A file of the checkout.
fn read(path: &str) -> Result<Vec<u8>> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    std::fs::read(root.join(path)).with_context(|| format!("cannot read {path}"))
}
