//! The rule on an Image config that shuts out the running release.

use super::mirror_set::MIRROR_KINDS;
use super::{MirrorSet, Pull, RegistrySources, scope};
use crate::catalogue::finding::Fault;
use crate::json::Path;
use crate::judging::inspection::Inspection;
use crate::lookup::{Cluster, Freshness, query};
use crate::wording::text::Quoted;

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
