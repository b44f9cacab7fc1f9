//! What a written object means for the nodes: the model follows it in full, it has a row of the
//! table, or it reboots nothing.

mod table;
mod update;

use std::collections::BTreeSet;

use serde_json::Value;

pub use self::table::Row;
use self::table::{
    Answer, DEFAULTS, MACHINES, OPERATORS_OTHER_KINDS, OPERATORS_OWN, Objects, ROWS,
};
use super::forecast::{Forecast, NodeEdit, Unknown};
use super::world::World;
use crate::Kind;
use crate::json::Object;
use crate::lookup::pools::{PoolView, WORKER};
use crate::lookup::query;

/// What settles a placeholder.
pub const FILL_IT_IN: &str = "Fill it in first, as with helm template, oc process or envsubst.";

/// The kinds from which the operator generates MachineConfigs.
pub const SOURCES: [Kind; 6] = [
    Kind::KubeletConfig,
    Kind::ContainerRuntimeConfig,
    Kind::Image,
    Kind::ImageDigestMirrorSet,
    Kind::ImageTagMirrorSet,
    Kind::ImageContentSourcePolicy,
];

/// Whether the model works out in full what follows from objects of this kind.
pub fn is_modelled(group: &str, kind: &str) -> bool {
    let own = [query::POOLS, query::CONFIGS, query::NODES, query::MACHINE_CONFIGURATION];
    own.iter().chain(query::SOURCES).any(|query| query.kind == kind && query.group == group)
}

/// Whether any object of this kind could change a node. Of ConfigMaps, only one can.
pub fn may_change_nodes(group: &str, kind: &str) -> bool {
    is_modelled(group, kind) || (kind != "ConfigMap" && rows_of_kind(group, kind).next().is_some())
}

/// The rows that may count the object of this name. One that is still to be filled in is empty.
pub fn rows(group: &str, kind: &str, name: &str) -> impl Iterator<Item = &'static Row> {
    rows_of_kind(group, kind).filter(move |row| match row.objects {
        Objects::Named(own) => name == own || (name.is_empty() && kind != "ConfigMap"),
        Objects::Any | Objects::Where(_) => true,
    })
}

fn rows_of_kind(group: &str, kind: &str) -> impl Iterator<Item = &'static Row> {
    let is_operators_own = group == MACHINES && !is_modelled(group, kind);
    let listed = ROWS.iter().filter(move |row| row.kind == kind && row.group == group);
    listed.chain(is_operators_own.then_some(&OPERATORS_OWN))
}

/// The names of the kinds that have a row.
pub fn names() -> impl Iterator<Item = &'static str> {
    ROWS.iter().map(|row| row.kind).chain(OPERATORS_OTHER_KINDS)
}

/// Adds what the table says of each write. The forecast has its pools.
pub(super) fn add_effects(world: &World<'_, '_>, forecast: &mut Forecast) {
    let is_unfilled = world.question.is_unfilled;
    for (index, write) in world.question.writes.iter().enumerate() {
        let name = if is_unfilled(write.name) { "" } else { write.name };
        for row in rows(write.group, write.kind, name) {
            let [before, after]: [Value; 2] = [write.before, write.after].map(|text| {
                text.and_then(|text| serde_json::from_str(text).ok()).unwrap_or_default()
            });
            let (pools, edit) = match row.effect(world, &before, &after) {
                Ok(Some((pools, cause))) => (pools, NodeEdit::reboot(cause, index)),
                Ok(None) => continue,
                Err(unknown) => {
                    forecast.leave_open(Some(index), unknown);
                    continue;
                }
            };
            let is_reached = |name: &str| pools.as_ref().is_none_or(|names| names.contains(name));
            let mut reached =
                forecast.pools.iter_mut().filter(|pool| is_reached(&pool.name)).peekable();
            let is_shown = reached.peek().is_some();
            reached.for_each(|pool| pool.add_for_all([edit.clone()]));
            if pools.is_none() {
                forecast.everywhere.push(edit);
            } else if !is_shown {
                let reason =
                    format!("it changes {} of a pool that the input does not show", row.subject);
                forecast.leave_open(Some(index), Unknown::lacking("MachineConfigPool", reason));
            }
        }
    }
}

/// The pools that reboot, or `None` for every one, and what for.
type Reboot = (Option<BTreeSet<String>>, String);

/// The pools of a PerformanceProfile: by their labels, or else by the nodes that both select.
fn tuned_pools(world: &World<'_, '_>, profile: &Value) -> Vec<String> {
    let pools = Vec::from_iter(world.pools().into_iter().flatten().filter_map(|pool| pool.after));
    let (of_pool, of_nodes) =
        (&profile["spec"]["machineConfigPoolSelector"], &profile["spec"]["nodeSelector"]);
    let has_labels = |pool: &PoolView<'_>| {
        let (own, wanted) =
            (Object::split(pool.labels), of_pool.as_object().filter(|it| !it.is_empty()));
        let has = |(key, value): (&String, &Value)| {
            own.get(key).as_str().as_deref() == Some(value.as_str().unwrap_or(""))
        };
        wanted.is_some_and(|wanted| wanted.iter().all(has))
    };
    let selects_nodes = |pool: &PoolView<'_>| {
        let label = |key: &str| of_nodes.get(key).map(|value| value.as_str().unwrap_or(""));
        pool.node_selector.as_ref().is_some_and(|selector| selector.selects(label))
    };
    let is_own: &dyn Fn(&PoolView<'_>) -> bool =
        if pools.iter().any(has_labels) { &has_labels } else { &selects_nodes };
    pools.iter().filter(|pool| is_own(pool)).map(|pool| pool.name.to_string()).collect()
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
    fn effect(
        &self,
        world: &World<'_, '_>,
        before: &Value,
        after: &Value,
    ) -> Result<Option<Reboot>, Unknown> {
        let (old, new, subject) = (self.deciding(before), self.deciding(after), self.subject);
        if old == new {
            return Ok(None);
        }
        let is_unfilled = world.question.is_unfilled;
        if [old, new].iter().flatten().flatten().any(|value| has_placeholder(value, is_unfilled)) {
            return Err(Unknown::because(format!("it has a placeholder in {subject}"))
                .settled_by(FILL_IT_IN));
        }
        let reboots = |pools| Ok(Some((pools, subject.to_owned())));
        match self.answer {
            Answer::Update => Ok(update::requested(before, after).map(|cause| (None, cause))),
            Answer::RebootsEveryNode => reboots(None),
            Answer::RebootsWorker => reboots(Some(BTreeSet::from([WORKER.to_owned()]))),
            Answer::RebootsSelectedPool => reboots(Some(
                [before, after].into_iter().flat_map(|it| tuned_pools(world, it)).collect(),
            )),
            Answer::CannotTell => {
                let reason =
                    format!("it changes {subject}, and its operator decides whether nodes reboot");
                Err(Unknown::because(reason)
                    .settled_by("Review it yourself, or try it on a test cluster."))
            }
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_manual_names_each_row() {
        let manual = include_str!("../../../../../docs/reboots.md");
        for row in ROWS {
            assert!(manual.contains(row.kind), "{}", row.kind);
        }
    }
}
