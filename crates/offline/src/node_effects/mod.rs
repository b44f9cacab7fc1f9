//! What a changed object means for the nodes: it is planned in full, it has a row of the table, or
//! it reboots nothing.

mod table;
mod update;

use serde_json::Value;
use statusguard_core::Kind;

pub(crate) use table::Row;

use self::table::{Answer, DEFAULTS, OPERATORS_OTHER_KINDS, OPERATORS_OWN, Objects, ROWS};
use crate::cluster::MACHINES;
use crate::manifests::placeholders::is_unfilled;
use crate::read::Manifest;

/// The kinds from which the operator generates MachineConfigs.
pub(crate) const SOURCES: [Kind; 6] = [
    Kind::KubeletConfig,
    Kind::ContainerRuntimeConfig,
    Kind::Image,
    Kind::ImageDigestMirrorSet,
    Kind::ImageTagMirrorSet,
    Kind::ImageContentSourcePolicy,
];

/// Whether the plan applies objects of this kind to the cluster, and works out what follows.
pub(crate) fn is_planned(group: &str, kind: &str) -> bool {
    let is_modelled = |kind| {
        matches!(kind, Kind::MachineConfigPool | Kind::MachineConfig | Kind::Node)
            || SOURCES.contains(&kind)
    };
    Kind::find(group, kind).is_some_and(is_modelled)
        || (group, kind) == ("operator.openshift.io", "MachineConfiguration")
}

/// Whether any object of this kind could change a node. Of ConfigMaps, only one can.
pub(crate) fn may_change_nodes(group: &str, kind: &str) -> bool {
    is_planned(group, kind) || (kind != "ConfigMap" && rows_of_kind(group, kind).next().is_some())
}

/// The rows that may count this object.
pub(crate) fn rows(manifest: &Manifest) -> impl Iterator<Item = &'static Row> {
    rows_of_kind(manifest.group(), manifest.kind()).filter(|row| match row.objects {
        Objects::Named(name) if manifest.kind() == "ConfigMap" => manifest.name() == name,
        Objects::Named(name) => {
            [name, ""].contains(&manifest.name()) || is_unfilled(manifest.name())
        }
        Objects::Any | Objects::Where(_) => true,
    })
}

fn rows_of_kind(group: &str, kind: &str) -> impl Iterator<Item = &'static Row> {
    let is_operators_own = group == MACHINES && !is_planned(group, kind);
    let listed = ROWS.iter().filter(move |row| row.kind == kind && row.group == group);
    listed.chain(is_operators_own.then_some(&OPERATORS_OWN))
}

/// The names of the kinds that have a row.
pub(crate) fn kinds() -> impl Iterator<Item = &'static str> {
    ROWS.iter().map(|row| row.kind).chain(OPERATORS_OTHER_KINDS)
}

/// What an edit of a row's fields does.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Effect {
    /// With what they reboot for.
    Reboots(Pools, String),
    CannotTell,
    /// A field that decides has a placeholder.
    Unfilled,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Pools {
    All,
    Worker,
    /// Those that the object selects, before the edit or after it.
    Selected,
}

impl Row {
    pub fn subject(&self) -> &'static str {
        self.subject
    }

    /// Whether a manifest could change what decides, whatever the object was before.
    pub fn is_set_by(&self, manifest: &Value) -> bool {
        let is_set = |field: &&str| {
            manifest.pointer(field).is_some_and(|value| value != &Value::Object(Default::default()))
        };
        match self.objects {
            Objects::Named(_) => self.fields.iter().any(is_set),
            Objects::Any => true,
            Objects::Where(counts) => counts(manifest),
        }
    }

    /// An object that does not exist is null.
    pub fn effect(&self, before: &Value, after: &Value) -> Option<Effect> {
        let (old, new) = (self.deciding(before), self.deciding(after));
        if old == new {
            return None;
        }
        if [old, new].iter().flatten().flatten().any(has_placeholder) {
            return Some(Effect::Unfilled);
        }
        let reboots = |pools| Some(Effect::Reboots(pools, self.subject.to_owned()));
        match self.answer {
            Answer::Update => Some(Effect::Reboots(Pools::All, update::requested(before, after)?)),
            Answer::RebootsEveryNode => reboots(Pools::All),
            Answer::RebootsWorker => reboots(Pools::Worker),
            Answer::RebootsSelectedPool => reboots(Pools::Selected),
            Answer::CannotTell => Some(Effect::CannotTell),
        }
    }

    /// The value of each field. `None` for an object that does not count.
    fn deciding(&self, object: &Value) -> Option<Vec<Value>> {
        let counts = match self.objects {
            Objects::Named(_) => true,
            Objects::Any => !object.is_null(),
            Objects::Where(counts) => counts(object),
        };
        let value = |field: &&str| {
            let value = object.pointer(field).map(without_empty_parts).unwrap_or_default();
            // An empty ipsecConfig is how IPsec was first turned on.
            let is_switch = field.ends_with("ipsecConfig") && object.pointer(field).is_some();
            match value {
                Value::Null if is_switch => Value::Bool(true),
                value if DEFAULTS.contains(&(field, &value.to_string())) => Value::Null,
                value => value,
            }
        };
        counts.then(|| self.fields.iter().map(value).collect())
    }
}

/// Manifests spell "not set" in many ways.
fn without_empty_parts(value: &Value) -> Value {
    match value {
        Value::Object(members) => {
            // An empty label of a selector is a value like any other.
            let kept = members.iter().filter_map(|(key, member)| {
                let kept =
                    if key.contains('/') { member.clone() } else { without_empty_parts(member) };
                (!kept.is_null()).then(|| (key.clone(), kept))
            });
            let kept = serde_json::Map::from_iter(kept);
            if kept.is_empty() { Value::Null } else { Value::Object(kept) }
        }
        Value::Array(items) if items.is_empty() => Value::Null,
        Value::String(text) if text.is_empty() => Value::Null,
        other => other.clone(),
    }
}

fn has_placeholder(value: &Value) -> bool {
    match value {
        Value::String(text) => is_unfilled(text),
        Value::Array(items) => items.iter().any(has_placeholder),
        Value::Object(members) => {
            members.iter().any(|(key, member)| is_unfilled(key) || has_placeholder(member))
        }
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_manual_names_each_row() {
        let manual = include_str!("../../../../docs/reboots.md");
        for row in ROWS {
            assert!(manual.contains(row.kind), "{}", row.kind);
        }
    }
}
