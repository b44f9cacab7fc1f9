//! The stored sources of configs: alone, beside each other, and under the target.

use rstest::rstest;
use serde_json::{Value, json};
use statusguard_testkit::merged;
use statusguard_testkit::registries::{closed_entry, digest_set, entry, legacy_set, tag_set};
use statusguard_testkit::sources::numbered;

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

fn first(kubelet: Value) -> Value {
    numbered(kubelet, "")
}

fn second(kubelet: Value) -> Value {
    numbered(kubelet, "1")
}

#[rstest]
#[case::fine(vec![kubelet("a", json!({"maxPods": 300}))], "")]
#[case::refused(vec![kubelet("a", json!({"maxPods": "many"}))], "kubelet-config-invalid")]
#[case::fatal(vec![kubelet("a", json!({"imageGCHighThresholdPercent": 75}))], "kubelet-config-fatal")]
#[case::hidden(vec![first(kubelet("a", json!({"maxPods": 300}))), second(kubelet("b", json!({"podsPerCore": 10})))], "~kubelet-config-overridden")]
#[case::repeated(vec![first(kubelet("a", json!({"maxPods": 300}))), second(kubelet("b", json!({"maxPods": 300, "podsPerCore": 10})))], "")]
#[case::refused_by_the_target(vec![kubelet("a", json!({"failSwapOn": false}))], "update-breaks-config")]
#[case::runtime(vec![for_workers("ContainerRuntimeConfig", "a", "containerRuntimeConfig", json!({"logLevel": "loud"}))], "runtime-config-invalid")]
#[case::mirrors_that_agree(vec![digest_set("a", [entry("a.example", &["m.example"])]), tag_set("b", [entry("a.example", &["m.example"])])], "")]
#[case::mirrors_in_conflict(vec![digest_set("a", [entry("a.example", &["m.example"])]), tag_set("b", [closed_entry("a.example", &["m.example"])])], "registry-mirror-conflict")]
#[case::a_malformed_mirror(vec![legacy_set("a", [entry("a.example", &["https://m.example"])])], "registry-config-invalid")]
fn the_sources(#[case] mut changes: Vec<Value>, #[case] expected: &str) {
    changes.push(merged(pool("worker"), json!({"metadata": {"labels": {"pool": "worker"}}})));
    changes.push(version_at("4.20.1", &["4.21.1"]));
    assert_eq!(rules(&preflight(&changes, Some("4.21.1"))), expected);
}
