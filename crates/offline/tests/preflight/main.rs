//! What `preflight` finds when a ready cluster changes in one way.

mod advice;
mod cluster;
mod configs;
mod coverage;
mod drains;
mod options;
mod order;
mod room;
mod schedule;
mod sources;
mod target;

use serde_json::{Value, json};
use statusguard_core::{Level, Settings};
use statusguard_offline::{Answer, Dump, Preflight, Source};
use statusguard_testkit::fixtures::{condition, node, release, version, visit};
use statusguard_testkit::merged;
use statusguard_testkit::preflight::{budget, pod, pool_of, ready_cluster};

fn dump(objects: &[Value]) -> Dump {
    let text = String::from_iter(objects.iter().map(|object| format!("{object}\n")));
    let mut dump = Dump::default();
    assert_eq!(dump.read(&Source::decode("f", text).unwrap()), []);
    dump
}

/// The ready cluster, with these objects added or in the place of their namesakes.
fn cluster_with(changes: &[Value]) -> Dump {
    cluster_without(&[], changes)
}

fn cluster_without(kinds: &[&str], changes: &[Value]) -> Dump {
    let id = |object: &Value| (object["kind"].clone(), object["metadata"]["name"].clone());
    let mut objects = ready_cluster();
    objects.retain(|object| kinds.iter().all(|kind| object["kind"] != *kind));
    objects.retain(|object| changes.iter().all(|change| id(change) != id(object)));
    dump(&[&objects, changes].concat())
}

fn preflight(changes: &[Value], to: Option<&str>) -> Preflight {
    cluster_with(changes).preflight(to, &Settings::default())
}

/// Each finding's rule, with `~` before a warning and `>` before one that repeats another.
fn rules(preflight: &Preflight) -> String {
    assert_eq!(preflight.errors, []);
    assert_eq!(preflight.answer == Answer::NotReady, preflight.at_level(Level::Deny).count() > 0);
    let ids = preflight.findings.iter().map(|found| match (found.finding.level, found.caused_by) {
        (Level::Warn, _) => format!("~{}", found.finding.rule),
        (_, Some(_)) => format!(">{}", found.finding.rule),
        (_, None) => found.finding.rule.to_string(),
    });
    Vec::from_iter(ids).join(" ")
}

fn having(object: Value, conditions: &[(&str, &str)]) -> Value {
    let conditions =
        Value::from_iter(conditions.iter().map(|(type_, status)| condition(type_, status)));
    merged(object, json!({"status": {"conditions": conditions}}))
}

fn with_spec(object: Value, spec: Value) -> Value {
    merged(object, json!({"spec": spec}))
}

fn worker(patch: Value) -> Value {
    merged(node("worker-1", &["worker"]), patch)
}

fn cordoned(node: Value) -> Value {
    with_spec(node, json!({"unschedulable": true}))
}

fn pool(name: &str) -> Value {
    pool_of(name, if matches!(name, "master" | "worker") { 3 } else { 0 })
}

fn paused(pool: Value) -> Value {
    with_spec(pool, json!({"paused": true}))
}

/// The object with one more condition, in the place of any of that type.
fn saying(mut object: Value, [type_, status, reason, message]: [&str; 4]) -> Value {
    let conditions = object["status"]["conditions"].as_array_mut().unwrap();
    conditions.retain(|condition| condition["type"] != type_);
    conditions
        .push(merged(condition(type_, status), json!({"reason": reason, "message": message})));
    object
}

/// A cluster that is settled at one version, and is offered others.
fn version_at(current: &str, offered: &[&str]) -> Value {
    let offered = Value::from_iter(offered.iter().map(|version| release(version)));
    let history = [visit(current, "Completed")];
    let status =
        json!({"desired": release(current), "history": history, "availableUpdates": offered});
    merged(version(), json!({"status": status}))
}

fn db(patch: Value) -> Value {
    merged(pod("apps", "db-0"), patch)
}

fn shut(patch: Value) -> Value {
    merged(budget("apps", "db", 0), patch)
}
