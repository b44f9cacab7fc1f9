//! Runs Kustomize, Helm and Butane, each on a copy of just the files that it needs.

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::{Component, Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::{env, fs, io};

use rayon::prelude::*;
use statusguard_offline::repository::{Blob, Build, Failure, Files, Mode, Remote, Tool, Tools};
use tempfile::TempDir;

use super::git::PROTOCOLS;
use super::process::{self, LIMITS};
use super::{Network, fetch};

type Staged = Arc<OnceLock<Result<(), Failure>>>;

pub struct Programs {
    network: Network,
    /// It is made for the first build, and gone when this is.
    folder: OnceLock<Result<(TempDir, PathBuf), String>>,
    /// By folder. A base that many overlays share is written once.
    staged: Mutex<HashMap<String, Staged>>,
}

impl Tools for Programs {
    fn build(&self, builds: &[&Build]) -> Vec<Result<Vec<u8>, Failure>> {
        let build = |build: &&Build| self.stage(build).and_then(|()| self.run(build));
        builds.par_iter().with_max_len(1).map(build).collect()
    }

    fn fetch(&self, remotes: &[&Remote]) -> Vec<Result<Files, String>> {
        match self.network {
            Network::Allowed => remotes.par_iter().map(|remote| fetch::files(remote)).collect(),
            Network::Forbidden => Vec::new(),
        }
    }
}

/// Removing a folder mostly waits for the disk, so the cores share the work.
impl Drop for Programs {
    fn drop(&mut self) {
        let Some(Ok((_, top))) = self.folder.get() else { return };
        let copies = fs::read_dir(top).into_iter().flatten().flatten().par_bridge();
        copies.for_each(|copy| drop(fs::remove_dir_all(copy.path())));
    }
}

impl Programs {
    pub fn new(network: Network) -> Self {
        Self { network, folder: OnceLock::new(), staged: Mutex::default() }
    }

    /// Without links, since the tools print it so.
    fn folder(&self) -> Result<&Path, Failure> {
        let made = self.folder.get_or_init(|| {
            let folder = TempDir::with_prefix("statusguard-");
            let made = folder.and_then(|it| it.path().canonicalize().map(|path| (it, path)));
            made.map_err(|cause| format!("no temporary folder can be made: {}", cause.kind()))
        });
        made.as_ref().map(|(_, path)| &**path).map_err(|error| Failure::Failed(error.clone()))
    }

    fn once(&self, key: String, work: impl FnOnce() -> Result<(), Failure>) -> Result<(), Failure> {
        let mut staged = self.staged.lock().unwrap_or_else(PoisonError::into_inner);
        let own = Arc::clone(staged.entry(key).or_default());
        drop(staged);
        own.get_or_init(work).clone()
    }

    fn stage(&self, build: &Build) -> Result<(), Failure> {
        self.once(build.folder(), || {
            let folder = self.folder()?.join(build.folder());
            build.files.iter().try_for_each(|(path, blob)| write(&folder, path, blob))?;
            build.needs.iter().try_for_each(|need| self.stage_as_base(need))
        })
    }

    fn stage_as_base(&self, build: &Build) -> Result<(), Failure> {
        self.stage(build)?;
        if build.tool == Tool::Kustomize {
            return Ok(());
        }
        self.once(format!("{} as a base", build.folder()), || {
            let folder = self.folder()?.join(build.folder());
            write(&folder, "built.yaml", &Blob::new(self.run(build)?, Mode::Plain))?;
            write(&folder, "kustomization.yaml", &Blob::new("resources: [built.yaml]", Mode::Plain))
        })
    }

    fn run(&self, build: &Build) -> Result<Vec<u8>, Failure> {
        let programs: &[&[&str]] = match build.tool {
            Tool::Kustomize => &[&["kustomize", "build"], &["kubectl", "kustomize"]],
            Tool::Helm => &[&["helm"]],
            Tool::Butane => &[&["butane"]],
        };
        let top = self.folder()?;
        for program in programs {
            // Given only a name and another PATH, the standard library forks this whole process.
            let Ok(path) = which::which_in(program[0], Some(search_path()), top) else { continue };
            let mut command = Command::new(path);
            command.args(&program[1..]).args(&build.args).current_dir(top.join(build.folder()));
            // It gets no token, kubeconfig, plugin or setting of the user's.
            command.env_clear().env("PATH", search_path()).env("HOME", top.join("home"));
            command.envs(env::var_os("SYSTEMROOT").map(|root| ("SYSTEMROOT", root)));
            match process::run(command.env(PROTOCOLS, "none"), LIMITS) {
                Ok(output) => return Ok(output),
                Err(process::Error::NotOnPath) => {}
                Err(process::Error::Failed(error)) => {
                    let error = error.replace(&format!("{}/", top.display()), "");
                    return Err(Failure::Failed(process::clause(&with_own_names(error, build))));
                }
            }
        }
        Err(Failure::NoTool(build.tool))
    }
}

/// A relative entry would be looked for among the pull request's files.
fn search_path() -> OsString {
    let path = env::var_os("PATH").unwrap_or_default();
    let path = env::join_paths(env::split_paths(&path).filter(|folder| folder.is_absolute()));
    path.ok().filter(|path| !path.is_empty()).unwrap_or("/nonexistent".into())
}

fn write(folder: &Path, path: &str, blob: &Blob) -> Result<(), Failure> {
    let write = || {
        // A crafted commit can hold a folder named "..".
        if !Path::new(path).components().all(|part| matches!(part, Component::Normal(_))) {
            return Err(io::ErrorKind::InvalidFilename.into());
        }
        let file = folder.join(path);
        fs::create_dir_all(file.parent().unwrap_or(folder))?;
        fs::write(&file, &blob.bytes)?;
        #[cfg(unix)]
        if blob.mode == Mode::Executable {
            fs::set_permissions(&file, std::os::unix::fs::PermissionsExt::from_mode(0o700))?;
        }
        io::Result::Ok(())
    };
    let name = path.trim_start_matches(Build::REPOSITORY);
    write().map_err(|cause| Failure::Failed(format!("{name} cannot be copied: {cause}")))
}

/// The error, with the repository's paths in place of those of the copy.
fn with_own_names(mut error: String, build: &Build) -> String {
    let (mut ahead, mut seen) = (vec![build], std::collections::HashSet::new());
    while let Some(build) = ahead.pop() {
        let folder = build.folder();
        error = error.replace(&format!("{folder}/{}", Build::REPOSITORY), "");
        error = error.replace(&format!("../{folder}"), &build.name).replace(&folder, &build.name);
        ahead.extend(
            build.needs.iter().map(|need| &**need).filter(|need| seen.insert(need.folder())),
        );
    }
    ["'", "\"", " ", "./"].iter().fold(error, |error, before| {
        error.replace(&format!("{before}{}", Build::REPOSITORY), before.trim_start_matches("./"))
    })
}
