//! What a config holds, without what Ignition ignores: unknown keys, nulls and empty sections.

use std::borrow::Cow;

use super::Version;
use super::schema::{Field, Identity, Shape};
use crate::json::Json;
use crate::wording::text::Quoted;

/// It has no `Debug` or `Display`, because nearly any value may be a secret.
#[derive(Clone)]
pub(crate) enum Value<'a> {
    Text(Cow<'a, str>),
    /// A string, still as JSON: most are never decoded.
    Body(Json<'a>),
    Flag(bool),
    Number(i64),
    List(Vec<Value<'a>>),
    Record(Record<'a>),
    Mistyped(Json<'a>),
}

#[derive(Clone)]
pub(crate) struct Record<'a> {
    pub(super) shape: &'static Shape,
    pub(super) fields: Vec<(&'static Field, Value<'a>)>,
}

impl<'a> Value<'a> {
    pub fn as_record(&self) -> Option<&Record<'a>> {
        if let Self::Record(record) = self { Some(record) } else { None }
    }

    pub fn as_text(&self) -> Option<Cow<'_, str>> {
        match self {
            Self::Text(text) => Some(Cow::Borrowed(text)),
            Self::Body(json) => json.as_str(),
            _ => None,
        }
    }

    /// What tells it from the other entries of its list.
    pub fn identity(&self) -> Cow<'_, str> {
        self.as_record().map_or_else(|| self.as_text().unwrap_or_default(), Record::identity)
    }

    /// Whether Go would take it for unset, in a field that is not a pointer.
    pub(super) fn is_blank(&self) -> bool {
        match self {
            Self::Text(text) => text.is_empty(),
            Self::Body(json) => json.source().len() == r#""""#.len(),
            Self::Flag(flag) => !flag,
            Self::Number(number) => *number == 0,
            Self::List(_) | Self::Record(_) | Self::Mistyped(_) => false,
        }
    }

    fn is_empty(&self) -> bool {
        match self {
            Self::List(entries) => entries.is_empty(),
            Self::Record(record) => record.fields.is_empty(),
            _ => false,
        }
    }
}

impl PartialEq for Value<'_> {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Text(a), Self::Text(b)) => a == b,
            (Self::Body(a), Self::Body(b)) => a.is_identical(*b) || a.as_str() == b.as_str(),
            (Self::Flag(a), Self::Flag(b)) => a == b,
            (Self::Number(a), Self::Number(b)) => a == b,
            (Self::List(a), Self::List(b)) => a == b,
            (Self::Record(a), Self::Record(b)) => a == b,
            (Self::Mistyped(a), Self::Mistyped(b)) => a.is_identical(*b),
            _ => false,
        }
    }
}

impl PartialEq for Record<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.fields.len() == other.fields.len()
            && self.iter().all(|(name, value)| other.get(name).is_some_and(|other| other == value))
    }
}

impl<'a> Record<'a> {
    pub(super) const fn new(shape: &'static Shape) -> Self {
        Self { shape, fields: Vec::new() }
    }

    pub(super) fn is(&self, shape: &'static Shape) -> bool {
        std::ptr::eq(self.shape, shape)
    }

    pub fn iter(&self) -> impl Iterator<Item = (&'static str, &Value<'a>)> {
        self.fields.iter().map(|(field, value)| (field.name, value))
    }

    #[inline(never)]
    pub fn get(&self, name: &str) -> Option<&Value<'a>> {
        self.fields.iter().find(|(field, _)| field.is_named(name)).map(|(_, value)| value)
    }

    /// The value at a path of fields, such as `["storage", "files"]`.
    pub fn at(&self, path: &[&str]) -> Option<&Value<'a>> {
        let (last, parents) = path.split_last()?;
        parents.iter().try_fold(self, |record, name| record.record(name))?.get(last)
    }

    pub fn has(&self, name: &str) -> bool {
        self.get(name).is_some()
    }

    /// Whether it has a value other than `""`, `0` and `false`.
    pub fn is_set(&self, name: &str) -> bool {
        self.get(name).is_some_and(|value| !value.is_blank())
    }

    /// The empty string, if it is unset.
    pub fn text(&self, name: &str) -> &str {
        if let Some(Value::Text(text)) = self.get(name) { text } else { "" }
    }

    pub fn flag(&self, name: &str) -> Option<bool> {
        if let Value::Flag(flag) = self.get(name)? { Some(*flag) } else { None }
    }

    pub fn number(&self, name: &str) -> Option<i64> {
        if let Value::Number(number) = self.get(name)? { Some(*number) } else { None }
    }

    pub fn record(&self, name: &str) -> Option<&Self> {
        self.get(name)?.as_record()
    }

    pub fn list(&self, path: &[&str]) -> &[Value<'a>] {
        if let Some(Value::List(entries)) = self.at(path) { entries } else { &[] }
    }

    /// The objects of a list, each with its index.
    pub fn records<'r>(
        &'r self,
        path: &[&str],
    ) -> impl Iterator<Item = (usize, &'r Self)> + use<'r, 'a> {
        let entries = self.list(path).iter().enumerate();
        entries.filter_map(|(index, entry)| Some((index, entry.as_record()?)))
    }

    pub fn identity(&self) -> Cow<'_, str> {
        match self.shape.identity {
            Identity::None => Cow::Borrowed(""),
            Identity::Named { field, .. } | Identity::Hidden { field } => {
                self.get(field).and_then(Value::as_text).unwrap_or_default()
            }
            Identity::Partition => match self.number("number") {
                Some(number) => format!("number {number}").into(),
                None => format!("label {}", self.text("label")).into(),
            },
        }
    }

    /// How a message names it: `file "/etc/motd"`.
    pub fn title(&self) -> Option<String> {
        let Identity::Named { noun, field } = self.shape.identity else { return None };
        self.is_set(field).then(|| format!("{noun} {}", Quoted(self.text(field))))
    }

    /// Adds a field that it does not have yet.
    pub(super) fn push(&mut self, field: &'static Field, value: Value<'a>) {
        if !value.is_empty() {
            self.fields.push((field, value));
        }
    }

    /// Sets a field of version 3.
    pub(super) fn set(&mut self, name: &str, value: Value<'a>) {
        self.take(name);
        let mut fields = self.shape.fields.iter();
        if let Some(field) = fields.find(|f| f.is_named(name) && f.is_in(Version::NEWEST)) {
            self.push(field, value);
        }
    }

    pub(super) fn take(&mut self, name: &str) -> Option<Value<'a>> {
        let index = self.fields.iter().position(|(field, _)| field.is_named(name))?;
        Some(self.fields.swap_remove(index).1)
    }
}
