//! Gets the two sides of a change from Git or from folders, and builds what differs.

mod fetch;
mod folders;
mod git;
mod process;
mod programs;

use std::collections::BTreeMap;
use std::io;
use std::path::{Component, Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use clap::Args;
use clap::builder::NonEmptyStringValueParser;
use rayon::prelude::*;
use statusguard_offline::repository::{Files, Item, Options, compare};
use statusguard_offline::{Change, InputError, Part, Purpose, Unjudged};

use self::folders::Contents;
use self::git::Repository;
use self::programs::Programs;
use crate::by_cluster::Cluster;
use crate::input::IgnoresInCommit;

/// How much of both sides is held in memory: 2 GiB.
const MAX_TOTAL_BYTES: usize = 2 << 30;

type Items = BTreeMap<String, Item>;

#[derive(Args)]
pub struct RepositoryArgs {
    /// Compare this checkout with the commit where it left REV, such as origin/main, building both
    #[arg(long, value_name = "REV", conflicts_with = "old", value_parser = NonEmptyStringValueParser::new())]
    pub base: Option<String>,
    /// Let a build fetch the remote bases and charts that the change bears on
    #[arg(long)]
    pub fetch: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Network {
    Allowed,
    Forbidden,
}

#[derive(Default)]
struct Budget(AtomicUsize);

impl Budget {
    fn spend(&self, bytes: usize) -> io::Result<()> {
        if self.0.fetch_add(bytes, Ordering::Relaxed) + bytes <= MAX_TOTAL_BYTES {
            return Ok(());
        }
        let limit = MAX_TOTAL_BYTES >> 30;
        Err(io::Error::other(format!("the repository's files are over the limit of {limit} GiB")))
    }
}

/// The arguments that name a change.
pub struct Sides<'a> {
    pub repository: &'a RepositoryArgs,
    pub old: &'a [PathBuf],
    pub new: &'a [PathBuf],
    pub exclude: &'a [String],
}

/// What the arguments came to.
pub enum Built {
    /// The change of each cluster, with what is wrong with its files.
    Clusters(Vec<Cluster<(Change, Vec<InputError>)>>),
    /// They name manifests, which are to be taken as they are.
    Nothing,
}

impl Sides<'_> {
    /// `empty` is the change that each cluster's starts from.
    pub fn build(&self, empty: &Change) -> Result<Built, InputError> {
        let network = if self.repository.fetch { Network::Allowed } else { Network::Forbidden };
        let (base, head, scope) = match (&self.repository.base, self.old, self.new) {
            (Some(revision), ..) => {
                let ([base, head], scope) = from_git(revision, self.new, network)?;
                (Some(base), head, scope)
            }
            (None, [old], [new]) if old.is_dir() && new.is_dir() => {
                let both = rayon::join(|| folders::contents(old), || folders::contents(new));
                let contents = both.0.max(both.1);
                if contents < Contents::ToBuild || both.0 == Contents::Dump {
                    return Ok(Built::Nothing);
                }
                let (files, scope) = folders::read_both(old, new, contents)?;
                if let Some(empty) = files.iter().position(|files| files.items.is_empty()) {
                    let message = "holds no object; did the command that writes it fail?";
                    return Err(InputError::new([old, new][empty].display().to_string(), message));
                }
                let [base, head] = files;
                (Some(base), head, vec![scope])
            }
            (None, [], [new]) if new.is_dir() && empty.purpose() == Purpose::Plan => {
                let contents = folders::contents(new);
                if contents < Contents::ToBuild {
                    return Ok(Built::Nothing);
                }
                let (head, scope) = folders::read_one(new, contents)?;
                (None, head, vec![scope])
            }
            _ => return Ok(Built::Nothing),
        };
        // A pull request must not be able to hide itself.
        let ignores = IgnoresInCommit::new(base.as_ref().unwrap_or(&head), self.exclude, &scope)?;
        let is_ignored = &|path: &str| ignores.excludes(path);
        // `check --old` may be given only a few of the manifests, so it deletes none of them.
        let is_partial = empty.purpose() == Purpose::Check && self.repository.base.is_none();
        let loose_base = if is_partial { Part::Old } else { Part::Base };
        let options = Options { change: empty, loose_base, scope: &scope, is_ignored };
        let parts = compare(base.as_ref(), &head, &options, &Programs::new(network));
        let clusters = parts
            .into_par_iter()
            .map(|part| Cluster { name: part.name.clone(), report: part.read(empty) });
        Ok(Built::Clusters(clusters.collect()))
    }
}

/// The folders that need building, among paths that [`Sides::build`] could not pair.
pub fn unbuilt(paths: &[PathBuf]) -> impl Iterator<Item = Unjudged> {
    let folders =
        paths.iter().filter(|it| it.is_dir() && folders::contents(it) >= Contents::ToBuild);
    folders.map(|folder| {
        let unjudged = Unjudged::new(folder.display().to_string(), "it needs building");
        unjudged.settled_by("Give --base, or one folder each to --old and --apply.")
    })
}

fn from_git(
    revision: &str,
    paths: &[PathBuf],
    network: Network,
) -> Result<([Files; 2], Vec<String>), InputError> {
    let here = Path::new(".").canonicalize().map_err(|cause| InputError::new(".", cause))?;
    let paths = if paths.is_empty() { &[PathBuf::from(".")] } else { paths };
    let first = absolute(&here, &paths[0]);
    let repository = match Repository::around(&here, network) {
        Ok(repository) if first.starts_with(&repository.top) => repository,
        _ => {
            Repository::around(first.ancestors().find(|it| it.is_dir()).unwrap_or(&here), network)?
        }
    };
    let items = repository.commit_and_working_tree(&repository.merge_base(revision)?)?;
    let scope = paths.iter().map(|path| {
        let inner = absolute(&here, path).strip_prefix(&repository.top).map(folders::slashed).ok();
        let is_there = |inner: &String| {
            let mut all = items.iter().flat_map(BTreeMap::keys);
            inner.is_empty() || all.any(|path| Path::new(path).starts_with(inner))
        };
        let message = "is nothing that Git has in the checkout or in its base";
        inner.filter(is_there).ok_or_else(|| InputError::new(path.display().to_string(), message))
    });
    let scope = scope.collect::<Result<_, _>>()?;
    let (top, working_folder) = match here.strip_prefix(&repository.top) {
        Ok(inner) => (vec![".."; inner.components().count()].join("/"), folders::slashed(inner)),
        Err(_) => (
            repository.top.strip_prefix(&here).unwrap_or(&repository.top).display().to_string(),
            String::new(),
        ),
    };
    let files = |items| Files { items, top: top.clone(), working_folder: working_folder.clone() };
    Ok((items.map(files), scope))
}

/// The path need not exist, since the change may remove it.
fn absolute(here: &Path, path: &Path) -> PathBuf {
    here.join(path).components().fold(PathBuf::new(), |mut absolute, part| {
        if part == Component::ParentDir {
            absolute.pop();
            return absolute;
        }
        absolute.push(part);
        absolute.canonicalize().unwrap_or(absolute)
    })
}
