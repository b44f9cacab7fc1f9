//! Answers the rules' lookups from a dump.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;

use serde_json::{Value, json};
use statusguard::Kind;
use statusguard::lookup::{Answer, Freshness, Lookup, Outage, Query};

use crate::Dump;
use crate::read::Manifest;

pub(crate) const CRD: (&str, &str) = ("apiextensions.k8s.io", "CustomResourceDefinition");

/// Objects by name, each as the JSON that a query asks for.
type Listing = Rc<[(String, String)]>;

/// A cluster as far as a dump shows it.
pub(crate) struct Snapshot<'a> {
    /// What was collected. Manifests of a kind do not show what else the cluster has of it.
    collected: &'a Dump,
    /// The same with any manifests applied.
    objects: &'a Dump,
    listings: RefCell<HashMap<ListingKey, Listing>>,
    lacked: RefCell<BTreeSet<&'static str>>,
}

type ListingKey = (&'static str, &'static [&'static str], Option<&'static str>);

impl<'a> Snapshot<'a> {
    pub fn new(collected: &'a Dump, objects: &'a Dump) -> Self {
        Self { collected, objects, listings: RefCell::default(), lacked: RefCell::default() }
    }

    /// The cluster before one of the applied manifests is written.
    pub fn before<'s>(&'s self, written: &'s Manifest) -> View<'s> {
        View { snapshot: self, written: Some(written) }
    }

    pub fn as_it_is(&self) -> View<'_> {
        View { snapshot: self, written: None }
    }

    /// The kinds that a rule asked for, and that the dump could not answer for.
    pub fn lacked(&self) -> Vec<String> {
        self.lacked.borrow().iter().map(|kind| (*kind).to_owned()).collect()
    }

    pub fn note_lack(&self, kind: &'static str) {
        self.lacked.borrow_mut().insert(kind);
    }

    /// The resource's name, by which a kind's CRD is found.
    pub fn plural(&self, group: &str, kind: &str) -> Option<&str> {
        let mut specs =
            self.objects.list(CRD.0, CRD.1).filter_map(|crd| crd.manifest.tree.get(&["spec"]));
        let spec = specs.find(|spec| {
            spec.text(&["group"]) == Some(group) && spec.text(&["names", "kind"]) == Some(kind)
        });
        spec?.text(&["names", "plural"])
    }

    fn unavailable(&self, query: &Query) -> Answer<'static> {
        self.note_lack(query.kind);
        Answer::Unavailable(Outage::NotCollected)
    }

    /// Whether an object that the dump lacks is one that the cluster lacks.
    fn shows_every(&self, query: &Query) -> bool {
        let mut collected = self.collected.list(query.group, query.kind);
        match Kind::find(query.group, query.kind) {
            // Git has no rendered config, and a cluster always has one.
            Some(Kind::MachineConfig) => collected.any(|config| {
                let owners = config.manifest.tree.items_at(&["metadata", "ownerReferences"]);
                config.manifest.name().starts_with("rendered-")
                    || owners.iter().any(|owner| owner.text(&["kind"]) == Some("MachineConfigPool"))
            }),
            // People dump the few CRDs that they care about.
            None if query.kind == CRD.1 => false,
            _ => self.collected.holds(query.group, query.kind),
        }
    }

    fn listing(&self, query: &Query) -> Listing {
        let mut listings = self.listings.borrow_mut();
        let listing =
            listings.entry((query.kind, query.fields, query.with_label)).or_insert_with(|| {
                let manifests =
                    self.objects.list(query.group, query.kind).map(|live| &live.manifest);
                let listed = manifests.filter(|manifest| is_listed(manifest, query));
                listed
                    .map(|manifest| (manifest.name().to_owned(), masked(manifest, query)))
                    .collect()
            });
        Rc::clone(listing)
    }
}

/// What one request sees.
pub(crate) struct View<'a> {
    snapshot: &'a Snapshot<'a>,
    written: Option<&'a Manifest>,
}

impl View<'_> {
    fn written_name(&self, query: &Query) -> Option<&str> {
        let is_of_kind =
            |written: &&Manifest| (written.group(), written.kind()) == (query.group, query.kind);
        self.written.filter(is_of_kind).map(Manifest::name)
    }

    fn find(&self, query: &Query, name: &str) -> Option<&Manifest> {
        let Snapshot { collected, objects, .. } = self.snapshot;
        let dump = if self.written_name(query) == Some(name) { collected } else { objects };
        Some(&dump.get(query.group, query.kind, "", name)?.manifest)
    }
}

impl Lookup for View<'_> {
    fn get(&self, query: &Query, name: &str, _: Freshness) -> Answer<'_> {
        match self.find(query, name) {
            Some(manifest) => Answer::Found(masked(manifest, query).into()),
            None if self.snapshot.shows_every(query) => Answer::NotFound,
            None => self.snapshot.unavailable(query),
        }
    }

    fn list(&self, query: &Query) -> Answer<'_> {
        if !self.snapshot.collected.holds(query.group, query.kind) {
            return self.snapshot.unavailable(query);
        }
        let (listing, written) = (self.snapshot.listing(query), self.written_name(query));
        let before = written.and_then(|name| self.find(query, name));
        let before = before.filter(|own| is_listed(own, query)).map(|own| masked(own, query));
        let others = listing.iter().filter(|(name, _)| Some(name.as_str()) != written);
        let items = Vec::from_iter(others.map(|(_, json)| json.as_str()).chain(before.as_deref()));
        Answer::Found(format!(r#"{{"items":[{}]}}"#, items.join(",")).into())
    }
}

fn is_listed(manifest: &Manifest, query: &Query) -> bool {
    query.with_label.is_none_or(|key| manifest.tree.get(&["metadata", "labels", key]).is_some())
}

/// The sections that the query reads. A Node is mostly its status.
fn masked(manifest: &Manifest, query: &Query) -> String {
    let is_read = |section: &str| {
        section == "metadata"
            || query.fields.iter().any(|field| field.split('.').next() == Some(section))
    };
    let sections = manifest.tree.members().iter().filter(|(key, _)| is_read(key));
    let mut object = Value::from_iter(sections.map(|(key, tree)| (&**key, tree.to_value())));
    json_patch::merge(&mut object, &json!({"metadata": {"managedFields": null}}));
    object.to_string()
}
