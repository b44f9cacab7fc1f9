//! Reads conditions for the rules.

use std::borrow::Cow;
use std::cmp::Ordering;

use crate::json::Json;
use crate::request::reader::Reader;

/// `type_` and `status` are `None` when they cannot be read.
pub(crate) struct ConditionView<'a> {
    pub index: usize,
    type_: Option<Cow<'a, str>>,
    status: Option<Cow<'a, str>>,
    reason: Json<'a>,
}

impl<'a> ConditionView<'a> {
    pub fn parts(&self) -> (&str, &str) {
        (self.type_.as_deref().unwrap_or_default(), self.status.as_deref().unwrap_or_default())
    }

    pub fn reason(&self) -> Cow<'a, str> {
        self.reason.as_str().unwrap_or_default()
    }

    /// Length comes first, because it is the cheapest to compare.
    fn type_order(&self) -> Option<(usize, &str)> {
        self.type_.as_deref().map(|type_| (type_.len(), type_))
    }

    fn order(&self, other: &ConditionView<'_>) -> Ordering {
        self.type_order().cmp(&other.type_order()).then_with(|| self.status.cmp(&other.status))
    }
}

/// A list of conditions, in order of type and status, so that repeats are neighbours.
pub(crate) struct ConditionViews<'a> {
    sorted: Vec<ConditionView<'a>>,
    is_complete: bool,
}

impl<'a> ConditionViews<'a> {
    pub fn read(read: &Reader<'a>, list: Json<'a>) -> Self {
        let keys = ["type", "status", "reason"];
        let mut records = read.records(list, keys, |index, [type_, status, reason]| {
            let status = read.exact_text(status);
            Some(ConditionView { index, type_: read.text(type_), status, reason })
        });
        records.readable.sort_unstable_by(ConditionView::order);
        Self { sorted: records.readable, is_complete: records.is_complete }
    }

    /// Whether all could be read, and none has a fault.
    pub fn are_sound(&self) -> bool {
        self.is_complete
            && self.iter().all(|condition| condition.type_.is_some() && condition.status.is_some())
            && self.repeats().chain(self.invalid()).next().is_none()
    }

    pub fn iter(&self) -> impl Iterator<Item = &ConditionView<'a>> {
        self.sorted.iter()
    }

    pub fn find(&self, type_: &str, status: &str) -> Option<&ConditionView<'a>> {
        self.iter().find(|condition| condition.parts() == (type_, status))
    }

    pub fn repeats(&self) -> impl Iterator<Item = &ConditionView<'a>> {
        let by_type = self.sorted.chunk_by(|a, b| a.type_.is_some() && a.type_ == b.type_);
        by_type.filter(|same| same.len() > 1).filter_map(|same| same.iter().max_by_key(|c| c.index))
    }

    pub fn invalid(&self) -> impl Iterator<Item = &ConditionView<'a>> {
        let is_valid = |status: &str| matches!(status, "True" | "False" | "Unknown");
        self.iter().filter(move |condition| !condition.status.as_deref().is_none_or(is_valid))
    }

    pub fn repeats_type_of(&self, wanted: &ConditionView<'_>) -> bool {
        let first =
            self.sorted.partition_point(|condition| condition.type_order() < wanted.type_order());
        self.sorted.get(first + 1).is_some_and(|second| second.type_ == wanted.type_)
    }

    pub fn contains(&self, wanted: &ConditionView<'_>) -> bool {
        self.sorted.binary_search_by(|condition| condition.order(wanted)).is_ok()
    }
}
