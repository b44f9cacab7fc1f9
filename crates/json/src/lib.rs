//! **Internal.** Any release may change this crate. Programs depend on `statusguard`.
//!
//! Borrowed JSON: a value is a slice of the request, split only when a rule looks inside it.
//!
//! It sees every byte of a request. As a crate of its own it is compiled for speed, while the rules
//! are compiled for size.

#![cfg_attr(not(test), deny(clippy::expect_used, clippy::panic, clippy::unwrap_used))]

mod bytes;
mod compare;
mod cursor;
mod object;
mod omitted;
mod path;
mod scan;

use std::borrow::Cow;

use bytes::has_backslash;
pub use bytes::{order_of, same_bytes};
pub use compare::{Comparison, Keys, MAX_DEPTH, Mismatch};
pub use cursor::{Cursor, Malformed};
pub use object::Object;
pub use omitted::{Defaults, Omitted};
pub use path::{Path, PathStep, Step};

/// The most members of an object, or entries of a list, that are held at once. It bounds memory.
pub const MAX_ENTRIES: usize = 1 << 16;

/// The text of one well-formed value, without surrounding white space. Empty when absent.
#[derive(Clone, Copy, Debug, Default)]
pub struct Json<'a>(&'a str);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    /// Also an absent value.
    Null,
    Bool,
    Number,
    String,
    List,
    Object,
}

/// A number as the API server holds it.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Number {
    Integer(i64),
    Float(f64),
}

impl<'a> Json<'a> {
    pub const ABSENT: Self = Self("");

    pub fn parse(text: &'a str) -> Result<Self, Malformed> {
        let mut cursor = Cursor::new(text);
        let value = cursor.value()?;
        cursor.finish()?;
        Ok(value)
    }

    #[inline(always)]
    pub fn source(self) -> &'a str {
        self.0
    }

    #[inline(always)]
    pub fn type_of(self) -> Type {
        match self.0.as_bytes().first() {
            None | Some(b'n') => Type::Null,
            Some(b't' | b'f') => Type::Bool,
            Some(b'"') => Type::String,
            Some(b'[') => Type::List,
            Some(b'{') => Type::Object,
            Some(_) => Type::Number,
        }
    }

    #[inline(always)]
    pub fn is_null(self) -> bool {
        self.type_of() == Type::Null
    }

    #[inline(always)]
    pub fn as_bool(self) -> Option<bool> {
        (self.type_of() == Type::Bool).then(|| self.0.starts_with('t'))
    }

    /// `None` for another type, and for a string that holds half a surrogate pair.
    pub fn as_str(self) -> Option<Cow<'a, str>> {
        let content = self.0.strip_prefix('"')?.strip_suffix('"')?;
        if has_backslash(content.as_bytes()) {
            serde_json::from_str(self.0).ok().map(Cow::Owned)
        } else {
            Some(Cow::Borrowed(content))
        }
    }

    /// Like [`Self::as_str`], but an absent value is `""`.
    pub fn as_optional_str(self) -> Option<Cow<'a, str>> {
        if self.is_null() { Some("".into()) } else { self.as_str() }
    }

    /// A whole number in any spelling: `6`, `6.0` or `0.6e1`.
    pub fn as_integer(self) -> Option<i64> {
        match self.as_number()? {
            Number::Integer(integer) => Some(integer),
            Number::Float(_) => None,
        }
    }

    fn as_number(self) -> Option<Number> {
        if self.type_of() != Type::Number {
            return None;
        }
        if let Ok(integer) = self.0.parse() {
            return Some(Number::Integer(integer));
        }
        let float: f64 = serde_json::from_str(self.0).ok()?;
        let whole = float as i64;
        // The cast saturates, so the top of the range proves nothing.
        Some(if whole as f64 == float && whole != i64::MAX {
            Number::Integer(whole)
        } else {
            Number::Float(float)
        })
    }

    /// The elements of a list; none for any other type.
    pub fn items(self) -> impl Iterator<Item = Json<'a>> {
        let mut elements = Elements::of(self);
        std::iter::from_fn(move || elements.next(Cursor::value))
    }

    /// The elements of two lists side by side. The shorter list's are absent at the end.
    fn pairs(self, other: Self) -> impl Iterator<Item = (Json<'a>, Json<'a>)> {
        let (mut own, mut others) = (Elements::of(self), Elements::of(other));
        std::iter::from_fn(move || {
            let left = own.next(Cursor::value);
            let right = others.next(|cursor| cursor.value_like(left.unwrap_or_default()));
            left.or(right).map(|_| (left.unwrap_or_default(), right.unwrap_or_default()))
        })
    }

    /// The values of `keys` in an object, in one pass; absent for any other type.
    pub fn pick<const N: usize>(self, keys: [&str; N]) -> [Json<'a>; N] {
        Cursor::new(self.0).pick(keys).unwrap_or([Self::ABSENT; N])
    }

    /// [`Self::pick`] on each element of a list, in one pass. An element that is no object is
    /// the error.
    pub fn records<const N: usize>(
        self,
        keys: [&'static str; N],
    ) -> impl Iterator<Item = Result<[Json<'a>; N], Json<'a>>> {
        let mut elements = Elements::of(self);
        std::iter::from_fn(move || {
            elements.next(|cursor| match cursor.peek() {
                b'{' => cursor.pick(keys).map(Ok),
                _ => cursor.value().map(Err),
            })
        })
    }

    /// Whether the two have the same bytes. Values with different bytes may still be equal.
    pub fn is_identical(self, other: Json<'_>) -> bool {
        same_bytes(self.0.as_bytes(), other.0.as_bytes())
    }
}

/// The text as a JSON string.
pub fn quoted(text: &str) -> String {
    // A string always serialises.
    serde_json::to_string(text).unwrap_or_default()
}

struct Elements<'a> {
    cursor: Cursor<'a>,
    has_more: bool,
}

impl<'a> Elements<'a> {
    fn of(list: Json<'a>) -> Self {
        let mut cursor = Cursor::new(list.0);
        Self { has_more: cursor.open(b'[', b']').unwrap_or(false), cursor }
    }

    fn next<T>(&mut self, read: impl FnOnce(&mut Cursor<'a>) -> Result<T, Malformed>) -> Option<T> {
        let element = self.has_more.then(|| read(&mut self.cursor))?.ok()?;
        self.has_more = self.cursor.proceed(b']').unwrap_or(false);
        Some(element)
    }
}
