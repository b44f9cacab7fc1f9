//! Finds the cluster and the credentials, in kubectl's order.

use std::env;
use std::path::PathBuf;

use kube::Config;
use kube::config::{KubeConfigOptions, Kubeconfig, KubeconfigError};
use statusguard_offline::InputError;

use super::LiveArgs;

const NAME: &str = "kubeconfig";

pub(super) async fn load(args: &LiveArgs) -> Result<Config, InputError> {
    let files = match &args.kubeconfig {
        Some(file) => vec![file.clone()],
        None => usual_files().into_iter().filter(|file| file.exists()).collect(),
    };
    if files.is_empty() {
        let in_pod = args.context.is_none().then(Config::incluster).and_then(Result::ok);
        let hint = "none was found; log in, set KUBECONFIG or pass --kubeconfig";
        return in_pod.ok_or_else(|| InputError::new(NAME, hint));
    }
    let mut merged = Kubeconfig::default();
    for file in files {
        let read = Kubeconfig::read_from(&file).and_then(|next| merged.merge(next));
        merged = read.map_err(|error| InputError::new(file.display().to_string(), cause(error)))?;
    }
    let options = KubeConfigOptions { context: args.context.clone(), ..Default::default() };
    let config = Config::from_custom_kubeconfig(merged, &options).await;
    config.map_err(|error| InputError::new(NAME, cause(error)))
}

/// kubectl passes over those that do not exist, where kube's own loader fails.
fn usual_files() -> Vec<PathBuf> {
    match env::var_os("KUBECONFIG").filter(|list| !list.is_empty()) {
        Some(list) => env::split_paths(&list).collect(),
        None => Vec::from_iter(env::home_dir().map(|home| home.join(".kube").join("config"))),
    }
}

fn cause(error: KubeconfigError) -> String {
    match error {
        KubeconfigError::ReadConfig(cause, _) => cause.to_string(),
        // The parser quotes the lines around the fault, and those may hold a token.
        KubeconfigError::Parse(fault) => {
            let line = fault.location().map(|at| format!(", near line {}", at.line()));
            format!("is no valid kubeconfig{}", line.unwrap_or_default())
        }
        KubeconfigError::CurrentContextNotSet => "has no current context; pass --context".into(),
        KubeconfigError::LoadContext(name) => format!("has no context {name:?}"),
        other => other.to_string(),
    }
}
