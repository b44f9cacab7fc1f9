//! One write, as the rules see it.

use std::borrow::Cow;
use std::cell::OnceCell;

use crate::Settings;
use crate::json::{Comparison, Json, Keys, Object, Omitted, Type};
use crate::kind::row::StatusAt;
use crate::lookup::Cluster;
use crate::request::ConditionViews;
use crate::request::Request;
use crate::request::document::Document;
use crate::request::reader::Reader;
use crate::request::{Action, Role, Writer, WrittenKind};

pub(crate) struct Inspection<'a> {
    pub kind: WrittenKind<'a>,
    pub action: Action,
    pub writer: Writer<'a>,
    pub role: Role,
    /// Empty for a deletion.
    pub sent: &'a Document<'a>,
    /// The object as the cluster holds it. It is empty for a creation, and in an audit it is also
    /// the sent one. Spec rules find the status here, and status rules the spec.
    pub stored: &'a Document<'a>,
    pub request: &'a Request<'a>,
    pub settings: &'a Settings,
    pub cluster: Cluster<'a>,
    /// What this cannot read becomes an `unreadable` finding.
    pub read: Reader<'a>,
    /// Several rules need these, and they are read once.
    pub sent_conditions: OnceCell<ConditionViews<'a>>,
}

/// A field that a rule should judge. Only an update has a value before.
#[derive(Clone, Copy)]
pub(crate) struct Change<'a> {
    pub before: Json<'a>,
    pub after: Json<'a>,
}

impl<'a> Inspection<'a> {
    pub fn stored_conditions(&self) -> ConditionViews<'a> {
        ConditionViews::read(&self.read, self.stored.status.get("conditions"))
    }

    /// What cannot be read in these is left for `conditions-invalid` to report, if they change.
    pub fn sent_conditions(&self) -> &ConditionViews<'a> {
        let list = self.sent.status.get("conditions");
        self.sent_conditions.get_or_init(|| ConditionViews::read(&Reader::default(), list))
    }

    pub fn name(&self) -> Cow<'a, str> {
        let object = if self.action == Action::Delete { self.stored } else { self.sent };
        object.metadata.get("name").as_str().unwrap_or_default()
    }

    /// Whether the writer may be a controller of this object that we do not know.
    pub fn is_by_possible_controller(&self) -> bool {
        self.kind.guarded.is_some_and(|kind| self.writer.may_control(kind, &self.name()))
    }

    /// A value from the request's options, such as `fieldManager`.
    pub fn option(&self, key: &str) -> Cow<'a, str> {
        let [value] = self.request.options.pick([key]);
        value.as_str().unwrap_or_default()
    }

    /// Whether the API server stores the sent spec, and the rules can read it.
    pub fn keeps_spec(&self) -> bool {
        matches!(self.action, Action::Create | Action::Update | Action::Audit)
            && self.can_read(&self.stored.spec, &self.sent.spec)
    }

    /// Whether the API server stores the sent status, and the rules can read it.
    pub fn keeps_status(&self) -> bool {
        let is_kept = match self.action {
            Action::UpdateStatus | Action::Audit => true,
            Action::Create | Action::Update => {
                self.kind.guarded.is_some_and(|kind| kind.row().status == StatusAt::MainResource)
            }
            Action::Delete => false,
        };
        is_kept && self.can_read(&self.stored.status, &self.sent.status)
    }

    /// A section that was already unreadable is not reported again.
    fn can_read(&self, stored: &Object<'a>, sent: &Object<'a>) -> bool {
        let is_object = sent.json().type_of() == Type::Object;
        (is_object || self.change(stored.json(), sent.json()).is_some())
            && self.read.shows_all(sent)
    }

    pub fn spec_change(&self, key: &str) -> Option<Change<'a>> {
        self.change(self.stored.spec.get(key), self.sent.spec.get(key))
    }

    pub fn status_change(&self, key: &str) -> Option<Change<'a>> {
        self.change(self.stored.status.get(key), self.sent.status.get(key))
    }

    /// The labels before and after, if a rule should judge them. An empty value is present.
    pub fn label_change(&self) -> Option<(Object<'a>, Object<'a>)> {
        let [stored, sent] = [self.stored, self.sent].map(|object| object.metadata.get("labels"));
        if !self.action.is_update() {
            return Some((Object::default(), self.read.map(sent)?));
        }
        if stored.is_identical(sent) {
            return None;
        }
        let (before, after) = (self.read.map(stored)?, self.read.map(sent)?);
        let comparison = Comparison::of_objects(&before, &after, Omitted::IsRemoved, Keys::Labels);
        (!comparison.is_same()).then_some((before, after))
    }

    /// An update is judged only on what it changes, so an old fault blocks nothing.
    pub fn change(&self, stored: Json<'a>, sent: Json<'a>) -> Option<Change<'a>> {
        if !self.action.is_update() {
            return Some(Change { before: Json::ABSENT, after: sent });
        }
        let is_same = Comparison::of(stored, sent, Omitted::IsRemoved).is_same();
        (!is_same).then_some(Change { before: stored, after: sent })
    }

    /// [`Self::spec_change`] for a field where a zero value is not the same as none.
    pub fn exact_spec_change(&self, key: &str) -> Option<Change<'a>> {
        let (before, after) = (self.stored.spec.get(key), self.sent.spec.get(key));
        let changes_type = before.type_of() != after.type_of();
        self.change(before, after).or(changes_type.then_some(Change { before, after }))
    }
}
