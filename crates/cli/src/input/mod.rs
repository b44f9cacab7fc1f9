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

fn name_of(path: &Path) -> String {
    if path == STDIN { "<stdin>".into() } else { path.display().to_string() }
}

pub fn read(path: &Path) -> Result<Source, InputError> {
    let name = name_of(path);
    let bytes = if path == STDIN { bounded(io::stdin(), 0) } else { read_file(path) };
    Source::decode(&name, bytes.map_err(|error| InputError::new(&name, error))?)
}

/// A file of any length, or standard input, in parts.
fn stream(path: &Path, file: Source) -> Result<Parts<Box<dyn Read + Send>>, InputError> {
    let stream: Box<dyn Read + Send> = if path == STDIN {
        Box::new(io::stdin())
    } else {
        Box::new(File::open(path).map_err(|error| InputError::new(file.name(), error))?)
    };
    Ok(Parts::new(file, stream))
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
