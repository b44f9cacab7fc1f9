//! A route finding appears exactly when the real server dropped a change that was asked for.

use std::cell::Cell;
use std::collections::BTreeSet;

use kube::api::{DynamicObject, GetParams};
use kube::{Api, Client, ResourceExt};
use proptest::prelude::*;
use serde_json::{Value, json};
use statusguard::Kind;
use statusguard_e2e::{Backend, Cluster, Webhook, resource_of};
use statusguard_testkit::arbitrary::seeded;
use statusguard_testkit::fixtures::{ADMIN, kubevirt};
use statusguard_testkit::merged;

const PATH: &str = "/apis/kubevirt.io/v1/namespaces/default/virtualmachines/demo";
const FIELDS: &[&str] = &[
    "/spec/number",
    "/spec/nested/text",
    "/spec/list",
    "/status/number",
    "/status/nested/text",
    "/status/list",
    "/metadata/labels/a",
    "/metadata/annotations/a",
    "/metadata/finalizers",
];

/// A merge patch that gives a field one of two values, its zero value, or removes it.
fn edit(field: &str, choice: usize) -> Value {
    let values = match field.rsplit('/').next().unwrap() {
        "number" => json!([1, 2, 0, null]),
        "text" | "a" => json!(["x", "y", "", null]),
        _ => json!([["example.com/a"], ["example.com/a", "example.com/b"], [], null]),
    };
    field[1..].rsplit('/').fold(values[choice].clone(), |inner, key| json!({key: inner}))
}

/// Whether the server holds something else than the write asked for in this field. Leaving a
/// field out asks for nothing outside the metadata, and a zero equals absent outside the labels.
fn was_dropped(field: &str, sent: &Value, stored: &Value) -> bool {
    let plain = |object: &Value| {
        let is_zero = |value: &&Value| {
            [json!(0), json!(""), json!([])].contains(value) && !field.ends_with("/a")
        };
        object.pointer(field).filter(|value| !is_zero(value)).cloned()
    };
    let is_asked = sent.pointer(field).is_some() || field.starts_with("/metadata");
    is_asked && plain(sent) != plain(stored)
}

/// The object that the server answers with, and the rules that it warns of.
async fn send(
    client: &Client,
    request: http::request::Builder,
    body: &Value,
) -> (Value, BTreeSet<String>) {
    let response =
        client.send(request.body(body.to_string().into_bytes().into()).unwrap()).await.unwrap();
    let (head, body) = response.into_parts();
    let object: Value = serde_json::from_slice(&body.collect_bytes().await.unwrap()).unwrap();
    assert!(head.status.is_success(), "{object}");
    let warnings = head.headers.get_all("warning").iter().map(|warning| warning.to_str().unwrap());
    let rules = warnings
        .filter_map(|warning| Some(warning.split_once("\"[")?.1.split_once(']')?.0.to_owned()));
    (object, rules.collect())
}

/// The stored object, once the server's watch cache has it too. The server first tries a patch on
/// its cached copy, and keeps the warnings of that try even if the copy was out of date.
async fn once_cached(api: &Api<DynamicObject>) -> DynamicObject {
    let version = api.get("demo").await.unwrap().resource_version().unwrap();
    api.get_with("demo", &GetParams::at(&version)).await.unwrap()
}

#[test]
fn the_verdict_is_the_servers_truth() {
    let settings = json!({"mode": "warn", "rules": {"status-writer": "off"}});
    let (cluster, webhook) = (Cluster::start(), Webhook::start(Backend::Host, settings));
    cluster.store(&kubevirt("VirtualMachine"));
    cluster.register(&webhook);
    let runtime = tokio::runtime::Runtime::new().unwrap();
    let client = runtime.block_on(cluster.client(ADMIN));
    let api = Api::<DynamicObject>::default_namespaced_with(
        client.clone(),
        &resource_of(Kind::VirtualMachine),
    );

    let (drops, writes) = (Cell::new(0), Cell::new(0));
    let edits = prop::collection::vec((prop::sample::select(FIELDS), 0..4usize), 0..4);
    proptest!(seeded(600), |(edits in edits, on_status: bool, is_put: bool)| {
        let before = json!(runtime.block_on(once_cached(&api)));
        let edits: std::collections::BTreeMap<_, _> = edits.into_iter().collect();
        let patch = edits.iter().fold(json!({}), |patch, (field, choice)| joined(patch, edit(field, *choice)));
        let sent = merged(before, patch.clone());
        let path = format!("{PATH}{}", if on_status { "/status" } else { "" });
        let (request, body) = match is_put {
            true => (http::Request::put(path).header("content-type", "application/json"), &sent),
            false => (http::Request::patch(path).header("content-type", "application/merge-patch+json"), &patch),
        };
        let (stored, rules) = runtime.block_on(send(&client, request, body));

        let dropped = FIELDS.iter().any(|field| was_dropped(field, &sent, &stored));
        let rule = if on_status { "spec-via-status" } else { "status-via-main" };
        prop_assert_eq!(rules, BTreeSet::from_iter(dropped.then(|| rule.to_owned())), "{} gave {}", patch, stored);
        drops.set(drops.get() + u32::from(dropped));
        writes.set(writes.get() + 1);
    });
    println!("{} of {} writes had a change dropped", drops.get(), writes.get());
    assert!(drops.get() > writes.get() / 10 && drops.get() < writes.get() * 9 / 10);
}

/// Joins two merge patches, keeping their nulls.
fn joined(mut patch: Value, other: Value) -> Value {
    let Value::Object(members) = other else { return other };
    for (key, value) in members {
        patch[&key] = joined(patch[&key].take(), value);
    }
    patch
}
