//! Changes that give a fleet's policies to more clusters, from outside the builds that have them.

use std::collections::{HashMap, HashSet};

use serde_json::Value;

use super::application;
use super::clusters::Both;
use super::commit::Commit;
use super::files::{File, is_yaml_or_json};
use super::reach::is_word_in;
use super::recipe::Gap;
use crate::Unjudged;
use crate::manifests::AUDIENCE_KINDS;
use crate::manifests::audience::{Audience, Placements, placed};
use crate::read::{self, Manifest};

const GROUPS: &str = "open-cluster-management.io/v";
const REVIEW_IT: &str = "Review which clusters that adds.";

/// The objects of Advanced Cluster Management in two commits, as their files or changed builds have them.
pub(super) struct Fleet<'c> {
    head: &'c Commit<'c>,
    objects: Both<Vec<(File, Manifest)>>,
    hosts: Vec<Host>,
}

/// One that both commits have, and that can change nodes.
struct Host {
    file: File,
    namespace: Option<String>,
    audiences: Both<Audience>,
    /// The plan does not follow a host's audience into its Applications.
    syncs_to_nodes: bool,
}

/// Whether a file may decide who gets a host.
pub(super) fn may_place(file: &File) -> bool {
    file.blob.has(GROUPS)
        && ["Placement", "PolicySet", "ManagedCluster"].iter().any(|kind| file.blob.has(kind))
}

impl<'c> Fleet<'c> {
    /// `is_synced` tells the head's files that something may apply. `outputs` are those of the builds that differ.
    pub fn of(
        commits: Both<&'c Commit<'c>>,
        outputs: &Both<Vec<File>>,
        is_synced: &dyn Fn(&str) -> bool,
    ) -> Self {
        let objects = [0, 1].map(|side| {
            let commit = commits[side];
            let files =
                commit.files.all().filter(|(path, blob)| is_yaml_or_json(path) && blob.has(GROUPS));
            let files = files.filter_map(|(path, _)| commit.files.file("", path));
            let built = outputs[side].iter().filter(|it| may_place(it)).cloned();
            as_built(files.flat_map(objects_in).collect(), built.flat_map(objects_in).collect())
        });
        let placements = objects.each_ref().map(|side| {
            let all = side.iter().map(|(_, it)| it);
            let placing = all.filter(|it| AUDIENCE_KINDS.contains(&(it.group(), it.kind())));
            Placements::new(&Vec::from_iter(placing.cloned()))
        });
        let earlier = HashSet::<_>::from_iter(objects[0].iter().map(|(_, it)| placed(it)));
        let hosts = objects[1].iter().filter_map(|(file, object)| {
            let placed =
                Some(placed(object)).filter(|it| !it.is_empty() && earlier.contains(it))?;
            let is_on = is_synced(&file.path) && !Audience::of_host(object).is_nobody();
            let reach = commits[1].contents.of_object(object);
            let syncs_to_nodes = reach.applications && syncs_to_nodes(commits[1], file, object);
            (is_on && (reach.nodes || syncs_to_nodes)).then(|| Host {
                syncs_to_nodes,
                file: file.clone(),
                namespace: object.namespace().map(String::from),
                audiences: placements.each_ref().map(|side| side.audience(&placed)),
            })
        });
        Self { head: commits[1], hosts: hosts.collect(), objects }
    }

    /// Each with the path of its file. The plan speaks for a host whose file is among the `planned`.
    pub fn doubts(&self, planned: &HashSet<&str>) -> Vec<(String, Unjudged)> {
        let doubt = |file: &File, reason: String| {
            (file.path.clone(), Gap::new(&file.name, reason, REVIEW_IT, ()).doubt)
        };
        let widened = self.hosts.iter().filter(|host| {
            let [old, new] = &host.audiences;
            (host.syncs_to_nodes || !planned.contains(&*host.file.name)) && !new.is_within(old)
        });
        let reason = "it can change nodes, and the change may place it on more clusters";
        let widened = widened.map(|host| doubt(&host.file, reason.into()));
        let earlier = self.objects[0].iter().map(|(_, it)| ((it.identity(), it.namespace()), it));
        let earlier = HashMap::<_, _>::from_iter(earlier);
        let joined = self.objects[1].iter().filter_map(|(file, object)| {
            let old = earlier.get(&(object.identity(), object.namespace()));
            let host = match object.kind() {
                "ManagedCluster" => self.selecting_by_a_changed_label([old?, object])?,
                "ManagedClusterSetBinding" if old.is_none() => {
                    self.in_namespace(object.namespace()?)?
                }
                _ => return None,
            };
            Some(doubt(file, format!("it may give more clusters what {} does to nodes", host.name)))
        });
        widened.chain(joined).collect()
    }

    /// A kustomization may set a host's.
    fn in_namespace(&self, namespace: &str) -> Option<File> {
        let is_there = |host: &&Host| host.namespace.as_deref().is_none_or(|own| own == namespace);
        self.hosts.iter().find(is_there).map(|host| host.file.clone())
    }

    fn selecting_by_a_changed_label(&self, cluster: Both<&Manifest>) -> Option<File> {
        let [old, new] = cluster.map(|it| it.to_value()["metadata"]["labels"].take());
        let keys = [&old, &new].into_iter().filter_map(Value::as_object).flat_map(|it| it.keys());
        keys.filter(|key| old[key] != new[key]).find_map(|key| {
            let is_of_set = key.ends_with("/clusterset");
            let host = self.hosts.iter().find(|it| {
                is_of_set || it.audiences[1].depends_on(key) || reads_label(&it.file, key)
            });
            host.map(|host| host.file.clone()).or_else(|| self.generator_that_names(key))
        })
    }

    fn generator_that_names(&self, key: &str) -> Option<File> {
        let generators = self.head.generators_for_nodes.borrow();
        let mut files = generators.iter().filter_map(|path| self.head.files.file("", path));
        files.find(|file| is_word_in(&String::from_utf8_lossy(&file.blob.bytes), key))
    }
}

/// Whether an Application in the host syncs what can change nodes.
fn syncs_to_nodes(commit: &Commit<'_>, file: &File, host: &Manifest) -> bool {
    let applications = application::in_object(commit, &host.to_value());
    let mut recipes =
        applications.iter().flat_map(|it| it.recipes(commit, &file.name, commit.files));
    recipes.any(|recipe| recipe.reach.nodes)
}

/// As a template does that the hub fills in for each cluster.
fn reads_label(host: &File, key: &str) -> bool {
    let text = String::from_utf8_lossy(&host.blob.bytes);
    let mut uses = text.split(".ManagedClusterLabels").skip(1);
    uses.any(|rest| is_word_in(rest.split("}}").next().unwrap_or(rest), key))
}

/// A build decides a Placement's spec, and can give clusters. The hosts' files may lack the
/// namespace that it sets, so a Placement keeps its file's.
fn as_built(written: Vec<(File, Manifest)>, built: Vec<(File, Manifest)>) -> Vec<(File, Manifest)> {
    let mut specs = HashMap::<_, Vec<_>>::new();
    for (_, placement) in
        built.iter().filter(|(_, it)| matches!(it.kind(), "Placement" | "PlacementRule"))
    {
        specs.entry(placement.identity()).or_default().push(placement.to_value()["spec"].take());
    }
    let mut all = Vec::new();
    for (file, object) in written {
        let Some(specs) = specs.get(&object.identity()) else {
            all.push((file, object));
            continue;
        };
        all.extend(specs.iter().map(|spec| {
            let mut value = object.to_value();
            value["spec"] = spec.clone();
            (file.clone(), object.with_value(&value))
        }));
    }
    all.extend(built.iter().filter(|(_, it)| it.kind() == "ManagedCluster").cloned());
    all
}

fn objects_in(file: File) -> Vec<(File, Manifest)> {
    let mut objects = Vec::new();
    for source in file.source().iter() {
        read::each_object(source, &mut |it| objects.extend(it.ok().map(|it| (file.clone(), it))));
    }
    objects
}
