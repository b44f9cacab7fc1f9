//! Reads fields of a known type, and remembers those that had another.
//!
//! Anything zero reads as the type's zero value. Any other value of the wrong type gives `None`,
//! so a rule loses only what needed that field.

use std::borrow::Cow;
use std::cell::RefCell;

use crate::json::{Json, MAX_ENTRIES, Object, Type};

/// Keeps the warnings of one response within the API server's 4,096 bytes.
const MAX_MISREADS: usize = 3;
/// From here on a list is counted first, because growing by doubling takes twice the memory.
const LONG_LIST: usize = 1024;

#[derive(Default)]
pub(crate) struct Reader<'a> {
    misreads: RefCell<Vec<Misread<'a>>>,
}

/// Something that could not be read.
#[derive(Clone, Copy)]
pub(crate) enum Misread<'a> {
    Value { value: Json<'a>, expected: &'static str },
    TooLargeToCompare { section: &'static str },
}

/// The entries of a list that could be read.
pub(crate) struct Records<T> {
    pub readable: Vec<T>,
    /// If not, an entry that seems to be missing may be one that could not be read.
    pub is_complete: bool,
}

impl Misread<'_> {
    fn is_at_same_place(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Value { value: a, .. }, Self::Value { value: b, .. }) => {
                std::ptr::eq(a.source(), b.source())
            }
            (Self::TooLargeToCompare { section: a }, Self::TooLargeToCompare { section: b }) => {
                a == b
            }
            _ => false,
        }
    }
}

impl<'a> Reader<'a> {
    pub fn misreads(&self) -> Vec<Misread<'a>> {
        self.misreads.borrow().clone()
    }

    #[cold]
    pub fn note_misread(&self, misread: Misread<'a>) {
        let mut seen = self.misreads.borrow_mut();
        if seen.len() < MAX_MISREADS && !seen.iter().any(|seen| seen.is_at_same_place(&misread)) {
            seen.push(misread);
        }
    }

    /// Notes that `value` is not what was `expected`, such as "a string".
    pub fn refuse<T>(&self, value: Json<'a>, expected: &'static str) -> Option<T> {
        self.note_misread(Misread::Value { value, expected });
        None
    }

    fn or_zero<T: Default>(&self, json: Json<'a>, expected: &'static str) -> Option<T> {
        if json.is_zero() { Some(T::default()) } else { self.refuse(json, expected) }
    }

    pub fn text(&self, json: Json<'a>) -> Option<Cow<'a, str>> {
        json.as_str().or_else(|| self.or_zero(json, "a string"))
    }

    /// For a string where `""` is a value of its own. An unquoted `false` or `0` is not that.
    pub fn exact_text(&self, json: Json<'a>) -> Option<Cow<'a, str>> {
        match json.type_of() {
            Type::Bool | Type::Number => self.refuse(json, "a string"),
            _ => self.text(json),
        }
    }

    pub fn integer(&self, json: Json<'a>) -> Option<i64> {
        json.as_integer().or_else(|| self.or_zero(json, "a whole number"))
    }

    pub fn flag(&self, json: Json<'a>) -> Option<bool> {
        json.as_bool().or_else(|| self.or_zero(json, "true or false"))
    }

    pub fn list(&self, json: Json<'a>) -> Option<Json<'a>> {
        if json.type_of() == Type::List { Some(json) } else { self.or_zero(json, "a list") }
    }

    pub fn object(&self, json: Json<'a>) -> Option<Json<'a>> {
        if json.type_of() == Type::Object { Some(json) } else { self.or_zero(json, "an object") }
    }

    /// An object with keys of the user's choice, such as labels.
    pub fn map(&self, json: Json<'a>) -> Option<Object<'a>> {
        Some(Object::split(json)).filter(|map| self.shows_all(map))
    }

    /// Whether a value that is already split shows all its members.
    pub fn shows_all(&self, object: &Object<'a>) -> bool {
        let readable = if object.is_too_large() {
            self.refuse(object.json(), "an object of readable size")
        } else {
            self.object(object.json())
        };
        readable.is_some()
    }

    pub fn fields<const N: usize>(&self, json: Json<'a>, keys: [&str; N]) -> Option<[Json<'a>; N]> {
        Some(self.object(json)?.pick(keys))
    }

    /// Reads a list of objects with `read`, which gets each one's index and its values for `keys`.
    pub fn records<const N: usize, T>(
        &self,
        json: Json<'a>,
        keys: [&'static str; N],
        mut read: impl FnMut(usize, [Json<'a>; N]) -> Option<T>,
    ) -> Records<T> {
        let list = self.list(json);
        let mut records = Records { readable: Vec::new(), is_complete: list.is_some() };
        for (index, record) in list.unwrap_or_default().records(keys).enumerate() {
            if index == LONG_LIST {
                let length = json.items().count();
                if length > MAX_ENTRIES {
                    let expected = "a list of readable length";
                    self.note_misread(Misread::Value { value: json, expected });
                    return Records { readable: Vec::new(), is_complete: false };
                }
                records.readable.reserve_exact(length - index);
            }
            let fields = record.map_or_else(|other| self.fields(other, keys), Some);
            match fields.and_then(|fields| read(index, fields)) {
                Some(record) => records.readable.push(record),
                None => records.is_complete = false,
            }
        }
        records
    }
}
