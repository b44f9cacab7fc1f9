//! Lists the manifests below folders: each once, and always in the same order.

use std::collections::{HashSet, VecDeque};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError, mpsc};

use ignore::{DirEntry, Walk, WalkBuilder};
use statusguard_offline::{InputError, KUSTOMIZATIONS};

use super::ignores::{Ignores, Shape};
use super::{STDIN, name_of};

const PASSED_OVER: [&str; 2] = [".git", "node_modules"];

pub(super) enum Found {
    File(FilePath),
    /// A file or a folder that a pattern excludes.
    Ignored,
    /// A link with a manifest's name, which leads nowhere.
    Dangling(InputError),
    Error(InputError),
}

impl Found {
    pub fn dangling(link: &FilePath, cause: &io::Error) -> Self {
        let message = format!("is a link that leads nowhere: {cause}");
        Self::Dangling(InputError::new(name_of(&link.shown), message))
    }

    fn unsearched(folder: &Path, cause: impl std::fmt::Display) -> Self {
        Self::Error(InputError::new(name_of(folder), format!("cannot be searched: {cause}")))
    }
}

#[derive(Clone)]
pub(super) struct FilePath {
    /// As the user would write it.
    pub shown: PathBuf,
    /// Absolute, with no link in its folder's part.
    pub full: PathBuf,
    /// Where it leads, if it is a link.
    target: Option<PathBuf>,
    pub is_named: bool,
}

impl FilePath {
    fn named(path: &Path) -> Self {
        let folder = path.parent().filter(|folder| *folder != "").unwrap_or(Path::new("."));
        let full = folder.canonicalize().ok().zip(path.file_name());
        let full = full.map(|(folder, name)| folder.join(name));
        let full = full.filter(|_| path != STDIN).unwrap_or_else(|| path.to_owned());
        let target = path.canonicalize().ok().filter(|_| path != STDIN);
        Self { shown: path.to_owned(), full, target, is_named: true }
    }

    /// Of an entry in this folder.
    fn below(&self, full: &Path) -> Self {
        let shown = self.shown.join(full.strip_prefix(self.real()).unwrap_or(full));
        Self { shown, full: full.to_owned(), target: None, is_named: false }
    }

    pub fn is_stdin(&self) -> bool {
        self.shown == *STDIN
    }

    pub fn is_kustomization(&self) -> bool {
        KUSTOMIZATIONS.iter().any(|name| self.shown.ends_with(name))
    }

    pub fn real(&self) -> &Path {
        self.target.as_deref().unwrap_or(&self.full)
    }
}

/// The walker's own ignore files are off: it would open a pipe of such a name, and wait for ever.
fn walk(folder: &Path, is_wanted: impl Fn(&DirEntry) -> bool + Send + Sync + 'static) -> Walk {
    let is_passed_over =
        |entry: &DirEntry| PASSED_OVER.iter().any(|name| entry.file_name() == *name);
    let mut walk = WalkBuilder::new(folder);
    walk.standard_filters(false)
        .filter_entry(move |entry| !is_passed_over(entry) && is_wanted(entry));
    walk.build()
}

/// Everything below a folder. No link is followed.
pub fn entries(folder: &Path) -> Walk {
    walk(folder, |_| true)
}

pub fn is_manifest(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    ["yaml", "yml", "json"].iter().any(|known| extension.eq_ignore_ascii_case(known))
}

/// The named files, and the manifests in the named folders.
pub(super) fn find(paths: &[PathBuf], ignores: &Ignores) -> Vec<Found> {
    // Links can lead to one file or folder by many paths, or in a circle.
    let seen = Arc::new(Mutex::new(HashSet::new()));
    let mut found = Vec::new();
    for path in paths {
        let named = FilePath::named(path);
        if path != STDIN && path.is_dir() {
            found.extend(below(named, ignores, &seen));
        } else if path != STDIN && ignores.excludes_named(&named) {
            found.push(Found::Ignored);
        } else if is_new(&seen, &named) {
            found.push(Found::File(named));
        }
    }
    found
}

type Seen = Arc<Mutex<HashSet<PathBuf>>>;

fn is_new(seen: &Seen, path: &FilePath) -> bool {
    seen.lock().unwrap_or_else(PoisonError::into_inner).insert(path.real().to_owned())
}

/// A linked folder is walked after the folder that has the link, so a file keeps its own path.
fn below(root: FilePath, ignores: &Ignores, seen: &Seen) -> Vec<Found> {
    let mut found = Vec::new();
    let mut folders = VecDeque::from([(ignores.above(&root), root)]);
    while let Some((rules, folder)) = folders.pop_front() {
        if !is_new(seen, &folder) {
            continue;
        }
        let by_depth = Mutex::new(vec![ignores.within(rules, folder.real())]);
        let (sender, receiver) = mpsc::channel();
        let (ignores, seen, top) = (ignores.clone(), Arc::clone(seen), folder.clone());
        let (linked_sender, linked) = mpsc::channel();
        let enter = move |entry: &DirEntry| {
            let mut by_depth = by_depth.lock().unwrap_or_else(PoisonError::into_inner);
            by_depth.truncate(entry.depth());
            let (Some(rules), mut path) = (by_depth.last().cloned(), top.below(entry.path()))
            else {
                return true;
            };
            let shape = shape(entry, &mut path);
            let is_ignored = |shape| ignores.excludes(&rules, &path, shape);
            let leaf = match shape {
                Ok(None) => None,
                Ok(Some(Shape::File)) if !is_manifest(&path.shown) => None,
                Ok(Some(shape)) if is_ignored(shape) => Some(Found::Ignored),
                Ok(Some(Shape::Folder)) if entry.path_is_symlink() => {
                    return linked_sender.send((rules, path)).is_err();
                }
                Ok(Some(Shape::Folder)) => {
                    by_depth.push(ignores.within(rules, path.real()));
                    return is_new(&seen, &path);
                }
                Ok(Some(Shape::File)) => Some(Found::File(path.clone())),
                Err(_) if is_ignored(Shape::File) => Some(Found::Ignored),
                // It may lead to a folder.
                Err(cause) if cause.kind() == ErrorKind::PermissionDenied => {
                    Some(Found::unsearched(&path.shown, cause))
                }
                Err(cause) => is_manifest(&path.shown).then(|| Found::dangling(&path, &cause)),
            };
            leaf.is_some_and(|leaf| sender.send((path.shown, leaf)).is_err())
        };
        for error in walk(folder.real(), enter).filter_map(Result::err) {
            let shown = match &error {
                ignore::Error::WithPath { path, .. } => folder.below(path).shown,
                _ => folder.shown.clone(),
            };
            let cause = error.io_error().map_or(ErrorKind::Other, io::Error::kind);
            found.push((shown.clone(), Found::unsearched(&shown, cause)));
        }
        found.extend(receiver);
        let mut linked = Vec::from_iter(linked);
        linked.sort_by(|(_, one), (_, other)| one.shown.cmp(&other.shown));
        folders.extend(linked);
    }
    found.sort_by_cached_key(|(shown, _)| order(shown));
    let is_repeat = |found: &Found| matches!(found, Found::File(file) if !is_new(seen, file));
    found.into_iter().map(|(_, found)| found).filter(|found| !is_repeat(found)).collect()
}

/// Sorts as the path's components do, at the cost of comparing bytes.
fn order(path: &Path) -> Vec<u8> {
    let bytes = path.as_os_str().as_encoded_bytes().iter();
    bytes.map(|byte| if std::path::is_separator(char::from(*byte)) { 0 } else { *byte }).collect()
}

/// `None` for a pipe or a device, which could block for ever.
fn shape(entry: &DirEntry, path: &mut FilePath) -> io::Result<Option<Shape>> {
    let mut file_type = entry.file_type();
    if entry.path_is_symlink() {
        file_type = Some(path.full.metadata()?.file_type());
        path.target = Some(path.full.canonicalize()?);
    }
    Ok(file_type.and_then(|it| {
        if it.is_dir() { Some(Shape::Folder) } else { it.is_file().then_some(Shape::File) }
    }))
}
