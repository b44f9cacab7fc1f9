//! One source with two values of `mirrorSourcePolicy`.

use std::borrow::Cow;

use super::mirror_set::MIRROR_KINDS;
use super::{MirrorSet, SourcePolicy};
use crate::PathStep;
use crate::catalogue::finding::Fault;
use crate::config::Index;
use crate::judging::inspection::Inspection;
use crate::lookup::{Cluster, Freshness, Part};
use crate::source::flaw::MAX_FAULTS;
use crate::wording::path::Dotted;
use crate::wording::text::Quoted;

/// Two entries for one source that disagree.
pub struct Conflict<'a> {
    source: Cow<'a, str>,
    /// The source's first entry, and the first that disagrees with it.
    first: Position,
    rival: Position,
}

#[derive(Clone, Copy)]
struct Position {
    set: usize,
    entry: usize,
    policy: SourcePolicy,
}

/// One for each source that has both policies, in no particular order.
pub fn conflicts<'a>(sets: &[MirrorSet<'a>]) -> Vec<Conflict<'a>> {
    let (mut sources, mut places) = (Vec::new(), Vec::new());
    for (set, entries) in sets.iter().map(MirrorSet::entries).enumerate() {
        for entry in entries {
            places.push(Position { set, entry: entry.index, policy: entry.policy });
            sources.push(entry.source);
        }
    }
    let index = Index::new(&mut sources.iter().map(|source| Cow::Borrowed(&**source)));
    let conflicts = index.groups().filter_map(|mut group| {
        let first = group.next()?;
        let rival = group.find(|other| places[*other].policy != places[first].policy)?;
        Some(Conflict {
            source: sources[first].clone(),
            first: places[first],
            rival: places[rival],
        })
    });
    conflicts.collect()
}

impl Conflict<'_> {
    /// The place, among the sets that it was found in, of the set that it is told of.
    pub fn set(&self) -> usize {
        self.first.set
    }

    /// The field of that set.
    pub fn path(&self, sets: &[MirrorSet<'_>]) -> Vec<PathStep> {
        sets[self.first.set].path_to(self.first.entry).into_steps()
    }

    /// A clause that names the source and the other set.
    pub fn problem(&self, sets: &[MirrorSet<'_>]) -> String {
        let Self { source, first, rival } = self;
        let (own, other) = (first.policy.name(), rival.policy.name());
        let place = if rival.set == first.set {
            format!("its entry {}", rival.entry)
        } else {
            sets[rival.set].to_string()
        };
        let path = sets[first.set].path_to(first.entry);
        format!("{} has {own} for {}, and {place} has {other}", Dotted(&path), Quoted(source))
    }

    /// The list lags, and the other set may just have been changed to agree.
    fn is_confirmed(&self, sets: &[MirrorSet<'_>], cluster: &Cluster<'_>) -> bool {
        let MirrorSet { kind, name, .. } = &sets[self.rival.set];
        self.rival.set == self.first.set
            || cluster.get(kind.query, name, Freshness::Fresh).found().is_some_and(|fresh| {
                let mut entries = MirrorSet::of_listed(kind, fresh.listed()).entries();
                entries
                    .any(|entry| entry.source == self.source && entry.policy == self.rival.policy)
            })
    }

    /// `before` is the written set as it is stored.
    fn fault(&self, sets: &[MirrorSet<'_>], before: &MirrorSet<'_>) -> Fault {
        let written = &sets[self.first.set];
        let problem = format!("{}, so no registry setting would reach a node", self.problem(sets));
        let fault = Fault::new(written.path_to(self.first.entry), problem);
        let switches_policy = self.rival.set != self.first.set
            && before.entries().any(|entry| entry.source == self.source);
        if switches_policy {
            let remedy = "To switch both, remove the other entry first, or use break-glass.";
            fault.with_remedy(remedy).first_of_several_writes()
        } else if written.kind.is_legacy() {
            fault.with_remedy("Move the entry to an ImageDigestMirrorSet, with NeverContactSource.")
        } else {
            let policy = self.rival.policy.name();
            fault.with_remedy(format!(
                "Set mirrorSourcePolicy to {policy}, or remove the other entry first."
            ))
        }
    }
}

pub(super) fn registry_mirror_conflict(
    write: &Inspection<'_>,
    before: &MirrorSet<'_>,
    after: &MirrorSet<'_>,
) -> Vec<Fault> {
    if after.entries().next().is_none() {
        return Vec::new();
    }
    // The written set stands first, so each new conflict is told of it.
    let mut sets = vec![after.clone()];
    let sources = Vec::from_iter(after.entries().map(|entry| entry.source));
    let parts = Vec::from_iter(sources.iter().map(|source| Part::MirrorsOf(source)));
    for kind in MIRROR_KINDS {
        for listed in write.cluster.list_parts(kind.query, &parts).into_iter().flatten() {
            let other = MirrorSet::of_listed(kind, listed);
            if kind.kind != after.kind.kind || other.name != after.name {
                sets.push(other);
            }
        }
    }
    let found = conflicts(&sets);
    if found.is_empty() {
        return Vec::new();
    }
    // A repair of three sets that disagree passes through another conflict on the same source.
    let mut earlier = sets.clone();
    earlier[0] = before.clone();
    let old = Index::new(&mut conflicts(&earlier).into_iter().map(|conflict| conflict.source));
    let new = found.iter().filter(|conflict| old.position(&conflict.source).is_none());
    let confirmed = new.take(MAX_FAULTS).filter(|it| it.is_confirmed(&sets, &write.cluster));
    confirmed.map(|conflict| conflict.fault(&sets, before)).collect()
}
