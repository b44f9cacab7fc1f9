//! Turns a base and the new manifests into edits. What is the same in both is no part of them.

use std::collections::{HashMap, HashSet};

use super::Change;
use super::batch::Batch;
use super::edit::{Deed, Edit};
use super::placeholders::{Legibility, legibility, sent};
use super::twins::{self, Version};
use crate::Unjudged;
use crate::change::{Address, Difference, Paired, differences};
use crate::manifests::write::{Extent, Write};
use crate::read::{Manifest, digest};

/// Where the manifests go.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::plan) enum Destination {
    /// To the cluster of a dump.
    OneCluster,
    /// A repository may have a folder for each of many clusters.
    Unknown,
}

/// A patch never stands in for a whole manifest, and every kind that is planned is cluster-wide.
struct Pairable<'a>(&'a Write);

impl Paired for Pairable<'_> {
    fn address(&self) -> Address {
        let Write { manifest, extent, host, origin, .. } = self.0;
        let host = host.as_ref().map(|host| host.title.as_str());
        Address::new((manifest.identity(), *extent == Extent::Patch), host, &origin.path)
    }

    fn digest(&self) -> u64 {
        self.0.digest()
    }
}

impl Change {
    /// The edits, and the parts of the change that give none that can be planned.
    pub(in crate::plan) fn batches(
        &self,
        destination: Destination,
    ) -> (Vec<Batch<'_>>, Vec<Unjudged>) {
        let base = self.base.as_ref().map_or(&[][..], |base| &base.writes);
        let mut unjudged = self.unrendered();
        let versions = versions(base, &self.applied.writes, &mut unjudged);
        let versions = twins::settled(versions, destination, &mut unjudged);
        let (unchanged, changed): (Vec<_>, Vec<_>) =
            versions.into_iter().partition(|version| version.is_unchanged);

        let (old_wholes, new_wholes) = (wholes(base), wholes(&self.applied.writes));
        let mut edits = Vec::new();
        for version in changed {
            match legibility(&version, destination) {
                Legibility::Plain => edits.extend(edit(&version, &old_wholes, &new_wholes)),
                Legibility::NoDifference => {}
                Legibility::Obscure(why) => unjudged.push(why),
            }
        }
        edits.sort_by_key(|edit| edit.write.extent);
        edits.extend(self.deletions(&old_wholes, &mut unjudged));

        let unchanged = unchanged.iter().filter_map(|version| version.old);
        let batch = Batch::new(edits, unchanged);
        let is_one_cluster = destination == Destination::OneCluster
            || (is_one_clusters(base, &old_wholes)
                && is_one_clusters(&self.applied.writes, &new_wholes));
        let batches = if is_one_cluster { vec![batch] } else { batch.each_alone() };
        (batches, unjudged)
    }

    /// Those of `--delete`, and those that a new patch or policy asks for.
    fn deletions<'a>(
        &'a self,
        in_base: &Wholes<'a>,
        unjudged: &mut Vec<Unjudged>,
    ) -> Vec<Edit<'a>> {
        let applied =
            HashSet::<_>::from_iter(self.applied.writes.iter().map(|w| w.manifest.identity()));
        let named =
            self.deleted.writes.iter().filter(|w| !applied.contains(&w.manifest.identity()));
        let mut deleted = Vec::from_iter(named);
        let earlier = self.base.as_ref().map_or(&[][..], |base| &base.removals);
        let (earlier, removals) = (pairable(earlier), pairable(&self.applied.removals));
        for difference in differences(&earlier, &removals) {
            match difference {
                Difference::Created(new)
                | Difference::Edited { new, .. }
                | Difference::Ambiguous(new) => {
                    deleted.push(new.0);
                }
                Difference::Removed(old)
                    if old.0.host.as_ref().is_none_or(|host| host.writer.is_none()) =>
                {
                    let back = Unjudged::of_write(old.0, "the patch that deleted it is gone");
                    unjudged.push(back.settled_by("Render it first, with kustomize build."));
                }
                Difference::Removed(_) | Difference::Unchanged { .. } => {}
            }
        }
        let edits = deleted.into_iter().map(|write| {
            let old = in_base.get(&write.manifest.identity()).copied().flatten().map(sent);
            Edit { write, old, deed: Deed::Delete }
        });
        edits.collect()
    }
}

fn pairable(writes: &[Write]) -> Vec<Pairable<'_>> {
    writes.iter().map(Pairable).collect()
}

fn versions<'a>(
    base: &'a [Write],
    new: &'a [Write],
    unjudged: &mut Vec<Unjudged>,
) -> Vec<Version<'a>> {
    let (base, new) = (pairable(base), pairable(new));
    let versions = differences(&base, &new).into_iter().filter_map(|difference| {
        let is_unchanged = matches!(difference, Difference::Unchanged { .. });
        let (old, new) = match difference {
            Difference::Created(new) => (None, Some(new.0)),
            Difference::Edited { old, new } | Difference::Unchanged { old, new } => {
                (Some(old.0), Some(new.0))
            }
            // A policy that only informed has written nothing.
            Difference::Removed(old) if old.0.is_waiting => return None,
            Difference::Removed(old) => (Some(old.0), None),
            Difference::Ambiguous(new) => {
                let reason =
                    "the base has it in several files that differ, and none is clearly its own";
                let ambiguous = Unjudged::of_write(new.0, reason).settled_by(twins::ONE_AT_A_TIME);
                unjudged.extend(twins::may_matter(new.0).then_some(ambiguous));
                return None;
            }
        };
        let is_enforced_now =
            old.zip(new).is_some_and(|(old, new)| old.is_waiting && !new.is_waiting);
        let old = old.filter(|_| !is_enforced_now);
        Some(Version { old, new, write: new.or(old)?, is_unchanged })
    });
    versions.collect()
}

/// By identity: the one whole manifest of each object, or `None` if several differ.
type Wholes<'a> = HashMap<(&'a str, &'a str, &'a str), Option<&'a Write>>;

fn wholes(writes: &[Write]) -> Wholes<'_> {
    let mut wholes = Wholes::new();
    for write in writes.iter().filter(|write| write.extent == Extent::Whole) {
        let known = wholes.entry(write.manifest.identity()).or_insert(Some(write));
        known.take_if(|known| !std::ptr::eq(*known, write) && known.digest() != write.digest());
    }
    wholes
}

/// A patch's edit is that of the manifest under it, if the files have just one.
fn edit<'a>(
    version: &Version<'a>,
    old_wholes: &Wholes<'_>,
    new_wholes: &Wholes<'_>,
) -> Option<Edit<'a>> {
    let write = version.write;
    let state = |own: Option<&Write>, wholes: &Wholes<'_>| {
        let under = wholes.get(&write.manifest.identity()).copied().flatten();
        match (under.filter(|_| write.extent == Extent::Patch), own) {
            (Some(whole), Some(patch)) => Some(patched(&sent(whole), &sent(patch))),
            (only, None) | (None, only) => only.map(sent),
        }
    };
    match (state(version.old, old_wholes), state(version.new, new_wholes)) {
        (old, Some(new)) => Some(Edit { write, old, deed: Deed::Write(new) }),
        (old, None) => Some(Edit::pruning(write, old?)),
    }
}

fn patched(whole: &Manifest, patch: &Manifest) -> Manifest {
    let mut value = whole.to_value();
    json_patch::merge(&mut value, &patch.to_value());
    patch.with_value(&value)
}

/// Manifests in several folders or hosts may be for several clusters, where one hides no other.
fn is_one_clusters(writes: &[Write], wholes: &Wholes<'_>) -> bool {
    let place = |write: &Write| {
        digest(&(write.origin.path.parent(), write.host.as_ref().map(|host| &host.title)))
    };
    HashSet::<_>::from_iter(writes.iter().map(place)).len() <= 1
        && wholes.values().all(Option::is_some)
}
