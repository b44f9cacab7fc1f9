//! The harm that a change does beside reboots.

use std::collections::BTreeMap;

use statusguard::pool::{MachineConfigPool, NodeState};
use statusguard_core::config::{MachineConfig, Merged};

use super::Move;
use super::impact::Comparison;
use super::input::{Batch, Edit};
use super::notes::Notes;
use super::rendering::{Renderer, Rendering};
use super::side::{Side, is_render_degraded};
use crate::cluster::CONFIG;
use crate::words::{listed, sentence};

/// With no earlier manifest to go by, a field that was taken out of a manifest stays.
pub(super) fn of_merging(batch: &Batch<'_>, after: &Side<'_>, notes: &mut Notes) {
    let keeps_more = |edit: &&Edit<'_>| {
        let merged = |config| Merged::of([config]).ok();
        let whole: Option<MachineConfig> = serde_json::from_value(edit.manifest().to_value()).ok();
        let stored = after.configs.get(edit.manifest().name());
        let pair = whole.as_ref().and_then(merged).zip(stored.and_then(merged));
        pair.is_some_and(|(whole, stored)| !stored.changes_from(&whole).is_empty())
    };
    let configs = batch.edits.iter().filter(|edit| {
        edit.manifest().kind() == CONFIG && edit.write.is_whole_document() && edit.old.is_none()
    });
    notes.warn_of(
        "Planned as keeping fields that the manifest leaves out, which --replace would remove",
        configs.filter(keeps_more).map(|edit| edit.manifest().name().to_owned()),
    );
}

/// `after` is as the manifests leave it, before any rendering.
pub(super) fn of_pools(
    [before, after]: [&Side<'_>; 2],
    renderer: &Renderer<'_>,
    renderings: &[Rendering],
    notes: &mut Notes,
) {
    let mut pools_by_warning: BTreeMap<String, Vec<&str>> = BTreeMap::new();
    for (pool, rendering) in after.inventory.pools.iter().zip(renderings) {
        let Some(old) = before.inventory.pool(pool.name()) else { continue };
        let fails_unexplained =
            || is_render_degraded(old) && renderer.accepted(before, Some(old), old).is_ok();
        let warning = match rendering {
            Rendering::StaysBroken(cause) => format!("rendering fails, and still would: {cause}"),
            Rendering::Breaks(_) | Rendering::Unknown(_) => continue,
            Rendering::Kept(_) | Rendering::Fresh(..) if fails_unexplained() => {
                "rendering fails for a cause that the dump does not show, and may go on failing"
                    .into()
            }
            _ if old.target() != pool.target() => {
                "the operator overwrites the edit of spec.configuration".into()
            }
            _ => continue,
        };
        pools_by_warning.entry(warning).or_default().push(pool.name());
    }
    let warnings = pools_by_warning.into_iter();
    notes
        .warnings
        .extend(warnings.map(|(text, pools)| sentence(format!("In {}, {text}", listed(&pools)))));
}

pub(super) fn of_nodes(comparison: &Comparison<'_>, moves: &[Move], notes: &mut Notes) {
    let Comparison { before, after, .. } = comparison;
    let dropped = moves.iter().filter(|gone| gone.to.is_none() && after.node(&gone.node).is_some());
    notes.warn_of("Left in no pool, so never updated again", dropped.map(|gone| gone.node.clone()));
    let nodes = after.inventory.nodes.iter().map(NodeState::of);
    let stranded = nodes.filter(|node| is_stranded(*node, before, after));
    let heading = "Left naming a config that does not exist, so likely to degrade";
    notes.warn_of(heading, stranded.map(|node| node.name().to_owned()));
    of_moves(comparison, moves, notes);
}

/// Disks, filesystems and FIPS are set when a node is installed.
fn of_moves(Comparison { before, after, .. }: &Comparison<'_>, moves: &[Move], notes: &mut Notes) {
    let mut by_way: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for moved in moves {
        if let Some(way) = moved.from.as_deref().zip(moved.to.as_deref()) {
            by_way.entry(way).or_default().push(moved.node.clone());
        }
    }
    let merged = |side: &Side<'_>, pool: Option<&MachineConfigPool>| side.merged(pool?).ok();
    for ((from, to), nodes) in by_way {
        let old = before.inventory.pool(from).filter(|old| before.has_sources_of(old));
        let ends = merged(before, old).zip(merged(after, after.inventory.pool(to)));
        let items =
            ends.map(|(current, next)| next.first_boot_differences(&current, after.overrides()));
        let items = Vec::from_iter(items.iter().flatten().map(ToString::to_string));
        if !items.is_empty() {
            let heading =
                format!("Unable to take the {} of {to}, so likely to degrade", listed(&items));
            notes.warn_of(&heading, nodes);
        }
    }
}

fn is_stranded(node: NodeState<'_>, before: &Side<'_>, after: &Side<'_>) -> bool {
    let named =
        |node: NodeState<'_>| [node.current_config().to_owned(), node.desired_config().to_owned()];
    let named_before = before.node(node.name()).map(named).unwrap_or_default();
    // The operator renders a target again if it is deleted.
    let is_target = |name: &str| after.inventory.pools.iter().any(|p| p.target() == Some(name));
    let is_missing = |name: &str| !after.configs.contains_key(name) && !is_target(name);
    let was_whole = |name: &String| {
        before.configs.contains_key(name)
            || (!named_before.contains(name) && before.is_without(name))
    };
    named(node).iter().any(|name| !name.is_empty() && was_whole(name) && is_missing(name))
}
