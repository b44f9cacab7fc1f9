//! `--fetch`: gets a remote's files, which are then as untrusted as the pull request's own.

use std::env;
use std::process::Command;

use statusguard_offline::repository::{Blob, Files, Item, Mode, Remote};
use tempfile::TempDir;

use super::git::{PROTOCOLS, Repository};
use super::process::{self, LIMITS};
use super::{Network, folders};

pub fn files(remote: &Remote) -> Result<Files, String> {
    let folder = TempDir::with_prefix("statusguard-").map_err(|cause| cause.kind().to_string())?;
    let run = |command: &mut Command| {
        process::run(command.current_dir(&folder), LIMITS).map_err(|error| match error {
            process::Error::NotOnPath => {
                format!("{} is not on the path", command.get_program().display())
            }
            process::Error::Failed(error) => {
                process::clause(&error.replace(&*folder.path().to_string_lossy(), "."))
            }
        })
    };
    let items = match remote {
        Remote::Git { url, revision } => {
            let repository = Repository::at_git_folder(folder.path(), Network::Allowed);
            run(repository.git().args(["init", "--quiet", "--bare", "--template="]))?;
            let mut fetch = repository.git();
            fetch.args(["fetch", "--quiet", "--depth=1", "--no-tags", "--no-recurse-submodules"]);
            // The action leaves `file` out.
            let protocols = env::var_os(PROTOCOLS).unwrap_or("file:git:http:https:ssh".into());
            run(fetch.args(["--", url, revision]).env(PROTOCOLS, protocols))?;
            repository.commit("FETCH_HEAD").map_err(|error| error.message)?
        }
        Remote::File { url } => {
            let mut curl = Command::new("curl");
            curl.args(["--fail", "--silent", "--show-error", "--location", "--globoff"]);
            let bytes = run(curl.args(["--proto", "=http,https", "--url", url]))?;
            [(Remote::FILE.to_owned(), Item::File(Blob::new(bytes, Mode::Plain)))].into()
        }
        Remote::Chart { repository, name, version } => {
            let mut helm = Command::new("helm");
            helm.args(["pull", "--untar", "--untardir=charts", &format!("--version={version}")]);
            // A plugin could claim the address's scheme.
            helm.env("HELM_PLUGINS", folder.path().join("none"));
            if repository.starts_with("http://") || repository.starts_with("https://") {
                helm.args([&format!("--repo={repository}"), "--", name]);
            } else {
                let registry = repository.trim_start_matches("oci://").trim_end_matches('/');
                helm.args(["--", &format!("oci://{registry}/{name}")]);
            }
            run(&mut helm)?;
            let all =
                folders::read(&folder.path().join("charts")).map_err(|error| error.message)?;
            let inner =
                |(path, item): (String, Item)| Some((path.split_once('/')?.1.to_owned(), item));
            all.into_iter().filter_map(inner).collect()
        }
    };
    Ok(Files { items, top: remote.to_string(), ..Files::default() })
}
