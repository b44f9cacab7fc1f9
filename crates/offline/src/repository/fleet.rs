//! Changed objects that decide what a fleet's policies give, or to whom, from outside their builds.

use std::collections::{BTreeSet, HashSet};

use glob::Pattern;
use serde_json::Value;

use super::clusters::Both;
use super::commit::Commit;
use super::files::{File, is_yaml_or_json};
use super::kustomize::GENERATORS;
use super::reach::{is_word_in, items, strings, text};
use super::recipe::Gap;
use crate::Unjudged;
use crate::manifests::AUDIENCE_KINDS;
use crate::manifests::audience::{Placements, placed};
use crate::read::{self, Manifest};

/// With these, a policy's template reads another object on the hub or on the cluster.
const LOOKUPS: [&str; 5] =
    ["fromConfigMap", "fromSecret", "copyConfigMapData", "copySecretData", "lookup"];
const REVIEW_IT: &str = "Review which clusters that adds.";

/// The kind, the name and the contents of a ConfigMap or a Secret.
type PlainData<'d> = (&'static str, &'d str, [&'d Value; 2]);

/// The hosts that can change nodes, and who gets them on each side.
pub(super) struct Fleet {
    /// The head's, each with its file.
    hosts: Vec<(File, Manifest)>,
    placements: Both<Placements>,
    /// The text of all that selects clusters in the head.
    selectors: String,
}

impl Fleet {
    pub fn of(commits: Both<&Commit<'_>>) -> Self {
        let [old, new] = commits.map(|commit| {
            let files = commit.files.all().filter(|(path, blob)| {
                is_yaml_or_json(path)
                    && blob.has("open-cluster-management.io")
                    && commit.contents.named_in(blob).nodes
            });
            let files = files.filter_map(|(path, _)| commit.files.file("", path));
            Vec::from_iter(files.flat_map(objects_in))
        });
        let selects = |it: &Manifest| AUDIENCE_KINDS.contains(&(it.group(), it.kind()));
        let [before, after] = [&old, &new].map(|objects| {
            Vec::from_iter(objects.iter().map(|(_, it)| it).filter(|it| selects(it)).cloned())
        });
        let is_host = |(_, it): &(File, Manifest)| {
            !placed(it).is_empty() && commits[1].contents.of_object(it).nodes
        };
        Self {
            hosts: new.into_iter().filter(is_host).collect(),
            selectors: after.iter().map(|it| it.to_value()["spec"].to_string()).collect(),
            placements: [before, after].map(|objects| Placements::new(&objects)),
        }
    }

    /// Whether a file may decide who gets a host.
    pub fn may_depend_on(file: &File) -> bool {
        file.blob.has("open-cluster-management.io/v")
            && ["Placement", "PolicySet", "ManagedCluster"].iter().any(|kind| file.blob.has(kind))
    }

    /// For each host that more clusters get, unless its file is among those that are `planned`.
    pub fn widened(&self, planned: &HashSet<&str>) -> Vec<(&str, Unjudged)> {
        let widened = self.hosts.iter().filter(|(file, host)| {
            let [old, new] = self.placements.each_ref().map(|it| it.audience(&placed(host)));
            !planned.contains(&*file.name) && !new.is_within(&old)
        });
        let reason = "it can change nodes, and the change may place it on more clusters";
        widened
            .map(|(it, _)| (&*it.path, Gap::new(&it.name, reason, REVIEW_IT, ()).doubt))
            .collect()
    }

    /// For a changed file that may let a Placement select a cluster that it did not.
    pub fn joined(&self, commits: Both<&Commit<'_>>, path: &str) -> Option<Unjudged> {
        let [old, new] = commits.map(|commit| {
            commit
                .files
                .file("", path)
                .map(|it| commit.contents.documents(&it.blob))
                .unwrap_or_default()
        });
        let mut changed = new.iter().filter(|object| !old.contains(object));
        let (file, _) = changed.find_map(|object| {
            let same = |key| move |it: &&Value| it["metadata"][key] == object["metadata"][key];
            let mut earlier =
                old.iter().filter(|it| it["kind"] == object["kind"]).filter(same("name"));
            match text(&object["kind"]) {
                "ManagedCluster" => {
                    let is_selected = self.selects_by_any(earlier.next()?, object);
                    self.hosts.first().filter(|_| is_selected)
                }
                "ManagedClusterSetBinding" if earlier.find(same("namespace")).is_none() => {
                    let namespace = object["metadata"]["namespace"].as_str();
                    self.hosts.iter().find(|(_, host)| host.namespace() == namespace)
                }
                _ => None,
            }
        })?;
        let reason = format!("it may give more clusters what {} does to nodes", file.name);
        Some(Gap::new(&commits[1].files.name(path), reason, REVIEW_IT, ()).doubt)
    }

    fn selects_by_any(&self, old: &Value, new: &Value) -> bool {
        let [old, new] = [old, new].map(|cluster| &cluster["metadata"]["labels"]);
        let keys = [old, new].into_iter().filter_map(Value::as_object).flat_map(|it| it.keys());
        let mut changed = keys.filter(|key| old[key] != new[key]);
        changed.any(|key| key.ends_with("/clusterset") || is_word_in(&self.selectors, key))
    }
}

fn objects_in(file: File) -> Vec<(File, Manifest)> {
    let mut objects = Vec::new();
    for source in file.source().iter() {
        read::each_object(source, &mut |it| objects.extend(it.ok().map(|it| (file.clone(), it))));
    }
    objects
}

/// The file of a policy that can change nodes, and that asks for data which differs in these documents.
pub(super) fn policy_that_reads(commit: &Commit<'_>, documents: Both<&[Value]>) -> Option<String> {
    let [old, new] = documents.map(|all| Vec::from_iter(all.iter().flat_map(plain_data)));
    let mut changed =
        old.iter().filter(|it| !new.contains(it)).chain(new.iter().filter(|it| !old.contains(it)));
    changed.find_map(|data| policy_that_asks_for(commit, data))
}

/// What a document is, or generates.
fn plain_data(document: &Value) -> impl Iterator<Item = PlainData<'_>> {
    ["ConfigMap", "Secret"].into_iter().zip(GENERATORS).flat_map(move |(kind, generators)| {
        let own = (document["kind"] == kind).then(|| {
            (
                kind,
                text(&document["metadata"]["name"]),
                ["data", "stringData"].map(|it| &document[it]),
            )
        });
        let generated = items(&document[generators]).iter();
        let generated =
            generated.map(move |it| (kind, text(&it["name"]), [&it["literals"], &it["files"]]));
        own.into_iter().chain(generated)
    })
}

fn policy_that_asks_for(commit: &Commit<'_>, (kind, name, data): &PlainData<'_>) -> Option<String> {
    let keys = data.iter().filter_map(|it| it.as_object()).flatten().map(|(key, _)| key.as_str());
    let words = BTreeSet::from_iter(keys.chain([*name]).filter(|word| !word.is_empty()));
    let is_meant = |quoted: &str| {
        // A name is often put together, as by printf "%s-site".
        let pattern = quoted.contains("%s").then(|| Pattern::escape(quoted).replace("%s", "?*"));
        match pattern.filter(|_| quoted != "%s").and_then(|it| Pattern::new(&it).ok()) {
            Some(pattern) => pattern.matches(name),
            None => words.contains(quoted),
        }
    };
    let asks = |text: &str| {
        text.contains(kind)
            && LOOKUPS.iter().any(|lookup| text.contains(lookup))
            && text.split('"').any(is_meant)
    };
    let contents = commit.contents;
    let may_ask = commit.files.all().filter(|(_, blob)| blob.has("{{") && blob.has(kind));
    let (path, _) =
        may_ask.filter(|(_, blob)| contents.named_in(blob).nodes).find(|(_, blob)| {
            let documents = contents.documents(blob);
            let each = documents.iter().flat_map(|it| {
                it["objects"].as_array().map_or(std::slice::from_ref(it), Vec::as_slice)
            });
            let mut asking = each.filter(|it| strings(it).into_iter().any(asks));
            asking.any(|it| contents.named_in_text(&it.to_string()).nodes)
        })?;
    Some(commit.files.name(path))
}
