//! What each cluster would get from two commits of a repository.
//!
//! A changed file is harmless only if that is proved: no recipe that can reach a kind that matters
//! reads it, or both builds agree. Whatever is left is [`Unjudged`]. The caller runs the tools.

mod application;
mod application_set;
mod built;
mod butane;
mod clusters;
mod commit;
mod files;
mod fleet;
mod helm;
mod kustomize;
mod plugins;
mod reach;
mod recipe;
mod remote;
mod strays;
mod syncs;
mod unseen_values;

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

pub use self::files::{Blob, Files, Item, Mode, Unavailable};
pub use self::recipe::{Build, Tool};
pub use self::remote::Remote;

use self::built::Builds;
use self::clusters::{Both, Pair};
use self::commit::{Commit, MAX_DEPTH};
use self::files::{File, ancestors, below, digest, file_name, is_yaml_or_json, parent};
use self::fleet::Fleet;
use self::reach::{Contents, Reach};
use self::remote::Fetched;
use self::syncs::{Roots, Synced};
use crate::manifests::KUSTOMIZATIONS;
use crate::{Change, InputError, Part, Source, Unjudged};

/// Runs the programs, and contacts the addresses.
pub trait Tools {
    /// The output of each, in their order.
    fn build(&self, builds: &[&Build]) -> Vec<Result<Vec<u8>, Failure>>;

    /// The files of each, in their order. It gives none if no address may be contacted.
    fn fetch(&self, remotes: &[&Remote]) -> Vec<Result<Files, String>>;
}

#[derive(Clone, Debug)]
pub enum Failure {
    /// It is not on the path.
    NoTool(Tool),
    /// With the tool's error.
    Failed(String),
}

pub struct Options<'a> {
    /// An empty change, for its purpose and its settings.
    pub change: &'a Change,
    /// How to read the base's manifests that nothing builds.
    pub loose_base: Part,
    /// The folders and files to judge, by their paths from the top. What they lead to is judged too.
    pub scope: &'a [String],
    /// Such a path is judged only as a part of something else.
    pub is_ignored: &'a dyn Fn(&str) -> bool,
}

impl Options<'_> {
    fn covers(&self, path: &str) -> bool {
        self.scope.iter().any(|scope| below(path, scope).is_some())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Grouping {
    OneCluster,
    /// Nothing says where they go, so each folder may be another cluster's.
    ByFolder,
}

/// The manifests of a cluster that the change may bear on, before it and after it.
#[derive(Debug)]
pub struct ChangedPart {
    /// Its Application's destination, or its folder.
    pub name: String,
    grouping: Grouping,
    /// How the base is to be read, if there is one.
    base_part: Option<Part>,
    base: Vec<Result<Source, InputError>>,
    head: Vec<Result<Source, InputError>>,
    /// The PolicyGenerators that say how those are used, in the base and in the head.
    generators: [Vec<Source>; 2],
    unjudged: Vec<Unjudged>,
}

impl ChangedPart {
    fn new(name: &str, grouping: Grouping) -> Self {
        let (base, head, generators, unjudged) = Default::default();
        Self {
            name: name.into(),
            grouping,
            base_part: Some(Part::Base),
            base,
            head,
            generators,
            unjudged,
        }
    }

    /// As a change that starts from `empty`, with what is wrong with its files.
    pub fn read(self, empty: &Change) -> (Change, Vec<InputError>) {
        let (mut change, mut errors) = (empty.clone().of_a_repository(), Vec::new());
        if self.grouping == Grouping::OneCluster {
            change = change.for_one_cluster();
        }
        if let Some(part) = self.base_part {
            errors = change.read(part, self.base, &self.generators[0]);
        }
        errors.extend(change.read(Part::Applied, self.head, &self.generators[1]));
        self.unjudged.into_iter().for_each(|part| change.leave_unjudged(part));
        (change, errors)
    }

    fn is_empty(&self) -> bool {
        self.base.is_empty() && self.head.is_empty() && self.unjudged.is_empty()
    }
}

/// Whether a file shows that its folder holds more than manifests to apply as they are.
pub fn needs_building(path: &str, text: &[u8]) -> bool {
    let has = |word: &str| memchr::memmem::find(text, word.as_bytes()).is_some();
    let signs =
        ["argoproj.io/v1alpha1", ".fluxcd.io/", crate::prefilter::POLICY_GENERATOR, "variant:"];
    let is_template = || has("openshift.io/") && (has("{{") || has("${"));
    KUSTOMIZATIONS.contains(&file_name(path))
        || file_name(path) == helm::CHART
        || files::has_extension(path, &["bu", "butane"])
        || files::has_extension(path, &syncs::TEMPLATES)
        || ((signs.into_iter().any(has) || is_template()) && !has("resourceVersion"))
}

/// The parts that the change from `base` to `head` may bear on. With no base, all is new.
pub fn compare(
    base: Option<&Files>,
    head: &Files,
    options: &Options<'_>,
    tools: &dyn Tools,
) -> Vec<ChangedPart> {
    let nothing = Files::default();
    let (has_base, base) = (base.is_some(), base.unwrap_or(&nothing));
    let files = [base, head];
    let paths =
        base.items.keys().chain(head.items.keys().filter(|it| !base.items.contains_key(*it)));
    let differs =
        |path: &&String| base.items.get(*path).map(digest) != head.items.get(*path).map(digest);
    let changed = BTreeSet::from_iter(paths.filter(differs).map(String::as_str));
    if changed.is_empty() {
        return Vec::new();
    }
    let blobs = changed.iter().flat_map(|path| files.map(|files| files.file("", path))).flatten();
    let contents =
        Contents::new(&options.change.settings, blobs.map(|file| file.blob.digest).collect());
    let mut comparison = Comparison { changed, options, tools, builds: Builds::default() };
    let (mut fetched, mut rounds) = (Fetched::new(), 0..MAX_DEPTH);
    loop {
        let commits = files.map(|files| Commit::new(files, &contents, &fetched));
        let roots = commits.each_ref().map(|commit| Roots::find(commit, options));
        let Some((pairs, loose)) = comparison.pairs(&roots) else { continue };
        let wanted = pairs.iter().flat_map(Pair::remotes).filter(|it| !fetched.contains_key(it));
        let wanted = Vec::from_iter(BTreeSet::from_iter(wanted));
        let got = if rounds.next().is_some() { tools.fetch(&wanted) } else { Vec::new() };
        if got.is_empty() {
            let mut parts = comparison.build(&pairs, &contents);
            parts.extend(comparison.loose_part(&roots, loose, &parts));
            return parts
                .into_iter()
                .map(|part| ChangedPart { base_part: part.base_part.filter(|_| has_base), ..part })
                .collect();
        }
        let got = Vec::from_iter(wanted.into_iter().cloned().zip(got));
        fetched.extend(got);
    }
}

struct Comparison<'a> {
    changed: BTreeSet<&'a str>,
    options: &'a Options<'a>,
    tools: &'a dyn Tools,
    builds: Builds,
}

type Loose<'a> = Both<HashMap<&'a str, File>>;

impl Comparison<'_> {
    /// Applications that only a build shows are looked for only if the change could reach one.
    /// `None` if a chart has shown more than its text names, so that the recipes are out of date.
    fn pairs<'a>(&mut self, roots: &Both<Roots<'_, 'a>>) -> Option<(Vec<Pair>, Loose<'a>)> {
        let files = roots.each_ref().map(|roots| roots.commit.files);
        let mut is_proved_harmless = self.changed.iter().all(|path| is_no_ones_input(roots, path));
        loop {
            let mut syncs = [0, 1].map(|side| roots[side].syncs(&self.builds, files[1 - side]));
            let loose = [0, 1].map(|side| roots[side].loose(&syncs[side]));
            let mut all = syncs.each_mut().map(|syncs| std::mem::take(&mut syncs.all));
            if self.reveals_more(&all, roots[1].commit.contents) {
                return None;
            }
            clusters::keep_what_breaks(&mut all);
            clusters::drop_unseen_applications(
                &mut all,
                &self.builds,
                self.options.change.purpose(),
            );
            let pairs = clusters::pairs(all, files, &loose);
            is_proved_harmless &= pairs.is_empty()
                && !loose.iter().any(|loose| self.changed.iter().any(|it| loose.contains_key(it)));
            if is_proved_harmless || syncs.iter().all(|syncs| syncs.wanted.is_empty()) {
                return Some((pairs, loose));
            }
            self.builds.run(self.tools, syncs.iter().flat_map(|syncs| &syncs.wanted));
        }
    }

    /// Builds each changed chart that seems harmless. If that fails, its text has to be believed.
    fn reveals_more(&mut self, syncs: &Both<Vec<Synced>>, contents: &Contents<'_>) -> bool {
        let charts = syncs.each_ref().map(|side| {
            BTreeMap::from_iter(side.iter().flat_map(|Synced { cluster, recipe, .. }| {
                recipe.unproved.iter().map(move |(id, build)| ((cluster, id), build))
            }))
        });
        let changed = Vec::from_iter([0, 1].into_iter().flat_map(|side| {
            let others = &charts[1 - side];
            charts[side].iter().filter(|(key, _)| !others.contains_key(key)).map(|(_, it)| *it)
        }));
        self.builds.run(self.tools, changed.iter().copied());
        let known = contents.revealed.borrow().len();
        for build in changed {
            let reach = match self.builds.get(build) {
                Some(Ok(output)) => contents.parsed_from(output),
                Some(Err(Failure::NoTool(_))) => Reach::NODES,
                Some(Err(Failure::Failed(_))) | None => continue,
            };
            contents.revealed.borrow_mut().extend(reach.matters().then_some((build.id, reach)));
        }
        contents.revealed.borrow().len() > known
    }

    fn build(&mut self, pairs: &[Pair], contents: &Contents<'_>) -> Vec<ChangedPart> {
        self.builds.run(self.tools, pairs.iter().flat_map(Pair::changed_builds));
        let edited =
            Vec::from_iter(pairs.iter().filter(|it| !it.builds_agree(&self.builds, contents)));
        self.builds.run(self.tools, edited.into_iter().flat_map(Pair::other_builds));
        let parts =
            pairs.iter().map(|it| it.parts(&self.builds, contents, self.options.change.purpose()));
        parts.flatten().collect()
    }

    /// The manifests that nothing builds, and the changed files that may be read in secret.
    fn loose_part(
        &self,
        roots: &Both<Roots<'_, '_>>,
        mut loose: Loose<'_>,
        built: &[ChangedPart],
    ) -> Option<ChangedPart> {
        let (sides, mut doubts) = (roots.each_ref(), Vec::new());
        let files = sides.map(|roots| roots.commit.files);
        // One that a recipe reads on the other side is judged there.
        for side in 0..2 {
            let is_taken = |path: &str| {
                let matters = |file: File| roots[side].commit.contents.held_in(&file.blob).nodes;
                !loose[1 - side].contains_key(path)
                    && files[1 - side].file("", path).is_some_and(matters)
            };
            for path in
                BTreeSet::from_iter(loose[side].keys().copied().filter(|path| is_taken(path)))
            {
                loose[side].remove(path);
                doubts.extend(strays::left_unlisted(sides, path).map(|doubt| (path, doubt)));
            }
        }
        let judged = self.changed.iter().copied();
        let judged = Vec::from_iter(
            judged.filter(|it| self.options.covers(it) && !(self.options.is_ignored)(it)),
        );
        doubts.extend(
            judged.iter().filter_map(|path| Some((*path, strays::doubt(sides, &loose[1], path)?))),
        );
        let blob = |side: usize, path: &str| loose[side].get(path).map(|file| file.blob.digest);
        let edited = loose.iter().flat_map(HashMap::keys).filter(|it| blob(0, it) != blob(1, it));
        let edited = BTreeSet::from_iter(edited.copied());
        let gone = edited.iter().filter(|path| blob(1, path).is_none());
        let gone = HashMap::<_, _>::from_iter(gone.map(|path| (blob(0, path), *path)));
        doubts.extend(edited.iter().filter(|path| blob(0, path).is_none()).filter_map(|path| {
            Some((*path, strays::moved_across(files, [gone.get(&blob(1, path))?, path])?))
        }));
        let placing = judged.iter().filter(|path| {
            files.iter().any(|side| side.file("", path).is_some_and(|it| Fleet::may_depend_on(&it)))
        });
        let placing = Vec::from_iter(placing.copied());
        let fleet = (!placing.is_empty()).then(|| Fleet::of(sides.map(|roots| roots.commit)));
        if let Some(fleet) = &fleet {
            let sources =
                built.iter().flat_map(|part| part.head.iter().flatten().map(Source::name));
            let mut planned = HashSet::from_iter(sources);
            if placing.iter().all(|path| edited.contains(path)) {
                planned.extend(loose[1].values().map(|file| &*file.name));
            }
            doubts.extend(fleet.widened(&planned));
            doubts.extend(
                placing.iter().filter_map(|path| {
                    Some((*path, fleet.joined(sides.map(|it| it.commit), path)?))
                }),
            );
        }
        let (mut touched, unjudged): (Vec<_>, Vec<_>) = doubts.into_iter().unzip();
        touched.extend(&edited);
        let shared = |folder: &&str| touched.iter().all(|path| below(path, folder).is_some());
        let folder = ancestors(touched.first()?).find(shared).unwrap_or_default();
        let mut part = ChangedPart {
            unjudged,
            base_part: Some(self.options.loose_base),
            ..ChangedPart::new(&files[1].name(folder), Grouping::ByFolder)
        };
        if !edited.is_empty() {
            [part.base, part.head] = loose.map(|loose| {
                let sorted = BTreeMap::from_iter(loose).into_iter();
                sorted.map(|(path, file)| Ok(file.source()?.at(path))).collect()
            });
            part.generators = roots.each_ref().map(|Roots { commit, .. }| {
                let read = BTreeSet::from_iter(commit.generated_from.borrow().iter().cloned());
                let files = read.iter().filter_map(|path| commit.files.file("", path));
                let generators =
                    files.filter(|file| file.blob.has(crate::prefilter::POLICY_GENERATOR));
                generators.filter_map(|file| file.source().ok()).collect()
            });
        }
        Some(part)
    }
}

/// Whether no Application could make the file matter, as values, as a chart or as a component.
fn is_no_ones_input(roots: &Both<Roots<'_, '_>>, path: &str) -> bool {
    roots.iter().all(|Roots { commit, charts, .. }| {
        let Some(file) = commit.files.file("", path) else {
            return !commit.files.items.contains_key(path);
        };
        let documents = || commit.contents.documents(&file.blob);
        let is_object =
            |it: &serde_json::Value| it["kind"].is_string() && it["kind"] != "Component";
        let is_in_component = ancestors(path).any(|folder| {
            let own = kustomize::file_in(commit.files, folder);
            own.is_some_and(|own| own.blob.has("Component"))
                && !commit.included.borrow().contains(folder)
        });
        let is_kustomization = KUSTOMIZATIONS.contains(&file_name(path)) && !is_in_component;
        !is_in_component
            && !charts.iter().any(|chart| below(parent(path), chart).is_some())
            && (is_kustomization || !is_yaml_or_json(path) || documents().iter().all(is_object))
    })
}
