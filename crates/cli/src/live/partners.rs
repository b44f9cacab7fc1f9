//! Reads the live objects that manifests are compared with, and no more.

use std::collections::BTreeSet;

use kube::discovery::Scope;
use statusguard_core::Kind;
use statusguard_offline::{DumpKind, InputError, Needs, PartnerPlace};

use super::failure::Failure;
use super::{Cluster, Listing};

impl Cluster {
    /// Reads all that the plan of a change to these places depends on.
    pub fn read_for_plan(&mut self, mut places: BTreeSet<PartnerPlace>) -> Result<(), InputError> {
        self.read_needs(Needs::PLAN_CHANGE)?;
        places.extend(Needs::beside(&places));
        self.read_counterparts(&places).map(drop)
    }

    /// Reads the manifests' counterparts, and whatever their rules look up.
    pub fn read_partners(&mut self, places: &BTreeSet<PartnerPlace>) -> Result<(), InputError> {
        let mut guarded = places.iter().filter_map(|place| Kind::find(&place.group, &place.kind));
        if guarded.any(|kind| !kind.row().looked_up.is_empty()) {
            self.read_needs(Needs::CHECK)?;
        }
        self.read_counterparts(places)?.iter().try_for_each(|listing| self.read_definition(listing))
    }

    /// Reads the manifests' own kinds in their namespaces, and gives what was asked for.
    fn read_counterparts(
        &mut self,
        places: &BTreeSet<PartnerPlace>,
    ) -> Result<Vec<Listing>, InputError> {
        let mut listings = Vec::new();
        for place in places {
            if let Some(listing) = self.locate(place)? {
                self.read(listing.clone())?;
                listings.push(listing);
            }
        }
        Ok(listings)
    }

    /// `None` if the server does not say where the kind is, which then counts as unread.
    fn locate(&mut self, place: &PartnerPlace) -> Result<Option<Listing>, InputError> {
        if let Some(kind) = DumpKind::find(&place.group, &place.kind) {
            let namespace = namespace(place).filter(|_| kind.is_namespaced());
            return Ok(Some(Listing { namespace, ..Listing::of(kind.name) }));
        }
        let listing = |plural, namespace| {
            let PartnerPlace { group, version, kind, .. } = place.clone();
            Listing { group, version, kind, plural, namespace, field_selector: None }
        };
        match self.server.discover(&place.group, &place.version, &place.kind) {
            Ok(resource) => {
                let namespace = namespace(place).filter(|_| resource.scope == Scope::Namespaced);
                Ok(Some(listing(resource.plural, namespace)))
            }
            Err(Failure::Refused(refusal)) => {
                self.dump.mark_unread(listing(place.kind.clone(), None).refused(refusal));
                Ok(None)
            }
            Err(failure) => Err(self.server.error(failure)),
        }
    }
}

/// A placeholder, such as `${NAMESPACE}`, is no name that the server could take.
fn namespace(place: &PartnerPlace) -> Option<String> {
    let is_name = |name: &String| name.chars().all(|c| c.is_ascii_alphanumeric() || c == '-');
    place.namespace.clone().filter(is_name)
}
