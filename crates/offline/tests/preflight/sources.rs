//! The stored sources of configs: alone, beside each other, and under the target.

use rstest::rstest;
use serde_json::{Value, json};
use statusguard_testkit::merged;

use crate::{pool, preflight, rules, version_at};

fn source(kind: &str, name: &str, spec: Value) -> Value {
    let group = if kind.starts_with("Image") { "config" } else { "machineconfiguration" };
    json!({"apiVersion": format!("{group}.openshift.io/v1"), "kind": kind, "metadata": {"name": name}, "spec": spec})
}

fn for_workers(kind: &str, name: &str, key: &str, settings: Value) -> Value {
    let selector = json!({"matchLabels": {"pool": "worker"}});
    source(kind, name, json!({"machineConfigPoolSelector": selector, key: settings}))
}

fn kubelet(name: &str, settings: Value) -> Value {
    for_workers("KubeletConfig", name, "kubeletConfig", settings)
}

fn second(kubelet: Value) -> Value {
    let annotations = json!({"machineconfiguration.openshift.io/mc-name-suffix": "1"});
    merged(kubelet, json!({"metadata": {"annotations": annotations}}))
}

#[rstest]
#[case::fine(vec![kubelet("a", json!({"maxPods": 300}))], "")]
#[case::refused(vec![kubelet("a", json!({"maxPods": "many"}))], "kubelet-config-invalid")]
#[case::fatal(vec![kubelet("a", json!({"imageGCHighThresholdPercent": 75}))], "kubelet-config-fatal")]
#[case::hidden(vec![kubelet("a", json!({"maxPods": 300})), second(kubelet("b", json!({"podsPerCore": 10})))], "~kubelet-config-overridden")]
#[case::repeated(vec![kubelet("a", json!({"maxPods": 300})), second(kubelet("b", json!({"maxPods": 300, "podsPerCore": 10})))], "")]
#[case::refused_by_the_target(vec![kubelet("a", json!({"failSwapOn": false}))], "update-breaks-config")]
#[case::runtime(vec![for_workers("ContainerRuntimeConfig", "a", "containerRuntimeConfig", json!({"logLevel": "loud"}))], "runtime-config-invalid")]
fn the_sources(#[case] mut changes: Vec<Value>, #[case] expected: &str) {
    changes.push(merged(pool("worker"), json!({"metadata": {"labels": {"pool": "worker"}}})));
    changes.push(version_at("4.20.1", &["4.21.1"]));
    assert_eq!(rules(&preflight(&changes, Some("4.21.1"))), expected);
}
