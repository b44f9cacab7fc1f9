//! Steps through the members of objects and lists without building them.

use std::borrow::Cow;

use super::bytes::{next_special, same_bytes};
use super::{Json, scan};

/// The text is not JSON, from the value that starts at this byte offset.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Malformed(pub usize);

pub struct Cursor<'a> {
    text: &'a str,
    at: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, at: 0 }
    }

    /// The next byte that is not white space, or 0.
    #[inline(always)]
    pub fn peek(&mut self) -> u8 {
        let (byte, at) = scan::token(self.text.as_bytes(), self.at);
        self.at = at;
        byte
    }

    #[inline(always)]
    fn eat(&mut self, byte: u8) -> bool {
        if self.peek() != byte {
            return false;
        }
        self.at += 1;
        true
    }

    #[inline(always)]
    fn expect(&mut self, byte: u8) -> Result<(), Malformed> {
        if self.eat(byte) { Ok(()) } else { Err(Malformed(self.at)) }
    }

    pub fn finish(&mut self) -> Result<(), Malformed> {
        self.peek();
        if self.at == self.text.len() { Ok(()) } else { Err(Malformed(self.at)) }
    }

    /// Enters a list or an object, and tells whether it has a first member.
    pub fn open(&mut self, open: u8, close: u8) -> Result<bool, Malformed> {
        self.expect(open)?;
        Ok(!self.eat(close))
    }

    /// Moves on from a member, and tells whether another follows.
    #[inline(always)]
    pub fn proceed(&mut self, close: u8) -> Result<bool, Malformed> {
        if self.eat(b',') {
            return Ok(true);
        }
        self.expect(close).map(|()| false)
    }

    /// Passes over one value of any depth.
    pub fn value(&mut self) -> Result<Json<'a>, Malformed> {
        let bytes = self.text.as_bytes();
        let (first, start) = scan::token(bytes, self.at);
        let end = if first == b'"' {
            scan::string_end(bytes, start)
        } else {
            scan::value_end(bytes, start)
        };
        self.at = end.ok_or(Malformed(start))?;
        self.text.get(start..self.at).map(Json).ok_or(Malformed(start))
    }

    /// Passes over the next value if it repeats `twin`, as most of the stored object repeats the
    /// sent one. Comparing bytes costs a fraction of scanning them.
    pub fn skip_repeat(&mut self, twin: Json<'a>) -> bool {
        // A number does not mark its own end: `1` is also how `12` begins.
        let marks_its_end = matches!(self.peek(), b'{' | b'[' | b'"');
        let (twin, end) = (twin.0.as_bytes(), self.at + twin.0.len());
        let here = self.text.as_bytes().get(self.at..end);
        let repeats =
            marks_its_end && !twin.is_empty() && here.is_some_and(|here| same_bytes(here, twin));
        if repeats {
            self.at = end;
        }
        repeats
    }

    /// Like [`Self::value`]. For a repeat it gives `twin` itself, so comparing the two is free.
    #[inline(always)]
    pub fn value_like(&mut self, twin: Json<'a>) -> Result<Json<'a>, Malformed> {
        if !twin.0.is_empty() && self.skip_repeat(twin) { Ok(twin) } else { self.value() }
    }

    fn key(&mut self) -> Result<Cow<'a, str>, Malformed> {
        self.expect(b'"')?;
        let (bytes, start) = (self.text.as_bytes(), self.at);
        let end = next_special(bytes, start);
        if let Some([b'"', b':', ..]) = bytes.get(end..) {
            self.at = end + 2;
            return self.text.get(start..end).map(Cow::Borrowed).ok_or(Malformed(start));
        }
        self.at = start - 1;
        let key = self.value()?;
        self.expect(b':')?;
        Ok(key.as_str().unwrap_or(Cow::Borrowed(key.0)))
    }

    /// Passes over an object. `visit` gets each key, and must pass over its value.
    #[inline(always)]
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
            let is_it = |wanted: &&str| same_bytes(wanted.as_bytes(), key.as_bytes());
            if let Some(slot) = keys.iter().position(is_it).and_then(|index| values.get_mut(index))
            {
                *slot = value;
            }
            Ok(())
        })
    }
}
