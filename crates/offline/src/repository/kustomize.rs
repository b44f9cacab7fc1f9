//! Rewrites a kustomization so that Kustomize can be given it.
//!
//! Each path in the result leads to a file that was put beside it, and no plugin or address is
//! left. So the tool reads nothing else, whatever the pull request wrote. Entries that cannot bear
//! on a kind that matters are dropped, so an edit of those needs no build at all.

use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use serde_json::{Map, Value, json};
use statusguard_core::model::kinds;

use super::commit::Commit;
use super::files::{Blob, File, Files, Mode, Target, digest};
use super::helm::{self, Release};
use super::plugins;
use super::reach::{Reach, is_word_in, items, strings, text};
use super::recipe::{BUILD_IT_YOURSELF, Build, Gap, Recipe, Tool};
use super::remote::Remote;
use crate::manifests::KUSTOMIZATIONS;
use crate::{About, read};

pub(super) const GENERATORS: [&str; 2] = ["configMapGenerator", "secretGenerator"];

/// The fields that name no file.
const PLAIN_FIELDS: [&str; 10] = [
    "apiVersion",
    "commonAnnotations",
    "commonLabels",
    "generatorOptions",
    "kind",
    "labels",
    "namePrefix",
    "nameSuffix",
    "namespace",
    "sortOptions",
];

/// The keys under which an entry, or a built-in plugin, names files.
const PATH_KEYS: [&str; 7] =
    ["env", "envs", "files", "path", "paths", "replacements", "targetFilePath"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Keep {
    WhatMatters,
    Everything,
}

pub(super) fn file_in(files: &Files, folder: &str) -> Option<File> {
    KUSTOMIZATIONS.iter().find_map(|name| files.file(folder, name))
}

/// The recipe of a folder that has a kustomization, with the fields that an Application adds.
pub(super) fn recipe(commit: &Commit<'_>, folder: &str, added: &Map<String, Value>) -> Rc<Recipe> {
    with_what_it_needs(|keep| match file_in(commit.files, folder) {
        Some(file) if !added.is_empty() => Rc::new(of_file(commit, folder, &file, added, keep)),
        _ => of_folder(commit, folder, keep),
    })
}

/// The recipe of a kustomization that no file has.
pub(super) fn implied(
    commit: &Commit<'_>,
    folder: &str,
    fields: &Map<String, Value>,
) -> Rc<Recipe> {
    let name = commit.files.name(folder);
    with_what_it_needs(|keep| Rc::new(Rewrite::new(commit, folder, &name, keep).run(fields)))
}

fn with_what_it_needs(recipe: impl Fn(Keep) -> Rc<Recipe>) -> Rc<Recipe> {
    let narrow = recipe(Keep::WhatMatters);
    let Reach { needs_everything, .. } = narrow.reach;
    let may_matter = narrow.reach.matters() || narrow.gaps().next().is_some();
    if needs_everything && may_matter { recipe(Keep::Everything) } else { narrow }
}

fn of_folder(commit: &Commit<'_>, folder: &str, keep: Keep) -> Rc<Recipe> {
    let key = (folder.to_owned(), keep);
    if let Some(known) = commit.kustomizations.borrow().get(&key) {
        return Rc::clone(known);
    }
    let file = file_in(commit.files, folder);
    let recipe = file.map(|file| of_file(commit, folder, &file, &Map::new(), keep));
    let recipe = Rc::new(recipe.unwrap_or_default());
    commit.kustomizations.borrow_mut().insert(key, Rc::clone(&recipe));
    recipe
}

fn of_file(
    commit: &Commit<'_>,
    folder: &str,
    file: &File,
    added: &Map<String, Value>,
    keep: Keep,
) -> Recipe {
    commit.note(file);
    let first =
        file.source().and_then(|source| read::documents(&source).into_iter().next().transpose());
    let mut fields = match first.map(|tree| tree.map(|tree| tree.to_value())) {
        Ok(Some(Value::Object(fields))) => fields,
        Ok(None | Some(Value::Null)) => Map::new(),
        unreadable => {
            let problem = unreadable.err().map_or("is no map".into(), |error| error.message);
            let mut recipe = Recipe::named(&file.name);
            let reason = format!("it cannot be built: {problem}");
            let mut gap = Gap::new(&file.name, reason, "Repair it.", &file.blob);
            gap.doubt.about = About::Build;
            recipe.add_gap(Gap { counts_when_gone: false, ..gap });
            return recipe;
        }
    };
    for (key, value) in added {
        match (fields.entry(key).or_insert(Value::Null), value) {
            (Value::Array(own), Value::Array(more)) => own.extend(more.iter().cloned()),
            (own, value) => json_patch::merge(own, value),
        }
    }
    let mut recipe =
        commit.enter(folder, || Rewrite::new(commit, folder, &file.name, keep).run(&fields));
    recipe.folders.insert(folder.to_owned());
    recipe
}

struct Rewrite<'r, 'a> {
    commit: &'r Commit<'a>,
    folder: &'r str,
    keep: Keep,
    recipe: Recipe,
    files: BTreeMap<String, Arc<Blob>>,
    needs: Vec<Arc<Build>>,
    /// Digests of whatever here could edit the objects of a remote base.
    edits: Vec<u64>,
    /// Whether any of its files could, by way of a replacement.
    copies_values: bool,
}

impl<'r, 'a> Rewrite<'r, 'a> {
    fn new(commit: &'r Commit<'a>, folder: &'r str, name: &str, keep: Keep) -> Self {
        let (files, needs, edits, copies_values) = Default::default();
        Self {
            commit,
            folder,
            keep,
            recipe: Recipe::named(name),
            files,
            needs,
            edits,
            copies_values,
        }
    }

    fn run(mut self, fields: &Map<String, Value>) -> Recipe {
        let mut out = Map::from_iter([("resources".into(), json!([]))]);
        for (key, value) in fields.iter().filter(|(_, value)| !value.is_null()) {
            let (key, value) = self.field(key, value, fields);
            match (out.get_mut(key), value) {
                (_, Value::Null) => {}
                (_, Value::Array(entries)) if entries.is_empty() => {}
                (Some(Value::Array(known)), Value::Array(more)) => known.extend(more),
                (_, value) => drop(out.insert(key.to_owned(), value)),
            }
        }
        if self.recipe.gaps().next().is_some() {
            self.aim_patches(&mut out);
        }
        let Self { commit, folder, mut recipe, mut files, needs, mut edits, copies_values, .. } =
            self;
        edits.extend(copies_values.then(|| digest(&(&out, &files))));
        let identifying = ["namePrefix", "nameSuffix", "namespace"];
        edits.extend(identifying.iter().filter_map(|it| out.get(*it)).map(digest));
        let labels = out.get("labels").map_or(&[][..], items).iter().map(|it| &it["pairs"]);
        let labels = labels.chain(out.get("commonLabels")).filter_map(Value::as_object).flatten();
        // These only describe an application, and no pool or source selects by them.
        edits.extend(
            labels.filter(|(key, _)| !key.starts_with("app.kubernetes.io/")).map(|it| digest(&it)),
        );
        // A component's labels and prefixes apply to its parent's objects too.
        let edits_all = ["commonAnnotations", "commonLabels", "labels", "namePrefix", "nameSuffix"];
        recipe.reach.is_needed |= out.get("kind").is_some_and(|kind| kind == "Component")
            && edits_all.iter().any(|key| out.contains_key(*key));
        if !edits.is_empty() {
            recipe.edits = digest(&edits);
            recipe.let_gaps_depend_on(&edits);
        }
        files.insert(KUSTOMIZATIONS[0].into(), Blob::of_json(&out.into()));
        let name = commit.files.name(folder);
        recipe.build = Some(Build::new(Tool::Kustomize, name, Vec::new(), files, needs));
        recipe
    }

    /// Kustomize fails on a patch whose object is in what was left out, unless the patch has a target.
    fn aim_patches(&self, out: &mut Map<String, Value>) {
        let merging = out.remove("patchesStrategicMerge").unwrap_or_default();
        let merging = items(&merging).iter().map(|path| json!({"path": path}));
        let all = merging.chain(items(out.get("patches").unwrap_or(&Value::Null)).iter().cloned());
        let aimed = Vec::from_iter(all.flat_map(|entry| {
            let inline = || Blob::new(text(&entry["patch"]), Mode::Plain);
            let body = self.files.get(text(&entry["path"])).cloned().unwrap_or_else(inline);
            let patches = self.commit.contents.documents(&body);
            let is_named =
                |it: &Value| it["kind"].is_string() && it["metadata"]["name"].is_string();
            if !entry["target"].is_null() || patches.is_empty() || !patches.iter().all(is_named) {
                return vec![entry];
            }
            let each = patches.iter().map(|patch| {
                let [name, namespace] = ["name", "namespace"].map(|key| &patch["metadata"][key]);
                let group = text(&patch["apiVersion"]).split_once('/').map(|(group, _)| group);
                let target = json!({"group": group, "kind": patch["kind"], "name": name, "namespace": namespace});
                json!({"target": target, "patch": patch.to_string(), "options": entry["options"]})
            });
            each.collect()
        }));
        out.extend((!aimed.is_empty()).then(|| ("patches".into(), aimed.into())));
    }

    /// The field as Kustomize is to get it. Null leaves it out.
    fn field<'k>(
        &mut self,
        key: &'k str,
        value: &Value,
        all: &Map<String, Value>,
    ) -> (&'k str, Value) {
        // Go matches keys without regard to case, and so must this.
        let is = |known: &[&'static str]| known.iter().copied().find(|it| is_spelling_of(key, it));
        let mut each = |rewrite: &dyn Fn(&mut Self, &Value) -> Option<Value>| match value {
            Value::Array(entries) => entries.iter().filter_map(|it| rewrite(self, it)).collect(),
            _ => self.refuse(format!("its {key} is no list"), value).unwrap_or_default(),
        };
        if let Some(key) = is(&PLAIN_FIELDS) {
            (key, value.clone())
        } else if is(&["resources", "bases"]).is_some() {
            ("resources", each(&|this, entry| this.resource(text(entry))))
        } else if is(&["components"]).is_some() {
            ("components", each(&|this, entry| this.component(text(entry))))
        } else if let Some(key) = is(&["patches", "patchesJson6902"]) {
            (key, each(&Self::patch))
        } else if let Some(key) = is(&["patchesStrategicMerge"]) {
            (key, each(&Self::merge_patch))
        } else if let Some(key) = is(&["replacements"]) {
            (key, each(&Self::replacement))
        } else if let Some(key) = is(&GENERATORS) {
            (key, each(&Self::generator))
        } else if let Some(key) = is(&["generators", "transformers"]) {
            (key, each(&|this, entry| this.plugin(key, text(entry))))
        } else if let Some(key) = is(&["configurations", "crds"]) {
            (key, each(&|this, entry| this.configuration(text(entry))))
        } else if is(&["helmCharts"]).is_some() {
            let home = all.get("helmGlobals").and_then(|globals| globals["chartHome"].as_str());
            ("resources", each(&|this, chart| this.chart(chart, home.unwrap_or("charts"))))
        } else if let Some(key) = is(&["openapi"]) {
            (key, self.with_paths(value).unwrap_or_default())
        } else if let Some(key) = is(&["vars", "images", "imageTags", "replicas"]) {
            self.recipe.reach.needs_everything |= key == "vars";
            (key, if self.keep == Keep::Everything { value.clone() } else { Value::Null })
        } else if is(&["helmGlobals", "metadata", "buildMetadata", "validators"]).is_some() {
            (key, Value::Null)
        } else {
            (
                key,
                self.refuse(format!("its field {key} is not followed"), value).unwrap_or_default(),
            )
        }
    }

    fn keeps(&self, reach: Reach) -> bool {
        self.keep == Keep::Everything || !reach.is_harmless()
    }

    fn refuse(&mut self, reason: String, decides: &Value) -> Option<Value> {
        self.recipe.add_gap(Gap::new(&self.recipe.name, reason, BUILD_IT_YOURSELF, decides));
        None
    }

    fn put(&mut self, file: &File) -> Value {
        let path = format!("{}{}", Build::REPOSITORY, file.path);
        self.files.insert(path.clone(), Arc::clone(&file.blob));
        path.into()
    }

    /// A path to nothing fails the build, which is then never run.
    fn unread(&mut self, path: &str, target: &Target<'_>) -> Option<Value> {
        if let Some(gap) = Gap::of_path(&self.recipe.name, path, target) {
            self.recipe.add_gap(gap);
            return None;
        }
        self.recipe.reach |= Reach::NEEDED;
        let problem =
            if let Target::Folder(_) = target { "has no kustomization" } else { "does not exist" };
        self.recipe
            .fault
            .get_or_insert(format!("{} names {path}, which {problem}", self.recipe.name));
        Some(format!("missing-{:x}", digest(path)).into())
    }

    /// The file at a path or an address, or else what is to stand in the entry's place.
    fn file(&mut self, path: &str) -> Result<File, Option<Value>> {
        match (self.commit.read(self.folder, path), Remote::in_kustomization(path)) {
            (Target::File(file), _) => Ok(file),
            (_, Some((remote, inner))) => {
                match self.commit.remote(&self.recipe.name, remote, &inner) {
                    Ok(remote) => {
                        let file = remote.files.file("", &inner);
                        let file = file.ok_or_else(|| self.unread(path, &Target::Nothing))?;
                        Ok(File { path: format!("{:x}/{}", digest(path), file.path), ..file })
                    }
                    Err(gap) => {
                        self.recipe.add_gap(*gap);
                        Err(None)
                    }
                }
            }
            (target, None) => Err(self.unread(path, &target)),
        }
    }

    fn path(&mut self, path: &str) -> Option<Value> {
        self.file(path).map_or_else(|stand_in| stand_in, |file| Some(self.put(&file)))
    }

    /// It can aim `images`, `replicas` and references by name at any field.
    fn configuration(&mut self, path: &str) -> Option<Value> {
        let (file, contents) = (self.commit.files.file(self.folder, path), self.commit.contents);
        let fields = file.map(|it| contents.document(&it.blob)).unwrap_or_default();
        let aims_at_nodes = strings(&fields).into_iter().any(|it| contents.of_kind_name(it).nodes);
        self.recipe.reach.needs_everything |= aims_at_nodes;
        self.path(path)
    }

    fn resource(&mut self, path: &str) -> Option<Value> {
        if let Some(base) = self.base(path) {
            return self.take_in(&base);
        }
        let file = match self.file(path) {
            Ok(file) => file,
            Err(stand_in) => return stand_in,
        };
        let reach = self.commit.contents.held_in(&file.blob);
        self.recipe.add_input(&file, reach);
        self.keeps(reach).then(|| self.put(&file))
    }

    fn component(&mut self, path: &str) -> Option<Value> {
        let Some(component) = self.base(path) else { return self.path(path) };
        if component.edits != 0 {
            self.edits.push(component.edits);
        }
        self.take_in(&component)
    }

    /// The recipe of a kustomization that this one builds on, if the path leads to one at hand.
    fn base(&mut self, path: &str) -> Option<Rc<Recipe>> {
        let in_commit = |commit: &Commit<'_>, from, path| {
            let Target::Folder(folder) = commit.files.resolve(from, path) else { return None };
            file_in(commit.files, &folder)?;
            commit.included.borrow_mut().insert(folder.clone());
            Some(of_folder(commit, &folder, self.keep))
        };
        let Some((remote, inner)) = Remote::in_kustomization(path) else {
            return in_commit(self.commit, self.folder, path);
        };
        let mut recipe = in_commit(&self.commit.remote("", remote, ()).ok()?, "", &inner)?;
        Rc::make_mut(&mut recipe).folders.clear();
        Some(recipe)
    }

    fn take_in(&mut self, other: &Recipe) -> Option<Value> {
        self.recipe.take_in(other);
        let build = other.build.as_ref().filter(|_| self.keeps(other.reach))?;
        self.needs.push(Arc::clone(build));
        Some(format!("../{}", build.folder()).into())
    }

    fn patch(&mut self, entry: &Value) -> Option<Value> {
        let file =
            entry["path"].as_str().and_then(|path| self.commit.files.file(self.folder, path));
        file.iter().for_each(|file| self.commit.note(file));
        let inline = || Blob::new(text(&entry["patch"]), Mode::Plain);
        let body = file.as_ref().map_or_else(inline, |file| Arc::clone(&file.blob));
        let contents = self.commit.contents;
        let named = contents.named_in(&body);
        let aim = match entry.get("target").filter(|target| !target.is_null()) {
            Some(target) => contents.may_select(target),
            None if body.bytes.is_empty() => Reach::NEEDED,
            None => contents.held_in(&body),
        };
        // Kustomize fails on a patch whose object was dropped.
        let is_mixed = entry["target"].is_null() && !aim.is_harmless() && {
            let documents = contents.documents(&body);
            documents.iter().any(|it| contents.held_in(&Blob::of_json(it)).is_harmless())
        };
        let changes_kind = body.has("/kind") || entry["options"]["allowKindChange"] == true;
        if changes_kind || (named.nodes && aim.is_harmless() && body.has("apiVersion")) {
            self.recipe.reach |= Reach { needs_everything: true, ..Reach::NODES };
        }
        self.recipe.reach.needs_everything |= is_mixed || aim.needs_everything;
        if !self.keeps(aim) {
            return None;
        }
        self.recipe.reach |= Reach { is_needed: true, ..named };
        self.recipe.rewrites_applications |= aim.applications;
        let documents = Some(contents.documents(&body)).filter(|it| !it.is_empty());
        let meaning = documents.map_or(body.digest, |it| digest(&it));
        self.edits.extend((!aim.is_harmless()).then(|| digest(&(&entry["target"], meaning))));
        self.with_paths(entry)
    }

    fn merge_patch(&mut self, entry: &Value) -> Option<Value> {
        if !text(entry).contains(['\n', '{']) {
            return Some(self.patch(&json!({"path": entry}))?["path"].take());
        }
        self.patch(&json!({"patch": entry}))?;
        Some(self.put_generated(Blob::new(text(entry), Mode::Plain)))
    }

    /// Kustomize takes a text that it cannot parse for a path, so each goes into a file.
    fn put_generated(&mut self, blob: Arc<Blob>) -> Value {
        let path = format!("inline-{}.yaml", self.files.len());
        self.files.insert(path.clone(), blob);
        path.into()
    }

    fn replacement(&mut self, entry: &Value) -> Option<Value> {
        let file =
            entry["path"].as_str().and_then(|path| self.commit.files.file(self.folder, path));
        file.iter().for_each(|file| self.commit.note(file));
        let written = file.map_or(entry.clone(), |file| self.commit.contents.document(&file.blob));
        let all = if written.is_array() { items(&written) } else { std::slice::from_ref(&written) };
        let mut aim = if all.iter().all(|it| it["targets"].is_array()) {
            Reach::default()
        } else {
            Reach::NEEDED
        };
        for target in all.iter().flat_map(|replacement| items(&replacement["targets"])) {
            aim |= self.commit.contents.may_select(&target["select"]);
        }
        if !self.keeps(aim) {
            return None;
        }
        self.recipe.reach |= Reach::EVERYTHING;
        self.recipe.rewrites_applications |= aim.applications;
        self.copies_values |= !aim.is_harmless();
        self.with_paths(entry)
    }

    fn generator(&mut self, entry: &Value) -> Option<Value> {
        let paths =
            ["files", "envs"].iter().flat_map(|key| items(&entry[key])).chain([&entry["env"]]);
        let mut reach = self.commit.contents.named_in_text(&entry["literals"].to_string());
        for path in paths.filter_map(|path| path.as_str()?.rsplit('=').next()) {
            if let Target::File(file) = self.commit.read(self.folder, path) {
                let nodes = self.commit.contents.named_in(&file.blob).nodes;
                self.recipe.add_input(&file, Reach { nodes, ..Reach::default() });
                reach.nodes |= nodes;
            }
        }
        let mut signs = ["ConfigMap", "Secret"].into_iter().flat_map(kinds::plain_data_signs);
        if reach.nodes || signs.any(|sign| is_word_in(&entry.to_string(), sign)) {
            self.recipe.reach |= Reach { needs_everything: true, ..Reach::NODES };
        }
        (self.keep == Keep::Everything).then(|| self.with_paths(entry))?
    }

    /// An entry or a built-in plugin, with its files put in place.
    fn with_paths(&mut self, entry: &Value) -> Option<Value> {
        let Some(members) = entry.as_object() else {
            return self.refuse("it has an entry that is no map".into(), entry);
        };
        let mut out = Map::new();
        for (key, value) in members.iter().filter(|(_, value)| !value.is_null()) {
            let known = PATH_KEYS.iter().find(|known| is_spelling_of(key, known));
            let mut one = |value: &Value| match (known, value) {
                (Some(&"replacements"), _) => self.with_paths(value),
                (_, Value::String(path)) if path.is_empty() => Some(value.clone()),
                (Some(&"files"), _) => {
                    let (key, path) = text(value).split_once('=').unwrap_or(("", text(value)));
                    let key = if key.is_empty() { super::files::file_name(path) } else { key };
                    Some(format!("{key}={}", text(&self.path(path)?)).into())
                }
                _ => self.path(text(value)),
            };
            let value = match (known, value) {
                (None, _) => value.clone(),
                (_, Value::Array(entries)) => entries.iter().map(one).collect::<Option<_>>()?,
                _ => one(value)?,
            };
            out.insert(key.clone(), value);
        }
        Some(out.into())
    }

    /// Only Kustomize's own plugins are run.
    fn plugin(&mut self, field: &str, entry: &str) -> Option<Value> {
        let file = match self.commit.files.resolve(self.folder, entry) {
            _ if entry.contains('\n') => {
                let (path, name) = (String::new(), self.recipe.name.clone());
                File { path, name, blob: Blob::new(entry, Mode::Plain) }
            }
            Target::Folder(folder) => {
                self.commit.included.borrow_mut().insert(folder.clone());
                let inner = of_folder(self.commit, &folder, Keep::Everything);
                let reason = format!("it takes its {field} from the folder {entry}");
                let gap = Gap::new(&self.recipe.name, reason, BUILD_IT_YOURSELF, inner.id());
                self.recipe.add_gap(gap);
                return None;
            }
            _ => match self.file(entry) {
                Ok(file) => file,
                Err(stand_in) => return stand_in,
            },
        };
        let mut kept = Vec::new();
        for config in self.commit.contents.documents(&file.blob).iter() {
            let kind = text(&config["kind"]);
            let is_own = config["apiVersion"] == "builtin" && !kind.ends_with("List");
            if !is_own || kind.starts_with("Helm") || config.get("items").is_some() {
                plugins::leave_out(self.commit, self.folder, &file, config, &mut self.recipe);
                continue;
            }
            let edits_by_field = ["Label", "Annotations", "Namespace", "Prefix", "Suffix", "Image"];
            let is_simple = edits_by_field.iter().any(|start| kind.starts_with(start));
            self.recipe.reach |= Reach { needs_everything: !is_simple, ..Reach::NEEDED };
            self.recipe.reach |= self.commit.contents.named_in(&file.blob);
            self.recipe.rewrites_applications |= !is_simple;
            self.edits.push(digest(config));
            kept.extend(self.with_paths(config).map(|config| config.to_string()));
        }
        (!kept.is_empty()).then(|| self.put_generated(Blob::new(kept.join("\n---\n"), Mode::Plain)))
    }

    /// Helm is run apart, since Kustomize would let it download.
    fn chart(&mut self, entry: &Value, home: &str) -> Option<Value> {
        let [name, version, repository] = ["name", "version", "repo"].map(|key| text(&entry[key]));
        let mut release = Release::new(&self.recipe.name, text(&entry["releaseName"]));
        release.namespace = text(&entry["namespace"]).into();
        release.set_capabilities(entry);
        let inline = |release: &mut Release| release.add_inline(&entry["valuesInline"]);
        if entry["valuesMerge"] == "merge" {
            inline(&mut release);
        }
        if entry["valuesMerge"] != "replace" || entry["valuesInline"].is_null() {
            release.add_file(self.commit, self.folder, text(&entry["valuesFile"]));
        }
        if entry["valuesMerge"] != "merge" {
            inline(&mut release);
        }
        for path in items(&entry["additionalValuesFiles"]) {
            release.add_file(self.commit, self.folder, text(path));
        }
        let places = [format!("{home}/{name}-{version}/{name}"), format!("{home}/{name}")];
        let local =
            places.iter().find_map(|place| match self.commit.files.resolve(self.folder, place) {
                Target::Folder(folder) if helm::is_chart(self.commit.files, &folder) => {
                    Some(folder)
                }
                _ => None,
            });
        let recipe = match local {
            Some(folder) => {
                self.commit.included.borrow_mut().insert(folder.clone());
                release.of_chart(self.commit, &folder)
            }
            None if repository.is_empty() => {
                return self
                    .unread(&places[1], &self.commit.files.resolve(self.folder, &places[1]));
            }
            None => release.of_remote(self.commit, Remote::chart(repository, name, version)),
        };
        self.take_in(&recipe)
    }
}

/// Whether Go's JSON reader takes the key for the known one.
fn is_spelling_of(key: &str, known: &str) -> bool {
    if key.is_ascii() {
        key.eq_ignore_ascii_case(known)
    } else {
        key.to_uppercase().to_lowercase() == known.to_lowercase()
    }
}
