//! Finds the cluster and the credentials, in kubectl's order. kube reads the files, and its answer
//! is corrected where kubectl's would differ.

use std::path::{Path, PathBuf};
use std::{env, fs};

use http::Uri;
use kube::Config;
use kube::config::{AuthInfo, Cluster, Kubeconfig, KubeconfigError};
use secrecy::ExposeSecret;
use statusguard_offline::InputError;

use super::panics::unless_it_panics;
use super::{LiveArgs, proxy};

const NAME: &str = "kubeconfig";
const INVALID: &str = "is no valid kubeconfig";

pub(super) fn load(args: &LiveArgs) -> Result<Config, InputError> {
    let context = args.context.clone().filter(|name| !name.is_empty());
    let files = match &args.kubeconfig {
        Some(file) => vec![file.clone()],
        None => usual_files().into_iter().filter(|file| file.exists()).collect(),
    };
    if files.is_empty() {
        let in_pod = context.is_none().then(Config::incluster).and_then(Result::ok);
        let hint = "none was found; log in, set KUBECONFIG or pass --kubeconfig";
        return in_pod.ok_or_else(|| InputError::new(NAME, hint));
    }
    let chosen = Kubeconfig { current_context: context, ..Kubeconfig::default() };
    let merged = files.iter().try_fold(chosen, |merged, file| merge(merged, file))?;
    let proxy = match current_cluster(&merged) {
        Some(cluster) => proxy::choose(&server_of(cluster)?, cluster.proxy_url.as_deref())?,
        None => None,
    };
    let mut config = Config::try_from(merged).map_err(refusal)?;
    config.proxy_url = proxy;
    if config.cluster_url.scheme_str() == Some("http") {
        config.auth_info = without_credentials(config.auth_info);
    }
    read_token(&mut config.auth_info)?;
    Ok(config)
}

/// Anyone on the path could read them. kubectl sends only whom to impersonate, and runs no plugin.
fn without_credentials(user: AuthInfo) -> AuthInfo {
    AuthInfo {
        impersonate: user.impersonate,
        impersonate_uid: user.impersonate_uid,
        impersonate_groups: user.impersonate_groups,
        impersonate_user_extra: user.impersonate_user_extra,
        ..AuthInfo::default()
    }
}

/// kubectl passes over those that do not exist, where kube's own loader fails.
fn usual_files() -> Vec<PathBuf> {
    match env::var_os("KUBECONFIG").filter(|list| !list.is_empty()) {
        Some(list) => env::split_paths(&list).collect(),
        None => Vec::from_iter(env::home_dir().map(|home| home.join(".kube").join("config"))),
    }
}

fn merge(merged: Kubeconfig, file: &Path) -> Result<Kubeconfig, InputError> {
    let fault = |cause: String| InputError::new(file.display().to_string(), cause);
    let read = unless_it_panics(|| Kubeconfig::read_from(file));
    let mut next = read.ok_or_else(|| fault(INVALID.into()))?.map_err(|e| fault(cause(e)))?;
    // kubectl writes an empty one for none, so a later file's counts.
    next.current_context.take_if(|name| name.is_empty());
    merged.merge(next).map_err(|error| fault(cause(error)))
}

fn current_cluster(config: &Kubeconfig) -> Option<&Cluster> {
    let current = config.current_context.as_ref()?;
    let context = config.contexts.iter().find(|named| named.name == *current)?.context.as_ref()?;
    config.clusters.iter().find(|named| named.name == context.cluster)?.cluster.as_ref()
}

/// For a server with no scheme, kubectl speaks plain HTTP with no credentials, which nobody means.
fn server_of(cluster: &Cluster) -> Result<Uri, InputError> {
    let is_whole = |url: &Uri| {
        matches!(url.scheme_str(), Some("http" | "https"))
            && url.host().is_some_and(|host| !host.is_empty())
    };
    let server = cluster.server.as_ref().and_then(|url| url.parse().ok()).filter(is_whole);
    let hint = "the cluster's server is no URL with a scheme; write it as https://HOST:PORT";
    server.ok_or_else(|| InputError::new(NAME, hint))
}

/// A token file comes before a token, unless it cannot be read or is empty. It is trimmed.
fn read_token(user: &mut AuthInfo) -> Result<(), InputError> {
    user.token.take_if(|token| token.expose_secret().is_empty());
    let Some(file) = user.token_file.take() else {
        return Ok(());
    };
    let cause = match fs::read_to_string(&file) {
        Ok(text) if !text.trim().is_empty() => {
            user.token = Some(text.trim().into());
            return Ok(());
        }
        _ if user.token.is_some() => return Ok(()),
        Ok(_) => "it is empty".to_owned(),
        Err(error) => error.to_string(),
    };
    Err(InputError::new(file, format_args!("cannot be the kubeconfig's tokenFile: {cause}")))
}

/// kube reads the proxy's variables whether or not they apply, and cannot be told not to.
fn refusal(error: KubeconfigError) -> InputError {
    match error {
        KubeconfigError::ParseNoProxy(_) => InputError::new(
            "NO_PROXY",
            "has an entry that is empty, or is no name, address or network; remove that entry",
        ),
        KubeconfigError::ParseProxyUrl(_) => {
            InputError::new("HTTPS_PROXY", "is no proxy's URL; correct it, or unset it")
        }
        other => InputError::new(NAME, cause(other)),
    }
}

fn cause(error: KubeconfigError) -> String {
    match error {
        KubeconfigError::ReadConfig(cause, _) => cause.to_string(),
        // The parser quotes the lines around the fault, and those may hold a token.
        KubeconfigError::Parse(fault) => {
            let line = fault.location().map(|at| format!(", near line {}", at.line()));
            format!("{INVALID}{}", line.unwrap_or_default())
        }
        KubeconfigError::CurrentContextNotSet => "has no current context; pass --context".into(),
        KubeconfigError::LoadContext(name) => format!("has no context {name:?}"),
        other => other.to_string(),
    }
}
