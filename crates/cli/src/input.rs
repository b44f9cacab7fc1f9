//! Finds and reads the files that the arguments name.

use std::collections::HashSet;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use statusguard_offline::{InputError, MAX_BYTES, Source};
use walkdir::{DirEntry, WalkDir};

pub const STDIN: &str = "-";
const EXTENSIONS: [&str; 3] = ["yaml", "yml", "json"];
const PASSED_OVER: [&str; 2] = [".git", "node_modules"];

pub fn read(path: &Path) -> Result<Source, InputError> {
    let name = if path == STDIN { "<stdin>".into() } else { path.display().to_string() };
    let bytes =
        if path == STDIN { bounded(io::stdin()) } else { File::open(path).and_then(bounded) };
    Source::decode(&name, bytes.map_err(|error| InputError::new(&name, error))?)
}

/// One byte over the limit is enough to refuse a file.
fn bounded(reader: impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    reader.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Each named file, and each manifest below a named folder, read one at a time.
pub fn read_all(paths: &[PathBuf]) -> impl Iterator<Item = Result<Source, InputError>> {
    let mut seen = Seen::default();
    let files = paths.iter().flat_map(move |path| {
        if path != STDIN && path.is_dir() {
            walk(path, &mut seen)
        } else {
            seen.is_new(path).then(|| Ok(path.clone())).into_iter().collect()
        }
    });
    files.map(|file| read(&file?))
}

/// Links can lead to one file or folder by many paths, or in a circle.
#[derive(Default)]
struct Seen(HashSet<PathBuf>);

impl Seen {
    fn is_new(&mut self, path: &Path) -> bool {
        self.0.insert(path.canonicalize().unwrap_or_else(|_| path.to_owned()))
    }
}

fn walk(folder: &Path, seen: &mut Seen) -> Vec<Result<PathBuf, InputError>> {
    let is_wanted = |entry: &DirEntry| {
        let is_wanted = if entry.file_type().is_dir() {
            entry.depth() == 0 || !PASSED_OVER.iter().any(|name| entry.file_name() == *name)
        } else {
            entry.file_type().is_file() && is_manifest(entry.path())
        };
        is_wanted && seen.is_new(entry.path())
    };
    let entries = WalkDir::new(folder).follow_links(true).sort_by_file_name().into_iter();
    let files = entries.filter_entry(is_wanted).filter_map(|entry| match entry {
        Ok(entry) => entry.file_type().is_file().then(|| Ok(entry.into_path())),
        Err(error) => {
            let path = error.path().unwrap_or(folder);
            // A loop hides nothing, and neither does a broken link that is no manifest.
            let cause = error.io_error().filter(|_| is_manifest(path) || path.is_dir())?;
            Some(Err(InputError::new(path.display().to_string(), cause)))
        }
    });
    files.collect()
}

fn is_manifest(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    EXTENSIONS.iter().any(|known| extension.eq_ignore_ascii_case(known))
}
