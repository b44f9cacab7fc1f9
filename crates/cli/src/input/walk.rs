//! Lists the manifests below folders: in parallel, each once, and always in the same order.
//!
//! `ignore::WalkBuilder` would not do. It opens whatever is named `.gitignore`, so a pipe of that
//! name hangs it. It does not tell what it left out, which the report counts. And it enters a folder
//! once for each link to it. Only the matching of patterns is the `ignore` crate's.

use std::collections::HashSet;
use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use statusguard_offline::{InputError, KUSTOMIZATIONS};

use super::ignores::{Ignores, Rules, Shape};
use super::{STDIN, name_of};

pub(super) const MANIFESTS: &[&str] = &["yaml", "yml", "json"];
/// With the files that a tool turns into manifests.
pub(super) const MANIFESTS_AND_SOURCES: &[&str] =
    &["yaml", "yml", "json", "bu", "butane", "j2", "tmpl", "tpl"];
const PASSED_OVER: [&str; 2] = [".git", "node_modules"];

pub(super) enum Entry {
    File(Place),
    /// A file or a folder that a pattern excludes.
    Ignored,
    /// A link with a manifest's name, which leads nowhere.
    Dangling(InputError),
    Error(InputError),
}

impl Entry {
    pub fn dangling(link: &Place, cause: &io::Error) -> Self {
        let message = format!("is a link that leads nowhere: {cause}");
        Self::Dangling(InputError::new(name_of(&link.shown), message))
    }
}

#[derive(Clone)]
pub(super) struct Place {
    /// As the user would write it.
    pub shown: PathBuf,
    /// Absolute, with no link in its folder's part.
    pub full: PathBuf,
    /// Where it leads, if it is a link.
    target: Option<PathBuf>,
    pub is_named: bool,
}

impl Place {
    fn named(path: &Path) -> Self {
        let folder = path.parent().filter(|folder| *folder != "").unwrap_or(Path::new("."));
        let full = folder
            .canonicalize()
            .ok()
            .zip(path.file_name())
            .map(|(folder, name)| folder.join(name));
        let full = full.filter(|_| path != STDIN).unwrap_or_else(|| path.to_owned());
        let target = path.canonicalize().ok().filter(|_| path != STDIN);
        Self { shown: path.to_owned(), full, target, is_named: true }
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

struct Folder {
    place: Place,
    rules: Rules,
}

enum Child {
    Folder(Folder),
    Leaf(Place, Leaf),
}

enum Leaf {
    File,
    Ignored,
    Dangling(io::Error),
    Error(io::Error),
}

pub(super) struct Walker<'a> {
    ignores: &'a Ignores,
    extensions: &'a [&'a str],
    /// Links can lead to one file or folder by many paths, or in a circle.
    seen: HashSet<std::ffi::OsString>,
}

impl<'a> Walker<'a> {
    pub fn new(ignores: &'a Ignores, extensions: &'a [&'a str]) -> Self {
        Self { ignores, extensions, seen: HashSet::new() }
    }

    pub fn entries(&mut self, paths: &[PathBuf]) -> Vec<Entry> {
        let mut entries = Vec::new();
        for path in paths {
            let place = Place::named(path);
            if path != STDIN && path.is_dir() {
                entries.extend(self.below(place));
            } else if path != STDIN && self.ignores.excludes_named(&place) {
                entries.push(Entry::Ignored);
            } else if self.is_new(&place) {
                entries.push(Entry::File(place));
            }
        }
        entries
    }

    /// A file that another names, unless it was seen before.
    pub fn found(&mut self, path: &Path) -> Option<Entry> {
        let place = Place { is_named: false, ..Place::named(path) };
        self.is_new(&place).then_some(Entry::File(place))
    }

    fn is_new(&mut self, place: &Place) -> bool {
        self.seen.insert(place.real().as_os_str().to_owned())
    }

    /// One level at a time, so that which path wins to a linked folder is no matter of timing.
    fn below(&mut self, root: Place) -> Vec<Entry> {
        let mut level = vec![Folder { rules: self.ignores.above(&root), place: root }];
        let mut leaves = Vec::new();
        while !level.is_empty() {
            level.sort_by(|a, b| a.place.shown.cmp(&b.place.shown));
            level.retain(|folder| self.is_new(&folder.place));
            let (ignores, extensions) = (self.ignores, self.extensions);
            let children: Vec<_> = level
                .into_par_iter()
                .flat_map_iter(|folder| list(folder, ignores, extensions))
                .collect();
            level = Vec::new();
            for child in children {
                match child {
                    Child::Folder(folder) => level.push(folder),
                    Child::Leaf(place, leaf) => leaves.push((place, leaf)),
                }
            }
        }
        leaves.par_sort_by_cached_key(|(place, _)| order(&place.shown));
        let entries = leaves.into_iter().filter_map(|(place, leaf)| match leaf {
            Leaf::File => self.is_new(&place).then_some(Entry::File(place)),
            Leaf::Ignored => Some(Entry::Ignored),
            Leaf::Dangling(cause) => Some(Entry::dangling(&place, &cause)),
            Leaf::Error(cause) => {
                let message = format!("cannot be searched: {cause}");
                Some(Entry::Error(InputError::new(name_of(&place.shown), message)))
            }
        });
        entries.collect()
    }
}

/// Sorts as the path's components do, at the cost of comparing bytes.
fn order(path: &Path) -> Vec<u8> {
    let bytes = path.as_os_str().as_encoded_bytes().iter();
    bytes.map(|byte| if std::path::is_separator(char::from(*byte)) { 0 } else { *byte }).collect()
}

fn list(folder: Folder, ignores: &Ignores, extensions: &[&str]) -> Vec<Child> {
    let Folder { place, rules } = folder;
    let listed = fs::read_dir(&place.shown).and_then(Iterator::collect::<io::Result<Vec<_>>>);
    let entries = match listed {
        Ok(entries) => Vec::from_iter(entries.into_iter().map(|entry| (entry.file_name(), entry))),
        Err(error) => return vec![Child::Leaf(place, Leaf::Error(error))],
    };
    let rules =
        ignores.within(rules, place.real(), |file| entries.iter().any(|(name, _)| name == file));
    let children = entries.iter().filter_map(|(name, entry)| {
        let (shown, full) = (place.shown.join(name), place.real().join(name));
        let mut place = Place { shown, full, target: None, is_named: false };
        let shape = shape(entry, &mut place);
        let is_ignored = |shape| ignores.excludes(&rules, &place, shape);
        let leaf = match shape {
            Ok(Some(Shape::Folder)) if PASSED_OVER.iter().any(|over| name == over) => return None,
            Ok(Some(Shape::File)) if !has_any(&place.shown, extensions) => return None,
            Ok(None) => return None,
            Ok(Some(shape)) if is_ignored(shape) => Leaf::Ignored,
            Ok(Some(Shape::Folder)) => {
                return Some(Child::Folder(Folder { place, rules: rules.clone() }));
            }
            Ok(Some(Shape::File)) => Leaf::File,
            Err(_) if is_ignored(Shape::File) => Leaf::Ignored,
            // It may lead to a folder.
            Err(error) if error.kind() == ErrorKind::PermissionDenied => Leaf::Error(error),
            Err(error) => has_any(&place.shown, extensions).then_some(Leaf::Dangling(error))?,
        };
        Some(Child::Leaf(place, leaf))
    });
    children.collect()
}

/// `None` for a pipe or a device, which could block for ever.
fn shape(entry: &fs::DirEntry, place: &mut Place) -> io::Result<Option<Shape>> {
    let mut file_type = entry.file_type()?;
    if file_type.is_symlink() {
        file_type = place.shown.metadata()?.file_type();
        place.target = Some(place.shown.canonicalize()?);
    }
    Ok(if file_type.is_dir() {
        Some(Shape::Folder)
    } else {
        file_type.is_file().then_some(Shape::File)
    })
}

fn has_any(path: &Path, extensions: &[&str]) -> bool {
    let extension = path.extension().unwrap_or_default();
    let is_kustomization = path.ends_with("Kustomization") && extensions == MANIFESTS_AND_SOURCES;
    is_kustomization || extensions.iter().any(|known| extension.eq_ignore_ascii_case(known))
}
