//! The settings that a KubeletConfig makes, by their proper names.

use std::borrow::Cow;

use super::schema::{Field, Shape};
use crate::json::{Json, Object, Type};
use crate::source::units::{self, text};

/// It lacks the keys that the operator drops, and the zeros that change nothing.
#[derive(Default)]
pub(super) struct Settings<'a>(Vec<(&'static Field, Json<'a>)>);

impl<'a> Settings<'a> {
    /// Of two spellings of one key, the later counts.
    pub fn set(&mut self, field: &'static Field, value: Json<'a>) {
        self.unset(field.name);
        self.0.push((field, value));
    }

    pub fn unset(&mut self, name: &str) {
        self.0.retain(|(field, _)| field.name != name);
    }

    pub fn get(&self, name: &str) -> Option<Json<'a>> {
        self.0.iter().find(|(field, _)| field.name == name).map(|(_, value)| *value)
    }

    pub fn has(&self, name: &str) -> bool {
        self.get(name).is_some()
    }

    /// Empty if it is not set.
    pub fn text(&self, name: &str) -> Cow<'a, str> {
        self.get(name).map(text).unwrap_or_default()
    }

    /// The entries of a map, which has none if it is not set.
    pub fn map(&self, name: &str) -> Object<'a> {
        Object::split(self.get(name).unwrap_or_default())
    }

    pub fn iter(&self) -> impl Iterator<Item = (&'static Field, Json<'a>)> {
        self.0.iter().copied()
    }
}

/// Whether it is the zero value of the shape's own type.
pub(super) fn is_zero(shape: &Shape, json: Json<'_>) -> bool {
    match (shape, json.type_of()) {
        (Shape::Duration(..), Type::String) => units::seconds(&text(json)) == Some(0.0),
        (Shape::Map(..) | Shape::Headers, Type::Object) => {
            Object::split(json).iter().all(|(_, it)| it.is_null())
        }
        (Shape::Any, _)
        | (Shape::Flag, Type::Bool)
        | (Shape::Int32(..) | Shape::Int64(_), Type::Number)
        | (Shape::Text(_), Type::String)
        | (Shape::List(_), Type::List) => json.is_zero(),
        _ => false,
    }
}

/// A member of a record in a list, whose key may be in any letter case.
pub(super) fn member<'a>(record: Json<'a>, name: &str) -> Json<'a> {
    let members = Object::split(record);
    let found = members.iter().filter(|(key, _)| key.eq_ignore_ascii_case(name)).last();
    found.map(|(_, value)| value).unwrap_or_default()
}
