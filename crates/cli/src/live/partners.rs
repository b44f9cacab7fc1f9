//! Reads what `check` compares manifests with, and no more.

use std::collections::BTreeSet;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::APIResourceList;
use statusguard::Kind;
use statusguard::lookup::Query;
use statusguard_offline::{DumpKind, InputError, PartnerPlace};

use super::listing::api_path;
use super::{Cluster, Listing, Refusal, Unread};

const CRD: &str = "CustomResourceDefinition";
/// The kinds whose rules read other objects.
const LOOKING_UP: [Kind; 4] =
    [Kind::MachineConfigPool, Kind::MachineConfig, Kind::Node, Kind::ClusterVersion];

impl Cluster {
    pub fn read_partners(&mut self, places: &BTreeSet<PartnerPlace>) -> Result<(), InputError> {
        let mut listings = BTreeSet::new();
        for place in places {
            let guarded = Kind::find(&place.group, &place.kind);
            if guarded.is_some_and(|kind| LOOKING_UP.contains(&kind)) {
                let kinds = Query::KINDS.iter().map(|query| query.kind).filter(|kind| *kind != CRD);
                listings.extend(kinds.map(Listing::of));
            }
            match DumpKind::find(&place.group, &place.kind) {
                Some(kind) => {
                    let namespace = namespace(place).filter(|_| kind.is_namespaced());
                    listings.insert(Listing { namespace, ..Listing::of(kind.name) });
                }
                None => listings.extend(self.discover(place)?),
            }
        }
        listings.into_iter().try_for_each(|listing| self.read(listing))
    }

    /// The listings of a kind that we do not know, and of its definition.
    fn discover(&mut self, place: &PartnerPlace) -> Result<Vec<Listing>, InputError> {
        let PartnerPlace { group, kind, version, .. } = place.clone();
        let path = api_path(&group, &version);
        let mut listing = Listing {
            group,
            version,
            plural: kind.clone(),
            kind,
            namespace: None,
            field_selector: None,
        };
        let served = match self.server.get(&path)? {
            Ok(text) => {
                serde_json::from_str::<APIResourceList>(&text)
                    .map_err(|_| self.no_api_server(&path))?
                    .resources
            }
            Err(_) => Vec::new(),
        };
        let mut listable =
            served.into_iter().filter(|resource| resource.verbs.iter().any(|verb| verb == "list"));
        let Some(resource) = listable.find(|resource| resource.kind == place.kind) else {
            self.unread.push(Unread { listing, refusal: Refusal::NotServed });
            return Ok(Vec::new());
        };
        let field_selector = Some(format!("metadata.name={}.{}", resource.name, place.group));
        // The group of a custom resource always has a dot.
        let definition =
            place.group.contains('.').then(|| Listing { field_selector, ..Listing::of(CRD) });
        (listing.plural, listing.namespace) =
            (resource.name, namespace(place).filter(|_| resource.namespaced));
        Ok(definition.into_iter().chain([listing]).collect())
    }
}

/// A placeholder, such as `${NAMESPACE}`, is no name that the server could take.
fn namespace(place: &PartnerPlace) -> Option<String> {
    let is_name = |name: &String| name.chars().all(|c| c.is_ascii_alphanumeric() || c == '-');
    place.namespace.clone().filter(is_name)
}
