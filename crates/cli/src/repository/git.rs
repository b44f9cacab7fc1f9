//! Reads a commit and the working tree from Git.
//!
//! Only commands that list and print are used. None of them writes the index or runs a hook, the
//! filters are turned off, and a submodule is read from its own clone and never from its address.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use rayon::prelude::*;
use statusguard_offline::repository::{Blob, Item, Mode, Unavailable};
use statusguard_offline::{InputError, MAX_BYTES};

use super::{Budget, Items, Network, folders, process};

/// The variable that lists the protocols which Git may use.
pub const PROTOCOLS: &str = "GIT_ALLOW_PROTOCOL";

/// Fewer objects than this are not worth another process.
const OBJECTS_PER_PROCESS: usize = 2000;

const LINK: &str = "120000";
const SUBMODULE: &str = "160000";
const EXECUTABLE: &str = "100755";

/// A mode and an object's name.
type Object = (String, String);
type Listing = BTreeMap<String, Object>;

pub struct Repository {
    /// The top of the working tree, or Git's own folder if there is none.
    pub top: PathBuf,
    location: Location,
    network: Network,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Location {
    /// Git's variables apply, as they do in a hook.
    Users,
    Submodule,
    GitFolder,
}

fn error(message: impl std::fmt::Display) -> InputError {
    InputError::new("--base", message)
}

impl Repository {
    pub fn around(folder: &Path, network: Network) -> Result<Self, InputError> {
        let found = Self { top: folder.into(), location: Location::Users, network };
        let top = found.text(&["rev-parse", "--show-toplevel"]).map_err(|cause| {
            error(format!("needs a Git checkout ({}); run it in one, or use --old", cause.message))
        })?;
        Ok(Self { top: Path::new(&top).canonicalize().map_err(error)?, ..found })
    }

    pub fn at_git_folder(folder: &Path, network: Network) -> Self {
        Self { top: folder.into(), location: Location::GitFolder, network }
    }

    pub fn git(&self) -> Command {
        let mut git = Command::new("git");
        git.current_dir(&self.top).args([
            "-c",
            "core.fsmonitor=false",
            "-c",
            "core.hooksPath=/dev/null",
        ]);
        git.env("GIT_OPTIONAL_LOCKS", "0").env("GIT_TERMINAL_PROMPT", "0");
        if self.network == Network::Forbidden {
            // A partial clone would ask its origin for what it lacks.
            git.env("GIT_NO_LAZY_FETCH", "1").env(PROTOCOLS, "none");
        }
        if self.location != Location::Users {
            git.env_remove("GIT_DIR").env_remove("GIT_WORK_TREE").env_remove("GIT_INDEX_FILE");
        }
        if self.location == Location::GitFolder {
            git.env("GIT_DIR", &self.top);
        }
        git
    }

    fn output(git: &mut Command) -> Result<Vec<u8>, InputError> {
        let output = git.stdin(Stdio::null()).output();
        let output = output.map_err(|cause| error(format!("git cannot be run: {cause}")))?;
        let failed = || error(process::clause(&String::from_utf8_lossy(&output.stderr)));
        if output.status.success() { Ok(output.stdout) } else { Err(failed()) }
    }

    fn text(&self, args: &[&str]) -> Result<String, InputError> {
        let output = Self::output(self.git().args(args))?;
        Ok(String::from_utf8_lossy(&output).trim_end_matches('\n').to_owned())
    }

    /// Where `HEAD` left the revision.
    pub fn merge_base(&self, revision: &str) -> Result<String, InputError> {
        let is_shallow =
            || self.text(&["rev-parse", "--is-shallow-repository"]).is_ok_and(|it| it == "true");
        let name = format!("{revision}^{{commit}}");
        let Ok(commit) = self.text(&["rev-parse", "--verify", "--end-of-options", &name]) else {
            let fetch = match (revision.strip_prefix("origin/"), is_shallow()) {
                (Some(branch), true) => {
                    format!("git fetch --unshallow origin {branch}:refs/remotes/{revision}")
                }
                (Some(branch), false) => {
                    format!("git fetch origin {branch}:refs/remotes/{revision}")
                }
                (None, true) => "git fetch --unshallow".into(),
                (None, false) => "git fetch".into(),
            };
            return Err(error(format!(
                "this checkout has no revision {revision}; check its name, or run {fetch}"
            )));
        };
        self.text(&["merge-base", &commit, "HEAD"]).map_err(|_| {
            error(if is_shallow() {
                format!("this shallow clone lacks the commit where HEAD left {revision}; run git fetch --unshallow")
            } else {
                format!("HEAD has no commit in common with {revision}; name the branch that it started from")
            })
        })
    }

    /// A commit's files, without those of its submodules.
    pub fn commit(&self, commit: &str) -> Result<Items, InputError> {
        let listing = self.tree(commit)?;
        let objects = self.objects(listing.values(), &Budget::default())?;
        Ok(listing.into_iter().map(|(path, object)| (path, objects[&object].clone())).collect())
    }

    /// The files of a commit, and those of the working tree that Git tracks or does not ignore.
    pub fn commit_and_working_tree(&self, commit: &str) -> Result<[Items; 2], InputError> {
        self.both([Some(commit), None], &Budget::default())
    }

    /// `None` is the working tree, and an empty name is no commit at all.
    fn both(&self, commits: [Option<&str>; 2], budget: &Budget) -> Result<[Items; 2], InputError> {
        let side = |commit| match commit {
            Some("") => Ok((Listing::new(), Vec::new())),
            Some(commit) => self.tree(commit).map(|listing| (listing, Vec::new())),
            None => self.index(),
        };
        let (base, head) = rayon::join(|| side(commits[0]), || side(commits[1]));
        let ((base, _), (head, edited)) = (base?, head?);
        let objects = self.objects(base.values().chain(head.values()), budget)?;
        let listings = [&base, &head];
        let mut items = listings.map(|listing| {
            Items::from_iter(
                listing.iter().map(|(path, object)| (path.clone(), objects[object].clone())),
            )
        });
        for path in edited {
            items[1].extend(folders::item(&self.top.join(&path), budget)?.map(|item| (path, item)));
        }
        let submodules = base.iter().chain(&head).filter(|(_, (mode, _))| mode == SUBMODULE);
        for path in BTreeSet::from_iter(submodules.map(|(path, _)| path)) {
            let [old, new] = listings.map(|listing| {
                listing.get(path).filter(|(mode, _)| mode == SUBMODULE).map_or("", |(_, name)| name)
            });
            let Some(submodule) = self.submodule(path) else { continue };
            // A pull leaves a submodule where it was.
            let is_stale =
                || old != new && submodule.text(&["rev-parse", "HEAD"]).is_ok_and(|it| it == old);
            let is_checked_out =
                commits[1].is_none() && submodule.location == Location::Submodule && !is_stale();
            let new = Some(new).filter(|new| new.is_empty() || !is_checked_out);
            // If either side cannot be read, both stay unavailable.
            let Ok(inner) = submodule.both([Some(old), new], budget) else { continue };
            for (items, inner) in items.iter_mut().zip(inner).filter(|(_, inner)| !inner.is_empty())
            {
                items.remove(path);
                items.extend(
                    inner.into_iter().map(|(inner, item)| (format!("{path}/{inner}"), item)),
                );
            }
        }
        Ok(items)
    }

    fn submodule(&self, path: &str) -> Option<Self> {
        let top = self.top.join(path).canonicalize().ok().filter(|top| top.starts_with(&self.top));
        if let Some(top) = top.filter(|top| *top != self.top && top.join(".git").exists()) {
            return Some(Self { top, location: Location::Submodule, network: self.network });
        }
        // Git keeps the clone of one that is removed.
        let modules = self.top.join(self.text(&["rev-parse", "--git-path", "modules"]).ok()?);
        let (modules, folder) =
            (modules.canonicalize().ok()?, modules.join(path).canonicalize().ok()?);
        folder.starts_with(modules).then(|| Self::at_git_folder(&folder, self.network))
    }

    fn tree(&self, commit: &str) -> Result<Listing, InputError> {
        let mut git = self.git();
        // A kept clone still names its working tree, which may be gone.
        let git =
            git.env("GIT_WORK_TREE", &self.top).args(["ls-tree", "-rz", "--full-tree", commit]);
        Ok(listing(&Self::output(git)?, 2))
    }

    /// The files that are as the index has them, and the paths of the others.
    fn index(&self) -> Result<(Listing, Vec<String>), InputError> {
        let list = |args: &[&str]| Self::output(self.git().args(args));
        let mut diff = self.git();
        let filters = self.text(&["config", "--name-only", "--get-regexp", r"^filter\."]);
        for (filter, _) in
            filters.unwrap_or_default().lines().filter_map(|key| key.rsplit_once('.'))
        {
            for setting in ["clean=", "process=", "required=false"] {
                diff.args(["-c", &format!("{filter}.{setting}")]);
            }
        }
        diff.args(["diff-files", "-z", "--name-status", "--no-renames", "--ignore-submodules=all"]);
        let mut index = listing(&list(&["ls-files", "-z", "--stage"])?, 1);
        let mut edited =
            Vec::from_iter(fields(&list(&["ls-files", "-z", "--others", "--exclude-standard"])?));
        for [status, path] in Vec::from_iter(fields(&Self::output(&mut diff)?)).as_chunks().0 {
            index.remove(path);
            edited.extend((status != "D").then(|| path.clone()));
        }
        Ok((index, edited))
    }

    /// Each is read once, so what both sides have is in memory once.
    fn objects<'o>(
        &self,
        objects: impl Iterator<Item = &'o Object>,
        budget: &Budget,
    ) -> Result<HashMap<Object, Item>, InputError> {
        let mut seen = std::collections::HashSet::new();
        let objects = objects.filter(|object| seen.insert(*object));
        let (submodules, blobs): (Vec<_>, Vec<_>) =
            objects.partition(|(mode, _)| mode == SUBMODULE);
        let size = OBJECTS_PER_PROCESS.max(blobs.len().div_ceil(rayon::current_num_threads()));
        let read = blobs.par_chunks(size).map(|blobs| self.blobs(blobs, budget).map_err(error));
        let read = read.collect::<Result<Vec<_>, _>>()?.into_iter().flatten();
        let absent = submodules.iter().map(|(_, name)| {
            Item::Unavailable(Unavailable {
                id: name.clone(),
                reason: "the submodule's two commits are not both at hand".into(),
                remedy: "Run git submodule update --init --recursive, with no --depth.".into(),
            })
        });
        Ok(blobs
            .iter()
            .chain(&submodules)
            .map(|it| (*it).clone())
            .zip(read.chain(absent))
            .collect())
    }

    fn blobs(&self, blobs: &[&Object], budget: &Budget) -> io::Result<Vec<Item>> {
        let mut git = self.git();
        git.env("GIT_WORK_TREE", &self.top).args(["cat-file", "--batch", "--buffer"]);
        let mut git =
            git.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
        let (mut input, output) =
            git.stdin.take().zip(git.stdout.take()).ok_or(io::ErrorKind::BrokenPipe)?;
        let names = String::from_iter(blobs.iter().flat_map(|(_, name)| [name, "\n"]));
        let items = std::thread::scope(|scope| {
            scope.spawn(move || input.write_all(names.as_bytes()));
            let mut output = BufReader::with_capacity(1 << 16, output);
            blobs.iter().map(|object| blob(&mut output, object, budget)).collect()
        });
        git.wait()?;
        items
    }
}

fn blob(output: &mut impl BufRead, (mode, name): &Object, budget: &Budget) -> io::Result<Item> {
    let mut header = String::new();
    output.read_line(&mut header)?;
    let Some(size) = header.split_whitespace().nth(2).and_then(|size| size.parse::<usize>().ok())
    else {
        let message = "this clone lacks some files' contents, as a partial clone does; add --fetch";
        return Err(io::Error::other(message));
    };
    if size > MAX_BYTES {
        io::copy(&mut output.take(size as u64 + 1), &mut io::sink())?;
        return Ok(folders::too_large(name.clone()));
    }
    budget.spend(size)?;
    let mut bytes = vec![0; size + 1];
    output.read_exact(&mut bytes)?;
    bytes.pop();
    Ok(match &**mode {
        LINK => Item::Link(String::from_utf8_lossy(&bytes).into_owned()),
        EXECUTABLE => Item::File(Blob::new(bytes, Mode::Executable)),
        _ => Item::File(Blob::new(bytes, Mode::Plain)),
    })
}

fn fields(output: &[u8]) -> impl Iterator<Item = String> {
    let fields = output.split(|byte| *byte == 0).filter(|field| !field.is_empty());
    fields.map(|field| String::from_utf8_lossy(field).into_owned())
}

/// Each line has a mode, has an object's name as its word at `name_at`, and ends with a path.
fn listing(output: &[u8], name_at: usize) -> Listing {
    let entries = fields(output).filter_map(|line| {
        let (words, path) = line.split_once('\t')?;
        let [mode, name] = [0, name_at].map(|at| words.split(' ').nth(at).map(String::from));
        Some((path.to_owned(), mode.zip(name)?))
    });
    entries.collect()
}
