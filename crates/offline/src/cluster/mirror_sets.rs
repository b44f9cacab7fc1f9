//! A cluster's mirror sets of all three kinds, in the form that the core reads.

use statusguard_core::Kind;
use statusguard_core::source::registries::MirrorSet;

use super::{Dump, Live};
use crate::read::Tree;

const KINDS: [Kind; 3] =
    [Kind::ImageDigestMirrorSet, Kind::ImageTagMirrorSet, Kind::ImageContentSourcePolicy];

/// Each with its spec as JSON text, which the core's view borrows.
pub(crate) struct MirrorSets<'a>(Vec<(Kind, &'a Live, String)>);

impl<'a> MirrorSets<'a> {
    pub fn of(dump: &'a Dump) -> Self {
        let spec =
            |live: &Live| live.manifest.tree.get(&["spec"]).map(Tree::to_value).unwrap_or_default();
        let of_kind = |kind: Kind| {
            dump.of_kind(kind.name()).map(move |live| (kind, live, spec(live).to_string()))
        };
        Self(KINDS.into_iter().flat_map(of_kind).collect())
    }

    /// The objects and their views, in one order.
    pub fn read(&self) -> (Vec<&'a Live>, Vec<MirrorSet<'_>>) {
        let sets = self.0.iter().filter_map(|(kind, live, spec)| {
            Some((*live, MirrorSet::parse(*kind, live.manifest.name(), spec)?))
        });
        sets.unzip()
    }
}
