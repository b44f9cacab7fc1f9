//! Puts users' text into messages: escaped, cut short, and without credentials.

use std::fmt::{self, Write};

use crate::json::{Json, Type};
use crate::secrets::{has_secret_field, without_credentials};

/// Enough for the name of a rendered configuration.
const QUOTE_BYTES: usize = 56;
const ELLIPSIS: &str = "...";

/// Displays text in quotes, on one line.
pub(crate) struct Quoted<'a>(pub &'a str);

impl fmt::Display for Quoted<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_char('"')?;
        let needs_no_escape =
            |byte: u8| matches!(byte, b' '..=b'~') && !matches!(byte, b'"' | b'\\' | b'?' | b'@');
        if self.0.len() <= QUOTE_BYTES && self.0.bytes().all(needs_no_escape) {
            f.write_str(self.0)?;
            return f.write_char('"');
        }
        let mut bytes = 0;
        for character in without_credentials(self.0).chars() {
            let escaped = character.escape_debug();
            let is_plain = escaped.len() == 1 || character == '\'';
            bytes += if is_plain { character.len_utf8() } else { escaped.len() };
            if bytes > QUOTE_BYTES {
                f.write_str(ELLIPSIS)?;
                break;
            } else if is_plain {
                f.write_char(character)?;
            } else {
                write!(f, "{escaped}")?;
            }
        }
        f.write_char('"')
    }
}

/// Displays a scalar, and only the shape of a list or an object.
pub(crate) struct Shown<'a>(pub Json<'a>);

impl fmt::Display for Shown<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let value = self.0;
        match value.type_of() {
            Type::Null => f.write_str("unset"),
            Type::Object => f.write_str("an object"),
            Type::List => match value.items().count() {
                1 => f.write_str("1 item"),
                count => write!(f, "{count} items"),
            },
            Type::String => match value.as_str().unwrap_or(value.source().into()) {
                text if has_secret_field(&text) => f.write_str("a string"),
                text => Quoted(&text).fmt(f),
            },
            Type::Bool | Type::Number => match value.as_integer() {
                Some(integer) => integer.fmt(f),
                None => f.write_str(&clipped(value.source().to_owned(), QUOTE_BYTES)),
            },
        }
    }
}

pub(crate) fn clipped(mut text: String, max_bytes: usize) -> String {
    if text.len() > max_bytes {
        text.truncate(text.floor_char_boundary(max_bytes.saturating_sub(ELLIPSIS.len())));
        text.push_str(ELLIPSIS);
    }
    text
}

/// Displays up to three names, and counts the rest.
pub(crate) struct Few<'n, T>(pub &'n [T]);

impl<T: AsRef<str>> fmt::Display for Few<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const NAMED: usize = 3;
        for (index, name) in self.0.iter().take(NAMED).enumerate() {
            match index {
                0 => {}
                _ if index + 1 == self.0.len() => f.write_str(" and ")?,
                _ => f.write_str(", ")?,
            }
            Quoted(name.as_ref()).fmt(f)?;
        }
        match self.0.len().saturating_sub(NAMED) {
            0 => Ok(()),
            rest => write!(f, " and {rest} more"),
        }
    }
}
