//! A change between two commits, against a cluster.

use serde_json::{Value, json};
use statusguard_testkit::configs::config;
use statusguard_testkit::merged;

use crate::cluster::{Cluster, change_to, files, patch};
use crate::{reboots, summary, unjudged};

fn tuning() -> Value {
    config("50-tuning", "infra", files(&["/etc/tuning"]))
}

fn worker(spec: Value) -> Value {
    patch("MachineConfigPool", "worker", json!({"spec": spec}))
}

fn paused() -> Cluster {
    Cluster::with_a_pending_file().edit("worker", json!({"spec": {"paused": true}}))
}

#[test]
fn an_object_that_is_only_in_the_base_is_deleted() {
    let plan = Cluster::at_rest().sync(&[tuning()], &[]);
    assert_eq!(summary(&plan), "This change reboots 1 infra node, for /etc/tuning.");
}

#[test]
fn an_object_that_is_the_same_in_both_is_no_part_of_the_change() {
    let drifted = [config("50-tuning", "infra", files(&["/etc/other"]))];
    assert_eq!(reboots(&Cluster::at_rest().sync(&drifted, &drifted)), Some(false));
    assert_eq!(reboots(&Cluster::at_rest().apply(&drifted)), Some(true));
}

#[test]
fn a_field_that_is_only_in_the_base_is_removed() {
    let (old, new) = (worker(json!({"paused": true})), worker(json!({"maxUnavailable": 2})));
    assert_eq!(reboots(&paused().sync(&[old], std::slice::from_ref(&new))), Some(true));
    assert_eq!(reboots(&paused().sync(&[worker(json!({}))], &[new])), Some(false));
}

#[test]
fn a_field_that_kubectl_applied_last_is_removed() {
    let applied = worker(json!({"paused": true})).to_string();
    let annotations = json!({"kubectl.kubernetes.io/last-applied-configuration": applied});
    let cluster = paused().edit("worker", json!({"metadata": {"annotations": annotations}}));
    assert_eq!(reboots(&cluster.apply(&[worker(json!({}))])), Some(true));
    assert_eq!(reboots(&paused().apply(&[worker(json!({}))])), Some(false));
}

#[test]
fn the_base_stands_in_for_configs_that_the_dump_lacks() {
    let cluster = Cluster::at_rest().without(|object| object["kind"] == "MachineConfig");
    let plan = cluster.sync(&[tuning()], &[]);
    assert_eq!((change_to(&plan, "infra").rebooting, change_to(&plan, "worker").rebooting), (1, 0));
}

#[test]
fn twins_that_differ_are_named_and_a_known_reboot_wins() {
    let twin = merged(tuning(), json!({"spec": {"kernelArguments": ["nosmt"]}}));
    let plan = Cluster::at_rest().apply(&[tuning(), twin.clone()]);
    assert_eq!(reboots(&plan), None);
    assert!(unjudged(&plan).contains("at f:1: it is also at f:2"), "{}", unjudged(&plan));
    let known = config("60-a", "worker", files(&["/etc/a"]));
    assert_eq!(reboots(&Cluster::at_rest().apply(&[tuning(), twin, known])), Some(true));
}

#[test]
fn a_mistyped_value_is_not_repeated() {
    let plan = Cluster::at_rest().apply(&[config(
        "60-a",
        "worker",
        json!({"kernelArguments": "key=hunter2"}),
    )]);
    let report = serde_json::to_string(&plan).unwrap();
    assert!(report.contains("spec.kernelArguments") && !report.contains("hunter2"), "{report}");
}
