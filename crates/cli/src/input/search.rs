//! Picks out the files that name a wanted kind, and the files that say how those are used.

use std::collections::{BTreeSet, HashSet};
use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use statusguard_offline::{FileScan, InputError, KUSTOMIZATIONS, Prefilter, Source};

use super::walk::{self, FilePath, Found};
use super::{Expected, Ignores, name_of, read, stream};
use crate::output;

/// How a file on the command line is taken.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Named {
    /// It is checked, and any fault in it is an error.
    AsNamed,
    /// As if it was found in a folder.
    AsFound,
}

#[derive(Default)]
pub struct Search {
    files: Vec<Result<FilePath, InputError>>,
    /// The kustomizations and generators among the files.
    usage_files: BTreeSet<PathBuf>,
    /// The files that name no wanted kind.
    others: Vec<FilePath>,
    pub dangling: Vec<InputError>,
    /// Whether a skipped file has an object of some other kind.
    pub has_skipped_content: bool,
    pub ignored: usize,
}

impl Search {
    pub fn run(paths: &[PathBuf], named: Named, ignores: &Ignores, prefilter: &Prefilter) -> Self {
        let mut entries = walk::find(paths, ignores);
        let scanned: Vec<_> =
            entries.par_iter_mut().map(|entry| scan(entry, named, prefilter)).collect();
        let mut search = Self::default();
        for (entry, scanned) in entries.into_iter().zip(scanned) {
            match entry {
                Found::File(file) => search.add(file, scanned),
                Found::Ignored => search.ignored += 1,
                Found::Dangling(link) => search.dangling.push(link),
                Found::Error(error) => search.files.push(Err(error)),
            }
        }
        search
    }

    fn add(&mut self, file: FilePath, scanned: Option<FileScan>) {
        if file.is_kustomization() || scanned.is_some_and(|scanned| scanned.has_policy_generator) {
            self.usage_files.insert(file.full.clone());
        }
        if file.is_named || scanned.is_none_or(|scanned| scanned.may_hold_objects) {
            self.files.push(Ok(file));
        } else {
            self.others.push(file);
            self.has_skipped_content |= scanned.is_some_and(|scanned| scanned.has_any_object);
        }
    }

    /// Such a link holds no object for kubectl or a sync either, so it fails nothing.
    pub fn tell_of_dangling_links(&self) {
        for link in &self.dangling {
            let _ = writeln!(anstream::stderr(), "{}", output::note_line(&link.to_string()));
        }
    }

    /// The files that name a wanted kind. A long dump comes in parts, so it may be of any length.
    pub fn parts(
        &self,
        expected: Expected,
    ) -> impl Iterator<Item = Result<Source, InputError>> + Send {
        self.files.iter().flat_map(move |file| {
            let parts = file
                .as_ref()
                .map_err(InputError::clone)
                .and_then(|file| stream(&file.shown, expected, |source| file_at(file, source)));
            let error = parts.as_ref().err().cloned();
            parts.into_iter().flatten().chain(error.map(Err))
        })
    }

    /// Those, and then the others. One of the others that is no text is none of ours to refuse.
    pub fn all_sources(&self) -> impl Iterator<Item = Result<Source, InputError>> + Send {
        self.parts(Expected::ManifestsOrDump)
            .chain(self.others.iter().map(source).filter(Result::is_ok))
    }

    pub fn skipped(&self) -> usize {
        self.others.len()
    }

    /// With the kustomizations above each file, since only a changed patch may be named.
    pub fn usage_files(&self) -> Vec<Source> {
        let files = self.files.iter().flatten().filter(|file| !file.is_stdin());
        let folders: HashSet<&Path> =
            files.flat_map(|file| file.full.ancestors().skip(1)).collect();
        if folders.is_empty() {
            return Vec::new();
        }
        let above = folders.iter().flat_map(|folder| KUSTOMIZATIONS.map(|name| folder.join(name)));
        let paths: BTreeSet<_> =
            above.filter(|path| path.is_file()).chain(self.usage_files.clone()).collect();
        paths.iter().filter_map(|path| read(path).ok()).collect()
    }
}

fn source(file: &FilePath) -> Result<Source, InputError> {
    Ok(file_at(file, read(&file.shown)?))
}

fn file_at(file: &FilePath, source: Source) -> Source {
    let source = source.at(&file.full);
    if file.is_named { source } else { source.found_in_folder() }
}

/// `None` for what cannot be read twice, as a pipe, or cannot be read at all.
fn scan(entry: &mut Found, named: Named, prefilter: &Prefilter) -> Option<FileScan> {
    let Found::File(file) = entry else { return None };
    if named == Named::AsFound
        && file.is_named
        && file.shown.is_symlink()
        && let Err(cause) = file.shown.metadata()
    {
        *entry = Found::dangling(file, &cause);
        return None;
    }
    if file.is_named && (file.is_stdin() || !file.shown.is_file()) {
        return None;
    }
    file.is_named &= named == Named::AsNamed;
    match File::open(&file.shown).and_then(|opened| prefilter.scan(opened)) {
        Ok(scanned) => Some(scanned),
        Err(error) => {
            *entry = Found::Error(InputError::new(name_of(&file.shown), error));
            None
        }
    }
}
