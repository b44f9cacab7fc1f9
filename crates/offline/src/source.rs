//! A file's text, whatever its encoding and line endings.

use std::path::{Path, PathBuf};

use crate::InputError;

/// The largest file that is read: 256 MiB.
pub const MAX_BYTES: usize = 256 << 20;

/// The text of one file.
#[derive(Clone, Debug)]
pub struct Source {
    name: String,
    text: String,
    line_starts: Vec<u32>,
    path: Option<PathBuf>,
    is_named: bool,
}

impl Source {
    /// Decodes UTF-8 or UTF-16, with or without a byte order mark.
    ///
    /// # Errors
    /// The bytes are an archive, in another encoding, or over [`MAX_BYTES`].
    pub fn decode(name: impl Into<String>, bytes: impl Into<Vec<u8>>) -> Result<Self, InputError> {
        let (name, bytes) = (name.into(), bytes.into());
        if is_archive(&bytes) {
            let message = "is an archive; unpack it, and name the files or the folder";
            return Err(InputError::new(name, message));
        }
        if bytes.len() > MAX_BYTES {
            return Err(InputError::new(
                name,
                format_args!("is over the limit of {} MiB", MAX_BYTES >> 20),
            ));
        }
        let decoded = match bytes[..] {
            [0xff, 0xfe, ..] | [1..=0x7f, 0, ..] => from_utf16(&bytes, u16::from_le_bytes),
            [0xfe, 0xff, ..] | [0, 1..=0x7f, ..] => from_utf16(&bytes, u16::from_be_bytes),
            _ => String::from_utf8(bytes)
                .map_err(|error| line_after(&error.as_bytes()[..error.utf8_error().valid_up_to()])),
        };
        let not_text =
            |line| InputError::at(&name, line, "is not UTF-8 or UTF-16 text; save it as UTF-8");
        let mut text = decoded.map_err(not_text)?;
        // A YAML parser would take a NUL for the end of the file.
        if let Some((before, _)) = text.split_once('\0') {
            return Err(not_text(line_after(before)));
        }
        if text.contains('\r') {
            text = text.replace("\r\n", "\n").replace('\r', "\n");
        }
        // Files joined with `cat` keep each one's mark.
        if text.contains('\u{feff}') {
            text = text.trim_start_matches('\u{feff}').replace("\n\u{feff}", "\n");
        }
        let starts = text.match_indices('\n').filter_map(|(at, _)| u32::try_from(at + 1).ok());
        let line_starts = std::iter::once(0).chain(starts).collect();
        Ok(Self { name, text, line_starts, path: None, is_named: true })
    }

    /// The same at this path, by which other files name it. The default is its name.
    #[must_use]
    pub fn at(self, path: impl Into<PathBuf>) -> Self {
        Self { path: Some(path.into()), ..self }
    }

    /// The same as a file that the user did not name. A check then leaves its templates
    /// unchecked, and passes over faults in its documents of other kinds.
    #[must_use]
    pub fn found_in_folder(self) -> Self {
        Self { is_named: false, ..self }
    }

    pub(crate) fn is_named(&self) -> bool {
        self.is_named
    }

    pub(crate) fn path(&self) -> &Path {
        self.path.as_deref().unwrap_or(Path::new(&self.name))
    }

    /// The name that reports use.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The text, with `\n` for line endings.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// A line, counted from 1. Empty beyond the text.
    pub(crate) fn line(&self, number: usize) -> &str {
        let start = |number: usize| Some(*self.line_starts.get(number.checked_sub(1)?)? as usize);
        let end = start(number + 1).map_or(self.text.len(), |next| next.saturating_sub(1));
        start(number).and_then(|start| self.text.get(start..end)).unwrap_or_default()
    }

    pub(crate) fn error(&self, line: usize, message: impl std::fmt::Display) -> InputError {
        InputError::at(&self.name, line, message)
    }
}

/// A must-gather usually arrives as one: gzip, zip, xz, zstd, bzip2 or tar.
fn is_archive(bytes: &[u8]) -> bool {
    const MAGIC: [&[u8]; 4] = [b"\x1f\x8b", b"PK\x03\x04", b"\xfd7zXZ", b"\x28\xb5\x2f\xfd"];
    let has_at = |at: usize, magic: &[u8]| bytes.get(at..).is_some_and(|b| b.starts_with(magic));
    MAGIC.iter().any(|magic| has_at(0, magic))
        || (has_at(0, b"BZh") && has_at(4, b"1AY&SY"))
        || (has_at(256, b"\0ustar"))
}

/// The error is the line of the first bad unit.
fn from_utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Result<String, usize> {
    let (units, odd_byte) = bytes.as_chunks::<2>();
    let mut text = String::with_capacity(units.len());
    for character in char::decode_utf16(units.iter().copied().map(unit)) {
        text.push(character.map_err(|_| line_after(&text))?);
    }
    if odd_byte.is_empty() { Ok(text) } else { Err(line_after(&text)) }
}

/// The line that the next byte is on.
fn line_after(text: impl AsRef<[u8]>) -> usize {
    text.as_ref().iter().filter(|byte| **byte == b'\n').count() + 1
}
