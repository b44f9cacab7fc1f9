//! One write as the rules see it, and the faults that they have found so far.
//!
//! The typed readers give a zero value for anything zero. For any other value of the wrong type
//! they record an `unreadable` fault and give `None`, so a rule loses only what needed that field.

use std::borrow::Cow;
use std::rc::Rc;

use crate::condition::ConditionViews;
use crate::document::Document;
use crate::finding::Fault;
use crate::json::{Comparison, Json, MAX_DEPTH, MAX_ENTRIES, Object, Omitted, Type};
use crate::route::{Role, Route, Writer};
use crate::{Kind, Rule};

/// Keeps the warnings of one response within the API server's 4,096 bytes.
const MAX_UNREADABLE: usize = 3;
/// From here on a list is counted first, because growing by doubling takes twice the memory.
const LONG_LIST: usize = 1024;

pub(crate) struct Inspection<'a> {
    pub kind: Kind,
    pub route: Route,
    pub writer: Writer<'a>,
    pub role: Role,
    pub sent: &'a Document<'a>,
    /// Empty unless the write is an update.
    pub stored: &'a Document<'a>,
    pub faults: Vec<Fault>,
    pub unreadable: Vec<Json<'a>>,
    pub sent_conditions: Option<Rc<ConditionViews<'a>>>,
}

impl<'a> Inspection<'a> {
    /// The object as the cluster holds it: where spec rules find the status, and status rules the
    /// spec. What was sent there is about to be dropped.
    pub fn live(&self) -> &'a Document<'a> {
        if self.route == Route::Stored { self.sent } else { self.stored }
    }

    /// The stored and the sent value of a spec field, if a rule should judge it.
    pub fn spec_change(&self, key: &str) -> Option<(Json<'a>, Json<'a>)> {
        self.change(&self.stored.spec, &self.sent.spec, key)
    }

    /// The stored and the sent value of a status field, if a rule should judge it.
    pub fn status_change(&self, key: &str) -> Option<(Json<'a>, Json<'a>)> {
        self.change(&self.stored.status, &self.sent.status, key)
    }

    /// Runs a rule on a status field if it changes. For a long list, running the rule costs less
    /// than asking first, so this takes the findings back if only the spelling changed.
    pub fn if_status_changes(&mut self, key: &str, rule: impl FnOnce(&mut Self)) {
        let (stored, sent) = (self.stored.status.get(key), self.sent.status.get(key));
        let (faults, unreadable) = (self.faults.len(), self.unreadable.len());
        if !stored.is_identical(sent) {
            rule(self);
        }
        if self.faults.len() > faults && self.status_change(key).is_none() {
            self.faults.truncate(faults);
            self.unreadable.truncate(unreadable);
        }
    }

    /// An update is judged only on what it changes, so an old fault blocks nothing.
    fn change(
        &self,
        stored: &Object<'a>,
        sent: &Object<'a>,
        key: &str,
    ) -> Option<(Json<'a>, Json<'a>)> {
        let (stored, sent) = (stored.get(key), sent.get(key));
        let is_unchanged =
            self.route.is_update() && Comparison::of(stored, sent, Omitted::IsRemoved).is_same();
        (!is_unchanged).then_some((stored, sent))
    }

    pub fn report(&mut self, rule: Rule, path: &str, problem: String) {
        self.faults.push(Fault { rule, path: path.to_owned(), problem, remedy: None });
    }

    pub fn report_with_remedy(&mut self, rule: Rule, path: &str, problem: String, remedy: String) {
        self.faults.push(Fault { rule, path: path.to_owned(), problem, remedy: Some(remedy) });
    }

    pub fn report_too_large(&mut self, path: &str) {
        let problem = format!(
            "{path} has over {MAX_DEPTH} levels or {MAX_ENTRIES} keys, so it was not compared"
        );
        self.report(Rule::Unreadable, path, problem);
    }

    pub fn report_unreadable(&mut self, value: Json<'a>, expected: &str) {
        let is_known =
            self.unreadable.iter().any(|seen| std::ptr::eq(seen.source(), value.source()));
        if is_known || self.unreadable.len() >= MAX_UNREADABLE {
            return;
        }
        self.unreadable.push(value);
        let (whose, path) = match self.sent.path_to(value) {
            Some(path) => ("", Some(path)),
            None => ("the stored ", self.stored.path_to(value)),
        };
        let path = path.map_or_else(|| "object".to_owned(), |path| path.to_string());
        let problem =
            format!("{whose}{path} is not {expected}, so rules that need it were skipped");
        self.report(Rule::Unreadable, &path, problem);
    }

    fn read<T: Default>(&mut self, json: Json<'a>, value: Option<T>, expected: &str) -> Option<T> {
        let value = value.or_else(|| json.is_zero().then(T::default));
        if value.is_none() {
            self.report_unreadable(json, expected);
        }
        value
    }

    pub fn text(&mut self, json: Json<'a>) -> Option<Cow<'a, str>> {
        self.read(json, json.as_str(), "a string")
    }

    /// For a string where `""` is a value of its own. An unquoted `false` or `0` is not that.
    pub fn exact_text(&mut self, json: Json<'a>) -> Option<Cow<'a, str>> {
        if matches!(json.type_of(), Type::Bool | Type::Number) {
            self.report_unreadable(json, "a string");
            return None;
        }
        self.text(json)
    }

    pub fn integer(&mut self, json: Json<'a>) -> Option<i64> {
        self.read(json, json.as_integer(), "a whole number")
    }

    pub fn flag(&mut self, json: Json<'a>) -> Option<bool> {
        self.read(json, json.as_bool(), "true or false")
    }

    pub fn list(&mut self, json: Json<'a>) -> Option<Json<'a>> {
        self.read(json, (json.type_of() == Type::List).then_some(json), "a list")
    }

    pub fn object(&mut self, json: Json<'a>) -> Option<Json<'a>> {
        self.read(json, (json.type_of() == Type::Object).then_some(json), "an object")
    }

    /// Whether a value that is already split shows all its members.
    pub fn is_readable(&mut self, object: &Object<'a>) -> bool {
        if object.is_too_large() {
            self.report_unreadable(object.json(), "an object of readable size");
        }
        self.object(object.json()).is_some() && !object.is_too_large()
    }

    pub fn fields<const N: usize>(
        &mut self,
        json: Json<'a>,
        keys: [&str; N],
    ) -> Option<[Json<'a>; N]> {
        Some(self.object(json)?.pick(keys))
    }

    /// Reads a list of objects with `read`, which gets each one's index and its values for `keys`.
    pub fn records<const N: usize, T>(
        &mut self,
        json: Json<'a>,
        keys: [&'static str; N],
        mut read: impl FnMut(&mut Self, usize, [Json<'a>; N]) -> Option<T>,
    ) -> Records<T> {
        let list = self.list(json);
        let mut records = Records { readable: Vec::new(), is_complete: list.is_some() };
        for (index, record) in list.unwrap_or_default().records(keys).enumerate() {
            if index == LONG_LIST {
                let length = json.items().count();
                if length > MAX_ENTRIES {
                    self.report_unreadable(json, "a list of readable length");
                    return Records { readable: Vec::new(), is_complete: false };
                }
                records.readable.reserve_exact(length - index);
            }
            let fields = record.map_or_else(|other| self.fields(other, keys), Some);
            match fields.and_then(|fields| read(self, index, fields)) {
                Some(record) => records.readable.push(record),
                None => records.is_complete = false,
            }
        }
        records
    }
}

/// The entries of a list that could be read.
pub(crate) struct Records<T> {
    pub readable: Vec<T>,
    /// If not, an entry that seems to be missing may be one that could not be read.
    pub is_complete: bool,
}
