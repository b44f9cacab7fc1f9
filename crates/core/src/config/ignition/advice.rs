//! Says what was probably meant by a key that Ignition ignores.

use std::borrow::Cow;

use super::read::is_spelling_of;
use super::shape::{Form, Shape};
use super::{Flaws, Version, schema};
use crate::json::{Json, Type};
use crate::nearest;

/// Anything longer, or with other characters, may be a secret that slipped into a key's place.
const SHOWN_BYTES: usize = 32;

/// A MachineConfig's own fields, which are easily indented under `config`.
const SPEC_FIELDS: [&str; 5] =
    ["kernelArguments", "kernelType", "extensions", "fips", "osImageURL"];

pub(super) fn report_ignored<'a>(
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
