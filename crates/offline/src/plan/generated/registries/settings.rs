//! What a cluster's Image and mirror sets say together.

use std::collections::BTreeSet;

use statusguard_core::Release;
use statusguard_core::source::registries::{
    Harm, IMAGE_NAME, MirrorSet, RegistrySources, Soundness, conflicts, scope,
};

use super::conf::RegistriesConf;
use crate::Dump;
use crate::cluster::MirrorSets;
use crate::plan::change::title;
use crate::read::Tree;

/// The contents of each file. With `None`, the operator leaves the release's own in place.
#[derive(PartialEq, Eq)]
pub(super) struct Settings {
    pub registries: Option<RegistriesConf>,
    /// The scopes that are allowed, and those that are blocked.
    pub policy: Option<[BTreeSet<String>; 2]>,
    pub searched: Option<Vec<String>>,
    /// Each with a clause that names the object and the field.
    pub flaws: Vec<(Harm, String)>,
}

impl Settings {
    pub fn of(cluster: &Dump, release: Option<Release>) -> Self {
        let mirror_sets = MirrorSets::of(cluster);
        let (_, sets) = mirror_sets.read();
        let image = cluster.named("Image", IMAGE_NAME);
        let sources = image.and_then(|live| live.manifest.tree.get(&["spec", "registrySources"]));
        let sources = sources.map(Tree::to_value).unwrap_or_default().to_string();
        let sources = RegistrySources::parse(&sources).unwrap_or_default();
        let repository = release_repository(cluster);

        let of_image = image.map(|live| (title(&live.manifest), sources.soundness(repository)));
        let soundness =
            sets.iter().map(|set| (set.to_string(), set.soundness(release))).chain(of_image);
        let flawed = soundness.filter_map(|(object, soundness)| match soundness {
            Soundness::Flawed(harm, flaw) => Some((harm, format!("in {object}, {flaw}"))),
            Soundness::Sound | Soundness::DependsOnRelease => None,
        });
        let conflicts = conflicts(&sets).into_iter().map(|conflict| {
            (Harm::Freezes, format!("in {}, {}", sets[conflict.set()], conflict.problem(&sets)))
        });
        Self {
            flaws: flawed.chain(conflicts).collect(),
            ..Self::files(&sources, &sets, repository)
        }
    }

    fn files(
        sources: &RegistrySources<'_>,
        sets: &[MirrorSet<'_>],
        release_repository: Option<&str>,
    ) -> Self {
        let cuts_off_release = |entry: &String| {
            release_repository
                .is_some_and(|own| scope::covers(entry, own) && !sources.leaves_a_mirror(own, sets))
        };
        let blocked =
            Vec::from_iter(sources.blocked().map(String::from).filter(|it| !cuts_off_release(it)));
        let insecure = Vec::from_iter(sources.insecure().map(String::from));
        let has_registries = !sets.is_empty() || !blocked.is_empty() || sources.has_insecure_list();
        let policy =
            [sources.allowed().map(String::from).collect(), BTreeSet::from_iter(blocked.clone())];
        Self {
            registries: has_registries.then(|| RegistriesConf::new(sets, &blocked, &insecure)),
            policy: Some(policy).filter(|lists| lists.iter().any(|list| !list.is_empty())),
            searched: Some(Vec::from_iter(sources.searched().map(String::from)))
                .filter(|it| !it.is_empty()),
            flaws: Vec::new(),
        }
    }

    pub fn flaws(&self, harm: Harm) -> impl Iterator<Item = &str> {
        self.flaws.iter().filter(move |(own, _)| *own == harm).map(|(_, flaw)| flaw.as_str())
    }
}

fn release_repository(cluster: &Dump) -> Option<&str> {
    let version = cluster.named("ClusterVersion", "version")?;
    version.manifest.tree.text(&["status", "desired", "image"]).map(scope::repository_of)
}
