//! One commit's files, in memory. A path is resolved among them, so none can lead elsewhere.

use std::collections::{BTreeMap, HashSet};
use std::hash::{BuildHasher, Hash, RandomState};
use std::ops::Bound;
use std::sync::{Arc, LazyLock};

use crate::{InputError, Source};

/// As many as Linux follows in one path.
const MAX_LINKS: usize = 40;

/// Equal digests prove that nothing changed, so a pull request must not be able to predict them.
pub(super) fn digest(value: &(impl Hash + ?Sized)) -> u64 {
    static KEY: LazyLock<RandomState> = LazyLock::new(RandomState::new);
    KEY.hash_one(value)
}

/// A file's contents.
#[derive(Debug)]
pub struct Blob {
    pub bytes: Vec<u8>,
    pub mode: Mode,
    pub(super) digest: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Mode {
    Plain,
    Executable,
}

impl Blob {
    pub fn new(bytes: impl Into<Vec<u8>>, mode: Mode) -> Arc<Self> {
        let bytes = bytes.into();
        Arc::new(Self { digest: digest(&(&bytes, mode)), bytes, mode })
    }

    pub(super) fn of_json(value: &serde_json::Value) -> Arc<Self> {
        Self::new(value.to_string(), Mode::Plain)
    }

    pub(super) fn has(&self, text: &str) -> bool {
        memchr::memmem::find(&self.bytes, text.as_bytes()).is_some()
    }
}

impl Hash for Blob {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.digest.hash(state);
    }
}

/// What stands at a path.
#[derive(Clone, Debug, Hash)]
pub enum Item {
    File(Arc<Blob>),
    Link(String),
    Unavailable(Unavailable),
}

/// A submodule that is not at hand, or a file that is too large to read.
#[derive(Clone, Debug, Hash)]
pub struct Unavailable {
    /// It differs if the contents do.
    pub id: String,
    /// As a clause.
    pub reason: String,
    /// As a sentence.
    pub remedy: String,
}

/// The files of a repository, by their paths from its top, with `/` between folders.
#[derive(Clone, Debug, Default)]
pub struct Files {
    pub items: BTreeMap<String, Item>,
    /// The path from the working folder to the top, which reports put before each path.
    pub top: String,
    /// The working folder's path from the top, if it is below it.
    pub working_folder: String,
}

/// A file, with the name that reports use.
#[derive(Clone, Debug)]
pub(super) struct File {
    pub path: String,
    pub name: String,
    pub blob: Arc<Blob>,
}

impl File {
    pub fn source(&self) -> Result<Source, InputError> {
        Ok(Source::decode(&self.name, &*self.blob.bytes)?.at(&self.path).found_in_folder())
    }
}

/// Where a path leads.
#[derive(Clone, Debug)]
pub(super) enum Target<'a> {
    File(File),
    Folder(String),
    Nothing,
    Outside,
    Unavailable(&'a Unavailable),
}

impl Files {
    pub(super) fn name(&self, path: &str) -> String {
        let name = match below(path, &self.working_folder) {
            Some(rest) if !self.working_folder.is_empty() => rest.to_owned(),
            _ => join(&self.top, path),
        };
        if name.is_empty() { ".".into() } else { name }
    }

    pub(super) fn resolve(&self, folder: &str, relative: &str) -> Target<'_> {
        if relative.starts_with('/') {
            return Target::Outside;
        }
        let (mut path, mut links) = (folder.to_owned(), 0);
        let mut ahead = Vec::from_iter(relative.rsplit('/'));
        while let Some(part) = ahead.pop() {
            match part {
                "" | "." => continue,
                ".." if path.is_empty() => return Target::Outside,
                ".." => path.truncate(parent(&path).len()),
                _ => path = join(&path, part),
            }
            match self.items.get(&path) {
                Some(Item::Link(target)) if target.starts_with('/') => return Target::Outside,
                Some(Item::Link(_)) if links == MAX_LINKS => return Target::Nothing,
                Some(Item::Link(target)) => {
                    links += 1;
                    path.truncate(parent(&path).len());
                    ahead.extend(target.rsplit('/'));
                }
                Some(Item::Unavailable(what)) => return Target::Unavailable(what),
                Some(Item::File(_)) | None => {}
            }
        }
        match self.items.get(&path) {
            Some(Item::File(blob)) => {
                Target::File(File { name: self.name(&path), path, blob: Arc::clone(blob) })
            }
            _ if self.paths_in(&path).next().is_some() => Target::Folder(path),
            _ => Target::Nothing,
        }
    }

    pub(super) fn file(&self, folder: &str, relative: &str) -> Option<File> {
        if let Target::File(file) = self.resolve(folder, relative) { Some(file) } else { None }
    }

    /// Each file that is no link.
    pub(super) fn all(&self) -> impl Iterator<Item = (&str, &Arc<Blob>)> {
        self.items.iter().filter_map(|(path, item)| match item {
            Item::File(blob) => Some((path.as_str(), blob)),
            _ => None,
        })
    }

    /// Everything below a folder, by its path from there. Each linked folder is entered once.
    pub(super) fn walk(&self, folder: &str) -> Vec<(String, Target<'_>)> {
        let mut entered = HashSet::from([folder.to_owned()]);
        let (mut ahead, mut found) = (vec![(String::new(), folder.to_owned())], Vec::new());
        while let Some((shown, real)) = ahead.pop() {
            for relative in self.paths_in(&real) {
                match (join(&shown, relative), self.resolve(&real, relative)) {
                    (shown, Target::Folder(linked)) if entered.insert(linked.clone()) => {
                        ahead.push((shown, linked));
                    }
                    (_, Target::Folder(_)) => {}
                    entry => found.push(entry),
                }
            }
        }
        found
    }

    pub(super) fn folders(&self) -> std::collections::BTreeSet<&str> {
        self.items.keys().flat_map(|path| ancestors(path)).filter(|path| !path.is_empty()).collect()
    }

    fn paths_in<'a>(&'a self, folder: &str) -> impl Iterator<Item = &'a str> + use<'a> {
        let start = if folder.is_empty() { String::new() } else { format!("{folder}/") };
        let from = self.items.range::<str, _>((Bound::Included(&*start), Bound::Unbounded));
        from.map_while(move |(path, _)| path.strip_prefix(&start))
    }
}

pub(super) fn join(folder: &str, name: &str) -> String {
    let slash = if folder.is_empty() || name.is_empty() { "" } else { "/" };
    [folder, slash, name].concat()
}

pub(super) fn parent(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

pub(super) fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// The folders above a path, the nearest first and the top last.
pub(super) fn ancestors(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(path), |path| (!path.is_empty()).then(|| parent(path))).skip(1)
}

/// The path from the folder, if it is the folder or is in it.
pub(super) fn below<'p>(path: &'p str, folder: &str) -> Option<&'p str> {
    let rest = path.strip_prefix(folder)?;
    if folder.is_empty() || rest.is_empty() { Some(rest) } else { rest.strip_prefix('/') }
}

pub(super) fn has_extension(path: &str, extensions: &[&str]) -> bool {
    let extension = path.rsplit_once('.').map_or("", |(_, extension)| extension);
    extensions.iter().any(|known| extension.eq_ignore_ascii_case(known))
}

pub(super) fn is_yaml_or_json(path: &str) -> bool {
    has_extension(path, &["yaml", "yml", "json"])
}
