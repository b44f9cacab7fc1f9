//! Edits that reach one cluster together.

use std::collections::BTreeMap;

use super::edit::Edit;
use super::footprint::Footprint;
use super::placeholders::{is_known_enough, sent};
use crate::cluster::POOL;
use crate::manifests::write::Write;
use crate::node_effects;
use crate::read::Manifest;

pub(in crate::plan) struct Batch<'a> {
    pub edits: Vec<Edit<'a>>,
    /// The manifests that the cluster has too, and that the change leaves alone.
    context: Vec<&'a Write>,
}

impl<'a> Batch<'a> {
    pub(super) fn new(edits: Vec<Edit<'a>>, unchanged: impl Iterator<Item = &'a Write>) -> Self {
        let has_planned = edits.iter().any(Edit::is_planned);
        let is_needed = |write: &&Write| {
            let (group, kind, _) = write.manifest.identity();
            kind == POOL || (has_planned && node_effects::is_planned(group, kind))
        };
        let is_there = |write: &&Write| !write.is_waiting && is_known_enough(write);
        let footprint = Footprint::of(&edits);
        let is_near =
            |write: &&Write| !footprint.as_ref().is_some_and(|it| it.misses(&write.manifest));
        let mut context =
            Vec::from_iter(unchanged.filter(is_needed).filter(is_near).filter(is_there));
        context.sort_by_key(|write| write.extent);
        Self { edits, context }
    }

    /// What the base says of the cluster, for the kinds that are planned, each with its file.
    pub fn base(&self) -> impl Iterator<Item = (&'a Write, Manifest)> {
        let edited = self.edits.iter().filter(|edit| edit.is_planned());
        let edited = edited.filter_map(|edit| Some((edit.write, edit.old.clone()?)));
        self.context.iter().map(|write| (*write, sent(write))).chain(edited)
    }

    /// Any cluster may have any of the pools, and a pool's labels may bring it any of the sources.
    pub(super) fn each_alone(self) -> Vec<Self> {
        let distinct = BTreeMap::from_iter(
            self.context.iter().map(|write| (write.manifest.identity(), *write)),
        );
        let of_kinds = |kinds: &[&str]| {
            Vec::from_iter(
                distinct.values().copied().filter(|write| kinds.contains(&write.manifest.kind())),
            )
        };
        let (pools, sources) =
            (of_kinds(&[POOL]), of_kinds(&["KubeletConfig", "ContainerRuntimeConfig"]));
        let batches = self.edits.into_iter().map(|edit| {
            let context = if edit.manifest().kind() == POOL { &sources } else { &pools };
            Self { edits: vec![edit], context: context.clone() }
        });
        batches.collect()
    }
}
