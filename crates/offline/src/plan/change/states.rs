//! The cluster's objects before a batch of edits, and after the API server and the operators have
//! taken it.

use serde::de::DeserializeOwned;
use statusguard::pool::MachineConfigPool;
use statusguard_core::config::MachineConfig;
use statusguard_core::{Kind, Release};

use super::input::{Batch, Change, Edit};
use super::notes::{GIVE_A_DUMP, Notes, title};
use super::other_kinds::{self, Reboot};
use super::{assumed, membership};
use crate::cluster::{BUILT_IN_POOLS, CONFIG, Method, POOL};
use crate::node_effects::SOURCES;
use crate::plan::generated::{Evidence, Generation, Operator};
use crate::read::Manifest;
use crate::{Dump, DumpKind, Unjudged, Update};

pub(super) struct States {
    pub before: Dump,
    pub after: Dump,
    /// Those for the kinds that are not planned in full.
    pub reboots: Vec<Reboot>,
    pub generation: Generation,
}

/// What a plan goes by.
#[derive(Clone, Copy)]
pub(super) struct Given<'a> {
    pub change: &'a Change,
    /// With none, the plan is from Git alone.
    pub dump: Option<&'a Dump>,
    pub release: Option<Release>,
}

impl Given<'_> {
    /// Whether an object of this kind that the dump lacks is one that the cluster lacks.
    pub fn shows_all(&self, group: &str, kind: &str) -> bool {
        self.dump.is_some_and(|dump| match kind {
            CONFIG => dump.has_source_configs(),
            _ => dump.coverage(group, kind).is_complete(),
        })
    }

    /// What an assumed object lacks says nothing, so nothing replaces one.
    pub fn update(&self) -> Update {
        if self.dump.is_some() { self.change.update } else { Update::Merge }
    }

    pub fn remedy_for(&self, manifest: &Manifest) -> String {
        let kind = DumpKind::find(manifest.group(), manifest.kind());
        match (self.dump, kind) {
            (None, _) => GIVE_A_DUMP.to_owned(),
            (Some(_), Some(kind)) => format!("Add the output of {}.", kind.dump_command()),
            (Some(_), None) => {
                "Add it to the dump, or give the earlier manifests with --old.".to_owned()
            }
        }
    }
}

impl States {
    pub fn new(given: Given<'_>, batch: &Batch<'_>, notes: &mut Notes) -> Self {
        let complete = CompleteKinds::of(given);
        let mut before = given.dump.cloned().unwrap_or_else(assumed::built_in_pools);
        add_base(&mut before, batch, given, &complete);
        let mut after = before.clone();
        let (mut not_deleted, mut new_nodes) = (Vec::new(), Vec::new());
        for edit in batch.edits.iter().filter(|edit| edit.is_planned()) {
            let manifest = edit.manifest();
            let is_absent = before.named(manifest.kind(), manifest.name()).is_none();
            if is_absent && !complete.has(manifest) && !is_simply_new(edit, given) {
                notes.unjudged.extend(unseen(edit, &before, given));
                continue;
            }
            if is_absent && edit.is_deletion() {
                not_deleted.push(title(manifest));
            } else if is_absent && manifest.is_node() {
                new_nodes.push(title(manifest));
            }
            edit.apply_to(&mut after, given.update());
        }
        notes.warn_of("Not in the dump, so not deleted", not_deleted);
        notes.warn_of("Not in the dump, so planned as new", new_nodes);
        notes.unjudged.extend(membership::of_pools(batch, &before, &after, given));
        if given.dump.is_none() {
            assumed::add_missing_pools(batch, &mut before, &mut after, notes);
        }
        let reboots = other_kinds::reboots(batch, &after, given, notes);
        let mut states = Self { before, after, reboots, generation: Generation::default() };
        states.generate(batch, given, notes);
        states
    }

    fn generate(&mut self, batch: &Batch<'_>, given: Given<'_>, notes: &mut Notes) {
        let is_source = |edit: &&Edit<'_>| {
            edit.manifest().guarded_kind().is_some_and(|kind| SOURCES.contains(&kind))
        };
        let source = batch.edits.iter().find(is_source);
        if source.is_none() && batch.edits.iter().all(|edit| edit.manifest().kind() != POOL) {
            return;
        }
        let has_only_git =
            given.dump.is_none_or(|dump| given.change.has_base() && !dump.has_source_configs());
        let operator = Operator {
            before: &mut self.before,
            after: &mut self.after,
            release: given.release,
            evidence: if has_only_git { Evidence::Git } else { Evidence::Dump },
            notes,
        };
        self.generation = operator.sync();
        let pools = given.dump.zip(DumpKind::named(POOL)).filter(|_| source.is_some());
        notes
            .unjudged
            .extend(pools.and_then(|(dump, kind)| Unjudged::of_kind(kind, dump.coverage_of(POOL))));
    }
}

/// The planned kinds that the dump shows in full. Finding that out reads the whole kind.
struct CompleteKinds(Vec<&'static str>);

impl CompleteKinds {
    fn of(given: Given<'_>) -> Self {
        let kinds =
            [Kind::MachineConfigPool, Kind::MachineConfig, Kind::Node].into_iter().chain(SOURCES);
        Self(
            kinds
                .filter(|kind| given.shows_all(kind.group(), kind.name()))
                .map(Kind::name)
                .collect(),
        )
    }

    fn has(&self, manifest: &Manifest) -> bool {
        self.0.contains(&manifest.kind())
    }
}

/// The base stands in where the dump shows too little. It cannot for a dump's pools and nodes,
/// since it has no status.
fn add_base(cluster: &mut Dump, batch: &Batch<'_>, given: Given<'_>, complete: &CompleteKinds) {
    for (write, manifest) in batch.base() {
        let is_collected = given.dump.is_some_and(|dump| {
            manifest.kind() == POOL || dump.named(manifest.kind(), manifest.name()).is_some()
        });
        if !is_collected
            && !manifest.is_node()
            && !complete.has(&manifest)
            && is_readable(&manifest)
        {
            let is_new = cluster.named(manifest.kind(), manifest.name()).is_none();
            let whole = if is_new { write.as_new_object(&manifest) } else { manifest };
            cluster.apply(&write.origin.name, &whole, &Method::Merge);
        }
    }
}

/// A fault that the base had already is no error of the change.
fn is_readable(manifest: &Manifest) -> bool {
    fn reads_as<T: DeserializeOwned>(manifest: &Manifest) -> bool {
        serde_json::from_value::<T>(manifest.to_value()).is_ok()
    }
    match manifest.kind() {
        CONFIG => reads_as::<MachineConfig>(manifest),
        POOL => reads_as::<MachineConfigPool>(manifest),
        _ => true,
    }
}

/// For an object that the input lacks, of a kind that it does not show in full.
fn is_simply_new(edit: &Edit<'_>, given: Given<'_>) -> bool {
    let manifest = edit.manifest();
    if edit.old.is_some() || edit.is_deletion() || manifest.is_node() {
        return manifest.kind() == "MachineConfiguration";
    }
    match manifest.kind() {
        POOL if given.dump.is_some() => {
            !BUILT_IN_POOLS.contains(&manifest.name())
                && manifest.tree.get(&["spec", "nodeSelector"]).is_some()
        }
        // The pools that select it say what they lack.
        CONFIG | "MachineConfiguration" => true,
        _ => given.change.has_base(),
    }
}

fn unseen(edit: &Edit<'_>, before: &Dump, given: Given<'_>) -> Option<Unjudged> {
    let reason = match &edit.old {
        _ if edit.manifest().is_node() => membership::of_unseen_node(edit, before)?,
        Some(old) if !is_readable(old) => "its earlier manifest cannot be read",
        _ => "the input does not show what it is now",
    };
    Some(Unjudged::of_write(edit.write, reason).settled_by(given.remedy_for(edit.manifest())))
}
