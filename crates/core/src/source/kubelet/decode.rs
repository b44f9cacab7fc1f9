//! Reads the kubelet's settings by their table, as the operator and then the kubelet do.

use std::borrow::Cow;

use super::fields::{Access, FIELDS, Field, Shape, Zero};
use super::form::Form;
use super::{managers, relations};
use crate::json::{Json, Object, Type};
use crate::release::{Fact, Holds};
use crate::source::flaw::Flaws;
use crate::source::units::{self, quantity, text};
use crate::wording::text::Shown;

/// Looking for the key that was meant is dear.
const MAX_UNKNOWN: usize = 8;

/// Where the settings are written, which decides who reads them.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Written {
    /// The operator reads them, and lays them over its own.
    InKubeletConfig,
    /// The kubelet reads them as they are, and only in their proper letter case.
    InFile,
}

pub(super) struct Decoded<'a> {
    written: Written,
    pub settings: Settings<'a>,
    /// Why the operator generates nothing from it.
    pub refused: Flaws<'a>,
    /// Why the kubelet does not start.
    pub fatal: Flaws<'a>,
    pub unknown: Vec<UnknownKey<'a>>,
}

/// A key that is none of `fields`.
pub(super) struct UnknownKey<'a> {
    pub key: Cow<'a, str>,
    pub value: Json<'a>,
    pub fields: &'static [Field],
}

impl<'a> Decoded<'a> {
    /// Reads the settings in `section`, and checks them. `selector` says which pools get them.
    pub fn of(section: Json<'a>, written: Written, selector: Json<'a>) -> Self {
        let name = if written == Written::InFile { "" } else { "spec.kubeletConfig" };
        let mut decoded = Self {
            written,
            settings: Settings::default(),
            refused: Flaws::in_section(name, section),
            fatal: Flaws::in_section(name, section),
            unknown: Vec::new(),
        };
        match section.type_of() {
            Type::Object | Type::Null => decoded.settings = decoded.record(FIELDS, section),
            _ => decoded.wrong_type(&Shape::Record(FIELDS), section),
        }
        match written {
            Written::InKubeletConfig => {
                relations::cgroups_match(&decoded.settings, &mut decoded.refused);
            }
            // The kubelet's unit replaces the first, and only the operator's base needs the second.
            Written::InFile => {
                decoded.settings.unset("systemReserved");
                if !decoded.settings.has("enableSystemLogQuery") {
                    decoded.settings.unset("enableSystemLogHandler");
                }
            }
        }
        relations::check(&mut decoded, selector);
        relations::check_reservations(&mut decoded);
        managers::check_options(&mut decoded);
        managers::check(&decoded.settings, &mut decoded.fatal);
        decoded
    }

    fn record(&mut self, fields: &'static [Field], json: Json<'a>) -> Settings<'a> {
        let mut settings = Settings::default();
        for (key, value) in Object::split(json).iter().filter(|(_, value)| !value.is_null()) {
            let is_read = |field: &&Field| self.written != Written::InFile || field.name == key;
            match Field::find(fields, key).filter(is_read) {
                Some(field) if field.zero == Zero::IsUnset && is_zero(&field.shape, value) => {}
                Some(field) => {
                    self.field(field, value);
                    settings.set(field, value);
                }
                None if self.unknown.len() == MAX_UNKNOWN => {}
                None => self.unknown.push(UnknownKey { key: key.clone(), value, fields }),
            }
        }
        settings
    }

    fn field(&mut self, field: &'static Field, value: Json<'a>) {
        const FORBIDDEN: &str = "may not be set in a KubeletConfig";
        let (refused, fatal) = (self.refused.len(), self.fatal.len());
        match field.access {
            _ if self.written == Written::InFile => self.value(&field.shape, value),
            Access::Open => self.value(&field.shape, value),
            Access::Forbidden(remedy) => {
                self.refused.note(value, FORBIDDEN.to_owned(), remedy.into());
            }
            Access::ForbiddenWhere(fact) => {
                self.value(&field.shape, value);
                for flaw in self.fatal.since(fatal) {
                    flaw.only_where(fact, Holds::No);
                }
                let flaw = self.refused.note(value, FORBIDDEN.to_owned(), "Remove it.".into());
                flaw.only_where(fact, Holds::Yes);
            }
        }
        if let Some(fact) = field.known {
            for flaw in self.refused.since(refused).iter_mut().chain(self.fatal.since(fatal)) {
                flaw.only_where(fact, Holds::Yes);
            }
        }
    }

    fn value(&mut self, shape: &'static Shape, json: Json<'a>) {
        match (shape, json.type_of()) {
            (Shape::Any, _) | (_, Type::Null) | (Shape::Flag, Type::Bool) => {}
            (Shape::Int32(least, most), Type::Number) => {
                match json.as_integer().and_then(|integer| i32::try_from(integer).ok()) {
                    Some(integer) => self.bound(json, integer.into(), *least, *most, ""),
                    None => self.wrong_type(shape, json),
                }
            }
            (Shape::Int64(least), Type::Number) => match json.as_integer() {
                Some(integer) if integer < *least => {
                    self.fatal.add(json, "which is too low", format!("Write {least} or more."));
                }
                Some(_) => {}
                None => self.wrong_type(shape, json),
            },
            (Shape::Fraction, Type::Number) => {
                if quantity(json.source())
                    .is_some_and(|share| share.value <= 0.0 || share.value > 1.0)
                {
                    self.fatal.add(json, "which is out of range", "Write above 0, and at most 1.");
                }
            }
            (Shape::Duration(least, most), Type::String) => match units::seconds(&text(json)) {
                Some(seconds) => self.bound(json, seconds * 1000.0, *least, *most, "ms"),
                None => self.wrong_type(shape, json),
            },
            (Shape::Amount, Type::String | Type::Number) => match quantity(text(json).trim()) {
                Some(amount) if amount.value == 0.0 => {
                    self.fatal.add(json, "which reserves nothing", "Raise it, or remove it.");
                }
                Some(_) => {}
                None => self.wrong_type(shape, json),
            },
            (Shape::Text(form), Type::String) => self.text(*form, json),
            (Shape::Text(form), Type::Number | Type::Bool) => {
                let flaw = self.refused.add(json, "which is not text", "Put it in quotes.");
                if self.written == Written::InKubeletConfig {
                    flaw.only_where(Fact::KubeletNumbersReadAsText, Holds::No);
                }
                self.text(*form, json);
            }
            (Shape::Headers, _) => self.headers(json),
            (Shape::List(item), Type::List) => json.items().for_each(|json| self.value(item, json)),
            (Shape::Map(keys, shape), Type::Object) => {
                for (key, value) in Object::split(json).iter().filter(|(_, json)| !json.is_null()) {
                    self.key(*keys, key, value);
                    self.value(shape, value);
                }
            }
            (Shape::Record(fields), Type::Object) => drop(self.record(fields, json)),
            _ => self.wrong_type(shape, json),
        }
    }

    /// The extremes of `i32` stand for no bound.
    fn bound(&mut self, json: Json<'a>, value: f64, least: i32, most: i32, unit: &str) {
        let is_low = least != i32::MIN && value < f64::from(least);
        if !is_low && (most == i32::MAX || value <= f64::from(most)) {
            return;
        }
        let remedy = match most {
            i32::MAX => format!("Write {least}{unit} or more."),
            _ => format!("Write {least}{unit} to {most}{unit}."),
        };
        self.fatal.add(json, if is_low { "which is too low" } else { "which is too high" }, remedy);
    }

    /// A header holds a token, and a slip can make that a key. So no flaw leads into them.
    fn headers(&mut self, json: Json<'a>) {
        let is_single = |value: Json<'_>| !matches!(value.type_of(), Type::List | Type::Object);
        let is_list = |list: Json<'_>| {
            list.is_null() || list.type_of() == Type::List && list.items().all(is_single)
        };
        if json.type_of() != Type::Object || !Object::split(json).iter().all(|(_, it)| is_list(it))
        {
            let problem = "does not give each header a list of values".to_owned();
            self.refused.note(json, problem, "Write each as Name: [value].".into());
        }
    }

    pub fn text(&mut self, form: Form, json: Json<'a>) {
        self.misfit(form, &text(json), json, &|is| {
            format!("is {}, which is not {is}", Shown(json))
        });
    }

    pub fn key(&mut self, form: Form, key: &str, value: Json<'a>) {
        self.misfit(form, key, value, &|is| format!("has a key that is not {is}"));
    }

    fn misfit(&mut self, form: Form, text: &str, at: Json<'a>, words: &dyn Fn(&str) -> String) {
        // Finding the remedy is dear, and a map may have thousands of keys.
        if self.fatal.is_full() {
            return;
        }
        if let Some(misfit) = form.misfit(text) {
            let flaw = self.fatal.note(at, words(misfit.expected), misfit.remedy);
            if let Some((fact, answer)) = misfit.only_where {
                flaw.only_where(fact, answer);
            }
        }
    }

    #[cold]
    fn wrong_type(&mut self, shape: &Shape, json: Json<'a>) {
        let written = text(json);
        let (expected, remedy): (_, Cow<'_, _>) = match shape {
            Shape::Flag => ("true or false", "Write true or false, without quotes.".into()),
            Shape::Int32(..) | Shape::Int64(_) => {
                match written.trim_end_matches('%').parse::<i32>() {
                    Ok(meant) => {
                        ("a whole number", format!("Write {meant}, without quotes.").into())
                    }
                    Err(_) => ("a whole number in its range", "Write one, without quotes.".into()),
                }
            }
            Shape::Fraction => ("a number", "Write one such as 0.9, without quotes.".into()),
            Shape::Duration(..) => ("a duration", units::duration_remedy(&written).into()),
            Shape::Amount => ("a quantity", "Write one such as \"1Gi\".".into()),
            Shape::Any | Shape::Text(_) => ("text", "Write a single value.".into()),
            Shape::List(_) => ("a list", "Write it as a list, even of one item.".into()),
            Shape::Headers | Shape::Map(..) | Shape::Record(_) => {
                ("a map", "Write key: value on each line.".into())
            }
        };
        self.refused.add(json, &format!("which is not {expected}"), remedy);
    }
}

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
