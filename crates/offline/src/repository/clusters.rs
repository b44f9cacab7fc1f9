//! Pairs the two commits' clusters, builds what differs in each, and says what is left in doubt.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::rc::Rc;
use std::sync::Arc;

use super::built::{Builds, Built};
use super::files::{File, Files, Target, below, digest, is_yaml_or_json, parent};
use super::reach::{Contents, Reach, text};
use super::recipe::{Build, Gap, Recipe, Tool};
use super::remote::{Remote, without_secrets};
use super::syncs::{Cluster, Synced};
use super::{ChangedPart, Failure, Grouping, strays, unseen_values};
use crate::{About, Purpose, Unjudged};

/// The base's, and the head's.
pub(super) type Both<T> = [T; 2];
const BASE: usize = 0;
const HEAD: usize = 1;

/// What one cluster gets from each commit.
pub(super) struct Pair {
    pub name: String,
    syncs: Both<Vec<Synced>>,
    /// Its root's folder is gone, and the change gives nothing of it to another.
    has_left: bool,
    /// The path of its root, if it has no destination.
    root: Option<String>,
    /// If its root has moved to what may be another cluster's folder.
    doubt: Option<Unjudged>,
}

/// The clusters for which anything differs. It takes from `loose` the files that a root adopts.
pub(super) fn pairs(
    syncs: Both<Vec<Synced>>,
    files: Both<&Files>,
    loose: &Both<HashMap<&str, File>>,
) -> Vec<Pair> {
    let mut clusters = BTreeMap::<Cluster, Both<Vec<Synced>>>::new();
    for (side, syncs) in syncs.into_iter().enumerate() {
        for synced in syncs {
            clusters.entry(synced.cluster.clone()).or_default()[side].push(synced);
        }
    }
    let with_version = clusters.iter().filter_map(|(cluster, syncs)| match cluster {
        Cluster::OfRoot(path) => {
            let mut inputs = syncs[HEAD].iter().flat_map(|synced| synced.recipe.inputs.values());
            inputs.any(|file| file.blob.has("ClusterVersion")).then(|| path.clone())
        }
        Cluster::Destination(_) => None,
    });
    let with_version = Vec::from_iter(with_version);
    let (mut pairs, mut single) = (Vec::new(), Both::<Vec<Pair>>::default());
    for (cluster, mut syncs) in clusters {
        let only_in = (0..2).find(|side| syncs[1 - side].is_empty());
        syncs.iter_mut().for_each(|side| {
            side.retain(|it| it.recipe.reach.matters() || it.recipe.gaps().next().is_some())
        });
        let root = if let Cluster::OfRoot(path) = &cluster { Some(path.clone()) } else { None };
        let has_left = root
            .as_ref()
            .is_some_and(|path| is_whole_cluster_gone(files[HEAD], path, &with_version));
        let (name, side) = match (cluster, only_in) {
            (Cluster::Destination(name), _) => (name, None),
            (Cluster::OfRoot(path), side) => {
                // A root that something else takes in on the other side neither comes nor goes.
                if let Some(side) = side.filter(|side| is_built_from(files[1 - side], &path)) {
                    syncs[side].retain(|synced| synced.application.is_some());
                }
                let mut roots = syncs.iter().flatten().filter(|it| it.application.is_none());
                let is_named =
                    !roots.any(|root| root.recipe.reach.nodes || !root.recipe.reach.applications);
                let name = files[HEAD].name(&path);
                let name = match name.as_str() {
                    "." if is_named => "in-cluster".into(),
                    _ if is_named => format!("in-cluster ({name})"),
                    _ => name,
                };
                (name, side)
            }
        };
        side.map_or(&mut pairs, |side| &mut single[side]).push(Pair {
            name,
            syncs,
            has_left,
            root,
            doubt: None,
        });
    }
    let [mut gone, new] = single.map(|all| Vec::from_iter(all.into_iter().filter(Pair::differs)));
    for mut pair in new {
        let likeness = gone.iter().map(|old| likeness(&old.syncs[BASE], &pair.syncs[HEAD]));
        match likeness.enumerate().filter(|(_, it)| *it > 0).max_by_key(|(_, it)| *it) {
            Some((index, _)) => {
                let Pair { syncs: [old, _], root, .. } = gone.remove(index);
                let has_nodes =
                    old.iter().any(|it| it.application.is_none() && it.recipe.reach.nodes);
                let paths = root.as_ref().zip(pair.root.as_ref()).filter(|_| has_nodes);
                pair.doubt = paths.and_then(|(old, new)| strays::moved_across(files, [old, new]));
                pair.syncs[BASE] = old;
            }
            None => pair.adopt(&loose[BASE], BASE),
        }
        pairs.push(pair);
    }
    gone.iter_mut().for_each(|pair| pair.adopt(&loose[HEAD], HEAD));
    pairs.extend(gone);
    pairs.retain(Pair::differs);
    if pairs.iter().any(|it| it.changed(HEAD).count() + it.gaps_of(HEAD).count() > 0) {
        pairs.iter_mut().for_each(|pair| pair.has_left = false);
    }
    pairs
}

/// A sync that fails prunes nothing, so it matters as much as what it gave before.
pub(super) fn keep_what_breaks([base, head]: &mut Both<Vec<Synced>>) {
    for Synced { cluster, application, recipe } in head {
        if recipe.fault.is_none() {
            continue;
        }
        for old in base.iter().filter(|it| it.cluster == *cluster && it.application == *application)
        {
            let broken = Rc::make_mut(recipe);
            broken.reach |= old.recipe.reach;
            broken.rewrites_applications |= old.recipe.reach.applications;
        }
    }
}

/// If the change breaks what lists one side's Applications, those that are missing there are not
/// known to come or go. What is broken is reported instead.
pub(super) fn drop_unseen_applications(
    syncs: &mut Both<Vec<Synced>>,
    builds: &Builds,
    purpose: Purpose,
) {
    for side in [HEAD, BASE] {
        let others = HashSet::<_>::from_iter(syncs[1 - side].iter().map(|it| it.recipe.id()));
        let is_broken = |Synced { recipe, .. }: &Synced| {
            let output = recipe.build.as_ref().and_then(|build| builds.get(build));
            let fails = recipe.reach.applications
                && recipe.rewrites_applications
                && (recipe.fault.is_some() || output.is_some_and(Result::is_err))
                && (side == HEAD || purpose == Purpose::Plan);
            let gaps = || syncs[BASE].iter().flat_map(|it| it.recipe.gaps());
            let is_new = |gap: &Gap| gaps().all(|old| old.digest != gap.digest);
            let is_unreadable =
                side == HEAD && recipe.gaps().any(|gap| !gap.counts_when_gone && is_new(gap));
            is_unreadable || (fails && !others.contains(&recipe.id()))
        };
        if syncs[side].iter().any(is_broken) {
            let seen = HashSet::<_>::from_iter(syncs[side].iter().map(|it| it.application.clone()));
            syncs[1 - side].retain(|it| it.application.is_none() || seen.contains(&it.application));
        }
    }
}

/// In `clusters/east/updates`, the rest of `east` may stay. No other root there then has a ClusterVersion.
fn is_whole_cluster_gone(head: &Files, folder: &str, roots_with_version: &[String]) -> bool {
    let above = parent(folder);
    matches!(head.resolve("", folder), Target::Nothing) && {
        let is_beside = |path: &str| is_yaml_or_json(path) && below(path, above).is_some();
        parent(above).is_empty()
            || !head.all().any(|(path, _)| is_beside(path))
            || roots_with_version.iter().any(|root| below(root, above).is_some())
    }
}

fn is_built_from(files: &Files, path: &str) -> bool {
    let has = |name: &str| matches!(files.resolve(path, name), Target::File(_));
    crate::manifests::KUSTOMIZATIONS.into_iter().chain([super::helm::CHART]).any(has)
}

/// Above zero if one is the other, moved. Applications that differ at all are another cluster's.
fn likeness(old: &[Synced], new: &[Synced]) -> usize {
    let inputs = |syncs: &[Synced]| -> BTreeSet<_> {
        let files = syncs.iter().flat_map(|it| it.recipe.inputs.values());
        let names =
            files.map(|file| (file.blob.digest, super::files::file_name(&file.path).to_owned()));
        let gaps =
            syncs.iter().flat_map(|it| it.recipe.gaps()).map(|gap| (gap.digest, String::new()));
        names.chain(gaps).collect()
    };
    let ids = |syncs: &[Synced]| -> BTreeSet<_> {
        let synced = syncs.iter().filter(|it| it.application.is_some() && it.recipe.reach.nodes);
        synced.map(|it| it.recipe.id()).collect()
    };
    if old.iter().chain(new).any(|synced| synced.application.is_some()) {
        let has_both = [old, new].iter().all(|side| side.iter().any(|it| it.application.is_some()));
        return usize::from(has_both && ids(old) == ids(new));
    }
    let (old, new) = (inputs(old), inputs(new));
    let names =
        HashSet::<_>::from_iter(old.iter().map(|(_, name)| name).filter(|it| !it.is_empty()));
    let digests = HashSet::<_>::from_iter(old.iter().map(|(digest, _)| digest));
    new.iter()
        .map(|(digest, name)| {
            2 * usize::from(digests.contains(digest)) + usize::from(names.contains(name))
        })
        .sum()
}

impl Pair {
    /// Files that were loose on one side, and that a root lists on the other, stay as they were.
    fn adopt(&mut self, loose: &HashMap<&str, File>, side: usize) {
        let Some(root) = self.syncs[1 - side].iter().find(|it| it.application.is_none()) else {
            return;
        };
        let mut recipe = Recipe::named(&self.name);
        let files = root.recipe.inputs.values().filter_map(|file| loose.get(&*file.path));
        files.for_each(|file| recipe.add_input(file, Reach::NODES));
        let adopted = Synced { recipe: Rc::new(recipe), ..root.clone() };
        self.syncs[side].push(adopted);
    }

    fn differs(&self) -> bool {
        (0..2).any(|side| self.changed(side).next().is_some())
            || self.gaps().next().is_some()
            || self.doubt.is_some()
    }

    /// Those of one side that the other lacks.
    fn changed(&self, side: usize) -> impl Iterator<Item = &Synced> {
        let key = |synced: &Synced| synced.recipe.id();
        let mut others = HashMap::<u64, usize>::new();
        self.syncs[1 - side].iter().for_each(|other| *others.entry(key(other)).or_default() += 1);
        self.syncs[side].iter().filter(move |synced| {
            let count = others.entry(key(synced)).or_default();
            let is_new = std::mem::replace(count, count.saturating_sub(1)) == 0;
            let Recipe { reach, rewrites_applications, .. } = *synced.recipe;
            is_new && (reach.nodes || (reach.applications && rewrites_applications))
        })
    }

    /// The gaps that the change bears on, the head's first.
    fn gaps(&self) -> impl Iterator<Item = &Gap> {
        self.gaps_of(HEAD).chain(self.gaps_of(BASE))
    }

    fn gaps_of(&self, side: usize) -> impl Iterator<Item = &Gap> {
        let all = |side: usize| self.syncs[side].iter().flat_map(|synced| synced.recipe.gaps());
        let same = HashSet::<_>::from_iter(all(1 - side).map(|gap| (gap.setting, gap.digest)));
        let settings = HashSet::<_>::from_iter(all(1 - side).filter_map(|gap| gap.setting));
        all(side).filter(move |gap| {
            !same.contains(&(gap.setting, gap.digest))
                && gap.setting.is_none_or(|setting| settings.contains(&setting))
                && (side == HEAD || gap.counts_when_gone)
        })
    }

    /// What only one side shows may be in what only the other leaves out, so it is no evidence.
    fn drop_what_may_be_hidden(&self, built: &mut Both<Vec<(&Synced, Vec<Built>)>>) {
        let has_gap = |side| self.gaps_of(side).any(|gap| gap.setting.is_none());
        let Some(hidden) =
            [BASE, HEAD].into_iter().find(|side| has_gap(*side) && !has_gap(1 - side))
        else {
            return;
        };
        let objects =
            built[hidden].iter().flat_map(|(_, all)| all).flat_map(|it| it.objects.iter());
        let shown = HashSet::<_>::from_iter(objects.map(|it| digest(&identity(it))));
        for (_, manifests) in &mut built[1 - hidden] {
            manifests
                .retain(|it| it.objects.iter().any(|it| shown.contains(&digest(&identity(it)))));
        }
    }

    /// Those that would close a gap in doubt, or that a changed recipe leaves out.
    pub fn remotes(&self) -> impl Iterator<Item = &Remote> {
        let changed = (0..2).flat_map(|side| self.changed(side)).flat_map(|it| it.recipe.gaps());
        self.gaps().chain(changed).filter_map(|gap| gap.remote.as_ref())
    }

    pub fn changed_builds(&self, side: usize) -> impl Iterator<Item = &Arc<Build>> {
        self.changed(side).filter_map(|it| it.recipe.runnable())
    }

    /// The rest of the cluster, which decides what an edit does to it.
    pub fn other_builds(&self) -> impl Iterator<Item = &Arc<Build>> {
        let matter = self.syncs[HEAD].iter().filter(|synced| synced.recipe.reach.nodes);
        matter.filter_map(|synced| synced.recipe.runnable())
    }

    /// Whether the changed recipes give the same objects on both sides.
    pub fn builds_agree(&self, builds: &Builds, contents: &Contents<'_>) -> bool {
        let [old, new] = [BASE, HEAD].map(|side| {
            let built =
                self.changed(side).filter_map(|it| builds.manifests(&it.recipe, contents).ok());
            let mut digests = Vec::from_iter(built.flatten().map(|built| built.digest()));
            digests.sort_unstable();
            digests
        });
        old == new
    }

    /// With its folder gone, a sync fails and prunes nothing. The ClusterVersion shows that the
    /// folder was a whole cluster's, and no part that something unseen takes in.
    fn is_retired(&self, builds: &Builds, contents: &Contents<'_>) -> bool {
        let built = self.changed(BASE).filter_map(|it| builds.manifests(&it.recipe, contents).ok());
        self.has_left && built.flatten().any(|built| is_version(&built))
    }

    /// One part, or one for each Application if they cannot all be for one cluster.
    pub fn parts(
        &self,
        builds: &Builds,
        contents: &Contents<'_>,
        purpose: Purpose,
    ) -> Vec<ChangedPart> {
        if self.is_retired(builds, contents) {
            return Vec::new();
        }
        let mut unjudged =
            Vec::from_iter(self.gaps().map(|gap| &gap.doubt).chain(&self.doubt).cloned());
        let mut failed = HashSet::new();
        for side in [HEAD, BASE] {
            for synced in self.changed(side) {
                let Err(failure) = builds.manifests(&synced.recipe, contents) else { continue };
                // A change that repairs a build can be checked, though nothing shows what it was.
                if (side == HEAD || purpose == Purpose::Plan) && failed.insert(&synced.application)
                {
                    unjudged.push(failure.to_unjudged(&synced.recipe.name, side));
                }
            }
        }
        let agree = self.builds_agree(builds, contents);
        let mut built = [BASE, HEAD].map(|side| {
            let syncs = self.syncs[side].iter().filter(|it| !agree && it.recipe.reach.nodes);
            let syncs = syncs.filter(|it| !failed.contains(&it.application));
            Vec::from_iter(
                syncs.filter_map(|it| Some((it, builds.manifests(&it.recipe, contents).ok()?))),
            )
        });
        self.drop_what_may_be_hidden(&mut built);
        if self.syncs[HEAD].iter().all(|it| it.recipe.inputs.is_empty() && !it.recipe.reach.nodes) {
            // Nobody deletes the ClusterVersion of a cluster that leaves the repository.
            built[BASE]
                .iter_mut()
                .for_each(|(_, manifests)| manifests.retain(|it| !is_version(it)));
        }
        if failed.is_empty() {
            unjudged.extend(self.unproved_templates(builds, contents));
        }

        let is_one_cluster = built.iter().all(|side| has_no_object_twice(side));
        let mut parts =
            BTreeMap::from([(None, ChangedPart::new(&self.name, Grouping::OneCluster))]);
        for (side, built) in built.iter().enumerate() {
            for (synced, manifests) in built {
                let own = synced.application.as_ref().filter(|_| !is_one_cluster);
                let part = parts.entry(own).or_insert_with(|| {
                    let name = format!("{} ({})", self.name, own.map_or("", String::as_str));
                    ChangedPart::new(&name, Grouping::OneCluster)
                });
                let sources = manifests.iter().map(|built| built.source(&synced.recipe, contents));
                [&mut part.base, &mut part.head][side].extend(sources);
            }
        }
        let mut seen = HashSet::new();
        unjudged.retain(|it| seen.insert((it.subject.clone(), it.reason.clone())));
        parts.entry(None).and_modify(|part| part.unjudged = unjudged);
        parts.into_values().filter(|part| !part.is_empty()).collect()
    }

    fn unproved_templates(&self, builds: &Builds, contents: &Contents<'_>) -> Vec<Unjudged> {
        let is_unnamed_chart = |it: &&Synced| {
            it.application.is_none()
                && it.recipe.build.as_ref().is_some_and(|it| it.tool == Tool::Helm)
        };
        let [Some(old), Some(new)] =
            [BASE, HEAD].map(|side| self.changed(side).find(is_unnamed_chart))
        else {
            return Vec::new();
        };
        let output = builds.manifests(&new.recipe, contents).unwrap_or_default();
        unseen_values::unproved_templates([&old.recipe, &new.recipe], &output, contents)
    }
}

fn is_version(built: &Built) -> bool {
    matches!(&*built.objects, [only] if only["kind"] == "ClusterVersion")
}

fn identity(object: &serde_json::Value) -> [&str; 3] {
    [&object["kind"], &object["metadata"]["namespace"], &object["metadata"]["name"]].map(text)
}

fn has_no_object_twice(built: &[(&Synced, Vec<Built>)]) -> bool {
    let mut owners = HashMap::new();
    built.iter().all(|(synced, manifests)| {
        manifests.iter().flat_map(|built| built.objects.iter()).all(|object| {
            let identity = identity(object);
            identity[2].is_empty()
                || *owners.entry(identity).or_insert(&synced.application) == &synced.application
        })
    })
}

impl Failure {
    fn to_unjudged(&self, file: &str, side: usize) -> Unjudged {
        let (reason, remedy) = match self {
            Self::NoTool(tool) => (
                format!("it must be built with {}", tool.programs()),
                format!("Put {} on the path.", tool.programs()),
            ),
            Self::Failed(error) if side == BASE => (
                format!("the base commit's build fails: {}", without_secrets(error)),
                "Plan against a dump of the cluster, which shows what it has.".into(),
            ),
            Self::Failed(error) => {
                (format!("its build fails: {}", without_secrets(error)), "Repair it.".into())
            }
        };
        let is_repair = side == BASE && matches!(self, Self::Failed(_));
        let about = if is_repair { About::Input } else { About::Build };
        Unjudged { about, ..Gap::new(file, reason, &remedy, ()).doubt }
    }
}
