//! What the checked files bring, all taken together.

use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;

use super::{Checker, Update, request, screening};
use crate::change::{Identity, identity};
use crate::cluster::Live;
use crate::cluster::lookup::CRD;
use crate::manifests::write::{Extent, Write};
use crate::manifests::{Entry, Reader};
use crate::read::{Manifest, Tree};
use crate::{Dump, Source};
use statusguard::lookup::Query;

#[derive(Default)]
pub(super) struct Combined {
    /// The baseline with every manifest applied, so that a pool and its configs can arrive together.
    pub cluster: Dump,
    /// The files that hold each object.
    pub files: HashMap<Identity, BTreeSet<PathBuf>>,
}

impl Combined {
    pub fn survey<'s>(
        checker: &Checker,
        reader: &Reader<'_>,
        sources: impl Iterator<Item = &'s Source>,
    ) -> Self {
        let cluster = checker.old.as_ref().map(|(baseline, _)| baseline.dump.clone());
        let mut combined = Self { cluster: cluster.unwrap_or_default(), files: HashMap::new() };
        let update = checker.old.as_ref().map(|(_, update)| *update);
        let mut fragments = Vec::new();
        for source in sources {
            reader.each(source, &mut |entry| match (entry, update) {
                (Entry::Other(manifest) | Entry::Write(Write { manifest, .. }), _)
                    if (manifest.group(), manifest.kind()) == CRD =>
                {
                    combined.put(manifest);
                }
                (Entry::Other(manifest), Some(_)) if is_looked_up(&manifest) => {
                    combined.put(manifest)
                }
                (Entry::Write(write), Some(update)) => {
                    let files = combined.files.entry(identity(&write.manifest)).or_default();
                    files.insert(source.path().to_owned());
                    match screening::screen(source, write) {
                        Entry::Write(write) if write.extent == Extent::Whole => {
                            combined.apply(&write, update)
                        }
                        Entry::Write(write) => fragments.push(write),
                        _ => {}
                    }
                }
                _ => {}
            });
        }
        fragments.iter().for_each(|fragment| combined.apply(fragment, Update::Merge));
        combined
    }

    fn apply(&mut self, write: &Write, update: Update) {
        if !is_looked_up(&write.manifest) || !write.unknown.is_empty() {
            return;
        }
        let manifest = match self.cluster.partner(&write.manifest) {
            Ok(Some(Live { manifest: old, .. })) => {
                let (_, mut object) = request::applied(write, old, update);
                // The server keeps its status, whatever is sent.
                if let Some(members) = object.as_object_mut() {
                    members.remove("status");
                    members.extend(
                        old.tree
                            .get(&["status"])
                            .map(|status| ("status".into(), status.to_value())),
                    );
                }
                old.with_tree(Tree::from_value(&object, Some(&old.tree)))
            }
            _ if write.extent == Extent::Patch => return,
            _ => write.manifest.clone(),
        };
        self.put(manifest);
    }

    fn put(&mut self, manifest: Manifest) {
        self.cluster.put(Live { file: String::new(), manifest });
    }
}

fn is_looked_up(manifest: &Manifest) -> bool {
    Query::KINDS
        .iter()
        .any(|query| (query.group, query.kind) == (manifest.group(), manifest.kind()))
}
