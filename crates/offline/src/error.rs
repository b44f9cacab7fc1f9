//! Bad input, and where it is.

use std::fmt;

use serde::Serialize;

/// Something wrong with a file. It displays as `file:line: cause`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, thiserror::Error)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct InputError {
    /// The file's name.
    pub file: String,
    /// The line, from 1, if the fault has one.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "typescript", ts(optional))]
    pub line: Option<usize>,
    /// The cause.
    pub message: String,
    /// A digest of a file that is no text, by which it can be seen to be unchanged.
    #[serde(skip)]
    pub(crate) contents: Option<u64>,
}

impl InputError {
    /// A fault of the whole file.
    pub fn new(file: impl Into<String>, message: impl fmt::Display) -> Self {
        Self { file: file.into(), line: None, message: message.to_string(), contents: None }
    }

    pub(crate) fn at(file: &str, line: usize, message: impl fmt::Display) -> Self {
        Self { line: Some(line), ..Self::new(file, message) }
    }
}

impl fmt::Display for InputError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.line {
            Some(line) => write!(f, "{}:{line}: {}", self.file, self.message),
            None => write!(f, "{}: {}", self.file, self.message),
        }
    }
}

/// Users' text for a message: quoted, escaped and cut short.
pub(crate) fn quoted(text: &str) -> String {
    format!("{:?}", shortened(&statusguard_core::secrets::without_credentials(text), 80))
}

pub(crate) fn shortened(text: &str, max_chars: usize) -> String {
    match text.char_indices().nth(max_chars) {
        Some((end, _)) => format!("{}...", &text[..end]),
        None => text.to_owned(),
    }
}
