//! `--exclude`, `.gitignore` and `.statusguardignore`.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use statusguard_offline::InputError;
use statusguard_offline::repository::{Files, Item};

use super::search::Named;
use super::walk::FilePath;

const OWN_FILE: &str = ".statusguardignore";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Shape {
    File,
    Folder,
}

#[derive(Clone)]
pub struct Ignores {
    excluded: Gitignore,
    /// The names of the files with patterns. The later one wins.
    files: &'static [&'static str],
    /// Where the command runs. `None` if only what is inside a named folder counts.
    working_folder: Option<PathBuf>,
    named: Named,
}

/// The patterns that hold in one folder.
#[derive(Clone)]
pub(super) struct Rules {
    /// The folder that the user named.
    root: Arc<Path>,
    outermost_first: Vec<Arc<Gitignore>>,
}

impl Ignores {
    pub fn none() -> Self {
        Self {
            excluded: Gitignore::empty(),
            files: &[],
            working_folder: None,
            named: Named::AsNamed,
        }
    }

    pub fn for_manifests(globs: &[String], named: Named) -> Result<Self, InputError> {
        let working_folder = Path::new(".").canonicalize().ok();
        Ok(Self {
            excluded: patterns(globs)?,
            files: &[".gitignore", OWN_FILE],
            working_folder,
            named,
        })
    }

    /// What a build has written is just what a `.gitignore` would list.
    pub fn for_plan(globs: &[String]) -> Result<Self, InputError> {
        Ok(Self { files: &[OWN_FILE], ..Self::for_manifests(globs, Named::AsNamed)? })
    }

    /// So is a dump, which the patterns above it may list too.
    pub fn for_baseline(globs: &[String]) -> Result<Self, InputError> {
        Ok(Self { working_folder: None, ..Self::for_plan(globs)? })
    }

    /// The rules that a named folder gets from those above it, up to its repository's top.
    pub(super) fn above(&self, folder: &FilePath) -> Rules {
        self.down_to(folder.real(), folder.real().ancestors().skip(1))
    }

    fn down_to<'p>(&self, root: &'p Path, folders: impl Iterator<Item = &'p Path>) -> Rules {
        let rules = Rules { root: root.into(), outermost_first: Vec::new() };
        let Some(working_folder) = &self.working_folder else { return rules };
        let top =
            root.ancestors().find(|folder| folder.join(".git").exists()).unwrap_or(working_folder);
        let folders = Vec::from_iter(folders.take_while(|folder| folder.starts_with(top)));
        folders.into_iter().rev().fold(rules, |rules, folder| self.within(rules, folder))
    }

    /// With the patterns in a folder's own files. Git skips a bad pattern, and so does this.
    pub(super) fn within(&self, mut rules: Rules, folder: &Path) -> Rules {
        let paths = self.files.iter().map(|name| folder.join(name));
        // Opening a pipe would wait for ever.
        for path in paths.filter(|path| path.is_file()) {
            rules.outermost_first.push(Arc::new(Gitignore::new(path).0));
        }
        rules
    }

    pub(super) fn excludes(&self, rules: &Rules, place: &FilePath, shape: Shape) -> bool {
        let is_folder = shape == Shape::Folder;
        let mut matches =
            rules.outermost_first.iter().rev().map(|file| file.matched(&place.full, is_folder));
        matches.find(|matched| !matched.is_none()).is_some_and(|matched| matched.is_ignore())
            || self.is_excluded(place, Some(&rules.root), shape)
    }

    pub(super) fn excludes_named(&self, file: &FilePath) -> bool {
        let is_in_ignore_file = || {
            let Some(folder) = file.full.parent() else { return false };
            let rules = self.down_to(folder, folder.ancestors());
            let patterns = rules
                .outermost_first
                .iter()
                .rev()
                .filter(|patterns| file.full.starts_with(patterns.path()));
            let mut matches =
                patterns.map(|patterns| patterns.matched_path_or_any_parents(&file.full, false));
            matches.find(|matched| !matched.is_none()).is_some_and(|matched| matched.is_ignore())
        };
        self.is_excluded(file, None, Shape::File)
            || (self.named == Named::AsFound && is_in_ignore_file())
    }

    /// A glob may start where the command runs, at the named folder, or at the file system's root.
    fn is_excluded(&self, place: &FilePath, root: Option<&Path>, shape: Shape) -> bool {
        if self.excluded.is_empty() {
            return false;
        }
        let starts = [self.working_folder.as_deref(), root].into_iter().flatten();
        let mut relative = starts.filter_map(|start| place.full.strip_prefix(start).ok());
        let as_written = self
            .working_folder
            .as_ref()
            .map(|_| place.shown.strip_prefix("/").unwrap_or(&place.shown));
        let is_folder = shape == Shape::Folder;
        relative.any(|path| self.excluded.matched_path_or_any_parents(path, is_folder).is_ignore())
            || as_written.is_some_and(|path| self.excluded.matched(path, is_folder).is_ignore())
    }
}

/// The same patterns, for the files of a commit.
pub struct IgnoresInCommit {
    excluded: Gitignore,
    /// Where `--exclude`'s patterns may start.
    starts: Vec<String>,
    innermost_first: Vec<(PathBuf, Gitignore)>,
}

impl IgnoresInCommit {
    pub fn new(files: &Files, globs: &[String], scope: &[String]) -> Result<Self, InputError> {
        let own_files = files.items.iter().filter(|(path, _)| path.ends_with(OWN_FILE));
        let mut innermost_first = Vec::from_iter(own_files.filter_map(|(path, item)| {
            let (Item::File(blob), path) = (item, Path::new(path)) else { return None };
            let mut builder = GitignoreBuilder::new(".");
            for line in String::from_utf8_lossy(&blob.bytes).trim_start_matches('\u{feff}').lines()
            {
                let _ = builder.add_line(None, line);
            }
            path.parent()
                .filter(|_| path.ends_with(OWN_FILE))
                .map(Path::to_owned)
                .zip(builder.build().ok())
        }));
        innermost_first.sort_by_key(|(folder, _)| std::cmp::Reverse(folder.components().count()));
        let starts = scope.iter().cloned().chain([files.working_folder.clone()]).collect();
        Ok(Self { excluded: patterns(globs)?, starts, innermost_first })
    }

    pub fn excludes(&self, path: &str) -> bool {
        let in_folder = |folder: &Path, patterns: &Gitignore| {
            let matched = patterns
                .matched_path_or_any_parents(Path::new(path).strip_prefix(folder).ok()?, false);
            (!matched.is_none()).then(|| matched.is_ignore())
        };
        let mut own = self.innermost_first.iter();
        own.find_map(|(folder, patterns)| in_folder(folder, patterns)) == Some(true)
            || self
                .starts
                .iter()
                .any(|start| in_folder(start.as_ref(), &self.excluded) == Some(true))
    }
}

fn patterns(globs: &[String]) -> Result<Gitignore, InputError> {
    let bad_glob = |error| InputError::new("--exclude", error);
    let mut builder = GitignoreBuilder::new(".");
    builder.allow_unclosed_class(false);
    for glob in globs {
        let anchored = glob.strip_prefix("./").map(|rest| format!("/{rest}"));
        builder.add_line(None, anchored.as_deref().unwrap_or(glob)).map_err(bad_glob)?;
    }
    builder.build().map_err(bad_glob)
}
