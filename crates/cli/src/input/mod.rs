//! Finds and reads the files that the arguments name.

mod ignores;
mod search;
mod walk;

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use statusguard_offline::{InputError, MAX_BYTES, Parts, Source};

pub use ignores::{Ignores, IgnoresInCommit};
pub use search::{Named, Search};
pub use walk::{entries, is_manifest};

pub const STDIN: &str = "-";
/// Enough to hold the metadata of a List's first item.
const START_BYTES: u64 = 64 << 10;

fn name_of(path: &Path) -> String {
    if path == STDIN { "<stdin>".into() } else { path.display().to_string() }
}

pub fn read(path: &Path) -> Result<Source, InputError> {
    let name = name_of(path);
    let bytes = if path == STDIN { bounded(io::stdin(), 0) } else { read_file(path) };
    Source::decode(&name, bytes.map_err(|error| InputError::new(&name, error))?)
}

type Texts = Box<dyn Iterator<Item = Result<Source, InputError>> + Send>;

/// What a file is expected to hold.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Expected {
    Dump,
    ManifestsOrDump,
}

/// A dump of any length comes in parts. Manifests come whole, since some rules are about their file.
fn stream(
    path: &Path,
    expected: Expected,
    place: impl Fn(Source) -> Source,
) -> Result<Texts, InputError> {
    let name = name_of(path);
    let unreadable = |error| InputError::new(&name, error);
    let mut stream: Box<dyn Read + Send> = if path == STDIN {
        Box::new(io::stdin())
    } else {
        Box::new(File::open(path).map_err(unreadable)?)
    };
    let mut start = Vec::new();
    (&mut stream).take(START_BYTES).read_to_end(&mut start).map_err(unreadable)?;
    let is_long = start.len() as u64 == START_BYTES;
    let is_dump = is_long && (expected == Expected::Dump || Source::begins_like_a_dump(&start));
    let stream = io::Cursor::new(start).chain(stream);
    Ok(if is_dump {
        Box::new(Parts::new(place(Source::decode(&name, "")?), stream))
    } else {
        let whole = Source::decode(&name, bounded(stream, 0).map_err(unreadable)?);
        Box::new(std::iter::once(whole.map(place)))
    })
}

fn read_file(path: &Path) -> io::Result<Vec<u8>> {
    let file = File::open(path)?;
    let size = usize::try_from(file.metadata()?.len()).unwrap_or(MAX_BYTES);
    bounded(file, size.min(MAX_BYTES))
}

/// One byte over the limit is enough to refuse a file.
fn bounded(reader: impl Read, expected: usize) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(expected + 1);
    reader.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}
