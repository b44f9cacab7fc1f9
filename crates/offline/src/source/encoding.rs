//! Turns bytes into text with `\n` for line endings.

use super::count_lines;
use crate::InputError;
use crate::read::digest;

#[derive(Clone, Copy)]
pub(crate) enum Encoding {
    Utf8,
    Utf16(fn([u8; 2]) -> u16),
}

pub(crate) struct NotText {
    /// That of the first byte that is none.
    pub line: usize,
    /// A digest of all the bytes.
    pub contents: u64,
}

impl Encoding {
    /// By a file's first bytes, with or without a byte order mark.
    pub fn of(name: &str, bytes: &[u8]) -> Result<Self, InputError> {
        Ok(match bytes {
            _ if is_archive(bytes) => {
                let message = "is an archive; unpack it, and name the files or the folder";
                return Err(InputError::new(name, message));
            }
            [0xff, 0xfe, ..] | [1..=0x7f, 0, ..] => Self::Utf16(u16::from_le_bytes),
            [0xfe, 0xff, ..] | [0, 1..=0x7f, ..] => Self::Utf16(u16::from_be_bytes),
            _ => Self::Utf8,
        })
    }

    /// How many of these bytes mean the same whatever follows: those before the last ASCII
    /// character that cannot be the end of a `\r\n`.
    pub fn decodable(self, bytes: &[u8]) -> usize {
        let begins_anew = |unit: u16| unit < 0x80 && unit != u16::from(b'\n');
        let last = match self {
            Self::Utf8 => bytes.iter().rposition(|byte| begins_anew((*byte).into())),
            Self::Utf16(unit) => {
                let mut units = bytes.as_chunks().0.iter();
                units.rposition(|pair| begins_anew(unit(*pair))).map(|index| 2 * index)
            }
        };
        last.unwrap_or(0)
    }

    pub fn decode(self, bytes: Vec<u8>) -> Result<String, NotText> {
        let mut text = match self {
            Self::Utf8 => String::from_utf8(bytes).map_err(|error| {
                let line = count_lines(&error.as_bytes()[..error.utf8_error().valid_up_to()]) + 1;
                NotText { line, contents: digest(error.as_bytes()) }
            })?,
            Self::Utf16(unit) => from_utf16(&bytes, unit)
                .map_err(|line| NotText { line, contents: digest(&bytes) })?,
        };
        // The last is the first byte of a byte order mark.
        if memchr::memchr3(0, b'\r', 0xef, text.as_bytes()).is_none() {
            return Ok(text);
        }
        // A YAML parser would take a NUL for the end of the file.
        if let Some((before, _)) = text.split_once('\0') {
            return Err(NotText { line: count_lines(before) + 1, contents: digest(&text) });
        }
        if text.contains('\r') {
            text = text.replace("\r\n", "\n").replace('\r', "\n");
        }
        // Files joined with `cat` keep each one's mark.
        if text.contains('\u{feff}') {
            text = text.trim_start_matches('\u{feff}').replace("\n\u{feff}", "\n");
        }
        Ok(text)
    }
}

pub(crate) fn not_text(name: &str, line: usize) -> InputError {
    InputError::at(name, line, "is not UTF-8 or UTF-16 text; save it as UTF-8")
}

/// A must-gather usually arrives as one: gzip, zip, xz, zstd, bzip2 or tar.
fn is_archive(bytes: &[u8]) -> bool {
    const MAGIC: [&[u8]; 4] = [b"\x1f\x8b", b"PK\x03\x04", b"\xfd7zXZ", b"\x28\xb5\x2f\xfd"];
    let has_at = |at: usize, magic: &[u8]| bytes.get(at..).is_some_and(|b| b.starts_with(magic));
    MAGIC.iter().any(|magic| has_at(0, magic))
        || (has_at(0, b"BZh") && has_at(4, b"1AY&SY"))
        || (has_at(256, b"\0ustar"))
}

/// The error is the line of the first unit that is no text.
fn from_utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Result<String, usize> {
    let (units, odd_byte) = bytes.as_chunks::<2>();
    let mut text = String::with_capacity(units.len());
    for character in char::decode_utf16(units.iter().copied().map(unit)) {
        text.push(character.map_err(|_| count_lines(&text) + 1)?);
    }
    if odd_byte.is_empty() { Ok(text) } else { Err(count_lines(&text) + 1) }
}
