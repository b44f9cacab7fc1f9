//! Random writes to one custom resource, each on the outcome of the last, with zeros and removals.

use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet};

use proptest::prelude::*;
use proptest::sample::select;
use serde_json::{Value, json};
use statusguard_testkit::arbitrary::seeded;
use statusguard_testkit::merged;

use super::server::{Destination, Server, Verb, joined, setting};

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
    setting(field, values[choice].clone())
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

pub fn check(server: &Server, path: &str, writes: u32) {
    let (routes, drops, count) = (server.routes(path), Cell::new(0), Cell::new(0));
    let edits = prop::collection::vec((select(FIELDS), 0..4usize), 0..4);
    proptest!(seeded(writes), |(edits in edits, route in select(routes), is_put: bool)| {
        let edits = BTreeMap::from_iter(edits).into_iter().map(|(field, choice)| edit(field, choice));
        let patch = edits.fold(json!({}), joined);
        let sent = merged(server.stored(path), patch.clone());
        let (verb, body) = if is_put { (Verb::Put, &sent) } else { (Verb::Merge, &patch) };
        let answer = server.send(verb, &route.of(path), body);

        let dropped = FIELDS.iter().any(|field| was_dropped(field, &sent, &answer.object));
        let expected = BTreeSet::from_iter(dropped.then(|| route.rule()));
        prop_assert_eq!(answer.rules(), expected, "{} gave {}", patch, answer.object);
        drops.set(drops.get() + u32::from(dropped));
        count.set(count.get() + 1);
    });
    let (drops, count) = (drops.get(), count.get());
    println!("{path}: {drops} of {count} writes had a change dropped");
    if routes.contains(&Destination::Status) {
        assert!(drops > count / 10 && drops < count * 9 / 10);
    } else {
        assert_eq!(drops, 0);
    }
}
