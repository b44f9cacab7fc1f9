//! The Image and the mirror sets, which together make one config for each built-in pool.

use std::collections::BTreeSet;

use super::registries_conf::RegistriesConf;
use super::{Operator, fingerprinted};
use crate::Kind;
use crate::collections::{map_of, set_of};
use crate::lookup::pools::{MASTER, WORKER};
use crate::lookup::{Listed, query};
use crate::model::Drains;
use crate::model::forecast::Unknown;
use crate::model::world::{Versions, When, World};
use crate::pool::ARBITER;
use crate::source::registries::{
    Harm, IMAGE_NAME, MirrorSet, RegistrySources, Soundness, conflicts, scope,
};

const REGISTRIES_CONF: &str = "/etc/containers/registries.conf";
const POLICY_JSON: &str = "/etc/containers/policy.json";
const SEARCH_CONF: &str = "/etc/containers/registries.conf.d/01-image-searchRegistries.conf";

/// The objects that make the settings.
struct Objects<'w> {
    sets: Vec<(Kind, Versions<'w, Listed<'w>>)>,
    image: Option<Versions<'w, Listed<'w>>>,
}

/// What they say together. For a file that is `None`, the operator leaves the release's own in place.
#[derive(PartialEq, Eq)]
struct Settings {
    registries: Option<RegistriesConf>,
    /// The scopes that are allowed, and those that are blocked.
    policy: Option<[BTreeSet<String>; 2]>,
    searched: Option<Vec<String>>,
    /// Why none of it reaches a node, as a clause that names the object and the field.
    frozen_by: Option<String>,
    is_stored: bool,
}

/// Returns whether nodes drain for `registries.conf`, if this is what changes it.
pub(super) fn sync(operator: &mut Operator<'_, '_, '_>) -> Option<Drains> {
    let world = operator.world;
    if !query::MIRROR_SETS.iter().chain([&query::IMAGE]).any(|query| world.writes(query)) {
        return None;
    }
    let objects = Objects::read(world);
    let [old, new] = [When::Before, When::After].map(|when| objects.settings(world, when));
    let writes = objects.writes();
    if old == new {
        return None;
    }
    if old.is_stored && !new.is_stored {
        let unknown =
            Unknown::because("the API server would refuse it").settled_by("Correct that first.");
        operator.forecast.leave_open(writes.first().copied(), unknown);
    }
    if new.frozen_by.is_some() {
        let flaw = old.frozen_by.and(new.frozen_by);
        let note = flaw.map(|flaw| {
            format!("No registry setting reaches a node until this is mended: {flaw}.")
        });
        operator.forecast.notes.extend(note);
        return None;
    }
    if old.frozen_by.is_some() {
        release_what_was_frozen(operator, &new, &writes);
        return Some(Drains::Unknown);
    }
    for ((path, old), (_, new)) in old.files().into_iter().zip(new.files()) {
        if old != new {
            replace(operator, path, [old, new], &writes);
        }
    }
    let none = RegistriesConf::default();
    let [old, new] = [&old, &new].map(|it| it.registries.as_ref().unwrap_or(&none));
    Some(if new.drains_after(old) { Drains::Yes } else { Drains::No })
}

/// The stored config is of a time before the freeze, and nothing says what its text stands for.
fn release_what_was_frozen(
    operator: &mut Operator<'_, '_, '_>,
    new: &Settings,
    writes: &BTreeSet<usize>,
) {
    let was_searching =
        operator.files_of(&config_name(WORKER), When::Before).contains_key(SEARCH_CONF);
    if was_searching || new.searched.is_some() || !operator.configs.are_complete {
        let reason = "the registry settings were frozen, and an edit of the search registries may have been held back";
        let unknown = Unknown::because(reason).settled_by("Review the Image's history by hand.");
        operator.forecast.leave_open(writes.first().copied(), unknown);
    }
    let note =
        "The registry settings were frozen. If no edit of them was held back, no node moves.";
    operator.forecast.notes.push(note.to_owned());
    operator.forecast.is_worst_case = true;
    for (path, file) in new.files().into_iter().filter(|(path, _)| *path != SEARCH_CONF) {
        replace(operator, path, [None, file], writes);
    }
}

/// The old file stands in where the one that the operator wrote is not seen.
fn replace(
    operator: &mut Operator<'_, '_, '_>,
    path: &str,
    [old, new]: [Option<String>; 2],
    writes: &BTreeSet<usize>,
) {
    let arbiter = operator.pools.iter().any(|pool| pool.name == ARBITER).then_some(ARBITER);
    for pool in [MASTER, WORKER].into_iter().chain(arbiter) {
        let name = config_name(pool);
        let [mut stored, files] =
            [When::Before, When::After].map(|when| operator.files_of(&name, when));
        if let Some(old) = old.clone().filter(|_| !stored.contains_key(path)) {
            stored.insert(path.to_owned(), old);
            let config = operator.config(&name, pool, &stored);
            operator.configs.by_name.entry(name.clone().into()).or_default().before =
                Some(config.into());
        }
        let others = files.into_iter().filter(|(own, _)| own != path);
        let files = map_of(others.chain(new.clone().map(|new| (path.to_owned(), new))));
        let config = operator.config(&name, pool, &files);
        operator.configs.generate(&name, Some(config), writes);
    }
}

fn config_name(pool: &str) -> String {
    format!("99-{pool}-generated-registries")
}

impl<'w> Objects<'w> {
    fn read(world: &World<'w, '_>) -> Self {
        let mut sets = Vec::new();
        for query in query::MIRROR_SETS {
            let kind = Kind::find(query.group, query.kind);
            sets.extend(world.seen(query).into_iter().filter_map(|set| Some((kind?, set))));
        }
        Self { sets, image: world.get(&query::IMAGE, IMAGE_NAME) }
    }

    /// Those that change a spec.
    fn writes(&self) -> BTreeSet<usize> {
        let all = self.sets.iter().map(|(_, set)| set).chain(&self.image);
        let spec = |side: Option<Listed<'w>>| side.map(|object| object.spec.source());
        set_of(all.filter(|it| spec(it.before) != spec(it.after)).filter_map(|it| it.write))
    }

    fn settings(&self, world: &World<'w, '_>, when: When) -> Settings {
        let sets = Vec::from_iter(self.sets.iter().filter_map(|(kind, set)| {
            MirrorSet::parse(*kind, &set.name, set.at(when)?.spec.source())
        }));
        let image = self.image.as_ref().and_then(|image| image.at(when));
        let [sources] = image.map(|image| image.spec).unwrap_or_default().pick(["registrySources"]);
        let sources = RegistrySources::parse(sources.source()).unwrap_or_default();
        let is_restricted = sources.blocked().chain(sources.allowed()).next().is_some();
        let version =
            is_restricted.then(|| world.get(&query::CLUSTER_VERSION, "version")?.before).flatten();
        let release_image =
            version.and_then(|it| it.status.pick(["desired"])[0].pick(["image"])[0].as_str());
        let repository = release_image.as_deref().map(scope::repository_of);

        let release = world.cluster.release();
        let of_image = (World::title(Kind::Image, IMAGE_NAME), sources.soundness(repository));
        let soundness =
            sets.iter().map(|set| (set.to_string(), set.soundness(release))).chain([of_image]);
        let flaws = Vec::from_iter(soundness.filter_map(|(object, soundness)| match soundness {
            Soundness::Flawed(harm, flaw) => Some((harm, format!("in {object}, {flaw}"))),
            Soundness::Sound | Soundness::DependsOnRelease => None,
        }));
        let conflict = conflicts(&sets)
            .first()
            .map(|it| format!("in {}, {}", sets[it.set()], it.problem(&sets)));
        let freezing =
            flaws.iter().find(|(harm, _)| *harm == Harm::Freezes).map(|(_, flaw)| flaw.clone());

        let cuts_off_release = |entry: &String| {
            repository.is_some_and(|own| {
                scope::covers(entry, own) && !sources.leaves_a_mirror(own, &sets)
            })
        };
        let blocked =
            Vec::from_iter(sources.blocked().map(String::from).filter(|it| !cuts_off_release(it)));
        let insecure = Vec::from_iter(sources.insecure().map(String::from));
        let has_registries = !sets.is_empty() || !blocked.is_empty() || sources.has_insecure_list();
        let policy = [set_of(sources.allowed().map(String::from)), set_of(blocked.clone())];
        Settings {
            registries: has_registries.then(|| RegistriesConf::new(&sets, &blocked, &insecure)),
            policy: Some(policy).filter(|lists| lists.iter().any(|list| !list.is_empty())),
            searched: Some(Vec::from_iter(sources.searched().map(String::from)))
                .filter(|it| !it.is_empty()),
            frozen_by: freezing.or(conflict),
            is_stored: flaws.iter().all(|(harm, _)| *harm != Harm::NotStored),
        }
    }
}

impl Settings {
    fn files(&self) -> [(&'static str, Option<String>); 3] {
        [
            (
                REGISTRIES_CONF,
                self.registries.as_ref().map(|it| fingerprinted(REGISTRIES_CONF, it)),
            ),
            (POLICY_JSON, self.policy.as_ref().map(|it| fingerprinted(POLICY_JSON, it))),
            (SEARCH_CONF, self.searched.as_ref().map(|it| fingerprinted(SEARCH_CONF, it))),
        ]
    }
}
