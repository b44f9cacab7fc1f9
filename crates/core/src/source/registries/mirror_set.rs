//! An ImageDigestMirrorSet, an ImageTagMirrorSet or an ImageContentSourcePolicy, as one view.

use std::borrow::Cow;
use std::fmt;

use super::scope;
use crate::Kind;
use crate::json::{Json, Path};
use crate::lookup::{Listed, Query, query};
use crate::wording::text::Quoted;

/// Which pulls a mirror serves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Pull {
    /// Those by digest, as of a release.
    ByDigest,
    /// Those by tag.
    ByTag,
}

/// An entry's `mirrorSourcePolicy`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SourcePolicy {
    /// Nodes fall back on the source. It is the default.
    AllowContactingSource,
    /// They do not.
    NeverContactSource,
}

/// What differs between the three kinds.
pub(super) struct MirrorKind {
    pub kind: Kind,
    pub query: &'static Query,
    /// The path of its list of entries.
    pub section: &'static str,
    pub pull: Pull,
}

pub(super) const MIRROR_KINDS: &[MirrorKind] = &[
    MirrorKind {
        kind: Kind::ImageDigestMirrorSet,
        query: &query::DIGEST_MIRROR_SETS,
        section: "spec.imageDigestMirrors",
        pull: Pull::ByDigest,
    },
    MirrorKind {
        kind: Kind::ImageTagMirrorSet,
        query: &query::TAG_MIRROR_SETS,
        section: "spec.imageTagMirrors",
        pull: Pull::ByTag,
    },
    MirrorKind {
        kind: Kind::ImageContentSourcePolicy,
        query: &query::CONTENT_SOURCE_POLICIES,
        section: "spec.repositoryDigestMirrors",
        pull: Pull::ByDigest,
    },
];

pub(super) const ENTRY_KEYS: [&str; 3] = ["source", "mirrors", "mirrorSourcePolicy"];

/// One object of those kinds. It displays as its kind and name.
#[derive(Clone)]
pub struct MirrorSet<'a> {
    pub(super) kind: &'static MirrorKind,
    pub(super) name: Cow<'a, str>,
    pub(super) list: Json<'a>,
}

/// One source with its mirrors.
pub struct MirrorEntry<'a> {
    /// The scope that is mirrored.
    pub source: Cow<'a, str>,
    /// Whether nodes may still pull from it.
    pub policy: SourcePolicy,
    pub(super) index: usize,
    mirrors: Json<'a>,
}

impl SourcePolicy {
    pub(super) const ALL: [Self; 2] = [Self::AllowContactingSource, Self::NeverContactSource];

    pub(super) fn name(self) -> &'static str {
        match self {
            Self::AllowContactingSource => "AllowContactingSource",
            Self::NeverContactSource => "NeverContactSource",
        }
    }
}

impl MirrorKind {
    pub fn of(kind: Kind) -> Option<&'static Self> {
        MIRROR_KINDS.iter().find(|known| known.kind == kind)
    }

    pub fn field(&self) -> &'static str {
        self.section.trim_start_matches("spec.")
    }

    /// Its schema checks no entry, and has no `mirrorSourcePolicy`.
    pub fn is_legacy(&self) -> bool {
        self.kind == Kind::ImageContentSourcePolicy
    }

    /// `None` if the value is no policy.
    pub fn policy(&self, value: Json<'_>) -> Option<SourcePolicy> {
        if self.is_legacy() || value.is_zero() {
            return Some(SourcePolicy::AllowContactingSource);
        }
        let name = value.as_str()?;
        SourcePolicy::ALL.into_iter().find(|policy| policy.name() == name)
    }
}

/// The source of each entry, in a mirror set of any kind.
pub(crate) fn mirrored_sources(object: Listed<'_>) -> impl Iterator<Item = Cow<'_, str>> {
    let sets = MIRROR_KINDS.iter().map(move |kind| MirrorSet::of_listed(kind, object));
    sets.flat_map(|set| set.entries()).map(|entry| entry.source)
}

impl<'a> MirrorSet<'a> {
    /// From the JSON of its spec. `None` for another kind, and for text that is not JSON.
    pub fn parse(kind: Kind, name: &'a str, spec: &'a str) -> Option<Self> {
        let kind = MirrorKind::of(kind)?;
        let [list] = Json::parse(spec).ok()?.pick([kind.field()]);
        Some(Self::new(kind, name.into(), list))
    }

    pub(super) fn new(kind: &'static MirrorKind, name: Cow<'a, str>, list: Json<'a>) -> Self {
        Self { kind, name, list }
    }

    pub(super) fn of_listed(kind: &'static MirrorKind, object: Listed<'a>) -> Self {
        let [list] = object.spec.pick([kind.field()]);
        Self::new(kind, object.name.as_str().unwrap_or_default(), list)
    }

    /// Which pulls its mirrors serve.
    pub fn pull(&self) -> Pull {
        self.kind.pull
    }

    /// The entries that can be read.
    pub fn entries(&self) -> impl Iterator<Item = MirrorEntry<'a>> + use<'a> {
        let kind = self.kind;
        self.list.records(ENTRY_KEYS).enumerate().filter_map(|(index, record)| {
            let [source, mirrors, policy] = record.ok()?;
            Some(MirrorEntry {
                source: source.as_str()?,
                policy: kind.policy(policy)?,
                index,
                mirrors,
            })
        })
    }

    pub(super) fn path_to(&self, entry: usize) -> Path<'static> {
        Path::from(self.kind.section).index(entry)
    }
}

impl fmt::Display for MirrorSet<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.kind.kind, Quoted(&self.name))
    }
}

impl<'a> MirrorEntry<'a> {
    /// In the order in which nodes try them.
    pub fn mirrors(&self) -> impl Iterator<Item = Cow<'a, str>> + use<'a> {
        self.mirrors.items().filter_map(Json::as_str)
    }

    /// The operator passes over an entry whose only mirror is its source.
    pub fn has_effect(&self) -> bool {
        self.mirrors().any(|mirror| mirror != self.source)
    }
}

/// Where nodes look for a repository's images by digest. Only the narrowest source counts.
pub(super) fn digest_mirrors(sets: &[MirrorSet<'_>], repository: &str) -> Vec<String> {
    let (mut narrowest, mut mirrors) = (0, Vec::new());
    for set in sets.iter().filter(|set| set.pull() == Pull::ByDigest) {
        for entry in set.entries() {
            let length = entry.source.len();
            if length < narrowest
                || !scope::covers(&entry.source, repository)
                || !entry.has_effect()
            {
                continue;
            }
            if length > narrowest {
                narrowest = length;
                mirrors.clear();
            }
            let rest = repository.strip_prefix(&*entry.source);
            let rest = rest.unwrap_or(&repository[scope::host_of(repository).len()..]);
            mirrors.extend(entry.mirrors().map(|mirror| format!("{mirror}{rest}")));
        }
    }
    mirrors
}
