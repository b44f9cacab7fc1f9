//! A file's text, whatever its encoding and line endings.

mod encoding;
mod excerpt;

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

pub(crate) use encoding::{Encoding, not_text};
pub(crate) use excerpt::{Excerpt, Position, count_lines};

use crate::InputError;
use crate::read::{Expansion, Tree};

/// The most that is read in one piece: 256 MiB. [`Parts`](crate::Parts) reads a longer file.
pub const MAX_BYTES: usize = 256 << 20;

/// The text of one file, or of a part of one.
#[derive(Clone, Debug)]
pub struct Source {
    name: String,
    excerpt: Excerpt,
    line_starts: OnceLock<Vec<u32>>,
    path: Option<PathBuf>,
    is_named: bool,
    /// Whether an earlier part of the file came before it.
    is_continuation: bool,
    expansion: Arc<Expansion>,
    /// For a build's output: the user's file, and the object as it stands there.
    written: Option<Arc<(Source, Tree)>>,
}

impl Source {
    /// Decodes UTF-8 or UTF-16, with or without a byte order mark.
    ///
    /// # Errors
    /// The bytes are an archive, in another encoding, or over [`MAX_BYTES`].
    pub fn decode(name: impl Into<String>, bytes: impl Into<Vec<u8>>) -> Result<Self, InputError> {
        let (name, bytes) = (name.into(), bytes.into());
        let encoding = Encoding::of(&name, &bytes)?;
        if bytes.len() > MAX_BYTES {
            return Err(InputError::new(
                name,
                format_args!("is over the limit of {} MiB", MAX_BYTES >> 20),
            ));
        }
        let text = encoding.decode(bytes).map_err(|fault| InputError {
            contents: Some(fault.contents),
            ..not_text(&name, fault.line)
        })?;
        Ok(Self {
            name,
            excerpt: Excerpt::whole(text),
            line_starts: OnceLock::new(),
            path: None,
            is_named: true,
            is_continuation: false,
            expansion: Arc::default(),
            written: None,
        })
    }

    /// Whether a file that begins so is what a server or kubectl has printed. Nobody edits those.
    pub fn begins_like_a_dump(start: &[u8]) -> bool {
        // Without its zeros, UTF-16 has the same names as UTF-8.
        let text = String::from_utf8_lossy(start).replace('\0', "");
        text.contains("resourceVersion") || text.starts_with("apiVersion: v1\nitems:")
    }

    /// Another text of the same file.
    pub(crate) fn with_text(&self, excerpt: Excerpt) -> Self {
        let (name, path, expansion) =
            (self.name.clone(), self.path.clone(), self.expansion.clone());
        Self {
            name,
            excerpt,
            line_starts: OnceLock::new(),
            path,
            expansion,
            written: None,
            ..*self
        }
    }

    /// The text of one of its strings.
    pub(crate) fn inner(&self, text: &str) -> Result<Self, InputError> {
        Ok(Self { expansion: self.expansion.clone(), ..Self::decode(&self.name, text)? })
    }

    /// The same as what a build has made of an object in a file, whose lines reports then show.
    pub(crate) fn built_from(self, file: Self, object: Tree) -> Self {
        Self { path: file.path.clone(), written: Some(Arc::new((file, object))), ..self }
    }

    /// The object that it was built from, at its lines.
    pub(crate) fn written_object(&self) -> Option<&Tree> {
        self.written.as_deref().map(|(_, object)| object)
    }

    pub(crate) fn continue_file(&mut self) {
        self.is_continuation = true;
        self.expansion = Arc::new(self.expansion.for_another_part());
    }

    /// Whether it is a later part of a long file.
    pub(crate) fn is_continuation(&self) -> bool {
        self.is_continuation
    }

    pub(crate) fn expansion(&self) -> &Expansion {
        &self.expansion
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
        &self.excerpt.text
    }

    /// The file's number for a line of the text.
    pub(crate) fn line_in_file(&self, line: usize) -> usize {
        self.excerpt.in_file(line).line
    }

    /// The same for a line and a column.
    pub(crate) fn position_in_file(&self, line: usize, column: usize) -> (usize, usize) {
        let start = self.excerpt.in_file(line);
        (start.line, start.column + column)
    }

    /// A line of the file, counted from 1. Empty if the text lacks it.
    pub(crate) fn line(&self, number: usize) -> &str {
        if let Some((file, _)) = self.written.as_deref() {
            return file.line(number);
        }
        let starts = self.line_starts.get_or_init(|| {
            let ends = memchr::memchr_iter(b'\n', self.text().as_bytes());
            std::iter::once(0).chain(ends.filter_map(|at| u32::try_from(at + 1).ok())).collect()
        });
        let number = self.excerpt.own_line(number).unwrap_or(0);
        let start = |number: usize| Some(*starts.get(number.checked_sub(1)?)? as usize);
        let end = start(number + 1).map_or(self.text().len(), |next| next.saturating_sub(1));
        start(number).and_then(|start| self.text().get(start..end)).unwrap_or_default()
    }

    pub(crate) fn error(&self, line: usize, message: impl std::fmt::Display) -> InputError {
        InputError::at(&self.name, line, message)
    }
}
