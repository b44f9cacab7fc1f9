//! Reads two folders as two commits, for `--old FOLDER`.

use std::fs;
use std::io::Read;
use std::path::{Component, Path, PathBuf};

use rayon::prelude::*;
use statusguard_offline::repository::{Blob, Files, Item, Mode, Unavailable, needs_building};
use statusguard_offline::{InputError, KUSTOMIZATIONS, MAX_BYTES};

use super::{Budget, Items};
use crate::input;

/// How much of a file is looked at to tell what kind of folder it is in.
const SAMPLE_BYTES: u64 = 1 << 20;

/// What a folder holds.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Contents {
    Manifests,
    Dump,
    ToBuild,
    /// It also names something in a folder above.
    ToBuildFromAbove,
}

pub fn contents(folder: &Path) -> Contents {
    let files =
        input::entries(folder).flatten().filter(|it| it.file_type().is_some_and(|it| it.is_file()));
    let each = Vec::from_iter(files).into_par_iter().map(|file| {
        let (name, mut text) = (file.file_name().to_string_lossy(), Vec::new());
        if input::is_manifest(file.path()) || KUSTOMIZATIONS.contains(&&*name) {
            let _ = fs::File::open(file.path())
                .and_then(|it| it.take(SAMPLE_BYTES).read_to_end(&mut text));
        }
        let has = |word: &str| String::from_utf8_lossy(&text).contains(word);
        match needs_building(&name, &text) {
            true if has("../") => Contents::ToBuildFromAbove,
            true => Contents::ToBuild,
            false if has("resourceVersion") => Contents::Dump,
            false => Contents::Manifests,
        }
    });
    each.max().unwrap_or(Contents::Manifests)
}

/// The two repositories, and the path from the top of each to the folder that was named.
///
/// Each top is the named folder, or is above it by no more than the ending that both names share.
/// So `old/clusters/a` and `new/clusters/a` may use `../../base`.
pub fn read_both(
    old: &Path,
    new: &Path,
    contents: Contents,
) -> Result<([Files; 2], String), InputError> {
    let (mut tops, mut ending) =
        ([old, new].map(|it| PathBuf::from_iter(it.components())), Vec::new());
    while let [Some(Component::Normal(old)), Some(Component::Normal(new))] =
        tops.each_ref().map(|top| top.components().next_back())
        && old == new
        && !tops.iter().any(|top| is_checkout(top))
    {
        ending.insert(0, old.to_string_lossy().into_owned());
        tops.iter_mut().for_each(|top| _ = top.pop());
    }
    if contents != Contents::ToBuildFromAbove && !tops.iter().any(|top| is_checkout(top)) {
        (tops, ending) = ([old, new].map(Path::to_path_buf), Vec::new());
    }
    Ok(([files(&tops[0])?, files(&tops[1])?], ending.join("/")))
}

/// With no base: the checkout or the working folder that it is in, if it names anything there.
pub fn read_one(folder: &Path, contents: Contents) -> Result<(Files, String), InputError> {
    let named = PathBuf::from_iter(folder.components().filter(|part| *part != Component::CurDir));
    let is_below = named.components().all(|part| matches!(part, Component::Normal(_)));
    let top =
        named.ancestors().find(|above| is_checkout(above)).or(is_below.then_some(Path::new("")));
    let top = top.filter(|_| contents == Contents::ToBuildFromAbove).unwrap_or(&named);
    Ok((files(top)?, slashed(named.strip_prefix(top).unwrap_or(&named))))
}

fn is_checkout(folder: &Path) -> bool {
    folder.join(".git").exists()
}

fn files(top: &Path) -> Result<Files, InputError> {
    let shown = top.to_string_lossy().trim_end_matches('/').to_owned();
    let items = read(&Path::new(".").join(top))?;
    Ok(Files { items, top: if shown == "." { String::new() } else { shown }, ..Files::default() })
}

pub fn read(top: &Path) -> Result<Items, InputError> {
    let entries = input::entries(top).collect::<Result<Vec<_>, _>>();
    let entries = entries.map_err(|cause| InputError::new(top.display().to_string(), cause))?;
    let budget = Budget::default();
    let items = entries.par_iter().filter(|entry| entry.depth() > 0).filter_map(|entry| {
        let path = slashed(entry.path().strip_prefix(top).ok()?);
        item(entry.path(), &budget).transpose().map(|item| Ok((path, item?)))
    });
    items.collect()
}

pub fn slashed(path: &Path) -> String {
    Vec::from_iter(path.components().map(|part| part.as_os_str().to_string_lossy())).join("/")
}

/// A link is not followed. A folder, a pipe or a device is nothing.
pub fn item(path: &Path, budget: &Budget) -> Result<Option<Item>, InputError> {
    let read = || {
        let metadata = fs::symlink_metadata(path)?;
        let size = usize::try_from(metadata.len()).unwrap_or(usize::MAX);
        Ok(if metadata.is_symlink() {
            Some(Item::Link(slashed(&fs::read_link(path)?)))
        } else if !metadata.is_file() {
            None
        } else if size > MAX_BYTES {
            Some(too_large(size.to_string()))
        } else {
            budget.spend(size)?;
            Some(Item::File(Blob::new(fs::read(path)?, mode(&metadata))))
        })
    };
    read().map_err(|cause: std::io::Error| InputError::new(path.display().to_string(), cause))
}

#[cfg(unix)]
fn mode(metadata: &fs::Metadata) -> Mode {
    let bits = std::os::unix::fs::MetadataExt::mode(metadata);
    if bits & 0o100 == 0 { Mode::Plain } else { Mode::Executable }
}

#[cfg(not(unix))]
fn mode(_: &fs::Metadata) -> Mode {
    Mode::Plain
}

pub fn too_large(id: String) -> Item {
    Item::Unavailable(Unavailable {
        id,
        reason: format!("the file is over the limit of {} MiB", MAX_BYTES >> 20),
        remedy: "Leave it out with --exclude, if nothing reads it.".into(),
    })
}
