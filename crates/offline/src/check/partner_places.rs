//! What a check needs to read from a cluster.

use std::collections::BTreeSet;

use super::Checker;
use crate::Source;
use crate::manifests::{Entry, Guides, Reader};
use crate::read::Manifest;

/// Where the partner of a manifest would be.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct PartnerPlace {
    /// The API group. The core group is empty.
    pub group: String,
    /// The kind.
    pub kind: String,
    /// The API version.
    pub version: String,
    /// The namespace, if the manifest has one.
    pub namespace: Option<String>,
}

impl PartnerPlace {
    pub(crate) fn of(manifest: &Manifest) -> Self {
        Self {
            group: manifest.group().to_owned(),
            kind: manifest.kind().to_owned(),
            version: manifest.version().to_owned(),
            namespace: manifest.namespace().map(str::to_owned),
        }
    }
}

impl Checker {
    /// Where to look for the partners of the manifests that [`Self::check_all`] would judge.
    pub fn partner_places<'s>(
        &self,
        sources: impl IntoIterator<Item = &'s Source>,
        guides: &[Source],
    ) -> BTreeSet<PartnerPlace> {
        let is_wanted = &|group: &str, kind: &str| self.settings.judges(group, kind);
        let (reader, mut places) =
            (Reader { is_wanted, guides: &Guides::read(guides) }, BTreeSet::new());
        for source in sources {
            reader.each(source, &mut |entry| {
                if let Entry::Write(write) = entry {
                    places.insert(PartnerPlace::of(&write.manifest));
                }
            });
        }
        places
    }
}
