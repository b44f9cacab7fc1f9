//! Changed ConfigMaps and Secrets that a fleet policy's template reads, on the hub or on a cluster.

use std::collections::{BTreeSet, HashSet};

use glob::Pattern;
use serde_json::Value;

use super::clusters::Both;
use super::commit::Commit;
use super::files::{File, ancestors, digest, is_yaml_or_json};
use super::kustomize::{self, GENERATORS};
use super::reach::{is_word_in, items, strings, text};
use super::recipe::Gap;
use crate::Unjudged;

const LOOKUPS: [&str; 5] =
    ["fromConfigMap", "fromSecret", "copyConfigMapData", "copySecretData", "lookup"];
const REMEDY: &str =
    "Resolve both commits with policytools template-resolver, and give the results to --old.";
/// A pattern with fewer letters, such as `%s-%s`, says nothing of the name.
const MIN_LETTERS: usize = 3;

/// A ConfigMap or a Secret that a file has or generates.
struct Data {
    file: File,
    kind: &'static str,
    name: String,
    namespace: String,
    keys: Vec<String>,
    /// Of all but its file.
    digest: u64,
}

/// An object that can change nodes, and has templates that read others.
struct Asker<'a> {
    path: &'a str,
    namespace: String,
    templates: Vec<String>,
}

/// Each with the path of its file. `outputs` are those of the builds that differ.
pub(super) fn doubts(
    commits: Both<&Commit<'_>>,
    changed: &[&str],
    outputs: &Both<Vec<File>>,
) -> Vec<(String, Unjudged)> {
    let askers = askers(commits[1]);
    if askers.is_empty() {
        return Vec::new();
    }
    let sides = [0, 1].map(|side| data_in(commits[side], changed, &outputs[side]));
    let digests =
        sides.each_ref().map(|all| HashSet::<_>::from_iter(all.iter().map(|it| it.digest)));
    let differing =
        sides.iter().flatten().filter(|it| !digests.iter().all(|side| side.contains(&it.digest)));
    let files = commits[1].files;
    let doubts = differing.filter_map(|data| {
        let policy = files.name(askers.iter().find(|asker| asker.may_read(data))?.path);
        let reason =
            format!("a template in {policy} may read it, and only a cluster can fill that in");
        Some((data.file.path.clone(), Gap::new(&data.file.name, reason, REMEDY, ()).doubt))
    });
    doubts.collect()
}

/// In these files and outputs, and in the kustomizations above the files, which may generate from them.
fn data_in(commit: &Commit<'_>, paths: &[&str], outputs: &[File]) -> Vec<Data> {
    let folders = BTreeSet::from_iter(paths.iter().flat_map(|path| ancestors(path)));
    let above = folders.into_iter().filter_map(|folder| kustomize::file_in(commit.files, folder));
    let own = paths.iter().filter(|path| is_yaml_or_json(path));
    let mut found = Vec::new();
    for file in own
        .filter_map(|path| commit.files.file("", path))
        .chain(above)
        .chain(outputs.iter().cloned())
    {
        let mut add = |kind, metadata: &Value, keys: Vec<String>, contents: u64| {
            let [name, namespace] =
                ["name", "namespace"].map(|key| text(&metadata[key]).to_owned());
            let digest = digest(&(kind, &name, &namespace, contents));
            found.push(Data { file: file.clone(), kind, name, namespace, keys, digest });
        };
        for document in commit.contents.documents(&file.blob).iter() {
            for (kind, generators) in ["ConfigMap", "Secret"].into_iter().zip(GENERATORS) {
                if document["kind"] == kind {
                    let data = ["data", "stringData"].map(|key| &document[key]);
                    let keys = data.iter().filter_map(|it| it.as_object()).flat_map(|it| it.keys());
                    add(kind, &document["metadata"], keys.cloned().collect(), digest(&data));
                }
                for entry in items(&document[generators]) {
                    add(kind, entry, Vec::new(), commit.digest_of_generator(&file.path, entry));
                }
            }
        }
    }
    found
}

fn askers<'a>(commit: &Commit<'a>) -> Vec<Asker<'a>> {
    let (contents, mut found) = (commit.contents, Vec::new());
    let may_ask = commit
        .files
        .all()
        .filter(|(_, blob)| blob.has("{{") && LOOKUPS.iter().any(|it| blob.has(it)));
    for (path, blob) in may_ask.filter(|(_, blob)| contents.named_in(blob).nodes) {
        let documents = contents.documents(blob);
        let objects = documents.iter().flat_map(|it| {
            it["objects"].as_array().map_or(std::slice::from_ref(it), Vec::as_slice)
        });
        let objects = objects.filter(|it| contents.named_in_text(&it.to_string()).nodes);
        found.extend(objects.map(|object| {
            let asking = strings(object)
                .into_iter()
                .filter(|text| LOOKUPS.iter().any(|it| text.contains(it)));
            let namespace = text(&object["metadata"]["namespace"]).to_owned();
            Asker { path, namespace, templates: asking.map(String::from).collect() }
        }));
    }
    found
}

impl Asker<'_> {
    fn may_read(&self, data: &Data) -> bool {
        let is_in_own_namespace = data.namespace.is_empty()
            || self.namespace.is_empty()
            || self.namespace.contains('$')
            || self.namespace == data.namespace;
        let names_it = |quoted: &str| match quoted.contains("%s") {
            // A name is often put together, as by printf "%s-site".
            true => {
                quoted.replace("%s", "").matches(char::is_alphabetic).count() >= MIN_LETTERS
                    && Pattern::new(&Pattern::escape(quoted).replace("%s", "?*"))
                        .is_ok_and(|pattern| pattern.matches(&data.name))
            }
            false => {
                !quoted.is_empty()
                    && (quoted == data.name || data.keys.iter().any(|it| it == quoted))
            }
        };
        self.templates.iter().any(|template| {
            template.contains(data.kind)
                && (is_in_own_namespace || is_word_in(template, &data.namespace))
                && template.split('"').any(names_it)
        })
    }
}
