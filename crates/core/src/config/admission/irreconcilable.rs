//! The rule against changing what only a node's first boot applies.

use std::cell::LazyCell;

use super::edit::Edit;
use super::risk::could_obstruct;
use super::selection::{Others, Reached, reached};
use super::{faults, rendered};
use crate::config::irreconcilable::{Overrides, obstacles};
use crate::config::rendering::Rendering;
use crate::config::spec::Spec;
use crate::finding::Fault;
use crate::lookup::{Cluster, Freshness, query};
use crate::text::Few;

pub(super) fn config_irreconcilable(edit: &Edit<'_, '_>) -> Vec<Fault> {
    if edit.leaves_it_invalid() {
        return Vec::new();
    }
    let in_target = rendered::irreconcilable_edit(edit);
    if !in_target.is_empty() {
        return in_target;
    }
    let mut reached = reached(edit, could_obstruct);
    reached.retain(|it| !it.pool.target.is_empty());
    let Some(others) = reached.first().and_then(|_| Others::of(edit)) else { return Vec::new() };
    let cluster = &edit.write.cluster;
    let overrides = LazyCell::new(|| overrides(cluster));
    let (stopped, found): (Vec<_>, Vec<_>) = reached
        .iter()
        .filter_map(|it| {
            Some((&it.pool.name, new_obstacles(cluster, it, &others, &|| *overrides)?))
        })
        .unzip();
    // The first pool's obstacles are told. The others' are nearly always the same.
    let found = found.into_iter().next().unwrap_or_default();
    let harm = format!(", so {} would stop rendering", Few(&stopped));
    found.into_iter().map(|fault| fault.continued(&harm)).collect()
}

/// What would stop this pool after the write, and does not now. `None` if nothing is known to.
fn new_obstacles(
    cluster: &Cluster<'_>,
    Reached { pool, before, after }: &Reached<'_, '_, '_>,
    others: &Others<'_>,
    overrides: &dyn Fn() -> Overrides,
) -> Option<Vec<Fault>> {
    let target = cluster.get(&query::CONFIGS, &pool.target, Freshness::Cached).found()?;
    let target = Spec::of_other(target.listed().spec).ok()?;
    // A config that we cannot see may supply what seems to be lost, so the target stands in for it.
    let unseen = (!others.are_all_of(pool)).then_some(&target);
    let render = |side| {
        Some(Rendering::of(&Vec::from_iter(
            unseen.into_iter().chain(others.merged_by(pool, side)?),
        )))
    };
    let (current, next) = (Rendering::of(&[&target]), render(*after)?);
    if obstacles(&current, &next, Overrides::default()).is_empty() {
        return None;
    }
    let old = obstacles(&current, &render(*before)?, overrides());
    let new = obstacles(&current, &next, overrides());
    // Deleting the config that changed a disk is the first step of putting the disk back.
    let mut added = new.new_since(&old);
    added.retain(|flaw| after.is_some() || !old.iter().any(|old| old.has_subject_of(flaw)));
    Some(faults(&added, "")).filter(|faults| !faults.is_empty())
}

/// If they cannot be read, there are none.
pub(super) fn overrides(cluster: &Cluster<'_>) -> Overrides {
    let found = cluster.get(&query::MACHINE_CONFIGURATION, "cluster", Freshness::Fresh).found();
    found.map(|found| Overrides::in_spec(found.listed().spec)).unwrap_or_default()
}
