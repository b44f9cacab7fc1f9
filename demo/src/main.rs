//! `make demo`: the real module judges a few recorded writes.

mod host;

use std::path::Path;

use anyhow::{Context, Result};
use serde_json::{Value, json};

use crate::host::Host;

const WRITES: [(&str, &str); 7] = [
    (
        "pool-status-merge-patch-on-main",
        "An admin patches a pool's status through the main resource",
    ),
    ("pool-spec-via-status", "An admin pauses a pool through /status"),
    ("pool-kubectl-replace", "An admin runs kubectl replace with the pool's original manifest"),
    ("update-forced-downgrade", "An admin forces a downgrade"),
    ("update-to-offered-minor", "An admin asks for an update that the cluster offers"),
    ("pool-rollout-completes", "The pool's controller reports a finished rollout"),
    ("pool-status-on-main-by-controller", "The pool's controller sends status to the wrong route"),
];

fn main() -> Result<()> {
    let module = read("policy.wasm").context("run `make policy.wasm` first")?;
    let host = Host::new(&module)?;
    for (case, story) in WRITES {
        let review: Value =
            serde_json::from_slice(&read(&format!("e2e-tests/cases/{case}.json"))?)?;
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
