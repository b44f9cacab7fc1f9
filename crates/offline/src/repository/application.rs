//! What an Argo CD Application syncs. Flux's objects are read as the Applications that they equal.

use std::rc::Rc;

use glob::Pattern;
use serde_json::{Map, Value, json};

use super::commit::Commit;
use super::files::{Files, Target, ancestors, below, digest, has_extension, is_yaml_or_json};
use super::helm::{self, Release};
use super::reach::{items, text};
use super::recipe::{BUILD_IT_YOURSELF, Gap, Recipe};
use super::remote::Remote;
use super::{application_set, kustomize};
use crate::manifests::HOST_KINDS;

#[derive(Clone, Debug, Default)]
pub(super) struct Application {
    pub name: String,
    /// `None` for the cluster that the Application itself is in.
    pub destination: Option<String>,
    namespace: String,
    sources: Vec<Value>,
    /// What else decides its objects and cannot be followed: a clause, and a digest.
    pub settings: Vec<(&'static str, u64)>,
}

/// The Applications that an object stands for.
pub(super) fn in_object(commit: &Commit<'_>, object: &Value) -> Vec<Application> {
    let group = text(&object["apiVersion"]).split('/').next().unwrap_or_default();
    match (group, text(&object["kind"])) {
        ("argoproj.io", "Application") => vec![Application::of_argo(object)],
        ("argoproj.io", "ApplicationSet") => application_set::expand(commit, object),
        ("kustomize.toolkit.fluxcd.io", "Kustomization") => {
            vec![flux_kustomization(commit, object)]
        }
        ("helm.toolkit.fluxcd.io", "HelmRelease") => vec![flux_release(commit, object)],
        kind if kind.1 == "List" || HOST_KINDS.contains(&kind) => {
            let switches = ["disabled", "remediationAction"].map(|key| &object["spec"][key]);
            let inner = embedded(object).into_iter().flat_map(|it| in_object(commit, it));
            let mut inner = Vec::from_iter(inner);
            if kind.1 == "Policy" {
                let setting = ("its policy is switched on or off", digest(&switches));
                inner.iter_mut().for_each(|application| application.settings.push(setting));
            }
            inner
        }
        _ => Vec::new(),
    }
}

/// The outermost objects within a value.
fn embedded(value: &Value) -> Vec<&Value> {
    let members = value.as_object().into_iter().flat_map(|members| members.values());
    let inner = members.chain(items(value));
    inner
        .flat_map(|it| if it["apiVersion"].is_string() { vec![it] } else { embedded(it) })
        .collect()
}

fn flux_kustomization(commit: &Commit<'_>, object: &Value) -> Application {
    let spec = &object["spec"];
    let variables = items(&spec["postBuild"]["substituteFrom"]).iter();
    let variables = Vec::from_iter(variables.map(|reference| referred(commit, reference)));
    let path = spec["path"].as_str().unwrap_or(".");
    let source =
        json!({"path": path, "kustomize": spec, "flux": referred(commit, &spec["sourceRef"])});
    let settings = vec![
        ("Flux fills in its variables", digest(&(&spec["postBuild"], variables))),
        (
            "Flux has suspended it, or takes it from another source",
            digest(&(spec["suspend"] == true, &source["flux"])),
        ),
    ];
    let destination = spec["kubeConfig"]["secretRef"]["name"].as_str().map(String::from);
    Application { destination, settings, ..Application::of_flux(object, source) }
}

fn flux_release(commit: &Commit<'_>, object: &Value) -> Application {
    let (spec, chart) = (&object["spec"], &object["spec"]["chart"]["spec"]);
    let references =
        items(&spec["valuesFrom"]).iter().chain([&chart["sourceRef"], &spec["chartRef"]]);
    let referred = Vec::from_iter(references.map(|reference| referred(commit, reference)));
    let unfollowed = digest(&(&spec["valuesFrom"], &spec["postRenderers"], referred));
    let files = items(&chart["valuesFiles"]).iter().map(|path| format!("/{}", text(path)));
    let helm = json!({"releaseName": spec["releaseName"], "valuesObject": spec["values"], "valueFiles": Vec::from_iter(files)});
    let path =
        if chart["sourceRef"]["kind"] == "GitRepository" { &chart["chart"] } else { &Value::Null };
    let source = json!({"path": path, "helm": helm, "flux": [chart, unfollowed]});
    let settings = vec![("Flux adds values to it, or edits what it gives", unfollowed)];
    Application { settings, ..Application::of_flux(object, source) }
}

fn referred(commit: &Commit<'_>, reference: &Value) -> u64 {
    commit.digest_of(text(&reference["kind"]), text(&reference["name"]))
}

impl Application {
    pub fn of_argo(object: &Value) -> Self {
        let (spec, to) = (&object["spec"], &object["spec"]["destination"]);
        let sources = match (items(&spec["sources"]), &spec["sourceHydrator"]["drySource"]) {
            ([], Value::Null) => Vec::from_iter(spec.get("source").cloned()),
            ([], dry) => vec![dry.clone()],
            (sources, _) => sources.to_vec(),
        };
        let destination =
            [text(&to["name"]), text(&to["server"])].into_iter().find(|it| !it.is_empty());
        let is_own = |to: &&str| *to == "in-cluster" || to.contains("://kubernetes.default.svc");
        Self {
            name: text(&object["metadata"]["name"]).into(),
            destination: destination.filter(|to| !is_own(to)).map(super::remote::without_secrets),
            namespace: text(&to["namespace"]).into(),
            sources,
            settings: Vec::new(),
        }
    }

    fn of_flux(object: &Value, source: Value) -> Self {
        Self {
            name: text(&object["metadata"]["name"]).into(),
            sources: vec![source],
            ..Self::default()
        }
    }

    /// The paths in the repository that it names: its folders, and its files of values.
    pub fn paths<'s>(&'s self, files: &'s Files) -> impl Iterator<Item = String> + 's {
        self.sources.iter().flat_map(move |source| {
            let folder = folder_of(files, source);
            let values = items(&source["helm"]["valueFiles"]).iter().filter_map(|path| {
                let (from, path) =
                    from_top(text(path)).map_or((folder.as_deref()?, text(path)), |it| ("", it));
                Some(files.file(from, path)?.path)
            });
            Vec::from_iter(values).into_iter().chain(folder.clone())
        })
    }

    /// A recipe for each source. `file` has the Application, and `other` is the other commit.
    pub fn recipes(&self, commit: &Commit<'_>, file: &str, other: &Files) -> Vec<Rc<Recipe>> {
        let gives_objects = |source: &&Value| {
            source.get("ref").is_none() || !source["path"].is_null() || !source["chart"].is_null()
        };
        let references = self.sources.iter().filter(|source| !gives_objects(source));
        let of_values = references.map(|source| pin(&source["targetRevision"]));
        let of_values = Vec::from_iter(of_values.filter(|pin| !pin.is_empty()));
        let recipes = self.sources.iter().filter(gives_objects).map(|source| {
            let mut recipe = self.of_source(commit, file, source, other);
            let folder = folder_of(commit.files, source);
            let setting = |reason: &str, decides: u64, identity: u64| {
                let named = format!("for {}, {reason}", self.name);
                let gap = Gap::new(file, named, BUILD_IT_YOURSELF, decides);
                Gap { setting: Some(digest(&(reason, identity))), ..gap }
            };
            let plugin = ("it needs a plugin, which is never run", digest(&source["plugin"]));
            let values = ("it takes its values from another revision", digest(&of_values));
            let origin = ("it takes its files from another repository", repository_of(source));
            let of_folder = [plugin, origin].into_iter().filter(|_| folder.is_some());
            let own = [values].into_iter().chain(of_folder);
            let identity = digest(&(&self.name, &source["path"]));
            for (reason, decides) in self.settings.iter().copied().chain(own) {
                Rc::make_mut(&mut recipe).add_setting(setting(reason, decides, identity));
            }
            // What this commit has there says nothing of what another has.
            if let Some(folder) = folder {
                let (reason, revision) =
                    ("it takes its files from another revision", pin(&source["targetRevision"]));
                Rc::make_mut(&mut recipe).add_gap(setting(
                    reason,
                    digest(revision),
                    digest(&folder),
                ));
            }
            recipe
        });
        recipes.collect()
    }

    fn of_source(
        &self,
        commit: &Commit<'_>,
        file: &str,
        source: &Value,
        other: &Files,
    ) -> Rc<Recipe> {
        let [url, path, chart, revision] =
            ["repoURL", "path", "chart", "targetRevision"].map(|key| text(&source[key]));
        if let Some(folder) = folder_of(commit.files, source) {
            return self.of_folder(commit, commit, &folder, file, source);
        }
        let mut recipe = Recipe::named(file);
        let target = commit.files.resolve("", path.trim_start_matches('/'));
        if let Some(gap) = Gap::of_path(file, path, &target) {
            recipe.add_gap(gap);
        } else if folder_of(other, source).is_some() {
            // The folder is this repository's, and comes or goes with the change.
            recipe.fault = Some(format!("{} names {path}, which does not exist", self.name));
        } else if !source["flux"].is_null() {
            let reason = format!("Flux takes {} from a source that is not at hand", self.name);
            let edits = [&source["kustomize"]["patches"], &source["helm"]];
            recipe.add_gap(Gap::new(
                file,
                reason,
                BUILD_IT_YOURSELF,
                (path, &source["flux"], edits),
            ));
        } else if !chart.is_empty() {
            let release = self.release(commit, commit, None, file, source);
            recipe = release.of_remote(commit, Remote::chart(url, chart, revision));
        } else {
            let values = self.release(commit, commit, None, file, source).digest(commit);
            let edits = ["kustomize", "directory", "plugin", "helm"].map(|key| &source[key]);
            match commit.remote(file, Remote::git(url, revision), (path, edits, values)) {
                Ok(remote) => {
                    let folder = folder_of(remote.files, source).unwrap_or(path.into());
                    recipe =
                        Rc::unwrap_or_clone(self.of_folder(commit, &remote, &folder, file, source));
                    recipe.folders.clear();
                }
                Err(gap) => recipe.add_gap(*gap),
            }
        }
        Rc::new(recipe)
    }

    /// The folder is in `commit`, which is `ours` or a remote.
    fn of_folder(
        &self,
        ours: &Commit<'_>,
        commit: &Commit<'_>,
        folder: &str,
        file: &str,
        source: &Value,
    ) -> Rc<Recipe> {
        let mut source = source.clone();
        for name in [".argocd-source.yaml".into(), format!(".argocd-source-{}.yaml", self.name)] {
            if let Target::File(overrides) = commit.read(folder, &name) {
                let overrides = commit.contents.document(&overrides.blob);
                json_patch::merge(
                    &mut source,
                    &if overrides.is_object() { overrides } else { json!({}) },
                );
            }
        }
        let keys = [
            "commonAnnotations",
            "commonLabels",
            "components",
            "namePrefix",
            "nameSuffix",
            "patches",
        ];
        let added = keys.into_iter().map(|key| (key.to_owned(), source["kustomize"][key].clone()));
        let mut added = Map::from_iter(added.filter(|(_, value)| !value.is_null()));
        let has_kustomization = kustomize::file_in(commit.files, folder).is_some();
        let wants_chart = !has_kustomization || !source["helm"].is_null();
        if helm::is_chart(commit.files, folder) && wants_chart && source["directory"].is_null() {
            Rc::new(
                self.release(ours, commit, Some(folder), file, &source).of_chart(commit, folder),
            )
        } else if has_kustomization && source["directory"].is_null() {
            kustomize::recipe(commit, folder, &added)
        } else if source["flux"].is_null() {
            Rc::new(plain_folder(commit, folder, &source))
        } else {
            added.insert("resources".into(), flux_resources(commit.files, folder).into());
            kustomize::implied(commit, folder, &added)
        }
    }

    fn release(
        &self,
        ours: &Commit<'_>,
        commit: &Commit<'_>,
        folder: Option<&str>,
        file: &str,
        source: &Value,
    ) -> Release {
        let helm = &source["helm"];
        let mut release = Release::new(file, helm["releaseName"].as_str().unwrap_or(&self.name));
        release.namespace = helm["namespace"].as_str().unwrap_or(&self.namespace).into();
        release.ignores_missing_files = helm["ignoreMissingValueFiles"] == true;
        release.set_capabilities(helm);
        for path in items(&helm["valueFiles"]).iter().map(text) {
            match (from_top(path), folder) {
                (Some(rest), _) if path.starts_with('$') => release.add_file(ours, "", rest),
                (Some(rest), Some(_)) => release.add_file(commit, "", rest),
                (None, Some(folder)) => release.add_file(commit, folder, path),
                (_, None) => release.add_file_of_chart(path),
            }
        }
        release.add_inline(
            helm.get("valuesObject").filter(|it| !it.is_null()).unwrap_or(&helm["values"]),
        );
        for parameter in items(&helm["parameters"]) {
            let flag = if parameter["forceString"] == true { "--set-string" } else { "--set" };
            let value = &parameter["value"];
            let value = value.as_str().map_or_else(|| value.to_string(), String::from);
            release.add_parameter(flag, text(&parameter["name"]), &value);
        }
        for parameter in items(&helm["fileParameters"]) {
            let path = text(&parameter["path"]);
            let (from, path) =
                from_top(path).map_or((folder.unwrap_or_default(), path), |it| ("", it));
            match commit.read(from, path) {
                Target::File(read) => {
                    let value = String::from_utf8_lossy(&read.blob.bytes);
                    release.add_parameter("--set-literal", text(&parameter["name"]), &value);
                }
                target => {
                    Gap::of_path(file, path, &target).into_iter().for_each(|it| release.add_gap(it))
                }
            }
        }
        release
    }
}

/// A path that exists here is taken as this repository's.
fn folder_of(files: &Files, source: &Value) -> Option<String> {
    let path = source["path"].as_str().filter(|_| text(&source["chart"]).is_empty())?;
    let Target::Folder(folder) = files.resolve("", path.trim_start_matches('/')) else {
        return None;
    };
    // Every repository has a top, so there it takes something to sync.
    let is_deep = source["directory"]["recurse"] == true || !source["flux"].is_null();
    let has_manifests = || {
        let mut reached = files.all().filter(|(path, _)| is_deep || !path.contains('/'));
        reached.any(|(path, blob)| is_yaml_or_json(path) && blob.has("apiVersion"))
    };
    let is_ours = !folder.is_empty() || kustomize::file_in(files, "").is_some() || has_manifests();
    (is_ours && !text(&source["repoURL"]).starts_with("oci://")).then_some(folder)
}

/// A digest of its owner and name, which are the same by any protocol and on a mirror.
fn repository_of(source: &Value) -> u64 {
    let url = text(&source["repoURL"]).to_lowercase();
    let path = url.trim_end_matches('/').trim_end_matches(".git");
    digest(&Vec::from_iter(path.rsplit(['/', ':', '@']).take(2)))
}

/// A revision, unless it is the branch that a change is merged into.
pub(super) fn pin(revision: &Value) -> &str {
    Some(text(revision).trim_start_matches("refs/heads/"))
        .filter(|it| !["HEAD", "main", "master"].contains(it))
        .unwrap_or_default()
}

/// The rest of a path that starts at the top of a repository, as `$values/a.yaml` and `/a.yaml` do.
pub(super) fn from_top(path: &str) -> Option<&str> {
    path.split_once('/').filter(|_| path.starts_with(['$', '/'])).map(|(_, rest)| rest)
}

fn plain_folder(commit: &Commit<'_>, folder: &str, source: &Value) -> Recipe {
    let options = &source["directory"];
    let mut recipe = Recipe::named(commit.files.name(folder));
    let is_taken = |path: &str| {
        options["include"].as_str().is_none_or(|globs| globs.is_empty() || matches(globs, path))
            && !options["exclude"].as_str().is_some_and(|globs| matches(globs, path))
    };
    let mut programs = Vec::new();
    for (path, target) in commit.files.walk(folder) {
        match target {
            _ if path.contains('/') && options["recurse"] != true => {}
            _ if !is_taken(&path) => {
                commit.filtered_out.borrow_mut().insert(super::files::join(folder, &path));
            }
            Target::File(file) if is_yaml_or_json(&path) => {
                commit.note(&file);
                let reach = commit.contents.held_in(&file.blob);
                if reach.matters() {
                    recipe.add_input(&file, reach);
                }
                programs
                    .extend((reach.is_needed && !source["plugin"].is_null()).then_some(file.blob));
            }
            Target::File(file) if !source["plugin"].is_null() && !has_extension(&path, &["md"]) => {
                programs.push(file.blob);
            }
            Target::File(_) if has_extension(&path, &["jsonnet"]) => {
                // It can import any file, and those of its own folder are the likely ones.
                let all = commit.files.all().filter(|(it, _)| {
                    has_extension(it, &["jsonnet", "libsonnet"])
                        || (below(it, folder).is_some() && !has_extension(it, &["md"]))
                });
                programs = all.map(|(_, blob)| blob.clone()).collect();
            }
            target => Gap::of_path(&recipe.name, &path, &target)
                .into_iter()
                .for_each(|it| recipe.add_gap(it)),
        }
    }
    if !programs.is_empty() {
        let reason = "it needs Jsonnet or a plugin, which are never run";
        recipe.add_gap(Gap::new(
            &recipe.name,
            reason,
            BUILD_IT_YOURSELF,
            (programs, &options["jsonnet"]),
        ));
    }
    recipe
}

/// Argo CD's patterns may list alternatives, as in `{a.yaml,b/*}`.
fn matches(globs: &str, path: &str) -> bool {
    let list = globs.split_once('{').and_then(|(start, rest)| Some((start, rest.split_once('}')?)));
    let (start, (alternatives, end)) = list.unwrap_or((globs, ("", "")));
    let mut patterns =
        alternatives.split(',').map(|one| Pattern::new(&[start, one.trim(), end].concat()));
    patterns.any(|pattern| pattern.is_ok_and(|pattern| pattern.matches(path)))
}

/// With no kustomization, Flux takes every manifest below the folder, and every kustomization whole.
fn flux_resources(files: &Files, folder: &str) -> Vec<String> {
    let mut resources = Vec::new();
    for (path, _) in files.walk(folder) {
        let is_built =
            |inner: &&str| kustomize::file_in(files, &super::files::join(folder, inner)).is_some();
        match ancestors(&path).filter(is_built).last() {
            Some(inner) => resources.push(inner.to_owned()),
            None if has_extension(&path, &["yaml", "yml"]) && !path.starts_with('.') => {
                resources.push(path)
            }
            None => {}
        }
    }
    resources.dedup();
    resources
}
