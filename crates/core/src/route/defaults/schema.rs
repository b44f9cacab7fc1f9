//! The defaults that a CRD's schema declares. Flux and the Gateway API have them in `status`.

use std::borrow::Cow;

use crate::json::{Comparison, Defaults, Json, MAX_DEPTH, Object, Omitted, Type};

/// One field of a schema, with only the branches below it that lead to a default.
#[derive(Default)]
pub(crate) struct SchemaDefaults<'a> {
    /// Its own default, and its part of each default further up.
    values: Vec<Json<'a>>,
    members: Vec<(Cow<'a, str>, Self)>,
    /// For every entry of a list or a map.
    each: Option<Box<Self>>,
}

impl<'a> SchemaDefaults<'a> {
    pub fn of(schema: Json<'a>) -> Self {
        Self::read(schema, Vec::new(), MAX_DEPTH).unwrap_or_default()
    }

    fn read(schema: Json<'a>, mut values: Vec<Json<'a>>, depth: usize) -> Option<Self> {
        let depth = depth.checked_sub(1)?;
        let [default, properties, items, entries] =
            schema.pick(["default", "properties", "items", "additionalProperties"]);
        values.push(default);
        values.retain(|value| !value.is_null());
        let properties = Object::split(properties);
        let objects: Vec<_> = values.iter().copied().map(Object::split).collect();
        let mut members: Vec<(Cow<'a, str>, Self)> = Vec::new();
        // A default may have keys that the schema does not list.
        for (key, _) in objects.iter().chain([&properties]).flat_map(Object::iter) {
            if members.iter().all(|(known, _)| known != key) {
                let parts = objects.iter().map(|object| object.get(key)).collect();
                if let Some(member) = Self::read(properties.get(key), parts, depth) {
                    members.push((key.clone(), member));
                }
            }
        }
        let each = [items, entries].into_iter().find(|schema| schema.type_of() == Type::Object);
        let each = each.and_then(|schema| Self::read(schema, Vec::new(), depth)).map(Box::new);
        let has_default = !values.is_empty() || !members.is_empty() || each.is_some();
        has_default.then_some(Self { values, members, each })
    }

    fn member(&self, key: &str) -> Option<&Self> {
        let named = self.members.iter().find(|(known, _)| known == key);
        named.map(|(_, member)| member).or(self.each.as_deref())
    }
}

impl Defaults for SchemaDefaults<'_> {
    fn explains(&self, key: &str, _stored: Json<'_>, sent: &Object<'_>) -> bool {
        self.member(key).is_some_and(|member| {
            // An object is explained key by key.
            let mut values = member.values.iter().filter(|value| value.type_of() != Type::Object);
            let within = Omitted::IsFilledIn(member);
            values.any(|value| Comparison::of(*value, sent.get(key), within).is_same())
        })
    }

    fn under(&self, key: &str) -> Option<&dyn Defaults> {
        Some(self.member(key)?)
    }

    fn in_items(&self) -> Option<&dyn Defaults> {
        Some(self.each.as_deref()?)
    }
}
