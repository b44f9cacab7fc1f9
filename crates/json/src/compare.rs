//! Compares values as Kubernetes clients mean them: absent, `null` and zero values are equal.

use super::{Json, Object, Omitted, Path, Step, Type};

/// Every level scans its bytes again and takes stack. The deepest real field is near 12.
pub const MAX_DEPTH: usize = 32;

/// What an object's keys are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Keys {
    Fields,
    /// A label with an empty value is present: it is how every real pool selects its nodes.
    Labels,
}

impl Keys {
    pub fn under(key: &str) -> Self {
        match key {
            "labels" | "annotations" | "matchLabels" => Self::Labels,
            _ => Self::Fields,
        }
    }
}

#[derive(Debug)]
pub struct Mismatch<'a> {
    pub path: Path<'a>,
    pub stored: Json<'a>,
    pub sent: Json<'a>,
}

#[derive(Debug)]
pub enum Comparison<'a> {
    Same,
    /// The first difference, in key order.
    Differs(Mismatch<'a>),
    /// Nothing differs as far as it was compared, but a part is too deep or has too many keys.
    TooLarge,
}

impl<'a> Comparison<'a> {
    pub fn of(stored: Json<'a>, sent: Json<'a>, omitted: Omitted<'_>) -> Self {
        values(stored, sent, omitted, Keys::Fields, MAX_DEPTH)
    }

    pub fn of_objects(
        stored: &Object<'a>,
        sent: &Object<'a>,
        omitted: Omitted<'_>,
        keys: Keys,
    ) -> Self {
        if stored.json().is_identical(sent.json()) {
            Self::Same
        } else if are_objects(stored.json(), sent.json(), omitted) {
            objects(stored, sent, omitted, keys, MAX_DEPTH)
        } else {
            values(stored.json(), sent.json(), omitted, keys, MAX_DEPTH)
        }
    }

    pub fn is_same(&self) -> bool {
        matches!(self, Self::Same)
    }

    pub fn within_key(self, key: &'a str) -> Self {
        self.within(|| Step::Key(key.into()))
    }

    fn within(self, parent: impl FnOnce() -> Step<'a>) -> Self {
        match self {
            Self::Differs(found) => {
                let path = found.path.within(parent());
                Self::Differs(Mismatch { path, ..found })
            }
            other => other,
        }
    }

    /// The first difference. A part that is too large does not hide one in a later part.
    pub fn first(parts: impl Iterator<Item = Self>) -> Self {
        let mut outcome = Self::Same;
        for part in parts {
            match part {
                Self::Same => {}
                Self::TooLarge => outcome = part,
                Self::Differs(_) => return part,
            }
        }
        outcome
    }

    fn differs_if(differs: bool, stored: Json<'a>, sent: Json<'a>) -> Self {
        if differs {
            let path = Path::default();
            Self::Differs(Mismatch { path, stored, sent })
        } else {
            Self::Same
        }
    }
}

impl Json<'_> {
    /// Absent, `null`, `""`, `0`, `false`, `[]`, or an object of only those.
    pub fn is_zero(self) -> bool {
        match self.type_of() {
            Type::Null => true,
            Type::Bool => self.as_bool() == Some(false),
            Type::Number => self.as_integer() == Some(0),
            Type::String => self.0 == "\"\"",
            Type::List => self.0.get(1..).is_some_and(|rest| rest.trim_ascii_start() == "]"),
            Type::Object => Object::split(self).is_zero(),
        }
    }
}

impl Object<'_> {
    pub fn is_zero(&self) -> bool {
        // A scalar nearly always settles it, with no object to split.
        let is_set = |value: Json<'_>| value.type_of() != Type::Object && !value.is_zero();
        let nothing = Object::default();
        !self.iter().any(|(_, value)| is_set(value))
            && Comparison::of_objects(&nothing, self, Omitted::IsRemoved, Keys::Fields).is_same()
    }
}

/// Whether to compare key by key. A `null` sent in place of an object clears it.
fn are_objects(stored: Json<'_>, sent: Json<'_>, omitted: Omitted<'_>) -> bool {
    match (stored.type_of(), sent.type_of()) {
        (Type::Object | Type::Null, Type::Object) => true,
        (Type::Object, Type::Null) => omitted.is_removed(),
        _ => false,
    }
}

fn values<'a>(
    stored: Json<'a>,
    sent: Json<'a>,
    omitted: Omitted<'_>,
    keys: Keys,
    depth: usize,
) -> Comparison<'a> {
    if stored.is_identical(sent) {
        return Comparison::Same;
    }
    let Some(depth) = depth.checked_sub(1) else {
        return Comparison::TooLarge;
    };
    if are_objects(stored, sent, omitted) {
        let sent = Object::split(sent);
        return objects(&Object::split_like(stored, &sent), &sent, omitted, keys, depth);
    }
    let same = match (stored.type_of(), sent.type_of()) {
        (Type::List, Type::List) => return lists(stored, sent, omitted.in_items(), depth),
        (Type::String, Type::String) => stored.as_str().is_some_and(|s| Some(s) == sent.as_str()),
        (Type::Number, Type::Number) => stored.as_number() == sent.as_number(),
        _ => is_zero(stored, keys, depth) && is_zero(sent, keys, depth),
    };
    Comparison::differs_if(!same, stored, sent)
}

fn is_zero(value: Json<'_>, keys: Keys, depth: usize) -> bool {
    match value.type_of() {
        Type::Object => values(Json::ABSENT, value, Omitted::IsRemoved, keys, depth).is_same(),
        _ => value.is_zero(),
    }
}

fn objects<'a>(
    stored: &Object<'a>,
    sent: &Object<'a>,
    omitted: Omitted<'_>,
    keys: Keys,
    depth: usize,
) -> Comparison<'a> {
    if stored.is_too_large() || sent.is_too_large() {
        return Comparison::TooLarge;
    }
    let present =
        sent.iter().enumerate().map(|(at, (key, value))| (key, stored.get_near(at, key), value));
    let removed = (stored.iter().enumerate())
        .take_while(|_| omitted.is_removed())
        .filter(|(at, (key, _))| sent.get_near(*at, key).0.is_empty())
        .map(|(_, (key, value))| (key, value, Json::ABSENT));
    let unlike = present.chain(removed).filter(|(_, stored, sent)| !stored.is_identical(*sent));
    Comparison::first(unlike.map(|(key, before, after)| {
        if omitted.explains(key, before, sent) {
            Comparison::Same
        } else if keys == Keys::Labels && before.is_null() != after.is_null() {
            Comparison::differs_if(true, before, after)
        } else {
            values(before, after, omitted.under(key), Keys::under(key), depth)
        }
        .within(|| Step::Key(key.clone()))
    }))
}

fn lists<'a>(
    stored: Json<'a>,
    sent: Json<'a>,
    omitted: Omitted<'_>,
    depth: usize,
) -> Comparison<'a> {
    let unlike =
        stored.pairs(sent).enumerate().filter(|(_, (before, after))| !before.is_identical(*after));
    Comparison::first(unlike.map(|(index, (before, after))| {
        if before.0.is_empty() || after.0.is_empty() {
            return Comparison::differs_if(true, stored, sent);
        }
        match values(before, after, omitted, Keys::Fields, depth) {
            Comparison::Differs(_) if asks_nothing(after, omitted, depth) => Comparison::Same,
            outcome => outcome.within(|| Step::Index(index)),
        }
    }))
}

/// An element that a typed client left blank.
fn asks_nothing(element: Json<'_>, omitted: Omitted<'_>, depth: usize) -> bool {
    !omitted.is_removed()
        && element.type_of() == Type::Object
        && is_zero(element, Keys::Fields, depth)
}
