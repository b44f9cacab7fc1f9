//! One object of a cluster, with the file that it came from.

use statusguard_core::PathStep;
use statusguard_core::config::is_rendered;

use crate::InputError;
use crate::error::quoted;
use crate::read::{Manifest, Tree};

/// The fields in which no two clusters agree, by kind.
const IDENTITIES: [(&str, &[&str]); 2] = [
    ("ClusterVersion", &["spec", "clusterID"]),
    ("Infrastructure", &["status", "infrastructureName"]),
];

#[derive(Clone, Debug)]
pub(crate) struct Live {
    pub file: String,
    pub manifest: Manifest,
}

pub(super) fn resource_version(manifest: &Manifest) -> Option<u64> {
    manifest.metadata("resourceVersion")?.parse().ok()
}

impl Live {
    /// A must-gather has some objects twice, read moments apart. The later copy counts.
    pub(super) fn keep_later(&mut self, new: Self) -> Result<(), InputError> {
        if is_of_another_cluster(&self.manifest, &new.manifest) {
            let (file, line) = (&self.file, self.manifest.tree.line);
            let problem = "give the dump of one cluster";
            return Err(
                new.error(&[], format_args!("differs from the one at {file}:{line}; {problem}"))
            );
        }
        if resource_version(&new.manifest) > resource_version(&self.manifest) {
            *self = new;
        }
        Ok(())
    }

    pub fn error(&self, path: &[PathStep], problem: impl std::fmt::Display) -> InputError {
        let Self { file, manifest } = self;
        let message = format!("{} {} {problem}", manifest.kind(), quoted(manifest.name()));
        InputError::at(file, manifest.tree.line_at(path), message)
    }

    /// The kind and the name of each.
    pub fn owners(&self) -> impl Iterator<Item = (&str, &str)> {
        let owners = self.manifest.tree.items_at(&["metadata", "ownerReferences"]).iter();
        owners.filter_map(|owner| {
            Some((owner.text(&["kind"])?, owner.text(&["name"]).unwrap_or_default()))
        })
    }

    pub fn is_rendered_config(&self) -> bool {
        is_rendered(self.manifest.name(), self.owners().map(|(kind, _)| kind))
    }

    /// A pool's `spec.configuration.name`.
    pub fn target(&self) -> Option<&str> {
        self.manifest.tree.text(&["spec", "configuration", "name"])
    }

    /// How many nodes a pool's status says it has.
    pub fn machine_count(&self) -> usize {
        let count = self.manifest.tree.get(&["status", "machineCount"]).and_then(Tree::scalar);
        count.and_then(|count| count.as_u64()?.try_into().ok()).unwrap_or_default()
    }
}

fn is_of_another_cluster(known: &Manifest, other: &Manifest) -> bool {
    let names_another = IDENTITIES.iter().any(|(kind, field)| {
        let ids = known.tree.text(field).zip(other.tree.text(field));
        known.kind() == *kind && ids.is_some_and(|(known, other)| known != other)
    });
    let is_later_copy = resource_version(known).and(resource_version(other)).is_some()
        && known.metadata("uid") == other.metadata("uid");
    // Two of any other kind are no sign of two clusters: it may have been made anew.
    let is_lasting = known.guarded_kind().is_some();
    names_another || (is_lasting && !is_later_copy && known.to_value() != other.to_value())
}
