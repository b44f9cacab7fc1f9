//! What a written object means for the nodes: the model follows it in full, it has a row of the
//! table, or it reboots nothing.

mod compliance;
mod machines;
mod row;
mod settings;
mod table;
mod tuning;
mod update;

use serde_json::Value;

use self::row::{Edit, Effect, Objects};
pub use self::row::{Row, Sending};
use self::table::{MACHINES, OPERATORS_OTHER_KINDS, OPERATORS_OWN, ROWS};
use super::disruption::Daemon;
use super::forecast::{Forecast, NodeEdit, Origin, PoolForecast, Unknown};
use super::world::World;
use super::{Drains, Item};
use crate::Kind;
use crate::collections::set_of;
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

/// Whether objects of this kind are for any purpose, so that only a few of them bear on nodes.
pub fn is_plain_data(kind: &str) -> bool {
    matches!(kind, "ConfigMap" | "Secret")
}

/// Whether any object of this kind could change a node.
pub fn may_change_nodes(group: &str, kind: &str) -> bool {
    is_modelled(group, kind) || (!is_plain_data(kind) && rows_of_kind(group, kind).next().is_some())
}

/// The names and the keys by which a ConfigMap or a Secret may change a node, whatever it holds.
pub fn plain_data_signs(kind: &str) -> impl Iterator<Item = &'static str> {
    rows_of_kind("", kind).filter_map(|row| match row.objects {
        Objects::Named(name) => Some(name),
        Objects::Holding(key, test) => test("").then_some(key),
        Objects::Any | Objects::Where(_) => None,
    })
}

/// The rows that may count the object of this name. One that is still to be filled in is empty.
/// `holds` says whether the text under a key of its `data` passes a test.
pub fn rows(
    group: &str,
    kind: &str,
    name: &str,
    holds: impl Fn(&str, fn(&str) -> bool) -> bool,
) -> impl Iterator<Item = &'static Row> {
    rows_of_kind(group, kind).filter(move |row| match row.objects {
        Objects::Named(own) => name == own || (name.is_empty() && !is_plain_data(kind)),
        Objects::Holding(key, test) => holds(key, test),
        Objects::Any | Objects::Where(_) => true,
    })
}

fn rows_of_kind(group: &str, kind: &str) -> impl Iterator<Item = &'static Row> {
    let is_operators_own = group == MACHINES && !is_modelled(group, kind);
    let listed = ROWS.iter().filter(move |row| row.kind == kind && row.group == group);
    listed.chain(is_operators_own.then_some(&OPERATORS_OWN))
}

/// The names by which rows count objects of this kind.
pub fn object_names(group: &str, kind: &str) -> impl Iterator<Item = &'static str> {
    rows_of_kind(group, kind).filter_map(|row| match row.objects {
        Objects::Named(name) => Some(name),
        _ => None,
    })
}

/// The names of the kinds that have a row.
pub fn names() -> impl Iterator<Item = &'static str> {
    ROWS.iter().map(|row| row.kind).chain(OPERATORS_OTHER_KINDS)
}

/// Adds what the table says of each write. The forecast has its pools.
pub(super) fn add_effects(
    world: &World<'_, '_>,
    daemon: &Daemon<'_, '_, '_>,
    forecast: &mut Forecast,
) {
    for (index, write) in world.question.writes.iter().enumerate() {
        let name = if (world.question.is_unfilled)(write.name) { "" } else { write.name };
        let mut rows = rows(write.group, write.kind, name, |_, _| true).peekable();
        if rows.peek().is_none() {
            continue;
        }
        let [before, after]: [Value; 2] = [write.before, write.after]
            .map(|text| text.and_then(|text| serde_json::from_str(text).ok()).unwrap_or_default());
        for row in rows {
            let edit = Edit { row, name, before: &before, after: &after, world };
            if let Err(unknown) = add_effect(&edit, index, daemon, forecast) {
                forecast.leave_open(Some(index), unknown);
            }
        }
    }
}

fn add_effect(
    edit: &Edit<'_, '_>,
    write: usize,
    daemon: &Daemon<'_, '_, '_>,
    forecast: &mut Forecast,
) -> Result<(), Unknown> {
    let subject = edit.row.subject;
    let rewriting = |path: &str| {
        let release = edit.world.cluster.release();
        daemon.edit(Item::File(path.to_owned()), Origin::Writes, set_of([write]), release)
    };
    let add = |pool: &mut PoolForecast, for_all: NodeEdit| {
        // What the operators make of these is not followed, so it may be what is rolling out.
        pool.may_be_repaired |= pool.is_rolling_out && !edit.before.is_null();
        pool.add_for_all([for_all]);
    };
    let for_all = match edit.effect() {
        Effect::Nothing => return Ok(()),
        Effect::RebootsEveryNode(cause) => NodeEdit::reboot(cause, write),
        Effect::Rewrites(path) => rewriting(path),
        Effect::RebootsPools(names) => {
            let mut reached =
                forecast.pools.iter_mut().filter(|pool| names.contains(&pool.name)).peekable();
            if reached.peek().is_none() {
                let reason = format!("it changes {subject} of a pool that the input does not show");
                return Err(Unknown::lacking("MachineConfigPool", reason));
            }
            reached.for_each(|pool| add(pool, NodeEdit::reboot(subject.to_owned(), write)));
            return Ok(());
        }
        Effect::MayRewrite(path) if rewriting(path).drains == Drains::No => return Ok(()),
        Effect::MayRewrite(path) => {
            let reason =
                format!("it may change {path}, for which the node disruption policy drains nodes");
            return Err(Unknown::because(reason)
                .settled_by("Add the output of oc get proxy cluster -o yaml."));
        }
        Effect::Disrupts(clause) => {
            let remedy = "Review it yourself: the plan counts only the nodes that a pool updates.";
            return Err(Unknown::because(format!("it {clause}")).settled_by(remedy));
        }
        Effect::OperatorDecides => {
            let reason =
                format!("it changes {subject}, and its operator decides whether nodes reboot");
            return Err(Unknown::because(reason)
                .settled_by("Review it yourself, or try it on a test cluster."));
        }
        Effect::Unknown(unknown) => return Err(unknown),
    };
    forecast.pools.iter_mut().for_each(|pool| add(pool, for_all.clone()));
    forecast.everywhere.extend(for_all.reboots().then_some(for_all));
    Ok(())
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
