//! KubeletConfigs and ContainerRuntimeConfigs: those with a recorded outcome, and builders.

use serde::Deserialize;
use serde_json::{Value, json};

use crate::merged;

/// The annotation in which the operator numbers the configs that it generates for a pool.
pub const SUFFIX: &str = "machineconfiguration.openshift.io/mc-name-suffix";

/// One line of `e2e-tests/sources.jsonl`.
#[derive(Deserialize)]
pub struct Recorded {
    /// Its name.
    pub case: String,
    /// What the controllers and the kubelet's checks of release 5.1 did with it.
    pub outcome: Fate,
    /// The KubeletConfig or ContainerRuntimeConfig.
    pub object: Value,
}

/// What becomes of a source.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Fate {
    /// It reaches the nodes, and they run.
    Accepted,
    /// The operator generates nothing from it.
    Refused,
    /// The operator takes it, and the kubelet does not start.
    Fatal,
}

impl Recorded {
    /// The rule that must deny it on release 5.1, or `""`.
    pub fn rule(&self) -> &'static str {
        match self.outcome {
            Fate::Accepted => "",
            Fate::Fatal => "kubelet-config-fatal",
            Fate::Refused if self.object["kind"] == "KubeletConfig" => "kubelet-config-invalid",
            Fate::Refused => "runtime-config-invalid",
        }
    }

    /// [`Self::rule`] where the release is unknown. Older releases ignore two of the fatal values.
    pub fn rule_on_every_release(&self) -> &'static str {
        let ignored = ["kubelet-gc-maximum-age-below-minimum", "kubelet-reserved-unknown-resource"];
        if ignored.contains(&&*self.case) { "" } else { self.rule() }
    }
}

/// Every recorded source.
pub fn recorded() -> Vec<Recorded> {
    let lines = std::fs::read_to_string(crate::root().join("e2e-tests/sources.jsonl")).unwrap();
    lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// Selects a pool by the label that has its name.
pub fn pool_selector(pool: &str) -> Value {
    json!({"matchLabels": {format!("pools.operator.machineconfiguration.openshift.io/{pool}"): ""}})
}

/// A KubeletConfig for one pool, with this `spec.kubeletConfig`.
pub fn kubelet_config(name: &str, pool: &str, settings: Value) -> Value {
    source("KubeletConfig", name, pool, json!({"kubeletConfig": settings}))
}

/// A ContainerRuntimeConfig for one pool, with this `spec.containerRuntimeConfig`.
pub fn runtime_config(name: &str, pool: &str, settings: Value) -> Value {
    source("ContainerRuntimeConfig", name, pool, json!({"containerRuntimeConfig": settings}))
}

/// The source once the operator has generated a config from it.
pub fn numbered(source: Value, suffix: &str) -> Value {
    merged(source, json!({"metadata": {"annotations": {SUFFIX: suffix}}}))
}

fn source(kind: &str, name: &str, pool: &str, mut spec: Value) -> Value {
    spec["machineConfigPoolSelector"] = pool_selector(pool);
    json!({
        "apiVersion": "machineconfiguration.openshift.io/v1",
        "kind": kind,
        "metadata": {"name": name},
        "spec": spec,
    })
}
