//! Reads a config in one pass, as Go's JSON decoder would.

use std::borrow::Cow;

use super::shape::{Field, Form, Shape};
use super::{Flaws, Record, Unjudged, Value, Version, advice, schema};
use crate::json::{Cursor, Json, MAX_ENTRIES, Malformed, Type};

/// Gives what the config holds, and the keys that Ignition ignores.
pub(super) fn config(
    json: Json<'_>,
    version: Version,
) -> Result<(Record<'_>, Flaws<'_>), Unjudged> {
    let mut reader = Reader { version, values: 0, ignored: Flaws::default() };
    let mut config = Record::new(&schema::CONFIG);
    reader.fields(&mut Cursor::new(json.source()), &mut config).map_err(|_| Unjudged::TooLarge)?;
    // It tells how to read the rest, and is no part of what the config asks for.
    if let Some(Value::Record(mut ignition)) = config.take("ignition") {
        ignition.take("version");
        config.set("ignition", Value::Record(ignition));
    }
    Ok((config, reader.ignored))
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

struct Reader<'a> {
    version: Version,
    values: usize,
    ignored: Flaws<'a>,
}

impl<'a> Reader<'a> {
    fn fields(&mut self, cursor: &mut Cursor<'a>, into: &mut Record<'a>) -> Result<(), Malformed> {
        cursor.members(|key, cursor| {
            let Some(field) = self.field_for(&key, into.shape) else {
                let value = cursor.value()?;
                advice::report_ignored(key, value, into.shape, self.version, &mut self.ignored);
                return Ok(());
            };
            let start = self.ignored.mark();
            // Of `Storage` and `storage`, the later is read on top of the earlier.
            let earlier = into.take(field.name);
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
        let known = || shape.fields.iter().filter(|field| field.is_in(self.version));
        known()
            .find(|field| field.is_named(key))
            .or_else(|| known().find(|field| is_spelling_of(key, field.name)))
    }

    fn value(
        &mut self,
        cursor: &mut Cursor<'a>,
        form: Form,
        earlier: Option<Value<'a>>,
    ) -> Result<Option<Value<'a>>, Malformed> {
        self.values += 1;
        // It bounds memory, and allows some ten thousand files.
        if self.values > MAX_ENTRIES {
            return Err(Malformed(0));
        }
        Ok(match (form, cursor.peek()) {
            (Form::Record(shape), b'{') => {
                let mut record = match earlier {
                    Some(Value::Record(record)) => record,
                    _ => Record::new(shape),
                };
                self.fields(cursor, &mut record)?;
                Some(Value::Record(record))
            }
            (Form::Texts(_), b'[') => Some(self.list(cursor, Form::Text)?),
            (Form::Records(shape, _), b'[') => Some(self.list(cursor, Form::Record(shape))?),
            _ => match cursor.value()? {
                json if !json.is_null() => {
                    Some(scalar(json, form).unwrap_or(Value::Mistyped(json)))
                }
                _ => earlier.filter(|earlier| earlier.as_record().is_some()),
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
            Some(Value::Text(json.as_str().unwrap_or(json.source().trim_matches('"').into())))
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
