//! Answers the rules' lookups from a dump.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

use serde_json::{Value, json};
use statusguard::Kind;
use statusguard::lookup::{Answer, Freshness, Lookup, Outage, Query};

use super::Coverage;
use crate::read::Manifest;
use crate::{Dump, DumpKind, Unjudged};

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
    /// Of each kind on whose coverage an answer has depended.
    coverages: RefCell<BTreeMap<&'static str, Coverage>>,
}

type ListingKey = (&'static str, &'static [&'static str], Option<&'static str>);

impl<'a> Snapshot<'a> {
    pub fn new(collected: &'a Dump, objects: &'a Dump) -> Self {
        Self { collected, objects, listings: RefCell::default(), coverages: RefCell::default() }
    }

    /// The cluster before one of the applied manifests is written.
    pub fn before<'s>(&'s self, written: &'s Manifest) -> View<'s> {
        View { snapshot: self, written: Some(written) }
    }

    pub fn as_it_is(&self) -> View<'_> {
        View { snapshot: self, written: None }
    }

    /// The kinds that a rule asked for, and that the dump does not show in full.
    pub fn lacked(&self) -> Vec<Unjudged> {
        let coverages = self.coverages.borrow();
        let lacked = coverages
            .iter()
            .filter_map(|(kind, coverage)| Unjudged::of_kind(DumpKind::named(kind)?, *coverage));
        lacked.collect()
    }

    /// Whether a kind is known in full. If not, [`Self::lacked`] names it.
    pub fn is_complete(&self, kind: Kind) -> bool {
        self.coverage(kind.group(), kind.name()).is_complete()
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

    fn coverage(&self, group: &str, kind: &'static str) -> Coverage {
        let mut known = self.coverages.borrow_mut();
        *known.entry(kind).or_insert_with(|| self.collected.coverage(group, kind))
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
            None if self.snapshot.coverage(query.group, query.kind).is_complete() => {
                Answer::NotFound
            }
            None => Answer::Unavailable(Outage::NotCollected),
        }
    }

    fn list(&self, query: &Query) -> Answer<'_> {
        // A partial list still proves what is in it.
        if self.snapshot.coverage(query.group, query.kind) == Coverage::Absent {
            return Answer::Unavailable(Outage::NotCollected);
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
