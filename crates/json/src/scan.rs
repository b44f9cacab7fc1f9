//! Finds the end of a JSON value, and checks its grammar on the way.
//!
//! serde_json can do this, but a request then takes about twice the fuel (see `CONTRIBUTING.md`). A property test
//! holds the two to the same answers. Each function takes the index of a first byte, and gives
//! the index after the last.

use super::bytes::next_special;

/// The first byte from `at` that is not white space, and its index. 0 stands for the end.
#[inline(always)]
pub(super) fn token(bytes: &[u8], at: usize) -> (u8, usize) {
    match bytes.get(at) {
        Some(byte @ b'!'..) => (*byte, at),
        _ => {
            let at = space_end(bytes, at);
            (bytes.get(at).copied().unwrap_or(0), at)
        }
    }
}

/// policy-server sends no white space.
#[cold]
#[inline(never)]
fn space_end(bytes: &[u8], mut at: usize) -> usize {
    while let Some(b' ' | b'\n' | b'\r' | b'\t') = bytes.get(at) {
        at += 1;
    }
    at
}

/// It does not recurse, so any depth is fine.
#[inline(never)]
pub(super) fn value_end(bytes: &[u8], mut at: usize) -> Option<usize> {
    let mut nesting = Nesting::default();
    loop {
        let (first, start) = token(bytes, at);
        at = if first == b'"' {
            string_end(bytes, start)?
        } else if first == b'{' || first == b'[' {
            let (next, inside) = token(bytes, start + 1);
            // `}` and `]` each come two after their opening bracket.
            if next != first + 2 {
                nesting.open(first == b'{');
                at = if first == b'{' { key_end(bytes, inside)? } else { inside };
                continue;
            }
            inside + 1
        } else {
            literal_end(bytes, start)?
        };
        loop {
            if nesting.depth == 0 {
                return Some(at);
            }
            let (next, here) = token(bytes, at);
            at = here + 1;
            if next == b',' {
                break;
            }
            if next != if nesting.is_object() { b'}' } else { b']' } {
                return None;
            }
            nesting.close();
        }
        if nesting.is_object() {
            at = key_end(bytes, at)?;
        }
    }
}

/// The open containers, one bit each. Only those beyond 64 levels take an allocation.
#[derive(Default)]
struct Nesting {
    depth: usize,
    innermost: u64,
    outer: Vec<u64>,
}

impl Nesting {
    #[inline(always)]
    fn open(&mut self, is_object: bool) {
        self.depth += 1;
        if self.depth.is_multiple_of(64) {
            self.outer.push(self.innermost);
        }
        self.innermost = self.innermost << 1 | u64::from(is_object);
    }

    #[inline(always)]
    fn close(&mut self) {
        self.innermost >>= 1;
        if self.depth.is_multiple_of(64) {
            self.innermost = self.outer.pop().unwrap_or_default();
        }
        self.depth -= 1;
    }

    #[inline(always)]
    fn is_object(&self) -> bool {
        self.innermost & 1 == 1
    }
}

/// A key and its colon.
#[inline(always)]
fn key_end(bytes: &[u8], at: usize) -> Option<usize> {
    let (b'"', start) = token(bytes, at) else { return None };
    let (b':', colon) = token(bytes, string_end(bytes, start)?) else { return None };
    Some(colon + 1)
}

#[inline(always)]
pub(super) fn string_end(bytes: &[u8], quote: usize) -> Option<usize> {
    let at = next_special(bytes, quote + 1);
    if bytes.get(at) == Some(&b'"') { Some(at + 1) } else { escaped_string_end(bytes, at) }
}

#[inline(never)]
fn escaped_string_end(bytes: &[u8], mut at: usize) -> Option<usize> {
    loop {
        at += match bytes.get(at..)? {
            [b'"', ..] => return Some(at + 1),
            [b'\\', b'"' | b'\\' | b'/' | b'b' | b'f' | b'n' | b'r' | b't', ..] => 2,
            [b'\\', b'u', rest @ ..] if rest.get(..4)?.iter().all(u8::is_ascii_hexdigit) => 6,
            _ => return None,
        };
        at = next_special(bytes, at);
    }
}

#[inline(never)]
fn literal_end(bytes: &[u8], at: usize) -> Option<usize> {
    match bytes.get(at..)? {
        [b't', b'r', b'u', b'e', ..] | [b'n', b'u', b'l', b'l', ..] => Some(at + 4),
        [b'f', b'a', b'l', b's', b'e', ..] => Some(at + 5),
        [b'-', ..] => unsigned_end(bytes, at + 1),
        _ => unsigned_end(bytes, at),
    }
}

fn unsigned_end(bytes: &[u8], at: usize) -> Option<usize> {
    let digits_end = |start: usize| {
        let mut at = start;
        while let Some(b'0'..=b'9') = bytes.get(at) {
            at += 1;
        }
        (at > start).then_some(at)
    };
    let mut at = if bytes.get(at) == Some(&b'0') { at + 1 } else { digits_end(at)? };
    if bytes.get(at) == Some(&b'.') {
        at = digits_end(at + 1)?;
    }
    match bytes.get(at..)? {
        [b'e' | b'E', b'+' | b'-', ..] => digits_end(at + 2),
        [b'e' | b'E', ..] => digits_end(at + 1),
        _ => Some(at),
    }
}
