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
mod hub_data;
mod kustomize;
mod loose;
mod plugins;
mod reach;
mod recipe;
mod remote;
mod strays;
mod syncs;
mod unseen_values;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

pub use self::files::{Blob, Files, Item, Mode, Unavailable};
pub use self::recipe::{Build, Tool};
pub use self::remote::Remote;

use self::built::Builds;
use self::clusters::{Both, Pair};
use self::commit::{Commit, MAX_DEPTH};
use self::files::{File, ancestors, below, digest, file_name, is_yaml_or_json, parent};
use self::loose::Loose;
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
    let (builds, differing) = Default::default();
    let mut comparison = Comparison { changed, options, tools, builds, differing };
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
            let built = loose::Built { parts: &parts, outputs: comparison.differing_outputs() };
            parts.extend(loose::part(
                roots.each_ref(),
                loose,
                &comparison.changed,
                &built,
                options,
            ));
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
    /// By id, those that only one side has.
    differing: Both<BTreeMap<u64, Arc<Build>>>,
}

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
        let mut changed = Vec::new();
        for (side, differing) in self.differing.iter_mut().enumerate() {
            let own = charts[side].iter().filter(|(key, _)| !charts[1 - side].contains_key(key));
            differing.extend(own.clone().map(|(_, build)| (build.id, Arc::clone(build))));
            changed.extend(own.map(|(_, build)| *build));
        }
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
        for (side, differing) in self.differing.iter_mut().enumerate() {
            let builds = pairs.iter().flat_map(|pair| pair.changed_builds(side));
            differing.extend(builds.map(|build| (build.id, Arc::clone(build))));
        }
        self.builds.run(self.tools, self.differing.iter().flat_map(BTreeMap::values));
        let edited =
            Vec::from_iter(pairs.iter().filter(|it| !it.builds_agree(&self.builds, contents)));
        self.builds.run(self.tools, edited.into_iter().flat_map(Pair::other_builds));
        let parts =
            pairs.iter().map(|it| it.parts(&self.builds, contents, self.options.change.purpose()));
        parts.flatten().collect()
    }

    /// Each as a file, which is named for what was built.
    fn differing_outputs(&self) -> Both<Vec<File>> {
        let output = |build: &Arc<Build>| {
            let blob = Arc::clone(self.builds.get(build)?.as_ref().ok()?);
            Some(File { path: build.name.clone(), name: build.name.clone(), blob })
        };
        self.differing.each_ref().map(|side| side.values().filter_map(output).collect())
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
