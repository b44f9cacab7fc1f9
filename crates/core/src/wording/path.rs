//! How a message shows the way to a field.

use std::fmt;

use super::text::Quoted;
use crate::json::{Path, Step};

/// Displays as in `spec.files[0]["a.b"]`.
pub(crate) struct Dotted<'p>(pub &'p Path<'p>);

impl Dotted<'_> {
    /// As it displays, with room for this much more. Growing a string costs more than writing it.
    pub fn with_room(&self, bytes: usize) -> String {
        const USUAL_BYTES: usize = 64;
        let mut text = String::with_capacity(USUAL_BYTES + bytes);
        // Writing to a string cannot fail.
        let _ = fmt::write(&mut text, format_args!("{self}"));
        text
    }
}

impl fmt::Display for Dotted<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (depth, step) in self.0.steps().enumerate() {
            match step {
                Step::Index(index) => write!(f, "[{index}]")?,
                Step::Key(key) if !is_plain(key) => write!(f, "[{}]", Quoted(key))?,
                Step::Key(key) if depth == 0 => f.write_str(key)?,
                Step::Key(key) => f.write_str(".").and_then(|()| f.write_str(key))?,
            }
        }
        Ok(())
    }
}

fn is_plain(key: &str) -> bool {
    let is_word_byte = |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-');
    (1..=63).contains(&key.len()) && key.bytes().all(is_word_byte)
}
