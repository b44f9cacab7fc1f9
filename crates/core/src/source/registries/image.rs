//! The `registrySources` of the Image config, and the rule on those that shut out the running release.

use std::borrow::Cow;

use super::mirror_set::{MIRROR_KINDS, digest_mirrors};
use super::{MirrorSet, Pull, scope};
use crate::catalogue::finding::Fault;
use crate::json::{Json, Path};
use crate::judging::inspection::Inspection;
use crate::lookup::{Cluster, Freshness, query};
use crate::wording::text::Quoted;

/// The operator reads no other Image.
pub const IMAGE_NAME: &str = "cluster";

/// Its four lists.
#[derive(Clone, Copy, Default)]
pub struct RegistrySources<'a> {
    pub(super) json: Json<'a>,
    pub(super) allowed: Json<'a>,
    pub(super) blocked: Json<'a>,
    pub(super) insecure: Json<'a>,
    pub(super) searched: Json<'a>,
}

impl<'a> RegistrySources<'a> {
    /// `None` for text that is not JSON.
    pub fn parse(text: &'a str) -> Option<Self> {
        Json::parse(text).ok().map(Self::new)
    }

    pub(super) fn new(json: Json<'a>) -> Self {
        let [allowed, blocked, insecure, searched] = json.pick([
            "allowedRegistries",
            "blockedRegistries",
            "insecureRegistries",
            "containerRuntimeSearchRegistries",
        ]);
        Self { json, allowed, blocked, insecure, searched }
    }

    /// `allowedRegistries`.
    pub fn allowed(&self) -> impl Iterator<Item = Cow<'a, str>> + use<'a> {
        texts(self.allowed)
    }

    /// `blockedRegistries`.
    pub fn blocked(&self) -> impl Iterator<Item = Cow<'a, str>> + use<'a> {
        texts(self.blocked)
    }

    /// `insecureRegistries`.
    pub fn insecure(&self) -> impl Iterator<Item = Cow<'a, str>> + use<'a> {
        texts(self.insecure)
    }

    /// Whether it has that list, even an empty one.
    pub fn has_insecure_list(&self) -> bool {
        !self.insecure.is_null()
    }

    /// `containerRuntimeSearchRegistries`.
    pub fn searched(&self) -> impl Iterator<Item = Cow<'a, str>> + use<'a> {
        texts(self.searched)
    }

    /// Whether the repository has a digest mirror that is not blocked.
    pub fn leaves_a_mirror(&self, repository: &str, sets: &[MirrorSet<'_>]) -> bool {
        digest_mirrors(sets, repository).iter().any(|mirror| self.blocker_of(mirror).is_none())
    }

    pub(super) fn allows(&self, repository: &str) -> bool {
        self.allowed().next().is_none()
            || self.allowed().any(|allowed| scope::covers(&allowed, repository))
    }

    /// The place in `blockedRegistries` of the first entry that covers it.
    pub(super) fn blocker_of(&self, repository: &str) -> Option<usize> {
        let covers =
            |entry: Json<'_>| entry.as_str().is_some_and(|it| scope::covers(&it, repository));
        self.blocked.items().position(covers)
    }
}

fn texts(list: Json<'_>) -> impl Iterator<Item = Cow<'_, str>> {
    list.items().filter_map(Json::as_str)
}

pub(super) fn registry_release_blocked(
    write: &Inspection<'_>,
    before: &RegistrySources<'_>,
    after: &RegistrySources<'_>,
) -> Option<Fault> {
    after.allowed().chain(after.blocked()).next()?;
    let repository = repository(write)?;
    left_out(&repository, before, after)
        .or_else(|| blocked_with_no_mirror(&write.cluster, &repository, before, after))
}

/// No mirror helps: `policy.json` goes by the name that is pulled, wherever the image comes from.
fn left_out(
    repository: &str,
    before: &RegistrySources<'_>,
    after: &RegistrySources<'_>,
) -> Option<Fault> {
    (before.allows(repository) && !after.allows(repository)).then(|| {
        let problem = format!(
            "allowedRegistries leaves out the release's repository {}, so nodes could not pull \
             OpenShift's own images",
            Quoted(repository)
        );
        Fault::new("spec.registrySources.allowedRegistries", problem)
    })
}

fn blocked_with_no_mirror(
    cluster: &Cluster<'_>,
    repository: &str,
    before: &RegistrySources<'_>,
    after: &RegistrySources<'_>,
) -> Option<Fault> {
    let index = after.blocker_of(repository)?;
    let sets = digest_mirror_sets(cluster)?;
    let is_cut_off = |sources: &RegistrySources<'_>| {
        sources.blocker_of(repository).is_some() && !sources.leaves_a_mirror(repository, &sets)
    };
    (is_cut_off(after) && !is_cut_off(before)).then(|| {
        let problem = format!(
            "blockedRegistries[{index}] covers the release's repository {}, which has no usable \
             mirror, so the operator ignores the entry",
            Quoted(repository)
        );
        Fault::new(Path::from("spec.registrySources.blockedRegistries").index(index), problem)
            .with_remedy("Mirror the release first, or block less.")
            .only_warning()
    })
}

/// That of the release which the cluster is at, or is moving to.
pub(super) fn repository(write: &Inspection<'_>) -> Option<String> {
    let version =
        write.cluster.get(&query::CLUSTER_VERSION, "version", Freshness::Cached).found()?;
    let [desired] = version.listed().status.pick(["desired"]);
    let [image] = desired.pick(["image"]);
    let image = image.as_str().filter(|image| !image.is_empty())?;
    Some(scope::repository_of(&image).to_owned())
}

/// `None` unless all are seen, since any of them may hold the mirror.
fn digest_mirror_sets<'c>(cluster: &'c Cluster<'_>) -> Option<Vec<MirrorSet<'c>>> {
    let mut sets = Vec::new();
    for kind in MIRROR_KINDS.iter().filter(|kind| kind.pull == Pull::ByDigest) {
        let listed = cluster.list(kind.query)?;
        sets.extend(listed.into_iter().map(|set| MirrorSet::of_listed(kind, set)));
    }
    Some(sets)
}
