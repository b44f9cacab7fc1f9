//! A config before and after a write. Each side is read once, and only if a rule asks.

use std::borrow::Cow;
use std::cell::OnceCell;

use crate::config::ignition::{Flaws, Unjudged};
use crate::config::is_rendered;
use crate::config::spec::Spec;
use crate::document::Document;
use crate::inspection::Inspection;
use crate::json::{Comparison, Keys, Object, Omitted};
use crate::lookup::query::ROLE;
use crate::reader::Reader;
use crate::route::Action;

pub(super) struct Edit<'w, 'a> {
    pub write: &'w Inspection<'a>,
    /// There is none before a creation, and none after a deletion.
    pub before: Option<Side<'w, 'a>>,
    pub after: Option<Side<'w, 'a>>,
}

pub(super) struct Side<'w, 'a> {
    document: &'a Document<'a>,
    read: &'w Reader<'a>,
    pub labels: Object<'a>,
    spec: OnceCell<Option<Spec<'a>>>,
    flaws: OnceCell<Flaws<'a>>,
}

impl<'w, 'a> Edit<'w, 'a> {
    /// `None` if the write leaves the spec and the labels alone.
    pub fn of(write: &'w Inspection<'a>) -> Option<Self> {
        let side = |document| Some(Side::of(document, &write.read));
        let (before, after) = match write.action {
            Action::Create | Action::Audit => (None, side(write.sent)),
            Action::Update => (side(write.stored), side(write.sent)),
            Action::Delete => (side(write.stored), None),
            Action::UpdateStatus => return None,
        };
        let edit = Self { write, before, after };
        let is_readable = || edit.after.is_none() || write.keeps_spec();
        ((edit.touches_spec() || edit.changes_labels()) && is_readable()).then_some(edit)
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

    /// Whether the write leaves a config that the operator refuses.
    pub fn leaves_it_invalid(&self) -> bool {
        self.after.as_ref().is_some_and(|after| !after.flaws().is_empty())
    }

    fn both(&self) -> Option<(&Side<'w, 'a>, &Side<'w, 'a>)> {
        self.before.as_ref().zip(self.after.as_ref())
    }
}

impl<'w, 'a> Side<'w, 'a> {
    fn of(document: &'a Document<'a>, read: &'w Reader<'a>) -> Self {
        let labels = Object::split(document.metadata.get("labels"));
        Self { document, read, labels, spec: OnceCell::new(), flaws: OnceCell::new() }
    }

    /// `None` if it cannot be judged.
    pub fn spec(&self) -> Option<&Spec<'a>> {
        let read = || match Spec::read(&self.document.spec, self.read) {
            Ok(spec) => Some(spec),
            Err(Unjudged::NewerVersion) => None,
            Err(Unjudged::TooLarge) => {
                self.read.refuse(self.document.spec.get("config"), "a config of readable size")
            }
        };
        self.spec.get_or_init(read).as_ref()
    }

    /// Why the operator refuses it.
    pub fn flaws(&self) -> &Flaws<'a> {
        self.flaws.get_or_init(|| self.spec().map(Spec::flaws).unwrap_or_default())
    }

    pub fn role(&self) -> Option<Cow<'a, str>> {
        self.labels.get(ROLE).as_str()
    }

    pub fn is_rendered(&self) -> bool {
        let metadata = &self.document.metadata;
        let owners = metadata.get("ownerReferences").records(["kind"]).flatten();
        let name = metadata.get("name").as_str().unwrap_or_default();
        is_rendered(&name, owners.filter_map(|[kind]| kind.as_str()))
    }
}
