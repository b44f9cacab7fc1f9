//! The manifests of a change, and the dump that they leave behind.

use statusguard::Settings;

use super::warnings::INDIRECT_KINDS;
use crate::cluster::{Live, Method};
use crate::read::{self, Manifest};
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
        self.deletions().for_each(|manifest| dump.delete(manifest));
        let method = if self.update == Update::Replace { Method::Replace } else { Method::Merge };
        for Live { file, manifest } in &self.applied {
            dump.apply(file, manifest, &method);
        }
        dump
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
    let mut objects = Vec::new();
    read::each_object(source, &mut |object| objects.push(object.map_err(|flaw| flaw.error)));
    let sorted = objects.into_iter().map(|manifest| {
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
