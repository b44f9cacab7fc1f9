//! MachineConfigs: those with a recorded answer from the operator, and builders for others.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::{Value, json};

use crate::merged;

/// The label that pools select configs by.
pub const ROLE: &str = "machineconfiguration.openshift.io/role";

/// One line of `e2e-tests/configs.jsonl`.
#[derive(Clone, Deserialize)]
pub struct Recorded {
    /// Its name.
    pub case: String,
    /// What the newest release's own validation said, when it was added to a running pool.
    pub operator: Answer,
    /// The same for each release that was asked, such as `4.18`.
    pub releases: BTreeMap<String, Answer>,
    /// The MachineConfig.
    pub object: Value,
}

/// What the operator says of a config.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Answer {
    /// The pool renders it.
    Accepted,
    /// No pool renders it.
    Invalid,
    /// A pool that has rendered before does not.
    Irreconcilable,
}

impl Recorded {
    /// The mildest answer of any release. OKD, which was not asked, takes any extension.
    pub fn with_no_release(&self) -> Answer {
        let is_taken = self.releases.values().any(|answer| *answer == Answer::Accepted)
            || self.case.starts_with("extension");
        if is_taken { Answer::Accepted } else { self.operator }
    }

    /// The id of the rule that denies it, where the operator gives this answer. It is empty if none
    /// does. The operator takes two configs that the node's daemon then fails on.
    pub fn denial(&self, answer: Answer) -> &'static str {
        match answer {
            Answer::Accepted if matches!(&*self.case, "source-empty" | "source-https") => {
                "config-fatal"
            }
            Answer::Accepted => "",
            Answer::Invalid => "config-invalid",
            Answer::Irreconcilable => "config-irreconcilable",
        }
    }
}

/// Every recorded config.
pub fn recorded() -> Vec<Recorded> {
    let lines = std::fs::read_to_string(crate::root().join("e2e-tests/configs.jsonl")).unwrap();
    lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// A config with this spec.
pub fn config(name: &str, role: &str, spec: Value) -> Value {
    json!({
        "apiVersion": "machineconfiguration.openshift.io/v1",
        "kind": "MachineConfig",
        "metadata": {"name": name, "labels": {ROLE: role}},
        "spec": spec,
    })
}

/// A spec with these sections of Ignition, of version 3.4.0 unless they give another.
pub fn ignition(sections: Value) -> Value {
    json!({"config": merged(json!({"ignition": {"version": "3.4.0"}}), sections)})
}

/// A spec with these files.
pub fn files(files: Value) -> Value {
    ignition(json!({"storage": {"files": files}}))
}

/// An ordinary file, whose text needs no encoding.
pub fn file(path: &str, text: &str) -> Value {
    json!({"path": path, "mode": 420, "overwrite": true, "contents": {"source": format!("data:,{text}")}})
}
