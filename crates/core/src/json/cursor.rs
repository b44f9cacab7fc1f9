//! Steps through the members of objects and lists without building them.

use std::borrow::Cow;

use serde::Deserialize;
use serde_json::value::RawValue;

use super::{Json, same_bytes};

/// The text is not JSON, from the value that starts at this byte offset.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Malformed(pub usize);

pub(crate) struct Cursor<'a> {
    text: &'a str,
    at: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, at: 0 }
    }

    /// The next byte that is not white space.
    pub fn peek(&mut self) -> Option<u8> {
        loop {
            match self.text.as_bytes().get(self.at) {
                Some(b' ' | b'\n' | b'\r' | b'\t') => self.at += 1,
                other => return other.copied(),
            }
        }
    }

    fn eat(&mut self, byte: u8) -> bool {
        let found = self.peek() == Some(byte);
        self.at += usize::from(found);
        found
    }

    fn expect(&mut self, byte: u8) -> Result<(), Malformed> {
        self.eat(byte).then_some(()).ok_or(Malformed(self.at))
    }

    pub fn finish(&mut self) -> Result<(), Malformed> {
        self.peek().map_or(Ok(()), |_| Err(Malformed(self.at)))
    }

    /// Enters a list or an object, and tells whether it has a first member.
    pub fn open(&mut self, open: u8, close: u8) -> Result<bool, Malformed> {
        self.expect(open)?;
        Ok(!self.eat(close))
    }

    /// Moves on from a member, and tells whether another follows.
    pub fn proceed(&mut self, close: u8) -> Result<bool, Malformed> {
        if self.eat(b',') {
            return Ok(true);
        }
        self.expect(close).map(|()| false)
    }

    /// Passes over one value of any depth.
    pub fn value(&mut self) -> Result<Json<'a>, Malformed> {
        self.peek();
        let rest = self.text.get(self.at..).unwrap_or_default();
        let raw = <&RawValue>::deserialize(&mut serde_json::Deserializer::from_str(rest));
        let text = raw.map_err(|_| Malformed(self.at))?.get();
        self.at += text.len();
        Ok(Json(text))
    }

    /// Like [`Self::value`], but cheap when the value repeats `twin`, as most of the stored object
    /// repeats the sent one. It then returns `twin` itself, so comparing the two costs nothing.
    pub fn value_like(&mut self, twin: Json<'a>) -> Result<Json<'a>, Malformed> {
        // A number does not mark its own end: `1` is also how `12` begins.
        let marks_its_end = matches!(self.peek(), Some(b'{' | b'[' | b'"'));
        let end = self.at + twin.0.len();
        let here = self.text.as_bytes().get(self.at..end).unwrap_or_default();
        if marks_its_end && !here.is_empty() && same_bytes(here, twin.0.as_bytes()) {
            self.at = end;
            return Ok(twin);
        }
        self.value()
    }

    fn key(&mut self) -> Result<Cow<'a, str>, Malformed> {
        if self.peek() != Some(b'"') {
            return Err(Malformed(self.at));
        }
        let key = self.value()?;
        self.expect(b':')?;
        Ok(key.as_str().unwrap_or(Cow::Borrowed(key.0)))
    }

    /// Passes over an object. `visit` gets each key, and must pass over its value.
    pub fn members(
        &mut self,
        mut visit: impl FnMut(Cow<'a, str>, &mut Self) -> Result<(), Malformed>,
    ) -> Result<Json<'a>, Malformed> {
        self.peek();
        let start = self.at;
        let mut more = self.open(b'{', b'}')?;
        while more {
            let key = self.key()?;
            visit(key, self)?;
            more = self.proceed(b'}')?;
        }
        Ok(Json(self.text.get(start..self.at).unwrap_or_default()))
    }

    pub fn pick<const N: usize>(&mut self, keys: [&str; N]) -> Result<[Json<'a>; N], Malformed> {
        let mut values = [Json::ABSENT; N];
        self.pick_into(&keys, &mut values)?;
        Ok(values)
    }

    fn pick_into(&mut self, keys: &[&str], values: &mut [Json<'a>]) -> Result<Json<'a>, Malformed> {
        self.members(|key, cursor| {
            let value = cursor.value()?;
            if let Some((_, slot)) = keys.iter().zip(&mut *values).find(|(k, _)| **k == key) {
                *slot = value;
            }
            Ok(())
        })
    }
}
