//! A config before and after a write. Each side is read once, and only if a rule asks.

use std::borrow::Cow;
use std::cell::OnceCell;

use super::by_release::refused_by_release;
use super::copied::generator;
use super::faults;
use crate::Release;
use crate::catalogue::finding::Fault;
use crate::config::generated::is_generated_name;
use crate::config::ignition::{Flaws, newer_version};
use crate::config::is_rendered;
use crate::config::spec::Spec;
use crate::json::{Comparison, Json, Keys, Object, Omitted};
use crate::judging::inspection::Inspection;
use crate::lookup::Part;
use crate::lookup::pools::PoolView;
use crate::lookup::query::ROLE;
use crate::release::Unjudged;
use crate::request::Action;
use crate::request::document::Document;
use crate::request::reader::Reader;

pub(super) struct Edit<'w, 'a> {
    pub write: &'w Inspection<'a>,
    /// There is none before a creation, and none after a deletion.
    pub before: Option<Side<'w, 'a>>,
    pub after: Option<Side<'w, 'a>>,
    /// The release that renders the written config, once a rule has asked.
    pub release: OnceCell<Option<Release>>,
}

pub(super) struct Side<'w, 'a> {
    document: &'a Document<'a>,
    read: &'w Reader<'a>,
    pub labels: Object<'a>,
    spec: OnceCell<Result<Spec<'a>, Unjudged>>,
    flaws: OnceCell<Flaws<'a>>,
    release_flaws: OnceCell<Flaws<'a>>,
}

impl<'w, 'a> Edit<'w, 'a> {
    /// `None` if the write leaves alone all that a pool reads of a config.
    pub fn of(write: &'w Inspection<'a>) -> Option<Self> {
        let side = |document| Some(Side::of(document, &write.read));
        let (before, after) = match write.action {
            Action::Create | Action::Audit => (None, side(write.sent)),
            Action::Update => (side(write.stored), side(write.sent)),
            Action::Delete => (side(write.stored), None),
            Action::UpdateStatus => return None,
        };
        let edit = Self { write, before, after, release: OnceCell::new() };
        let is_readable = || edit.after.is_none() || write.keeps_spec();
        let matters = edit.touches_spec() || edit.changes_labels() || edit.changes_generator();
        (matters && is_readable()).then_some(edit)
    }

    /// At least the pools that select either side, and those whose selector is unusable.
    pub fn pools(&self) -> Option<impl Iterator<Item = PoolView<'w>> + use<'w>> {
        let sides = self.before.iter().chain(&self.after);
        self.write.cluster.pools_in(&Vec::from_iter(sides.map(Side::pools)))
    }

    /// Whether the spec's text changes. To Ignition, `overwrite: false` is not the same as none.
    pub fn touches_spec(&self) -> bool {
        let Some((before, after)) = self.both() else { return true };
        !before.document.spec.json().is_identical(after.document.spec.json())
    }

    /// Whether the spec changes in more than the way that a client spells it.
    pub fn changes_spec(&self) -> bool {
        let Some((before, after)) = self.both() else { return true };
        let (before, after) = (&before.document.spec, &after.document.spec);
        matches!(
            Comparison::of_objects(before, after, Omitted::IsRemoved, Keys::Fields),
            Comparison::Differs(_)
        )
    }

    /// A creation and a deletion do too.
    pub fn changes_labels(&self) -> bool {
        self.after.is_none() || self.write.label_change().is_some()
    }

    /// Whether it names another controller as the one that generated it.
    pub fn changes_generator(&self) -> bool {
        let Some((before, after)) = self.both() else { return true };
        let (before, after) = (before.annotations(), after.annotations());
        !before.is_identical(after) && generator(before) != generator(after)
    }

    /// What `find` finds in the sent spec, and not in the stored one.
    pub fn new_faults(&self, find: fn(&Side<'w, 'a>) -> Option<Flaws<'a>>) -> Vec<Fault> {
        let after = self.after.as_ref().filter(|_| self.touches_spec());
        let Some(after) = after.and_then(find).filter(|found| !found.is_empty()) else {
            return Vec::new();
        };
        let before = self.before.as_ref().and_then(find).unwrap_or_default();
        faults(&after.new_since(&before), "")
    }

    /// Whether the write leaves a config that the operator refuses.
    pub fn leaves_it_invalid(&self) -> bool {
        self.after.as_ref().is_some_and(|after| !after.flaws().is_empty())
            || !refused_by_release(self).is_empty()
    }

    fn both(&self) -> Option<(&Side<'w, 'a>, &Side<'w, 'a>)> {
        self.before.as_ref().zip(self.after.as_ref())
    }
}

impl<'w, 'a> Side<'w, 'a> {
    fn of(document: &'a Document<'a>, read: &'w Reader<'a>) -> Self {
        let labels = Object::split(document.metadata.get("labels"));
        let (spec, flaws, release_flaws) = Default::default();
        Self { document, read, labels, spec, flaws, release_flaws }
    }

    /// `None` if it cannot be judged.
    pub fn spec(&self) -> Option<&Spec<'a>> {
        self.reading().as_ref().ok()
    }

    pub fn unjudged(&self) -> Option<Unjudged> {
        self.reading().as_ref().err().copied()
    }

    fn reading(&self) -> &Result<Spec<'a>, Unjudged> {
        self.spec.get_or_init(|| {
            let spec = Spec::read(&self.document.spec);
            if matches!(spec, Err(Unjudged::TooLarge)) {
                let config = self.document.spec.get("config");
                self.read.refuse::<()>(config, "a config of readable size");
            }
            spec
        })
    }

    /// Why some releases refuse it, and others do not.
    pub fn release_flaws(&self) -> &Flaws<'a> {
        self.release_flaws.get_or_init(|| match self.reading() {
            Ok(spec) => spec.release_flaws(),
            Err(Unjudged::NewerIgnition) => newer_version().within_config(),
            Err(_) => Flaws::default(),
        })
    }

    pub fn annotations(&self) -> Json<'a> {
        self.document.metadata.get("annotations")
    }

    /// Why every release refuses it.
    pub fn flaws(&self) -> &Flaws<'a> {
        self.flaws.get_or_init(|| self.spec().map(Spec::flaws).unwrap_or_default())
    }

    /// The pools that may select it.
    pub fn pools(&self) -> Part<'a> {
        Part::PoolsOfConfig(self.labels.json().source())
    }

    pub fn role(&self) -> Option<Cow<'a, str>> {
        self.labels.get(ROLE).as_str()
    }

    /// Whether the operator rendered it, or generates it.
    pub fn is_the_operators(&self) -> bool {
        let name = self.document.metadata.get("name").as_str().unwrap_or_default();
        self.is_rendered() || (is_generated_name(&name) && generator(self.annotations()).is_some())
    }

    pub fn is_rendered(&self) -> bool {
        let metadata = &self.document.metadata;
        let owners = metadata.get("ownerReferences").records(["kind"]).flatten();
        let name = metadata.get("name").as_str().unwrap_or_default();
        is_rendered(&name, owners.filter_map(|[kind]| kind.as_str()))
    }
}
