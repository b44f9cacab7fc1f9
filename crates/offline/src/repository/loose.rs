//! The part of a change that no build shows: the manifests that nothing takes in, and the changed
//! files that may be read in secret.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use super::clusters::Both;
use super::files::{File, ancestors, below};
use super::fleet::{self, Fleet};
use super::syncs::Roots;
use super::{ChangedPart, Grouping, Options, hub_data, strays};
use crate::prefilter::POLICY_GENERATOR;
use crate::{Source, Unjudged};

/// By path, on each side.
pub(super) type Loose<'a> = Both<HashMap<&'a str, File>>;
/// With the path of the file that it is about.
type Doubt = (String, Unjudged);

/// What the builds have shown of the change.
pub(super) struct Built<'p> {
    pub parts: &'p [ChangedPart],
    /// Those of the builds that only one side has.
    pub outputs: Both<Vec<File>>,
}

pub(super) fn part(
    sides: Both<&Roots<'_, '_>>,
    mut loose: Loose<'_>,
    changed: &BTreeSet<&str>,
    built: &Built<'_>,
    options: &Options<'_>,
) -> Option<ChangedPart> {
    let mut doubts = leave_to_recipes(sides, &mut loose);
    let is_judged = |path: &&str| options.covers(path) && !(options.is_ignored)(path);
    let judged = Vec::from_iter(changed.iter().copied().filter(is_judged));
    let blob = |side: usize, path: &str| loose[side].get(path).map(|file| file.blob.digest);
    let edited = loose.iter().flat_map(HashMap::keys).filter(|it| blob(0, it) != blob(1, it));
    let edited = BTreeSet::from_iter(edited.copied());
    let stray = |path: &&str| Some((path.to_string(), strays::doubt(sides, &loose[1], path)?));
    doubts.extend(judged.iter().filter_map(stray));
    doubts.extend(hub_data::doubts(sides.map(|side| side.commit), &judged, &built.outputs));
    doubts.extend(moves(sides, &loose, &edited));
    doubts.extend(placements(sides, &loose, &judged, built));
    let mut seen = BTreeSet::new();
    doubts.retain(|doubt| seen.insert(doubt.clone()));

    let touched =
        Vec::from_iter(doubts.iter().map(|(path, _)| &**path).chain(edited.iter().copied()));
    let shared = |folder: &&str| touched.iter().all(|path| below(path, folder).is_some());
    let name =
        sides[1].commit.files.name(ancestors(touched.first()?).find(shared).unwrap_or_default());
    let mut part = ChangedPart {
        unjudged: doubts.into_iter().map(|(_, doubt)| doubt).collect(),
        base_part: Some(options.loose_base),
        ..ChangedPart::new(&name, Grouping::ByFolder)
    };
    if !edited.is_empty() {
        [part.base, part.head] = loose.map(|loose| {
            let sorted = BTreeMap::from_iter(loose).into_iter();
            sorted.map(|(path, file)| Ok(file.source()?.at(path))).collect()
        });
        part.generators = sides.map(|Roots { commit, .. }| {
            let read = BTreeSet::from_iter(commit.generated_from.borrow().iter().cloned());
            let files = read.iter().filter_map(|path| commit.files.file("", path));
            let generators = files.filter(|file| file.blob.has(POLICY_GENERATOR));
            generators.filter_map(|file| file.source().ok()).collect()
        });
    }
    Some(part)
}

/// Takes out each file that a recipe reads on the other side, since it is judged there.
fn leave_to_recipes(sides: Both<&Roots<'_, '_>>, loose: &mut Loose<'_>) -> Vec<Doubt> {
    let mut doubts = Vec::new();
    for side in 0..2 {
        let other = sides[1 - side].commit;
        let is_taken = |path: &&str| {
            let matters = |file: File| other.contents.held_in(&file.blob).nodes;
            !loose[1 - side].contains_key(path) && other.files.file("", path).is_some_and(matters)
        };
        for path in BTreeSet::from_iter(loose[side].keys().copied().filter(is_taken)) {
            loose[side].remove(path);
            doubts.extend(strays::left_unlisted(sides, path).map(|doubt| (path.to_owned(), doubt)));
        }
    }
    doubts
}

fn moves(sides: Both<&Roots<'_, '_>>, loose: &Loose<'_>, edited: &BTreeSet<&str>) -> Vec<Doubt> {
    let only_on = |side: usize| {
        let paths = edited.iter().filter(move |path| !loose[1 - side].contains_key(**path));
        paths.filter_map(move |path| Some((loose[side].get(path)?.blob.digest, *path)))
    };
    let (gone, files) =
        (HashMap::<_, _>::from_iter(only_on(0)), sides.map(|side| side.commit.files));
    let doubts = only_on(1).filter_map(|(contents, path)| {
        Some((path.to_owned(), strays::moved_across(files, [gone.get(&contents)?, path])?))
    });
    doubts.collect()
}

fn placements(
    sides: Both<&Roots<'_, '_>>,
    loose: &Loose<'_>,
    changed: &[&str],
    built: &Built<'_>,
) -> Vec<Doubt> {
    let commits = sides.map(|side| side.commit);
    let may_place = |path: &&&str| {
        commits.iter().filter_map(|it| it.files.file("", path)).any(|file| fleet::may_place(&file))
    };
    let placing = Vec::from_iter(changed.iter().filter(may_place));
    let is_built = built.outputs.iter().flatten().any(fleet::may_place);
    if placing.is_empty() && !is_built {
        return Vec::new();
    }
    let sources = built.parts.iter().flat_map(|part| part.head.iter().flatten());
    let mut planned = HashSet::from_iter(sources.map(Source::name));
    if !is_built && placing.iter().all(|path| loose.iter().any(|side| side.contains_key(**path))) {
        planned.extend(loose[1].values().map(|file| &*file.name));
    }
    let is_synced =
        |path: &str| loose[1].contains_key(path) || commits[1].read.borrow().contains(path);
    Fleet::of(commits, &built.outputs, &is_synced).doubts(&planned)
}
