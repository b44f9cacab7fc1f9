//! Edits that may send nodes elsewhere, where the input does not show the nodes or their state.

use super::input::{Batch, Edit};
use super::notes::GIVE_A_DUMP;
use super::selection::{Labels, NODE_ROLE, selector};
use super::states::Given;
use crate::cluster::{MACHINES, POOL};
use crate::read::{Manifest, Tree};
use crate::{Dump, DumpKind, Unjudged, Update};

pub(super) fn of_pools(
    batch: &Batch<'_>,
    before: &Dump,
    after: &Dump,
    given: Given<'_>,
) -> Vec<Unjudged> {
    let remedy = match (given.dump, DumpKind::named("Node")) {
        (Some(_), _) if given.shows_all("", "Node") => return Vec::new(),
        (Some(_), Some(nodes)) => format!("Add the output of {}.", nodes.dump_command()),
        _ => GIVE_A_DUMP.to_owned(),
    };
    let edits = batch.edits.iter().filter(|edit| edit.manifest().kind() == POOL);
    let unjudged = edits.filter_map(|edit| {
        let [old, new] = [before, after]
            .map(|cluster| Some(&cluster.named(POOL, edit.manifest().name())?.manifest));
        let differs = |field| {
            old.map(|old| selector(old, field)).unwrap_or_default()
                != new.map(|new| selector(new, field)).unwrap_or_default()
        };
        let reason = match given.dump {
            _ if differs("nodeSelector") => {
                "it changes which nodes the pool selects, and the input does not show every node"
            }
            Some(_) => return None,
            None if new.is_none() && old.is_some() => {
                "it is deleted, and Git does not show where its nodes go"
            }
            None if differs("machineConfigSelector") => {
                "it changes which configs the pool selects, and Git does not show them all"
            }
            None if lifts_pause(old, new) => {
                "it lifts a pause, and Git does not show what that has held back"
            }
            None => return None,
        };
        Some(Unjudged::of_write(edit.write, reason).settled_by(&remedy))
    });
    unjudged.collect()
}

/// A new `paused: false` lifts a pause that somebody set by hand.
fn lifts_pause(old: Option<&Manifest>, new: Option<&Manifest>) -> bool {
    let paused = |pool: Option<&Manifest>| pool?.tree.get(&["spec", "paused"])?.scalar()?.as_bool();
    matches!((paused(old), paused(new)), (Some(true), None | Some(false)) | (None, Some(false)))
}

/// Why the edit of a node that the input lacks may reboot it, if it may.
pub(super) fn of_unseen_node(edit: &Edit<'_>, cluster: &Dump) -> Option<&'static str> {
    let old = edit.old.as_ref().map(Manifest::to_value).unwrap_or_default();
    let new = edit.result(edit.old.as_ref(), Update::Merge);
    let changes = |field: &str, decides: &dyn Fn(&str) -> bool| {
        let [old, new] = [&old, &new].map(|node| Labels::from_map(&node["metadata"][field]));
        // With no earlier manifest, a null is the only sign of a removal.
        let named = edit.manifest().tree.get(&["metadata", field]).map_or(&[][..], Tree::members);
        let removed = named.iter().filter(|(_, value)| edit.old.is_none() && value.is_null());
        old.differing(&new).chain(removed.map(|(key, _)| &**key)).any(decides)
    };
    let selects_by = |key: &str| {
        let mut selectors =
            cluster.of_kind(POOL).map(|pool| selector(&pool.manifest, "nodeSelector"));
        selectors.any(|own| {
            own.match_labels.iter().any(|labels| labels.contains_key(key))
                || own.match_expressions.iter().flatten().any(|needed| needed.key == key)
        })
    };
    let may_move = changes("labels", &|key| key.starts_with(NODE_ROLE) || selects_by(key))
        || changes("annotations", &|key| key.starts_with(MACHINES));
    (may_move && !edit.is_deletion())
        .then_some("it may send the node to another config, and the input does not show the node")
}
