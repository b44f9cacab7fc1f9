//! Answers the rules' lookups from a dump.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use elsa::sync::FrozenBTreeMap;
use serde_json::{Value, json};
use statusguard_core::Kind;
use statusguard_core::lookup::{Answer, Freshness, ListIndex, Lookup, Outage, Part, Query};

use super::{Coverage, Gap, Live};
use crate::read::Manifest;
use crate::{Dump, DumpKind, Unjudged};

pub(crate) const CRD: (&str, &str) = ("apiextensions.k8s.io", "CustomResourceDefinition");

type Coverages = BTreeMap<(&'static str, &'static str), Coverage>;

/// The answer to one query.
struct Listing {
    /// Each object's name, and the JSON that the query asks for.
    objects: Vec<(String, String)>,
    index: OnceLock<ListIndex>,
}

/// A cluster as far as a dump shows it. Many threads can ask it at once.
pub(crate) struct Snapshot<'a> {
    /// What was collected. Manifests of a kind do not show what else the cluster has of it.
    collected: &'a Dump,
    /// The cluster before any manifest is applied, and after all are.
    before: &'a Dump,
    objects: &'a Dump,
    /// By group and kind.
    listings: FrozenBTreeMap<(&'static str, &'static str), Box<OnceLock<Listing>>>,
    /// Of each kind on whose coverage an answer has depended.
    coverages: Mutex<Coverages>,
}

impl<'a> Snapshot<'a> {
    pub fn of(dump: &'a Dump) -> Self {
        Self::new(dump, dump, dump)
    }

    pub fn new(collected: &'a Dump, before: &'a Dump, objects: &'a Dump) -> Self {
        Self {
            collected,
            before,
            objects,
            listings: FrozenBTreeMap::new(),
            coverages: Mutex::default(),
        }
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
        let coverages = self.coverages();
        let lacked = coverages.iter().filter_map(|((group, kind), coverage)| {
            Unjudged::of_kind(DumpKind::find(group, kind)?, *coverage)
        });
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

    fn coverage(&self, group: &'static str, kind: &'static str) -> Coverage {
        let find = || self.collected.coverage(group, kind);
        *self.coverages().entry((group, kind)).or_insert_with(find)
    }

    fn coverages(&self) -> MutexGuard<'_, Coverages> {
        self.coverages.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// `None` if the dump lacks the kind. A partial list still proves what is in it.
    fn listing(&self, query: &Query) -> Option<&Listing> {
        let (key, is_absent) =
            ((query.group, query.kind), self.coverage(query.group, query.kind) == Coverage::Absent);
        if is_absent && self.objects.list(query.group, query.kind).next().is_none() {
            return None;
        }
        let slot =
            self.listings.get(&key).unwrap_or_else(|| self.listings.insert(key, Box::default()));
        Some(slot.get_or_init(|| {
            let listed =
                self.objects.list(query.group, query.kind).filter(|live| is_listed(live, query));
            let objects = listed
                .map(|it| (it.manifest.name().to_owned(), masked(&it.manifest, query)))
                .collect();
            Listing { objects, index: OnceLock::new() }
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

    /// What goes with the written object, as a pool's rendered configs do, is still there.
    fn find(&self, query: &Query, name: &str) -> Option<&Live> {
        let [before, after] = [self.snapshot.before, self.snapshot.objects]
            .map(|dump| dump.get(query.group, query.kind, "", name));
        let is_owned = |live: &&Live| {
            self.written
                .is_some_and(|it| live.owners().any(|owner| owner == (it.kind(), it.name())))
        };
        if self.written_name(query) == Some(name) {
            before
        } else {
            after.or(before.filter(is_owned))
        }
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
            self.stored.get_or_init(|| stored().map(|own| masked(&own.manifest, query))).as_deref()
        });
        let others = objects.filter(|(name, _)| Some(name.as_str()) != written);
        others.map(|(_, json)| json.as_str()).chain(stored).collect()
    }
}

impl Lookup for View<'_> {
    fn get(&self, query: &Query, name: &str, _: Freshness) -> Answer<'_> {
        match self.find(query, name) {
            Some(live) => Answer::Found(masked(&live.manifest, query).into()),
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

    fn is_complete(&self, query: &Query) -> bool {
        // No list has the rendered configs.
        match self.snapshot.coverage(query.group, query.kind) {
            Coverage::Complete | Coverage::Partial(Gap::RenderedConfig) => true,
            Coverage::Partial(_) | Coverage::Absent => false,
        }
    }
}

/// The label is there to keep the rendered configs out. Here, one with no role costs nothing.
fn is_listed(live: &Live, query: &Query) -> bool {
    query
        .with_label
        .is_none_or(|key| live.manifest.label(key).is_some() || !live.is_rendered_config())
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
