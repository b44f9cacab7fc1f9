//! Reads conditions for the rules, and judges their form.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::rc::Rc;

use crate::Rule;
use crate::document::Document;
use crate::inspection::Inspection;
use crate::json::Json;
use crate::text::Quoted;

/// `type_` and `status` are `None` when they cannot be read.
pub(crate) struct ConditionView<'a> {
    index: usize,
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

    fn order(&self, other: &Self) -> Ordering {
        self.type_order().cmp(&other.type_order()).then_with(|| self.status.cmp(&other.status))
    }
}

/// A list of conditions, in order of type and status, so that repeats are neighbours.
pub(crate) struct ConditionViews<'a>(Vec<ConditionView<'a>>);

impl<'a> ConditionViews<'a> {
    pub fn of(write: &mut Inspection<'a>, object: &Document<'a>) -> Self {
        let (list, keys) = (object.status.get("conditions"), ["type", "status", "reason"]);
        let mut records = write.records(list, keys, |write, index, [type_, status, reason]| {
            let status = write.exact_text(status);
            Some(ConditionView { index, type_: write.text(type_), status, reason })
        });
        records.readable.sort_unstable_by(ConditionView::order);
        Self(records.readable)
    }

    /// The sent conditions, which several rules need. They are read once.
    pub fn sent(write: &mut Inspection<'a>) -> Rc<Self> {
        let read =
            write.sent_conditions.take().unwrap_or_else(|| Rc::new(Self::of(write, write.sent)));
        write.sent_conditions.insert(read).clone()
    }

    pub fn iter(&self) -> impl Iterator<Item = &ConditionView<'a>> {
        self.0.iter()
    }

    pub fn find(&self, type_: &str, status: &str) -> Option<&ConditionView<'a>> {
        self.iter().find(|condition| condition.parts() == (type_, status))
    }

    fn repeats(&self) -> impl Iterator<Item = &ConditionView<'a>> {
        let by_type = self.0.chunk_by(|a, b| a.type_.is_some() && a.type_ == b.type_);
        by_type.filter(|same| same.len() > 1).filter_map(|same| same.iter().max_by_key(|c| c.index))
    }

    fn invalid(&self) -> impl Iterator<Item = &ConditionView<'a>> {
        let is_valid = |status: &str| matches!(status, "True" | "False" | "Unknown");
        self.iter().filter(move |condition| !condition.status.as_deref().is_none_or(is_valid))
    }

    fn repeats_type_of(&self, wanted: &ConditionView<'a>) -> bool {
        let first =
            self.0.partition_point(|condition| condition.type_order() < wanted.type_order());
        self.0.get(first + 1).is_some_and(|second| second.type_ == wanted.type_)
    }

    fn contains(&self, wanted: &ConditionView<'a>) -> bool {
        self.0.binary_search_by(|condition| condition.order(wanted)).is_ok()
    }
}

pub(crate) fn inspect(write: &mut Inspection<'_>) {
    write.if_status_changes("conditions", new_faults);
}

fn new_faults(write: &mut Inspection<'_>) {
    let sent = ConditionViews::sent(write);
    if sent.repeats().chain(sent.invalid()).next().is_none() {
        return;
    }
    let stored = ConditionViews::of(write, write.stored);
    if let Some(repeat) = sent.repeats().find(|repeat| !stored.repeats_type_of(repeat)) {
        let path = format!("status.conditions[{}].type", repeat.index);
        let problem = format!("{path} repeats {}", Quoted(repeat.parts().0));
        write.report(Rule::ConditionsInvalid, &path, problem);
    }
    if let Some(invalid) = sent.invalid().find(|invalid| !stored.contains(invalid)) {
        let path = format!("status.conditions[{}].status", invalid.index);
        let (type_, status) = invalid.parts();
        let problem = format!("{path} is {} for {}", Quoted(status), Quoted(type_));
        write.report(Rule::ConditionsInvalid, &path, problem);
    }
}
