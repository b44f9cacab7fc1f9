//! The reconciliation rules, through the public API.

#![cfg(feature = "reconcile")]

mod admitted;
mod conditions;
mod kubevirt;
mod operator;
mod pool_status;
mod real;
mod rollout;
mod validity;
mod version;

use k8s_openapi::api::core::v1::Node;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use k8s_openapi::jiff::Timestamp;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use statusguard::condition::Conditions;
use statusguard::pool::MachineConfigPool;
use statusguard_testkit::fixtures::{self, daemon_report};
use statusguard_testkit::merged;

const OLD: &str = "rendered-a";
const NEW: &str = "rendered-b";

fn at(second: i64) -> Time {
    Time(Timestamp::from_second(1_800_000_000 + second).unwrap())
}

fn typed<T: DeserializeOwned>(value: Value) -> T {
    serde_json::from_value(value).unwrap()
}

/// A pool that has reached `OLD` and targets `NEW`.
fn pool(name: &str, spec: Value) -> MachineConfigPool {
    let retargeted =
        merged(fixtures::pool(name), json!({"spec": {"configuration": {"name": NEW}}}));
    typed(merged(retargeted, json!({"spec": spec})))
}

/// A node that is done at `OLD`, until these space-separated traits change it.
fn node(name: &str, role: &str, traits: &str) -> Node {
    let condition =
        |type_, status| json!({"status": {"conditions": [{"type": type_, "status": status}]}});
    let patches =
        traits.split_whitespace().map(|word| match word.split_once('=').unwrap_or((word, "")) {
            ("updated", _) => daemon_report(&[("currentConfig", NEW), ("desiredConfig", NEW)]),
            ("working", _) => daemon_report(&[("desiredConfig", NEW), ("state", "Working")]),
            ("failing", _) => daemon_report(&[
                ("desiredConfig", NEW),
                ("state", "Degraded"),
                ("reason", "no drain"),
            ]),
            ("cordoned", _) => json!({"spec": {"unschedulable": true}}),
            ("silent", _) => json!({"metadata": {"annotations": null}}),
            ("zone", zone) => {
                json!({"metadata": {"labels": {"topology.kubernetes.io/zone": zone}}})
            }
            ("os", os) => json!({"metadata": {"labels": {"kubernetes.io/os": os}}}),
            ("born", second) => {
                json!({"metadata": {"creationTimestamp": at(second.parse().unwrap())}})
            }
            (type_, status) if type_.starts_with(char::is_uppercase) => condition(type_, status),
            annotation => daemon_report(&[annotation]),
        });
    typed(patches.fold(fixtures::node(name, &role.split('+').collect::<Vec<_>>()), merged))
}

/// Nodes named `n0`, `n1` and so on, with comma-separated traits.
fn nodes(role: &str, traits: &str) -> Vec<Node> {
    traits
        .split(',')
        .enumerate()
        .map(|(index, traits)| node(&format!("n{index}"), role, traits))
        .collect()
}

/// A condition as `status|reason|message`.
fn shown(conditions: &Conditions, type_: &str) -> String {
    let condition = conditions.get(type_).unwrap();
    format!("{}|{}|{}", condition.status.as_str(), condition.reason(), condition.message())
}
