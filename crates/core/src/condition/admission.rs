//! Reads conditions for the rules, and judges their form.

use std::borrow::Cow;

use crate::Rule;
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
    pub fn read_all(write: &mut Inspection<'a>, conditions: Json<'a>) -> Vec<Self> {
        let keys = ["type", "status", "reason"];
        let records = write.records(conditions, keys, |write, index, [type_, status, reason]| {
            // An unquoted False in YAML is a type error like an unquoted True, not an empty status.
            let status = if status.as_bool().is_some() {
                write.report_unreadable(status, "a string");
                None
            } else {
                write.text(status)
            };
            Some(Self { index, type_: write.text(type_), status, reason })
        });
        records.readable
    }

    pub fn is(&self, type_: &str, status: &str) -> bool {
        self.parts() == (type_, status)
    }

    pub fn parts(&self) -> (&str, &str) {
        (self.type_.as_deref().unwrap_or_default(), self.status.as_deref().unwrap_or_default())
    }

    pub fn reason(&self) -> Cow<'a, str> {
        self.reason.as_str().unwrap_or_default()
    }
}

/// Conditions in order of type and status, so that repeats are neighbours.
struct Sorted<'a>(Vec<ConditionView<'a>>);

impl<'a> Sorted<'a> {
    fn read(write: &mut Inspection<'a>, conditions: Json<'a>) -> Self {
        let mut conditions = ConditionView::read_all(write, conditions);
        conditions.sort_unstable_by(|a, b| (&a.type_, &a.status).cmp(&(&b.type_, &b.status)));
        Self(conditions)
    }

    fn repeats(&self) -> impl Iterator<Item = &ConditionView<'a>> {
        let by_type = self.0.chunk_by(|a, b| a.type_.is_some() && a.type_ == b.type_);
        by_type.filter(|same| same.len() > 1).filter_map(|same| same.iter().max_by_key(|c| c.index))
    }

    fn invalid(&self) -> impl Iterator<Item = &ConditionView<'a>> {
        let is_valid = |status: &str| matches!(status, "True" | "False" | "Unknown");
        self.0.iter().filter(move |condition| !condition.status.as_deref().is_none_or(is_valid))
    }

    fn repeats_type_of(&self, wanted: &ConditionView<'_>) -> bool {
        let first = self.0.partition_point(|condition| condition.type_ < wanted.type_);
        self.0.get(first + 1).is_some_and(|second| second.type_ == wanted.type_)
    }

    fn contains(&self, wanted: &ConditionView<'_>) -> bool {
        let key = (&wanted.type_, &wanted.status);
        self.0.binary_search_by(|condition| (&condition.type_, &condition.status).cmp(&key)).is_ok()
    }
}

pub(crate) fn inspect(write: &mut Inspection<'_>) {
    write.if_status_changes("conditions", new_faults);
}

fn new_faults<'a>(write: &mut Inspection<'a>, stored: Json<'a>, sent: Json<'a>) {
    let sent = Sorted::read(write, sent);
    if sent.repeats().chain(sent.invalid()).next().is_none() {
        return;
    }
    let stored = Sorted::read(write, stored);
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
