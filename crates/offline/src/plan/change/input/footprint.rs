//! What edits of MachineConfigs touch. A config that shares none of it need not be merged with them.

use std::collections::HashSet;

use super::edit::{Deed, Edit};
use crate::cluster::CONFIG;
use crate::read::{Manifest, Tree};

#[derive(Default)]
pub(super) struct Footprint<'a> {
    names: HashSet<&'a str>,
    paths: HashSet<&'a str>,
    /// The order of all units counts on some releases, and not only their names.
    has_units: bool,
}

impl<'a> Footprint<'a> {
    /// `None` if an edit of another kind could bring any config into play.
    pub fn of(edits: &'a [Edit<'_>]) -> Option<Self> {
        let mut footprint = Self::default();
        for edit in edits.iter().filter(|edit| edit.is_planned()) {
            if edit.manifest().kind() != CONFIG {
                return None;
            }
            let new = if let Deed::Write(new) = &edit.deed { Some(new) } else { None };
            footprint.names.insert(edit.manifest().name());
            for config in edit.old.iter().chain(new) {
                footprint.paths.extend(paths(config));
                footprint.has_units |= has_units(config);
            }
        }
        Some(footprint)
    }

    /// Whether the manifest is a config that can neither hide the edits nor clash with them.
    pub fn misses(&self, manifest: &Manifest) -> bool {
        let has_only = |keys: &[&str], known: &[&str]| {
            let members = manifest.tree.get(keys).map_or(&[][..], Tree::members);
            members.iter().all(|(key, _)| known.contains(&&**key))
        };
        manifest.kind() == CONFIG
            && has_only(&["spec"], &["config"])
            && has_only(&["spec", "config"], &["ignition", "storage", "systemd"])
            && has_only(&["spec", "config", "storage"], &["files"])
            && !self.names.contains(manifest.name())
            && !(self.has_units && has_units(manifest))
            && !paths(manifest).any(|path| self.paths.contains(path))
    }
}

fn paths(config: &Manifest) -> impl Iterator<Item = &str> {
    let lists = ["files", "directories", "links"].into_iter();
    let entries = lists.flat_map(|list| config.tree.items_at(&["spec", "config", "storage", list]));
    entries.filter_map(|entry| entry.text(&["path"]))
}

fn has_units(config: &Manifest) -> bool {
    !config.tree.items_at(&["spec", "config", "systemd", "units"]).is_empty()
}
