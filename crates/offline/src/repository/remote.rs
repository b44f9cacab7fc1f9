//! What a repository names by an address.

use std::collections::HashMap;
use std::fmt;

use super::files::Files;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Remote {
    /// A commit, a branch or a tag.
    Git { url: String, revision: String },
    /// One file, which is to be named [`Self::FILE`].
    File { url: String },
    /// Its files are to be at the top. The version may be empty.
    Chart { repository: String, name: String, version: String },
}

/// Those that were asked for, with the error of each that could not be had.
pub(super) type Fetched = HashMap<Remote, Result<Files, String>>;

impl Remote {
    pub const FILE: &str = "file.yaml";

    pub(super) fn git(url: &str, revision: &str) -> Self {
        let revision = if revision.is_empty() { "HEAD" } else { revision };
        Self::Git { url: url.into(), revision: revision.into() }
    }

    pub(super) fn chart(repository: &str, name: &str, version: &str) -> Self {
        Self::Chart { repository: repository.into(), name: name.into(), version: version.into() }
    }

    /// An address as Kustomize reads it, with the path in what it gives.
    pub(super) fn in_kustomization(entry: &str) -> Option<(Self, String)> {
        let entry = entry.strip_prefix("git::").unwrap_or(entry);
        let (address, query) = entry.split_once('?').unwrap_or((entry, ""));
        let is_scp = address.split_once(':').is_some_and(|(user, _)| user.contains('@'));
        let (scheme, rest) = match address.split_once("://") {
            Some((scheme, rest)) => (format!("{scheme}://"), rest),
            None if address.starts_with("github.com/") => ("https://".into(), address),
            None if is_scp => (String::new(), address),
            None => return None,
        };
        let mut parameters = query.split('&').filter_map(|pair| pair.split_once('='));
        let revision = parameters.find(|(key, _)| ["ref", "version"].contains(key));
        let is_file = super::files::is_yaml_or_json(rest) && !rest.contains("//");
        if scheme.starts_with("http") && is_file && revision.is_none() {
            return Some((Self::File { url: entry.into() }, Self::FILE.into()));
        }
        // With no mark, a repository is a host, an owner and a name.
        let slashes = if scheme.is_empty() { 1 } else { 2 };
        let end = (rest.find("//").or(rest.find(".git/").map(|at| at + ".git".len()))).or(rest
            .match_indices('/')
            .nth(slashes)
            .map(|(at, _)| at)
            .filter(|_| scheme != "file://"));
        let (repository, path) = rest.split_at(end.unwrap_or(rest.len()));
        let remote = Self::git(&(scheme + repository), revision.map_or("", |(_, value)| value));
        Some((remote, path.trim_matches('/').into()))
    }
}

/// Without a password or a query, which may be secret.
impl fmt::Display for Remote {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Git { url, .. } | Self::File { url } => f.write_str(&without_secrets(url)),
            Self::Chart { repository, name, .. } => {
                write!(f, "the chart {name} of {}", without_secrets(repository))
            }
        }
    }
}

/// The text, with the user and the query gone from each address in it.
pub(super) fn without_secrets(text: &str) -> String {
    let words = text.split(' ').map(|word| match word.split_once("://") {
        Some((scheme, rest)) => {
            let rest = rest.split('?').next().unwrap_or_default();
            let host_end = rest.find('/').unwrap_or(rest.len());
            format!("{scheme}://{}", &rest[rest[..host_end].rfind('@').map_or(0, |at| at + 1)..])
        }
        None => word.to_owned(),
    });
    Vec::from_iter(words).join(" ")
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    #[rstest]
    #[case("https://h/a/b.git//c/d?ref=v1", "https://h/a/b.git", "v1", "c/d")]
    #[case("https://h/a/b/c/d?timeout=1&version=v1", "https://h/a/b", "v1", "c/d")]
    #[case("github.com/a/b/c", "https://github.com/a/b", "HEAD", "c")]
    #[case("git@h:a/b.git/c", "git@h:a/b.git", "HEAD", "c")]
    #[case("file:///a/b/c/d//e?ref=main", "file:///a/b/c/d", "main", "e")]
    #[case("file:///a/b/c/d", "file:///a/b/c/d", "HEAD", "")]
    fn an_address_is_split_as_kustomize_splits_it(
        #[case] entry: &str,
        #[case] url: &str,
        #[case] revision: &str,
        #[case] path: &str,
    ) {
        let expected = (Remote::git(url, revision), path.to_owned());
        assert_eq!(Remote::in_kustomization(entry), Some(expected));
    }
}
