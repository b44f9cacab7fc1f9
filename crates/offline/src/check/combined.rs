//! What the checked files bring, all taken together.

use statusguard_core::lookup::Query;

use super::{Update, request, screening};
use crate::change::Address;
use crate::cluster::Method;
use crate::cluster::lookup::CRD;
use crate::manifests::write::{Extent, Write};
use crate::manifests::{Entry, Reader};
use crate::read::Manifest;
use crate::{Baseline, Dump, Source};

#[derive(Default)]
pub(super) struct Combined {
    /// The baseline with every manifest applied, so that a pool and its configs can arrive together.
    pub cluster: Dump,
    /// Where each manifest may meet its partner.
    pub addresses: Vec<Address>,
}

impl Combined {
    pub fn of<'s>(
        old: Option<&(Baseline, Update)>,
        reader: &Reader<'_>,
        sources: impl Iterator<Item = &'s Source>,
    ) -> Self {
        let cluster = old.map(|(baseline, _)| baseline.dump.clone()).unwrap_or_default();
        let mut combined = Self { cluster, addresses: Vec::new() };
        let mut fragments = Vec::new();
        for source in sources {
            reader.each(source, &mut |entry| match (entry, old) {
                (Entry::Other(manifest) | Entry::Write(Write { manifest, .. }), _)
                    if (manifest.group(), manifest.kind()) == CRD =>
                {
                    combined.cluster.apply(source.name(), &manifest, &Method::Replace);
                }
                (Entry::Other(manifest), Some(_)) if is_looked_up(&manifest) => {
                    combined.cluster.apply(source.name(), &manifest, &Method::Replace);
                }
                (Entry::Write(write), Some((baseline, update))) => {
                    combined.addresses.extend(baseline.addresses(&write));
                    match write.extent {
                        _ if screening::obstacle(source, &write).is_some() => {}
                        Extent::Whole => combined.apply(&write, *update),
                        Extent::Merged | Extent::Patch => fragments.push(write),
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
        let method = match self.cluster.partner(&write.manifest) {
            Ok(Some(old)) => request::method(write, &old.manifest, update),
            _ if write.extent == Extent::Patch => return,
            _ => Method::Replace,
        };
        self.cluster.apply(&write.origin.name, &write.sent(), &method);
    }
}

fn is_looked_up(manifest: &Manifest) -> bool {
    Query::KINDS
        .iter()
        .any(|query| (query.group, query.kind) == (manifest.group(), manifest.kind()))
}
