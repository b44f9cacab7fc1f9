//! Reads a config in one pass, as Go's JSON decoder would.

use std::borrow::Cow;

use super::schema::{self, Field, Form, Shape};
use super::{Flaws, Record, Unjudged, Value, Version};
use crate::json::{Cursor, Json, MAX_ENTRIES, Malformed, Type};
use crate::nearest;

/// Gives what the config holds, and the keys that Ignition ignores.
pub(super) fn config(
    json: Json<'_>,
    version: Version,
) -> Result<(Record<'_>, Flaws<'_>), Unjudged> {
    let mut decoder = Decoder { version, values: 0, ignored: Flaws::default() };
    let mut config = Record::new(&schema::CONFIG);
    decoder.fields(&mut Cursor::new(json.source()), &mut config).map_err(|_| Unjudged::TooLarge)?;
    // It tells how to read the rest, and is no part of what the config asks for.
    if let Some(Value::Record(mut ignition)) = config.take("ignition") {
        ignition.take("version");
        config.set("ignition", Value::Record(ignition));
    }
    Ok((config, decoder.ignored))
}

/// Go matches keys in any letter case, by Unicode's rules: the long s and the kelvin sign count.
pub(super) fn is_spelling_of(key: &str, name: &str) -> bool {
    let fold = |letter: char| match letter {
        '\u{17f}' => 's',
        '\u{212a}' => 'k',
        _ => letter.to_ascii_lowercase(),
    };
    key.len() >= name.len() && key.chars().map(fold).eq(name.chars().map(fold))
}

struct Decoder<'a> {
    version: Version,
    values: usize,
    ignored: Flaws<'a>,
}

impl<'a> Decoder<'a> {
    fn fields(&mut self, cursor: &mut Cursor<'a>, into: &mut Record<'a>) -> Result<(), Malformed> {
        cursor.members(|key, cursor| {
            let Some(field) = self.field_for(&key, into.shape) else {
                let value = cursor.value()?;
                report_ignored(key, value, into.shape, self.version, &mut self.ignored);
                return Ok(());
            };
            let start = self.ignored.mark();
            // Of `Storage` and `storage`, the later is read on top of the earlier.
            let earlier = into.fields.iter().position(|(own, _)| std::ptr::eq(*own, field));
            let earlier = earlier.and_then(|at| match into.fields.swap_remove(at).1 {
                Value::Record(record) => Some(record),
                _ => None,
            });
            if let Some(value) = self.value(cursor, field.form, earlier)?
                && !is_as_if_unset(field, &value)
            {
                into.push(field, value);
            }
            self.ignored.within_field(start, field.name);
            Ok(())
        })?;
        Ok(())
    }

    fn field_for(&self, key: &str, shape: &'static Shape) -> Option<&'static Field> {
        let exact = shape.fields.iter().find(|it| it.is_named(key) && it.is_in(self.version));
        exact.or_else(|| {
            shape.fields.iter().find(|it| is_spelling_of(key, it.name) && it.is_in(self.version))
        })
    }

    fn value(
        &mut self,
        cursor: &mut Cursor<'a>,
        form: Form,
        earlier: Option<Record<'a>>,
    ) -> Result<Option<Value<'a>>, Malformed> {
        self.values += 1;
        // It bounds memory, and allows some ten thousand files.
        if self.values > MAX_ENTRIES {
            return Err(Malformed(0));
        }
        Ok(match (form, cursor.peek()) {
            (Form::Record(shape), b'{') => {
                let mut record = earlier.unwrap_or(Record::new(shape));
                self.fields(cursor, &mut record)?;
                Some(Value::Record(record))
            }
            (Form::Texts(_), b'[') => Some(self.list(cursor, Form::Text)?),
            (Form::Records(shape, _), b'[') => Some(self.list(cursor, Form::Record(shape))?),
            _ => match cursor.value()? {
                json if !json.is_null() => {
                    Some(scalar(json, form).unwrap_or(Value::Mistyped(json)))
                }
                _ => earlier.map(Value::Record),
            },
        })
    }

    fn list(&mut self, cursor: &mut Cursor<'a>, form: Form) -> Result<Value<'a>, Malformed> {
        let mut entries = Vec::new();
        let mut has_more = cursor.open(b'[', b']')?;
        while has_more {
            let start = self.ignored.mark();
            let entry = self.value(cursor, form, None)?.unwrap_or_else(|| match form {
                Form::Record(shape) => Value::Record(Record::new(shape)),
                _ => Value::Text(Cow::Borrowed("")),
            });
            self.ignored.within_entry(start, entries.len(), entry.as_record());
            entries.push(entry);
            has_more = cursor.proceed(b']')?;
        }
        Ok(Value::List(entries))
    }
}

fn scalar(json: Json<'_>, form: Form) -> Option<Value<'_>> {
    match (form, json.type_of()) {
        // Go reads half a surrogate pair too.
        (Form::Text, Type::String) => {
            let as_written = || json.source().get(1..json.source().len() - 1).map(Cow::Borrowed);
            json.as_str().or_else(as_written).map(Value::Text)
        }
        (Form::Body, Type::String) => Some(Value::Body(json)),
        (Form::Flag, _) => json.as_bool().map(Value::Flag),
        (Form::Number, _) => json.as_integer().map(Value::Number),
        _ => None,
    }
}

/// Elsewhere a blank value differs from none: `mode: 0`, or `overwrite: false`.
fn is_as_if_unset(field: &Field, value: &Value<'_>) -> bool {
    value.is_blank() && matches!(field.name, "compression" | "name" | "number")
}

/// Anything longer, or with other characters, may be a secret that slipped into a key's place.
const SHOWN_BYTES: usize = 32;

/// A MachineConfig's own fields, which are easily indented under `config`.
const SPEC_FIELDS: [&str; 5] =
    ["kernelArguments", "kernelType", "extensions", "fips", "osImageURL"];

/// Says what was probably meant by a key that Ignition ignores.
fn report_ignored<'a>(
    key: Cow<'a, str>,
    value: Json<'a>,
    shape: &'static Shape,
    version: Version,
    ignored: &mut Flaws<'a>,
) {
    // Nothing is lost with an empty section, and many published examples have `networkd: {}`.
    let is_empty = match value.type_of() {
        Type::Null | Type::List | Type::Object => !ignored.is_full() && value.is_zero(),
        Type::Bool | Type::Number | Type::String => false,
    };
    if is_empty {
        return;
    }
    let is_word = |byte: u8| byte.is_ascii_alphabetic() || byte == b'_';
    if ignored.is_full() || key.len() > SHOWN_BYTES || !key.bytes().all(is_word) {
        return ignored.add("", None, "has a key that Ignition ignores", "Check its indentation.");
    }
    let remedy = remedy(&key, value, shape, version);
    ignored.add_at(key, None, "is ignored by Ignition", &remedy);
}

fn remedy(key: &str, value: Json<'_>, shape: &'static Shape, version: Version) -> String {
    let is_here = |name: &str| shape.fields.iter().any(|field| field.name == name);
    if matches!(key, "inline" | "local") && is_here("source") {
        return "It is Butane's: run butane, or give source a data: URL.".into();
    }
    // Ignition's own kernelArguments is an object, and the MachineConfig's is a list.
    if let Some(name) = SPEC_FIELDS.iter().find(|name| is_spelling_of(key, name))
        && value.type_of() != Type::Object
    {
        return format!("It belongs at spec.{name}.");
    }
    if let Some(field) = shape.fields.iter().find(|field| is_spelling_of(key, field.name)) {
        return if field.since > version {
            format!("It needs ignition.version {} or later.", field.since)
        } else {
            "Only version 2 has it: remove it.".into()
        };
    }
    if let Some(home) = home_of(key, version) {
        return format!("It belongs at spec.config.{home}.");
    }
    let fields = shape.fields.iter().filter(|field| field.is_in(version));
    match nearest(key, fields.map(|field| field.name)) {
        Some(name) => format!("Did you mean {name}?"),
        None => "Remove it.".into(),
    }
}

/// The shallowest place where Ignition reads this key.
fn home_of(key: &str, version: Version) -> Option<String> {
    (0..4).find_map(|depth| home_at(depth, key, &schema::CONFIG, version))
}

fn home_at(depth: usize, key: &str, shape: &Shape, version: Version) -> Option<String> {
    shape.fields.iter().filter(|field| field.is_in(version)).find_map(|field| {
        let (inner, brackets) = match field.form {
            _ if depth == 0 => return is_spelling_of(key, field.name).then(|| field.name.into()),
            // Only a first boot reads these, so they are the least likely to be meant.
            _ if field.name == "ignition" && depth > 1 => return None,
            Form::Record(inner) => (inner, ""),
            Form::Records(inner, _) => (inner, "[]"),
            _ => return None,
        };
        Some(format!("{}{brackets}.{}", field.name, home_at(depth - 1, key, inner, version)?))
    })
}
