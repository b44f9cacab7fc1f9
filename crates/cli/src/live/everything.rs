//! Reads all that any command could ask for, for a dump that is saved.

use statusguard_core::model::kinds;
use statusguard_core::{Kind, Settings};
use statusguard_offline::{DumpKind, InputError};

use super::failure::Failure;
use super::listing::CRD;
use super::{Cluster, Listing};

impl Cluster {
    pub fn read_everything(&mut self, settings: &Settings) -> Result<(), InputError> {
        for kind in DumpKind::ALL.iter().filter(|kind| kind.name != CRD) {
            self.read(Listing::of(kind.name))?;
        }
        for listing in self.other_kinds(settings)? {
            if settings.judges(&listing.group, &listing.kind) {
                self.read_definition(&listing)?;
            }
            self.read(listing)?;
        }
        self.read_config_maps()
    }

    /// Any of them may hold a hosted cluster's config. Otherwise only a few names count.
    fn read_config_maps(&mut self) -> Result<(), InputError> {
        let [version, kind, plural] = ["v1", "ConfigMap", "configmaps"].map(String::from);
        let all = Listing { version, kind, plural, ..Listing::default() };
        if self.dump.holds("hypershift.openshift.io", "NodePool") {
            return self.read(all);
        }
        kinds::object_names("", "ConfigMap").try_for_each(|name| {
            self.read(Listing {
                field_selector: Some(format!("metadata.name={name}")),
                ..all.clone()
            })
        })
    }

    /// Those that can reboot a node, and those of `otherKinds`, as far as the cluster has them.
    fn other_kinds(&self, settings: &Settings) -> Result<Vec<Listing>, InputError> {
        let is_wanted = |group: &str| {
            settings.lists_group(group)
                || (!group.is_empty()
                    && kinds::names().any(|it| kinds::may_change_nodes(group, it)))
        };
        let mut listings = match self.server.discover_all(&is_wanted) {
            Err(Failure::Refused(_)) => Vec::new(),
            found => found.map_err(|failure| self.server.error(failure))?,
        };
        listings.retain(|Listing { group, kind, .. }| {
            DumpKind::find(group, kind).is_none()
                && (settings.judges(group, kind) || kinds::may_change_nodes(group, kind))
        });
        listings.sort();
        Ok(listings)
    }

    /// The rules know the guarded kinds, and the group of a custom resource always has a dot.
    pub(super) fn read_definition(&mut self, listing: &Listing) -> Result<(), InputError> {
        if Kind::find(&listing.group, &listing.kind).is_none() && listing.group.contains('.') {
            self.read(listing.definition())?;
        }
        Ok(())
    }
}
