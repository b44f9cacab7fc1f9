//! `--fetch`: gets a remote's files, which are then as untrusted as the pull request's own.

use std::process::Command;

use statusguard_offline::repository::{Blob, Files, Item, Mode, Remote};
use tempfile::TempDir;

use super::git::Repository;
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
        Remote::Git { url, .. } if !is_on_a_server(url) => {
            return Err("only http, https, ssh and git addresses are fetched".into());
        }
        Remote::Git { url, revision } => {
            let repository = Repository::at_git_folder(folder.path(), Network::Allowed);
            run(repository.git().args(["init", "--quiet", "--bare", "--template="]))?;
            let mut fetch = repository.git();
            fetch.args(["fetch", "--quiet", "--depth=1", "--no-tags", "--no-recurse-submodules"]);
            // The user's own `url.insteadOf` may lead to a mirror on this machine.
            run(fetch
                .args(["--", url, revision])
                .env("GIT_ALLOW_PROTOCOL", "file:git:http:https:ssh"))?;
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

/// Any other address could name a repository on this machine, which a pull request may not read.
fn is_on_a_server(url: &str) -> bool {
    match url.split_once(':') {
        Some((scheme, rest)) if rest.starts_with("//") => {
            ["git", "http", "https", "ssh"].contains(&scheme)
        }
        // As in `git@host:path`. One letter is a drive, and two colons name a helper.
        Some((host, path)) => {
            host.len() > 1 && !host.contains(['/', '\\']) && !path.starts_with(':')
        }
        None => false,
    }
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    #[rstest]
    #[case("https://host/a/b.git", true)]
    #[case("ssh://git@[::1]:2222/a", true)]
    #[case("git@host:a/b.git", true)]
    #[case("file:///a/b", false)]
    #[case("/a/b", false)]
    #[case("../a@b:c", false)]
    #[case("C:/a/b", false)]
    #[case("file::/a/b", false)]
    fn a_server_is_told_from_this_machine(#[case] url: &str, #[case] expected: bool) {
        assert_eq!(super::is_on_a_server(url), expected);
    }
}
