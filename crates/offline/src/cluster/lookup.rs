//! Answers the rules' lookups from a dump.

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeMap;

use serde_json::{Value, json};
use statusguard_core::Kind;
use statusguard_core::lookup::{Answer, Freshness, ListIndex, Lookup, Outage, Part, Query};

use super::Coverage;
use crate::read::Manifest;
use crate::{Dump, DumpKind, Unjudged};

pub(crate) const CRD: (&str, &str) = ("apiextensions.k8s.io", "CustomResourceDefinition");

/// The answer to one query.
struct Listing {
    /// Each object's name, and the JSON that the query asks for.
    objects: Vec<(String, String)>,
    index: OnceCell<ListIndex>,
}

/// A cluster as far as a dump shows it.
pub(crate) struct Snapshot<'a> {
    /// What was collected. Manifests of a kind do not show what else the cluster has of it.
    collected: &'a Dump,
    /// The same with any manifests applied.
    objects: &'a Dump,
    /// One for each of [`Query::KINDS`], which are all that the rules list.
    listings: Vec<OnceCell<Listing>>,
    /// Of each kind on whose coverage an answer has depended.
    coverages: RefCell<BTreeMap<&'static str, Coverage>>,
}

impl<'a> Snapshot<'a> {
    pub fn new(collected: &'a Dump, objects: &'a Dump) -> Self {
        let listings = Query::KINDS.iter().map(|_| OnceCell::new()).collect();
        Self { collected, objects, listings, coverages: RefCell::default() }
    }

    /// The cluster before one of the applied manifests is written.
    pub fn before<'s>(&'s self, written: &'s Manifest) -> View<'s> {
        View { snapshot: self, written: Some(written), stored: OnceCell::new() }
    }

    pub fn as_it_is(&self) -> View<'_> {
        View { snapshot: self, written: None, stored: OnceCell::new() }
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

    /// `None` if the dump lacks the kind. A partial list still proves what is in it.
    fn listing(&self, query: &Query) -> Option<&Listing> {
        if self.coverage(query.group, query.kind) == Coverage::Absent {
            return None;
        }
        let (_, listing) = Query::KINDS.iter().zip(&self.listings).find(|(it, _)| *it == query)?;
        Some(listing.get_or_init(|| {
            let manifests = self.objects.list(query.group, query.kind).map(|live| &live.manifest);
            let listed = manifests.filter(|manifest| is_listed(manifest, query));
            let objects = listed.map(|it| (it.name().to_owned(), masked(it, query))).collect();
            Listing { objects, index: OnceCell::new() }
        }))
    }
}

/// What one request sees.
pub(crate) struct View<'a> {
    snapshot: &'a Snapshot<'a>,
    written: Option<&'a Manifest>,
    /// The written object as its kind's list has it before the write.
    stored: OnceCell<Option<String>>,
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

    /// These objects of a listing, with the written one as it was before.
    fn before_the_write<'s>(
        &'s self,
        query: &Query,
        objects: impl Iterator<Item = &'s (String, String)>,
    ) -> Vec<&'s str> {
        let written = self.written_name(query);
        let stored = written.and_then(|name| {
            let stored = || self.find(query, name).filter(|own| is_listed(own, query));
            self.stored.get_or_init(|| stored().map(|own| masked(own, query))).as_deref()
        });
        let others = objects.filter(|(name, _)| Some(name.as_str()) != written);
        others.map(|(_, json)| json.as_str()).chain(stored).collect()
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
        let Some(listing) = self.snapshot.listing(query) else {
            return Answer::Unavailable(Outage::NotCollected);
        };
        let items = self.before_the_write(query, listing.objects.iter());
        Answer::Found(format!(r#"{{"items":[{}]}}"#, items.join(",")).into())
    }

    fn list_parts(&self, query: &Query, parts: &[Part<'_>]) -> Option<Vec<&str>> {
        let Listing { objects, index } = self.snapshot.listing(query)?;
        let index = index.get_or_init(|| ListIndex::new(objects.iter().map(|(_, json)| &**json)));
        let found = index.find(parts).into_iter().filter_map(|position| objects.get(position));
        Some(self.before_the_write(query, found))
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
