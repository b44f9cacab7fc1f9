//! Random writes in every form that a client can give them. They are dry runs on one stored
//! object, since a built-in kind refuses most changes of the last change.

use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet};

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};
use statusguard_testkit::arbitrary::seeded;
use statusguard_testkit::merged;
use statusguard_testkit::other_kinds::Sample;

use super::server::{Answer, Destination, Server, Verb, collection, joined, setting};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Form {
    Create,
    Patch,
    PatchByHand,
    PutCopy,
    PutManifest,
    Apply,
}

const FORMS: &[Form] =
    &[Form::Create, Form::Patch, Form::PatchByHand, Form::PutCopy, Form::PutManifest, Form::Apply];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Edit {
    Repeat,
    Change,
    Remove,
}

/// The fields of the metadata that a client can set, each with a value made from `word`.
pub fn metadata(word: &str) -> [(&'static str, Value); 4] {
    let owner = json!({"apiVersion": "v1", "kind": "Node", "name": word, "uid": word});
    [
        ("/metadata/labels/a", json!(word)),
        ("/metadata/annotations/a", json!(word)),
        ("/metadata/finalizers", json!([format!("example.com/{word}")])),
        ("/metadata/ownerReferences", json!([owner])),
    ]
}

/// Whether the server holds all of `wanted`. It may have added to it.
pub fn holds(held: &Value, wanted: &Value) -> bool {
    match (held, wanted) {
        (Value::Array(held), Value::Array(wanted)) => {
            wanted.iter().all(|entry| held.iter().any(|held| holds(held, entry)))
        }
        (_, Value::Object(wanted)) => wanted.iter().all(|(key, value)| holds(&held[key], value)),
        _ => held == wanted,
    }
}

pub struct Subject<'a> {
    server: &'a Server,
    sample: &'a Sample,
    pub path: String,
}

impl<'a> Subject<'a> {
    pub fn store(server: &'a Server, sample: &'a Sample) -> Self {
        let patches = metadata("x").map(|(field, value)| setting(field, value));
        let manifest = patches.into_iter().fold(sample.manifest("demo"), merged);
        Self { server, sample, path: server.store(sample, &manifest) }
    }

    /// Gives the number of writes that had a change dropped.
    pub fn check(&self, writes: u32) -> u32 {
        let (stored, routes) = (self.server.stored(&self.path), self.server.routes(&self.path));
        let mut changes = self.sample.edits.clone();
        changes.extend(metadata("y").map(|(field, value)| (field.to_owned(), value)));
        // The sample's own fields are few, and matter most.
        let own = self.sample.edits.keys();
        let fields = Vec::from_iter(changes.keys().chain(own.clone()).chain(own).cloned());
        let edit = select(&[Edit::Repeat, Edit::Change, Edit::Change, Edit::Remove]);
        let edits = prop::collection::btree_map(select(fields), edit, 0..4);
        let drops = Cell::new(0);
        proptest!(self.config(writes), |(edits in edits, form in select(FORMS), route in select(routes))| {
            let values = values(&edits, form, &stored, &changes);
            let patch = values.iter().map(|(field, value)| setting(field, value.clone()));
            let patch = patch.fold(json!({}), joined);
            let answer = self.send(form, route, &stored, &patch);

            let dropped = values.iter().any(|(field, wanted)| {
                let held = answer.object.pointer(field);
                match wanted {
                    Value::Null => asks_for_removal(form, field) && held == stored.pointer(field),
                    _ => !held.is_some_and(|held| holds(held, wanted)),
                }
            });
            let rule = if form == Form::Create { "status-on-create" } else { route.rule() };
            let expected = BTreeSet::from_iter(dropped.then_some(rule));
            prop_assert_eq!(answer.rules(), expected, "{}: {} gave {:?}", self.path, patch, answer);
            drops.set(drops.get() + u32::from(dropped));
        });
        drops.get()
    }

    /// Each kind and each length of run gets writes of its own.
    fn config(&self, writes: u32) -> Config {
        let mut config = seeded(writes);
        if let RngSeed::Fixed(seed) = &mut config.rng_seed {
            *seed ^= self.path.bytes().map(u64::from).sum::<u64>() * u64::from(writes);
        }
        config
    }

    fn send(&self, form: Form, route: Destination, stored: &Value, patch: &Value) -> Answer {
        let manifest = |name| merged(self.sample.manifest(name), patch.clone());
        let version =
            json!({"metadata": {"resourceVersion": stored["metadata"]["resourceVersion"]}});
        let (verb, options, body) = match form {
            Form::Create => (Verb::Post, "", manifest("new")),
            Form::Patch => (Verb::Merge, "", patch.clone()),
            Form::PatchByHand => (Verb::Merge, "&fieldManager=kubectl-patch", patch.clone()),
            Form::PutCopy => (Verb::Put, "", merged(stored.clone(), patch.clone())),
            Form::PutManifest => (Verb::Put, "", merged(manifest("demo"), version)),
            Form::Apply => (Verb::Apply, "&fieldManager=test&force=true", manifest("demo")),
        };
        let path =
            if form == Form::Create { collection(self.sample) } else { route.of(&self.path) };
        self.server.send(verb, &format!("{path}?dryRun=All{options}"), &body)
    }
}

/// What the client sends for each field that it edits. A null removes it.
fn values<'e>(
    edits: &'e BTreeMap<String, Edit>,
    form: Form,
    stored: &Value,
    changes: &BTreeMap<String, Value>,
) -> Vec<(&'e str, Value)> {
    let has_copy = matches!(form, Form::Patch | Form::PatchByHand | Form::PutCopy);
    // A spec may be invalid without the field. A status that is emptied by hand beside another
    // edit was only in the way.
    let may_remove = |field: &str| {
        let is_alone = form != Form::PatchByHand || edits.len() == 1;
        has_copy && (field.starts_with("/metadata") || field.starts_with("/status") && is_alone)
    };
    let values = edits.iter().filter_map(|(field, edit)| {
        let value = match edit {
            Edit::Repeat => stored.pointer(field)?.clone(),
            Edit::Change => changes[field].clone(),
            Edit::Remove => may_remove(field).then_some(Value::Null)?,
        };
        Some((field.as_str(), value))
    });
    values.collect()
}

/// Other clients leave out the fields that they do not know.
fn asks_for_removal(form: Form, field: &str) -> bool {
    form == Form::PatchByHand || field.starts_with("/metadata")
}
