//! One row of the table, and how it is asked about an edit.

use std::collections::BTreeSet;

use serde_json::{Map, Value};

use super::FILL_IT_IN;
use crate::lookup::{Listed, Query};
use crate::model::{History, Unknown, World};

pub struct Row {
    pub(super) group: &'static str,
    pub(super) kind: &'static str,
    pub(super) objects: Objects,
    /// The fields that decide, as [`field`] takes them.
    pub(super) fields: &'static [&'static str],
    /// What those fields are to a reader. Their values may be secret.
    pub subject: &'static str,
    /// Asked only if one of the fields changes, or the object begins or ceases to count.
    pub(super) answer: fn(&Edit<'_, '_>) -> Effect,
    pub(super) if_unseen: IfUnseen,
}

/// Which objects of a kind count.
#[derive(Clone, Copy)]
pub(super) enum Objects {
    /// Every cluster has this one, so its absence means its defaults.
    Named(&'static str),
    Any,
    Where(fn(&Value) -> bool),
    /// The ConfigMaps that have this key, and whose text there passes this test.
    Holding(&'static str, fn(&str) -> bool),
}

/// What to make of an object whose earlier state the input does not show.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum IfUnseen {
    CannotTell,
    /// The answer for a new one holds for an edit too, and for a field that has a placeholder.
    TakeAsNew,
    /// An earlier commit that lacks it shows that it is new.
    NewIfNotInCommit,
    /// A new one moves no node, and an earlier commit that lacks it shows that it is new.
    HarmlessIfNew,
}

/// What an edit does to nodes.
pub(super) enum Effect {
    Nothing,
    /// With what they reboot for.
    RebootsEveryNode(String),
    RebootsPools(BTreeSet<String>),
    /// It changes this file on every node, and the node disruption policy says what follows.
    Rewrites(&'static str),
    MayRewrite(&'static str),
    /// It does this to nodes outside any pool's rollout, as a clause.
    Disrupts(&'static str),
    OperatorDecides,
    Unknown(Unknown),
}

/// One object before and after. It is null where it does not exist.
pub(super) struct Edit<'e, 'c> {
    pub row: &'e Row,
    pub name: &'e str,
    pub before: &'e Value,
    pub after: &'e Value,
    pub world: &'e World<'e, 'c>,
}

/// How a manifest is sent for an object whose earlier state is unseen.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sending {
    Merged,
    /// This and a deletion can change a field that they do not name.
    Whole,
    Deletion,
}

impl Row {
    pub(super) const fn taken_as_new(self) -> Self {
        Self { if_unseen: IfUnseen::TakeAsNew, ..self }
    }

    pub(super) const fn new_if_not_in_commit(self) -> Self {
        Self { if_unseen: IfUnseen::NewIfNotInCommit, ..self }
    }

    pub(super) const fn harmless_if_new(self) -> Self {
        Self { if_unseen: IfUnseen::HarmlessIfNew, ..self }
    }

    /// Whether a manifest could change what decides, whatever the object was before.
    pub fn is_set_by(&self, manifest: &Value) -> bool {
        match (self.objects, self.if_unseen) {
            (Objects::Named(_) | Objects::Holding(..), IfUnseen::TakeAsNew) => false,
            (Objects::Named(_), _) | (Objects::Any, IfUnseen::HarmlessIfNew) => {
                self.fields.iter().any(|path| match manifest.pointer(path) {
                    Some(value) => *value != Value::Object(Map::new()),
                    None => false,
                })
            }
            _ => self.counts(manifest),
        }
    }

    /// Whether the answer depends on an earlier state that the input does not show.
    pub fn needs_earlier(&self, manifest: &Value, sending: Sending, history: History) -> bool {
        let may_count = !matches!(self.objects, Objects::Holding(..)) || self.counts(manifest);
        match (self.if_unseen, sending) {
            (IfUnseen::TakeAsNew, _) => false,
            (_, Sending::Deletion) => may_count,
            (IfUnseen::NewIfNotInCommit, Sending::Merged) | (IfUnseen::HarmlessIfNew, _)
                if history == History::Commit =>
            {
                false
            }
            (IfUnseen::CannotTell | IfUnseen::NewIfNotInCommit, Sending::Whole) => may_count,
            _ => self.is_set_by(manifest),
        }
    }

    pub(super) fn counts(&self, object: &Value) -> bool {
        match self.objects {
            Objects::Named(_) => true,
            _ if object.is_null() => false,
            Objects::Any => true,
            Objects::Where(counts) => counts(object),
            Objects::Holding(key, counts) => object["data"][key].as_str().is_some_and(counts),
        }
    }
}

impl<'e> Edit<'e, '_> {
    pub fn effect(&self) -> Effect {
        let row = self.row;
        let [old, new] = [self.before, self.after].map(|object| {
            row.counts(object)
                .then(|| Vec::from_iter(row.fields.iter().map(|path| field(object, path))))
        });
        if old == new || (row.if_unseen == IfUnseen::HarmlessIfNew && self.before.is_null()) {
            return Effect::Nothing;
        }
        let is_unfilled = |value| has_placeholder(value, self.world.question.is_unfilled);
        if row.if_unseen != IfUnseen::TakeAsNew && old.iter().chain(&new).flatten().any(is_unfilled)
        {
            let reason = format!("it has a placeholder in {}", row.subject);
            return Effect::Unknown(Unknown::because(reason).settled_by(FILL_IT_IN));
        }
        (row.answer)(self)
    }

    pub fn counts_afterwards(&self) -> bool {
        self.row.counts(self.after)
    }

    /// Whether the edit changes what `meaning` makes of the object.
    pub fn changes<T: PartialEq>(&self, meaning: impl Fn(&'e Value) -> T) -> bool {
        meaning(self.before) != meaning(self.after)
    }

    pub fn if_changed<T: PartialEq>(
        &self,
        meaning: impl Fn(&'e Value) -> T,
        effect: impl FnOnce() -> Effect,
    ) -> Effect {
        if self.changes(meaning) { effect() } else { Effect::Nothing }
    }

    pub fn reboots_every_node(&self) -> Effect {
        Effect::RebootsEveryNode(self.row.subject.to_owned())
    }

    /// A manifest with no namespace may be sent to any.
    pub fn is_in(&self, namespace: &str) -> bool {
        let object = if self.after.is_null() { self.before } else { self.after };
        let own = text(&object["metadata"]["namespace"]);
        own.is_empty() || own == namespace || (self.world.question.is_unfilled)(own)
    }

    /// Another object, after the writes. It is null if it does not exist, and `None` is no answer.
    pub fn other(&self, query: &'static Query, name: &str) -> Option<Value> {
        Some(parsed(self.world.get(query, name)?.after))
    }

    /// What can be seen of a kind, after the writes.
    pub fn others(&self, query: &'static Query) -> Vec<Value> {
        self.world.seen(query).into_iter().map(|object| parsed(object.after)).collect()
    }
}

fn parsed(object: Option<Listed<'_>>) -> Value {
    object.and_then(|it| serde_json::from_str(it.json.source()).ok()).unwrap_or_default()
}

/// The value at a JSON pointer, which is null if it is not set. An annotation's name is not escaped,
/// and stands for those that continue it after a slash too.
pub(super) fn field(object: &Value, path: &str) -> Value {
    if let Some(name) = path.strip_prefix("/metadata/annotations/") {
        let is_meant = |key: &str| {
            key.strip_prefix(name).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
        };
        let all = object["metadata"]["annotations"].as_object().into_iter().flatten();
        let meant = all.filter(|(key, _)| is_meant(key));
        return object_of(meant.map(|(key, value)| (key.clone(), value.clone())));
    }
    match object.pointer(path).map(without_empty_parts) {
        // An empty ipsecConfig is how IPsec was first turned on.
        Some(Value::Null) if path.ends_with("ipsecConfig") => Value::Bool(true),
        value => value.unwrap_or_default(),
    }
}

/// With no member it is null.
fn object_of(members: impl Iterator<Item = (String, Value)>) -> Value {
    let mut object = Map::new();
    object.extend(members);
    if object.is_empty() { Value::Null } else { object.into() }
}

/// Manifests spell "not set" in many ways.
pub(super) fn without_empty_parts(value: &Value) -> Value {
    match value {
        Value::Object(members) => {
            // An empty label of a selector is a value like any other.
            let kept = members.iter().filter_map(|(key, member)| {
                let kept =
                    if key.contains('/') { member.clone() } else { without_empty_parts(member) };
                (!kept.is_null()).then(|| (key.clone(), kept))
            });
            object_of(kept)
        }
        Value::Array(items) if items.is_empty() => Value::Null,
        Value::String(text) if text.is_empty() => Value::Null,
        other => other.clone(),
    }
}

pub(super) fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

pub(super) fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn has_placeholder(value: &Value, is_unfilled: fn(&str) -> bool) -> bool {
    match value {
        Value::String(text) => is_unfilled(text),
        Value::Array(items) => items.iter().any(|item| has_placeholder(item, is_unfilled)),
        Value::Object(members) => members
            .iter()
            .any(|(key, member)| is_unfilled(key) || has_placeholder(member, is_unfilled)),
        _ => false,
    }
}
