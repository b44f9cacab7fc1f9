//! Finds what a commit syncs, and to which cluster.
//!
//! A root is a kustomization, a chart or a file that nothing else in the repository takes in.
//! Applications are followed from each root. A root that they lead to is then no longer one.

use std::collections::{BTreeSet, HashMap, HashSet, VecDeque};
use std::rc::Rc;
use std::sync::Arc;

use super::built::Builds;
use super::commit::{Commit, MAX_DEPTH};
use super::files::{
    File, Files, ancestors, below, file_name, has_extension, is_yaml_or_json, parent,
};
use super::helm::{self, Release};
use super::reach::{Reach, is_misspelt_application};
use super::recipe::{Build, Gap, Recipe};
use super::{Options, application, butane, kustomize, plugins};
use crate::manifests::KUSTOMIZATIONS;
use crate::prefilter::POLICY_GENERATOR;
use crate::read;

/// How many sources one root may lead to. Applications that generate each other have no end.
const MAX_SYNCS: usize = 50_000;

/// The extensions of manifests that some other tool fills in.
pub(super) const TEMPLATES: [&str; 4] = ["j2", "template", "tmpl", "tpl"];

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Cluster {
    /// As an Application names it.
    Destination(String),
    /// Whichever cluster gets the root at this path.
    OfRoot(String),
}

#[derive(Clone, Debug)]
pub(super) struct Synced {
    pub cluster: Cluster,
    /// `None` for a root.
    pub application: Option<String>,
    pub recipe: Rc<Recipe>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Shape {
    /// A kustomization or a chart, known by its folder.
    Folder,
    /// It is no root, unless the Application that takes it in cannot be seen.
    Component,
    /// A Butane file or a PolicyGenerator.
    File,
    /// A file whose other objects are loose.
    Applications,
}

struct Root {
    path: String,
    shape: Shape,
    recipe: Rc<Recipe>,
}

pub(super) struct Roots<'r, 'a> {
    pub commit: &'r Commit<'a>,
    options: &'r Options<'r>,
    roots: Vec<Root>,
    pub charts: BTreeSet<&'a str>,
    /// The kustomizations in the scope, and the files that they read.
    kustomizations: HashSet<&'a str>,
    listed: HashSet<String>,
    /// The components in the scope that nothing in it takes in.
    components: HashSet<String>,
}

#[derive(Default)]
pub(super) struct Syncs {
    pub all: Vec<Synced>,
    /// The builds that would show more Applications.
    pub wanted: Vec<Arc<Build>>,
    /// Whether any such build has failed, or is still to be run.
    pub is_partial: bool,
}

impl<'r, 'a> Roots<'r, 'a> {
    pub fn find(commit: &'r Commit<'a>, options: &'r Options<'r>) -> Self {
        let files = commit.files;
        let folders_with = |names: &'static [&str]| {
            let paths = files.items.keys().filter(move |path| names.contains(&file_name(path)));
            paths.filter(|path| !(options.is_ignored)(path)).map(|path| parent(path))
        };
        let charts = BTreeSet::from_iter(folders_with(&[helm::CHART]));
        let (inside, outside): (BTreeSet<_>, BTreeSet<_>) =
            folders_with(&KUSTOMIZATIONS).partition(|folder| options.covers(folder));
        let kustomization = |folder: &&str| {
            let file = kustomize::file_in(files, folder)?;
            let is_component = commit.contents.document(&file.blob)["kind"] == "Component";
            let shape = if is_component { Shape::Component } else { Shape::Folder };
            let recipe = kustomize::recipe(commit, folder, &Default::default());
            Some(Root { path: (*folder).into(), shape, recipe })
        };
        let is_root = |root: &Root| !commit.included.borrow().contains(&root.path);
        // What is taken in only from outside the scope is a root inside it.
        let mut roots = Vec::from_iter(inside.iter().filter_map(kustomization));
        roots.retain(is_root);
        let listed = commit.read.borrow().clone();
        let components = roots.iter().filter(|root| root.shape == Shape::Component);
        let components = HashSet::from_iter(components.map(|root| root.path.clone()));
        let mut others = Vec::from_iter(outside.iter().filter_map(kustomization));
        for folder in &charts {
            let is_vendored = ancestors(folder).any(|above| charts.contains(above))
                && file_name(parent(folder)) == "charts";
            let recipe = Release::new(&files.name(folder), "").of_chart(commit, folder).into();
            others.extend((!is_vendored).then(|| Root {
                path: (*folder).into(),
                shape: Shape::Folder,
                recipe,
            }));
        }
        others.retain(is_root);
        roots.extend(others);
        let kustomizations = HashSet::from_iter(inside);
        let mut found = Self { commit, options, roots, charts, kustomizations, listed, components };
        let single =
            Vec::from_iter(files.all().filter_map(|(path, blob)| found.of_file(path, blob)));
        found.roots.extend(single);
        found
    }

    fn of_file(&self, path: &str, blob: &super::Blob) -> Option<Root> {
        let (commit, contents) = (self.commit, self.commit.contents);
        let is_butane = butane::is_butane(contents, path, blob);
        let is_candidate = is_butane
            || (is_yaml_or_json(path)
                && !commit.read.borrow().contains(path)
                && (contents.has_applications(blob) || blob.has(POLICY_GENERATOR)));
        if !is_candidate || self.is_in_chart(path) || (self.options.is_ignored)(path) {
            return None;
        }
        let file = commit.files.file("", path)?;
        if is_butane {
            let recipe = butane::recipe(commit, &file).into();
            return Some(Root { path: path.into(), shape: Shape::File, recipe });
        }
        let (mut recipe, mut shape) = (Recipe::named(&file.name), Shape::File);
        for config in contents.documents(blob).iter().filter(|it| it["kind"] == POLICY_GENERATOR) {
            plugins::leave_out(commit, parent(path), &file, config, &mut recipe);
        }
        if contents.has_applications(blob) {
            recipe.add_input(&file, Reach { applications: true, ..Reach::default() });
            shape = Shape::Applications;
        }
        Some(Root { path: path.into(), shape, recipe: recipe.into() })
    }

    fn is_in_chart(&self, path: &str) -> bool {
        let is_charts_own = |chart: &str| {
            let inner = below(path, chart).unwrap_or_default();
            ["templates/", "charts/", "crds/", "values.yaml"].iter().any(|it| inner.starts_with(it))
        };
        ancestors(path).any(|folder| self.charts.contains(folder) && is_charts_own(folder))
    }

    /// What is synced, as far as these builds show. `other` is the change's other side.
    pub fn syncs(&self, builds: &Builds, other: &Files) -> Syncs {
        let mut syncs = Syncs::default();
        let trees =
            Vec::from_iter(self.roots.iter().map(|it| self.follow(it, builds, other, &mut syncs)));
        let mut claims = HashMap::<&str, BTreeSet<usize>>::new();
        for (index, tree) in trees.iter().enumerate() {
            for (Synced { recipe, .. }, _) in tree.iter().filter(|(it, _)| it.application.is_some())
            {
                let inputs = recipe.inputs.values().map(|file| &file.path);
                for path in recipe.folders.iter().chain(inputs) {
                    claims.entry(path).or_default().insert(index);
                }
            }
        }
        let leading_to = |index: usize| claims.get(&*self.roots[index].path).into_iter().flatten();
        for (index, (root, tree)) in self.roots.iter().zip(&trees).enumerate() {
            // Of roots that lead to each other, the first stays.
            let is_above =
                |other: &usize| *other < index || leading_to(*other).all(|it| *it != index);
            if leading_to(index).any(|other| *other != index && is_above(other))
                || (root.shape == Shape::Component && !syncs.is_partial)
            {
                continue;
            }
            let is_own_application = leading_to(index).next().is_some();
            let kept = tree.iter().filter(|(it, is_in_scope)| {
                *is_in_scope && (it.application.is_some() || !is_own_application)
            });
            syncs.all.extend(kept.map(|(synced, _)| synced.clone()));
        }
        syncs
    }

    /// The root and all that it leads to, each with whether it is in the scope.
    fn follow(
        &self,
        root: &Root,
        builds: &Builds,
        other: &Files,
        syncs: &mut Syncs,
    ) -> Vec<(Synced, bool)> {
        let home = if root.shape == Shape::Applications { parent(&root.path) } else { &root.path };
        let cluster = Cluster::OfRoot(home.into());
        let first = Synced { cluster, application: None, recipe: Rc::clone(&root.recipe) };
        // A component gives nothing by itself, so what takes it in stands for it.
        let is_in_scope = self.options.covers(&root.path)
            || root.recipe.folders.iter().any(|it| self.components.contains(it));
        let mut ahead = VecDeque::from([(first, is_in_scope, 0)]);
        let (mut tree, mut seen) = (Vec::new(), HashSet::new());
        while let Some((mut synced, is_in_scope, depth)) = ahead.pop_front() {
            let manifests = match &synced.recipe {
                _ if root.shape == Shape::Component => Vec::new(),
                recipe if recipe.reach.applications => applications_in(recipe, builds, syncs),
                _ => Vec::new(),
            };
            for file in manifests {
                if let Some(gap) = self.unreadable(&file) {
                    Rc::make_mut(&mut synced.recipe).add_gap(gap);
                }
                let objects = self.commit.contents.documents(&file.blob);
                for found in objects.iter().flat_map(|it| application::in_object(self.commit, it)) {
                    if depth == MAX_DEPTH || seen.len() > MAX_SYNCS {
                        let reason = "its Applications lead to others without end";
                        let gap = Gap::new(
                            &file.name,
                            reason,
                            "Break the circle.",
                            self.commit.files.items.iter().collect::<Vec<_>>(),
                        );
                        Rc::make_mut(&mut synced.recipe).add_gap(gap);
                        break;
                    }
                    let cluster = found
                        .destination
                        .clone()
                        .map_or(synced.cluster.clone(), Cluster::Destination);
                    let is_in_scope = is_in_scope
                        || found.paths(self.commit.files).any(|it| self.options.covers(&it));
                    for recipe in found.recipes(self.commit, &file.name, other) {
                        let is_in_scope = is_in_scope
                            || recipe.inputs.values().any(|it| self.options.covers(&it.path));
                        let gaps = Vec::from_iter(recipe.gaps().map(|gap| gap.digest));
                        if seen.insert((cluster.clone(), found.name.clone(), recipe.id(), gaps)) {
                            let (cluster, application) =
                                (cluster.clone(), Some(found.name.clone()));
                            ahead.push_back((
                                Synced { cluster, application, recipe },
                                is_in_scope,
                                depth + 1,
                            ));
                        }
                    }
                }
            }
            tree.push((synced, is_in_scope));
        }
        tree
    }

    /// An Application that cannot be read here may still be synced, once a tool has filled it in.
    fn unreadable(&self, file: &File) -> Option<Gap> {
        let reach = self.commit.contents.held_in(&file.blob);
        let source = (reach.applications && reach.is_needed).then(|| file.source().ok())??;
        let mut problem =
            read::documents(&source).into_iter().find_map(|it| Some(it.err()?.message));
        read::each_object(&source, &mut |object| {
            if let Some(manifest) = object.ok().filter(is_misspelt_application) {
                problem.get_or_insert(format!("its kind is spelt {:?}", manifest.kind()));
            }
        });
        let reason = format!("it has an Application, and cannot be read: {}", problem?);
        let gap = Gap::new(&file.name, reason, "Repair it, or fill it in first.", &file.blob);
        Some(Gap { counts_when_gone: false, ..gap })
    }

    /// The manifests in the scope that nothing here builds or syncs. Someone may apply them.
    pub fn loose(&self, syncs: &Syncs) -> HashMap<&'a str, File> {
        let commit = self.commit;
        let inputs = syncs.all.iter().filter(|synced| synced.application.is_some());
        let synced: HashSet<&str> =
            inputs.flat_map(|it| it.recipe.inputs.values().map(|file| &*file.path)).collect();
        let listing = HashSet::<&str>::from_iter(self.listed.iter().map(|path| parent(path)));
        // Kustomize takes only what is listed, so a file beside those is left out on purpose.
        let is_unlisted = |path: &str| {
            let is_below = ancestors(path).any(|above| self.kustomizations.contains(above));
            is_below && listing.contains(parent(path))
        };
        let is_taken = |path: &str| {
            self.listed.contains(path)
                || synced.contains(path)
                || is_unlisted(path)
                || self.is_in_chart(path)
                || commit.filtered_out.borrow().contains(path)
        };
        let paths = commit.files.items.keys().filter(|path| {
            (is_yaml_or_json(path) || has_extension(path, &TEMPLATES))
                && self.options.covers(path)
                && (commit.generated_from.borrow().contains(*path) || !is_taken(path))
        });
        let files = paths.filter_map(|path| Some((path.as_str(), commit.files.file("", path)?)));
        let matters = |(path, file): &(&str, File)| {
            (commit.contents.named_in(&file.blob).nodes
                || commit.contents.held_in(&file.blob).nodes)
                && !butane::is_butane(commit.contents, path, &file.blob)
                && !(self.options.is_ignored)(path)
        };
        files.filter(matters).collect()
    }
}

/// The files or the output that hold a recipe's Applications. Its inputs stand in for a build that
/// there is not.
fn applications_in(recipe: &Recipe, builds: &Builds, syncs: &mut Syncs) -> Vec<File> {
    if let Some(build) = recipe.build.as_ref().filter(|_| recipe.rewrites_applications) {
        match builds.get(build) {
            Some(Ok(blob)) => {
                return vec![File {
                    path: String::new(),
                    name: recipe.name.clone(),
                    blob: blob.clone(),
                }];
            }
            Some(Err(_)) => {}
            None => syncs.wanted.extend(recipe.runnable().cloned()),
        }
        syncs.is_partial = true;
    }
    let is_template =
        |file: &&File| file.path.split('/').any(|part| part == "templates") && file.blob.has("{{");
    recipe
        .inputs
        .values()
        .filter(|file| recipe.build.is_none() || !is_template(file))
        .cloned()
        .collect()
}
