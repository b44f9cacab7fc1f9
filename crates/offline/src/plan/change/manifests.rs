//! The manifests of a change, and the dump that they leave behind.

use serde_json::{Value, json};
use statusguard::Settings;

use super::warnings::INDIRECT_KINDS;
use crate::cluster::Live;
use crate::read::{self, Content, Manifest, Tree};
use crate::{Dump, InputError, Sieve, Source, Update};

pub(super) const CONFIG: &str = "MachineConfig";
pub(super) const POOL: &str = "MachineConfigPool";
const OPERATOR_GROUP: &str = "machineconfiguration.openshift.io";

/// Manifests to apply and to delete. Those of pools, MachineConfigs and nodes count. An object
/// that is both applied and deleted, as when its file is renamed, is applied.
///
/// ```
/// use statusguard_offline::{Change, Dump, Source, Update};
///
/// let pool = "{apiVersion: machineconfiguration.openshift.io/v1, kind: MachineConfigPool, metadata: {name: infra}}";
/// let pool = Source::decode("infra.yaml", pool)?;
/// let mut dump = Dump::default();
/// assert_eq!(dump.read(&pool), []);
///
/// let mut change = Change::new(Update::Merge);
/// assert_eq!(change.delete(&pool), []);
/// assert_eq!(dump.plan_change(&change, &[]).change.unwrap().deleted_pools, ["infra"]);
/// # Ok::<(), statusguard_offline::InputError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Change {
    update: Update,
    pub(super) applied: Vec<Live>,
    deleted: Vec<Live>,
    /// The manifests of any other kind.
    pub(super) others: Vec<Manifest>,
}

impl Change {
    /// An empty change, whose manifests will be applied in this way.
    pub fn new(update: Update) -> Self {
        Self { update, applied: Vec::new(), deleted: Vec::new(), others: Vec::new() }
    }

    /// Tells the files that may bear on a change from the others in a folder.
    pub fn sieve() -> Sieve {
        Sieve::new(&Settings::default()).and_kinds(INDIRECT_KINDS.iter().copied())
    }

    /// Adds a file's objects to those to create or update, and returns what is wrong with it.
    #[must_use]
    pub fn apply(&mut self, source: &Source) -> Vec<InputError> {
        sort_out(source, &mut self.applied, &mut self.others)
    }

    /// Adds a file's objects to those to delete, and returns what is wrong with it.
    #[must_use]
    pub fn delete(&mut self, source: &Source) -> Vec<InputError> {
        sort_out(source, &mut self.deleted, &mut self.others)
    }

    pub(super) fn deletions(&self) -> impl Iterator<Item = &Manifest> {
        let deleted = self.deleted.iter().map(|live| &live.manifest);
        deleted.filter(|gone| {
            let mut applied = self.applied.iter().map(|live| &live.manifest);
            !applied.any(|kept| (kept.kind(), kept.name()) == (gone.kind(), gone.name()))
        })
    }

    pub(super) fn applied_to(&self, dump: &Dump) -> Dump {
        let mut dump = dump.clone();
        for manifest in self.deletions() {
            if dump.remove(manifest).is_some() && manifest.kind() == POOL {
                collect_garbage(&mut dump, manifest.name());
            }
        }
        for Live { file, manifest } in &self.applied {
            let stored = namesake(&dump, manifest).map(|live| live.manifest.to_value());
            let mut written = manifest.clone();
            written.tree = with_lines(self.written(manifest, stored), &manifest.tree);
            dump.put(Live { file: file.clone(), manifest: written });
        }
        dump
    }

    /// What the API server would store.
    fn written(&self, manifest: &Manifest, stored: Option<Value>) -> Value {
        let mut object = stored.unwrap_or_default();
        let (status, born) = (object["status"].clone(), &object["metadata"]["creationTimestamp"]);
        let kept = json!({"metadata": {"name": manifest.name(), "creationTimestamp": born}});
        if self.update == Update::Replace {
            object = Value::Null;
        }
        let without_status = json!({"status": null});
        for patch in [manifest.to_value(), without_status, kept, json!({"status": status})] {
            json_patch::merge(&mut object, &patch);
        }
        object
    }
}

pub(super) fn namesake<'a>(dump: &'a Dump, manifest: &Manifest) -> Option<&'a Live> {
    dump.get(manifest.group(), manifest.kind(), "", manifest.name())
}

fn sort_out(
    source: &Source,
    planned: &mut Vec<Live>,
    others: &mut Vec<Manifest>,
) -> Vec<InputError> {
    if source.text().is_empty() && source.name() != "<stdin>" {
        return Vec::new();
    }
    let sorted = read::objects(source).into_iter().map(|manifest| {
        let manifest = manifest?;
        match (manifest.group(), manifest.kind()) {
            (OPERATOR_GROUP, POOL | CONFIG) | ("", "Node") => {
                if manifest.name().is_empty() {
                    let problem = format!("{} has no metadata.name", manifest.kind());
                    return Err(source.error(manifest.tree.line, problem));
                }
                planned.push(Live { file: source.name().to_owned(), manifest });
            }
            _ => others.push(manifest),
        }
        Ok(())
    });
    sorted.filter_map(Result::err).collect()
}

/// A deleted pool's rendered configs go with it.
fn collect_garbage(dump: &mut Dump, pool: &str) {
    let owned = dump.of_kind(CONFIG).filter(|live| {
        let owners = live.manifest.tree.get(&["metadata", "ownerReferences"]);
        let mut owners = owners.map(Tree::items).unwrap_or_default().iter();
        owners
            .any(|owner| (owner.text(&["kind"]), owner.text(&["name"])) == (Some(POOL), Some(pool)))
    });
    for manifest in Vec::from_iter(owned.map(|live| live.manifest.clone())) {
        dump.remove(&manifest);
    }
}

/// The value, with each part at its line in the manifest, so that an error can point there.
fn with_lines(value: Value, manifest: &Tree) -> Tree {
    let content = match value {
        Value::Object(members) => {
            let members = members.into_iter().map(|(key, member)| {
                let member = with_lines(member, manifest.get(&[&key]).unwrap_or(manifest));
                (key.into(), member)
            });
            Content::Map(members.collect())
        }
        Value::Array(items) => {
            let at = |index| manifest.items().get(index).unwrap_or(manifest);
            let items = items.into_iter().enumerate();
            Content::List(items.map(|(index, item)| with_lines(item, at(index))).collect())
        }
        scalar => Content::Scalar(scalar.into()),
    };
    Tree { line: manifest.line, content }
}
