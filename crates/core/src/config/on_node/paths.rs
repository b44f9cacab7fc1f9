//! Where a node's daemon cannot write a file.

use crate::config::ignition::{Flaws, Record};
use crate::config::irreconcilable::FILES;
use crate::json::same_bytes;

pub(crate) const IS_A_FOLDER: (&str, &str) = ("is a folder", "Name a file in it.");
pub(crate) const IS_BELOW_A_FILE: (&str, &str) = ("is below a file", "Choose another folder.");

/// The folders that some files are in, for telling whether a path is one of them or above one.
pub(crate) struct Folders<'p> {
    /// Sorted, and each with its final slash.
    innermost: Vec<&'p str>,
    longest: usize,
}

impl<'p> Folders<'p> {
    pub fn of(files: &[&'p str]) -> Self {
        let mut innermost = Vec::from_iter(files.iter().map(|path| folder_of(path)));
        innermost.dedup_by(|one, other| same_bytes(one.as_bytes(), other.as_bytes()));
        innermost.sort_unstable();
        Self { longest: innermost.iter().map(|folder| folder.len()).max().unwrap_or(0), innermost }
    }

    /// One that is at `path`, or below it.
    pub fn at(&self, path: &str) -> Option<&'p str> {
        let path = (path.len() < self.longest).then(|| format!("{path}/"))?;
        let first = self.innermost.partition_point(|folder| **folder < *path);
        self.innermost.get(first).copied().filter(|folder| folder.starts_with(&path))
    }
}

/// With its final slash.
pub(crate) fn folder_of(path: &str) -> &str {
    let end = path.bytes().rposition(|byte| byte == b'/');
    path.get(..end.map_or(0, |end| end + 1)).unwrap_or_default()
}

pub(crate) fn of_files<'r>(config: &'r Record<'_>) -> Vec<&'r str> {
    config.records(&FILES).map(|(_, file)| file.text("path")).collect()
}

/// Whether every node has a folder there.
pub(crate) fn is_usual_folder(path: &str) -> bool {
    match path.strip_prefix("/etc") {
        None => matches!(path, "/" | "/usr/local/bin" | "/var" | "/var/lib" | "/var/lib/kubelet"),
        Some(inner) => matches!(
            inner,
            "" | "/NetworkManager"
                | "/NetworkManager/conf.d"
                | "/NetworkManager/dispatcher.d"
                | "/containers"
                | "/containers/registries.conf.d"
                | "/containers/registries.d"
                | "/crio"
                | "/crio/crio.conf.d"
                | "/kubernetes"
                | "/kubernetes/manifests"
                | "/modprobe.d"
                | "/modules-load.d"
                | "/pki"
                | "/pki/ca-trust/source/anchors"
                | "/ssh"
                | "/sysconfig"
                | "/sysctl.d"
                | "/systemd"
                | "/systemd/system"
                | "/tmpfiles.d"
                | "/udev/rules.d"
        ),
    }
}

pub(super) fn check_nesting<'a>(config: &Record<'a>, flaws: &mut Flaws<'a>) {
    let paths = of_files(config);
    let folders = Folders::of(&paths);
    for (entry, path) in config.records(&FILES).zip(&paths) {
        let (problem, remedy) = if is_usual_folder(path) {
            IS_A_FOLDER
        } else if folders.at(path).is_some() {
            ("is the folder of another file here", "Rename one of the two.")
        } else {
            continue;
        };
        flaws.add_in(&FILES, entry, &["path"], problem, remedy);
    }
}

/// The files that CoreOS, unlike RHEL, has no place for.
#[derive(Default)]
pub(crate) struct ReadOnly<'a> {
    pub in_usr: Flaws<'a>,
    /// An image of the user's own may have such a folder, as a link into `/var`.
    pub in_root: Flaws<'a>,
}

impl<'a> ReadOnly<'a> {
    pub fn files(config: &Record<'a>) -> Self {
        const REMEDY: &str = "Put it under /usr/local, /etc or /var.";
        let Self { mut in_usr, mut in_root } = Self::default();
        for entry @ (_, file) in config.records(&FILES) {
            let path = file.text("path");
            if path.starts_with("/etc/") {
                continue;
            }
            let mut names = path.split('/').skip(1);
            let (flaws, problem) = match (names.next().unwrap_or_default(), names.next()) {
                ("usr", Some("local" | "tmp")) | (_, None) => continue,
                ("usr", _) => (&mut in_usr, "is under the read-only /usr"),
                ("bin" | "sbin" | "lib" | "lib64", _) => {
                    (&mut in_usr, "leads into the read-only /usr")
                }
                ("var" | "home" | "opt" | "root" | "srv" | "mnt" | "media", _) => continue,
                ("run" | "tmp" | "boot" | "dev" | "proc" | "sys" | "sysroot", _) => continue,
                _ => (&mut in_root, "needs a new folder in the read-only /"),
            };
            flaws.add_in(&FILES, entry, &["path"], problem, REMEDY);
        }
        Self { in_usr: in_usr.within_config(), in_root: in_root.within_config() }
    }
}
