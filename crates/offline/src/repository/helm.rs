//! Puts a chart, its dependencies and its values together for `helm template`.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde_json::Value;

use super::commit::Commit;
use super::files::{Blob, File, Files, Target, digest, file_name, has_extension, join};
use super::reach::{Contents, Reach, items, text};
use super::recipe::{BUILD_IT_YOURSELF, Build, Gap, Recipe, Tool};
use super::remote::Remote;
use super::unseen_values::reads_value;

pub(super) const CHART: &str = "Chart.yaml";

pub(super) fn is_chart(files: &Files, folder: &str) -> bool {
    files.file(folder, CHART).is_some()
}

/// What a chart is installed with.
pub(super) struct Release {
    name: String,
    pub namespace: String,
    pub ignores_missing_files: bool,
    /// The later one wins.
    values: Vec<File>,
    values_in_chart: Vec<String>,
    /// A flag such as `--set`, a key and its value.
    parameters: Vec<(&'static str, String, String)>,
    flags: BTreeSet<String>,
    /// Those that a plugin decrypts. Helm gets them as they are.
    encrypted: Vec<File>,
    recipe: Recipe,
}

impl Release {
    /// `file` is the one that asks for it.
    pub fn new(file: &str, name: &str) -> Self {
        let name = if name.is_empty() { "release-name" } else { name }.to_owned();
        let (namespace, values, values_in_chart, parameters, flags, encrypted) = Default::default();
        Self {
            name,
            namespace,
            ignores_missing_files: false,
            values,
            values_in_chart,
            parameters,
            flags,
            encrypted,
            recipe: Recipe::named(file),
        }
    }

    /// From the `kubeVersion` and the `apiVersions`, as Argo CD and Kustomize both name them.
    pub fn set_capabilities(&mut self, settings: &Value) {
        let versions = items(&settings["apiVersions"]).iter().map(text);
        self.flags.extend(versions.map(|version| format!("--api-versions={version}")));
        self.flags
            .extend(settings["kubeVersion"].as_str().map(|it| format!("--kube-version={it}")));
    }

    pub fn add_inline(&mut self, values: &Value) {
        let blob = match values {
            Value::Null => return,
            Value::String(yaml) => Blob::new(&**yaml, super::Mode::Plain),
            _ => Blob::of_json(values),
        };
        self.values.push(File { path: String::new(), name: self.recipe.name.clone(), blob });
    }

    pub fn add_file(&mut self, commit: &Commit<'_>, folder: &str, path: &str) {
        // helm-secrets writes secrets://FILE, or secrets+age-import://KEY?FILE.
        let secret = path.strip_prefix("secrets").and_then(|rest| rest.split_once("://"));
        let local = secret.map_or(path, |(_, rest)| rest.rsplit('?').next().unwrap_or(rest));
        let target = if local.contains("://") {
            match commit.remote(&self.recipe.name, Remote::File { url: local.into() }, ()) {
                Ok(remote) => remote.files.resolve("", Remote::FILE),
                Err(gap) => return self.recipe.add_gap(*gap),
            }
        } else {
            commit.read(folder, local)
        };
        if let Some(gap) = Gap::of_path(&self.recipe.name, local, &target) {
            self.recipe.add_gap(gap);
        } else if let Target::File(file) = target {
            self.encrypted.extend(secret.map(|_| file.clone()));
            self.values.push(file);
        } else if !self.ignores_missing_files && !path.is_empty() && !path.contains("{{") {
            let fault = format!("{} names {local}, which does not exist", self.recipe.name);
            // A secret's file is often kept out of Git.
            self.recipe.fault = self.recipe.fault.take().or(secret.is_none().then_some(fault));
        }
    }

    /// For a chart that may not be at hand.
    pub fn add_file_of_chart(&mut self, path: &str) {
        self.values_in_chart.push(path.into());
    }

    /// Stands for its name and its values.
    pub fn digest(&self, commit: &Commit<'_>) -> u64 {
        let values = self.values.iter().map(|file| commit.contents.documents(&file.blob));
        digest(&(Vec::from_iter(values), &self.values_in_chart, &self.parameters, &self.name))
    }

    pub fn add_parameter(&mut self, flag: &'static str, key: &str, value: &str) {
        self.parameters.push((flag, key.into(), value.into()));
    }

    pub fn add_gap(&mut self, gap: Gap) {
        self.recipe.add_gap(gap);
    }

    pub fn of_remote(mut self, commit: &Commit<'_>, chart: Remote) -> Recipe {
        match commit.remote(&self.recipe.name, chart, self.digest(commit)) {
            Ok(remote) => {
                let own =
                    self.values_in_chart.iter().filter_map(|path| remote.files.file("", path));
                self.values.splice(..0, own);
                let mut recipe = self.of_chart(&remote, "");
                recipe.folders.clear();
                recipe
            }
            Err(gap) => {
                self.recipe.add_gap(*gap);
                self.recipe
            }
        }
    }

    pub fn of_chart(mut self, commit: &Commit<'_>, folder: &str) -> Recipe {
        let contents = commit.contents;
        let mut layers = Vec::from_iter(self.values.iter().map(|it| contents.document(&it.blob)));
        for (_, key, value) in &self.parameters {
            layers.push(key.rsplit('.').fold(value.as_str().into(), |inner: Value, key| {
                Value::from_iter([(key.split('[').next().unwrap_or(key), inner)])
            }));
            self.recipe.reach |= contents.named_in_text(value);
        }
        let mut chart = BTreeMap::new();
        let mut recipe = gather(commit, folder, "", layers, &mut chart);
        recipe.take_in(&self.recipe);
        self.values.iter().for_each(|file| recipe.add_input(file, contents.named_in(&file.blob)));
        recipe.rewrites_applications = true;
        for file in &self.encrypted {
            let values = contents.document(&file.blob);
            let mut read = values.as_object().cloned().unwrap_or_default();
            read.retain(|key, _| reads_value(commit, folder, key));
            let reason = "it is encrypted, and a template that can change nodes may read it";
            let gap = Gap::new(&file.name, reason, BUILD_IT_YOURSELF, Value::from(read));
            recipe.add_setting(Gap { setting: Some(digest(&file.path)), ..gap });
        }

        // A cluster has OpenShift's APIs, and a template may ask for them.
        let asked = chart.values().filter(|blob| blob.has("APIVersions")).flat_map(|blob| {
            let quoted = String::from_utf8_lossy(&blob.bytes).into_owned();
            let is_api = |it: &&str| it.contains("openshift.io/v") && !it.contains([' ', '\n']);
            Vec::from_iter(
                quoted.split('"').filter(is_api).map(|it| format!("--api-versions={it}")),
            )
        });
        self.flags.extend(asked);
        // A schema may name an address, which Helm would ask.
        let fixed = ["template", "--include-crds", "--skip-schema-validation"];
        let mut args = Vec::from_iter(fixed.map(String::from).into_iter().chain(self.flags));
        args.extend(
            (!self.namespace.is_empty()).then(|| format!("--namespace={}", self.namespace)),
        );
        let place = format!("{}{}", Build::REPOSITORY, folder);
        let place = if folder.is_empty() { format!("{place}chart") } else { place };
        // So an edit of a README needs no build.
        if !chart.iter().any(|(path, blob)| is_template(path) && blob.has("Files")) {
            chart.retain(|path, _| is_template(path) || !has_extension(path, &["md"]));
        }
        let mut files =
            BTreeMap::from_iter(chart.into_iter().map(|(it, blob)| (join(&place, &it), blob)));
        for (index, file) in self.values.iter().enumerate() {
            let path = format!("values-{index}.yaml");
            args.push(format!("--values={path}"));
            files.insert(path, Arc::clone(&file.blob));
        }
        for (flag, key, value) in &self.parameters {
            args.push(format!("{flag}={key}={}", escaped(flag, value)));
        }
        args.extend(["--".into(), self.name, format!("./{place}")]);
        let name = commit.files.name(folder);
        let build = Build::new(Tool::Helm, name, args, files, Vec::new());
        recipe.reach |= contents.revealed.borrow().get(&build.id).copied().unwrap_or_default();
        if !recipe.reach.nodes && recipe.fault.is_none() {
            recipe.unproved.insert(build.id, Arc::clone(&build));
        }
        recipe.build = Some(build);
        recipe
    }
}

/// As Argo CD passes it: a comma is text, but in a list such as `{a,b}`.
fn escaped(flag: &str, value: &str) -> String {
    let is_list = value.starts_with('{') && value.ends_with('}') && !value.starts_with("{{");
    if is_list || flag == "--set-literal" {
        return value.into();
    }
    value.replace("\\,", ",").replace(',', "\\,").replace("{{", "\\{{")
}

/// Adds a chart's files below `place`, with each dependency that is at hand.
fn gather(
    commit: &Commit<'_>,
    folder: &str,
    place: &str,
    mut layers: Vec<Value>,
    out: &mut BTreeMap<String, Arc<Blob>>,
) -> Recipe {
    commit.enter(&join(folder, CHART), || {
        let contents = commit.contents;
        let mut recipe = Recipe::named(commit.files.name(&join(folder, CHART)));
        recipe.folders.insert(folder.to_owned());
        let mut own = BTreeMap::new();
        for (path, target) in commit.files.walk(folder) {
            Gap::of_path(&recipe.name, &path, &target)
                .into_iter()
                .for_each(|it| recipe.add_gap(it));
            let Target::File(file) = target else { continue };
            // Any other file beside them may be values that something unseen names.
            if !is_spare_values(&path) {
                commit.note(&file);
            }
            if !has_extension(&path, &["md"]) {
                recipe.add_input(&file, reach_of(contents, &path, &file.blob));
            }
            own.insert(path, file.blob);
        }
        let document = |name| own.get(name).map(|blob| contents.document(blob)).unwrap_or_default();
        layers.push(document("values.yaml"));
        let lock = [document("Chart.lock"), document("requirements.lock")];
        for list in [CHART, "requirements.yaml"] {
            let Some(mut listing) = own.get(list).map(|blob| contents.document(blob)) else {
                continue;
            };
            let Some(Value::Array(dependencies)) = listing.get_mut("dependencies") else {
                continue;
            };
            dependencies.retain(|dependency| {
                let name = text(&dependency["name"]);
                let is_vendored = |path: &String| {
                    let rest =
                        path.strip_prefix("charts/").and_then(|rest| rest.strip_prefix(name));
                    rest.is_some_and(|rest| {
                        rest.starts_with('/') || (rest.starts_with('-') && rest.ends_with(".tgz"))
                    })
                };
                if own.keys().any(is_vendored) {
                    return true;
                }
                let mut locked = lock.iter().flat_map(|lock| items(&lock["dependencies"]));
                let version =
                    &locked.find(|it| it["name"] == name).unwrap_or(dependency)["version"];
                let place = join(place, &format!("charts/{:x}", digest(name)));
                let found =
                    Dependency { entry: dependency, version: text(version), layers: &layers };
                found.gather(commit, folder, &place, &mut recipe, out)
            });
            own.insert(list.into(), Blob::of_json(&listing));
        }
        let (own, gone) = (own.into_iter(), ["Chart.lock", "requirements.lock"]);
        out.extend(
            own.filter(|(it, _)| !gone.contains(&&**it)).map(|(it, blob)| (join(place, &it), blob)),
        );
        recipe
    })
}

struct Dependency<'d> {
    entry: &'d Value,
    version: &'d str,
    /// The values of the chart that needs it.
    layers: &'d [Value],
}

impl Dependency<'_> {
    /// Whether it is at hand.
    fn gather(
        &self,
        commit: &Commit<'_>,
        folder: &str,
        place: &str,
        parent: &mut Recipe,
        out: &mut BTreeMap<String, Arc<Blob>>,
    ) -> bool {
        let [name, repository] = ["name", "repository"].map(|key| text(&self.entry[key]));
        let key = self.entry["alias"].as_str().unwrap_or(name);
        let conditions = Vec::from_iter(text(&self.entry["condition"]).split(','));
        let (mut own, mut switches) = (Vec::new(), Vec::new());
        for layer in self.layers {
            own.extend(layer.get(key).cloned());
            own.extend(layer.get("global").map(|it| Value::from_iter([("global", it.clone())])));
            let at = |path: &&str| layer.pointer(&format!("/{}", path.trim().replace('.', "/")));
            switches.extend(conditions.iter().filter_map(at).chain(layer.get("tags")));
        }
        let found = if let Some(path) = repository.strip_prefix("file://") {
            match commit.files.resolve(folder, path) {
                Target::Folder(inner) => {
                    commit.included.borrow_mut().insert(inner.clone());
                    Ok(gather(commit, &inner, place, own, out))
                }
                target => match Gap::of_path(&parent.name, path, &target) {
                    Some(gap) => Err(Box::new(gap)),
                    // Helm says what is missing.
                    None => return true,
                },
            }
        } else if conditions.first().is_some_and(|path| is_off(self.layers, path)) {
            return false;
        } else {
            let remote = Remote::chart(repository, name, self.version);
            let remote = commit.remote(&parent.name, remote, (self.entry, &own, switches));
            remote.map(|remote| {
                let mut recipe = gather(&remote, "", place, own, out);
                recipe.folders.clear();
                recipe
            })
        };
        found.map(|recipe| parent.take_in(&recipe)).map_err(|gap| parent.add_gap(*gap)).is_ok()
    }
}

/// Whether the value at this dotted path is false, whichever of the layers wins.
fn is_off(layers: &[Value], path: &str) -> bool {
    let set = layers.iter().filter(|layer| layer.is_object()).filter_map(|layer| {
        // What is no map on the way there replaces all below it.
        path.trim().split('.').try_fold(layer, |value, key| match value {
            Value::Object(members) => members.get(key),
            _ => Some(&Value::Null),
        })
    });
    let mut set = set.peekable();
    set.peek().is_some() && set.all(|value| *value == false)
}

pub(super) fn is_spare_values(path: &str) -> bool {
    let is_helms = ["Chart.yaml", "values.yaml", "requirements.yaml"].contains(&file_name(path));
    has_extension(path, &["yaml", "yml", "json"]) && !is_helms && !is_template(path)
}

pub(super) fn is_template(path: &str) -> bool {
    path.split('/').any(|part| part == "templates")
}

/// An archive may hold anything, and a template may compute a kind.
pub(super) fn reach_of(contents: &Contents<'_>, path: &str, blob: &Blob) -> Reach {
    let computes_kind = |line: &[u8]| line.starts_with(b"kind:") && line.contains(&b'{');
    let is_unknown = has_extension(path, &["tgz"])
        || (is_template(path) && blob.bytes.split(|byte| *byte == b'\n').any(computes_kind));
    let named = contents.named_in(blob);
    Reach { nodes: named.nodes || is_unknown, ..named }
}
