//! Answers the module's host calls in the way of Kubewarden's, for tests that have no policy-server.

use std::path::Path;
use std::sync::Arc;

use kube::config::{KubeConfigOptions, Kubeconfig};
use serde_json::{Value, json};
use statusguard_core::lookup::Query;
use statusguard_testkit::objects;

type Source = dyn Fn(&Value) -> Result<Option<Value>, String> + Send + Sync;

/// The `kubernetes` host calls over some source of objects.
#[derive(Clone)]
pub struct HostCalls(Arc<Source>);

impl HostCalls {
    /// Every call fails, as when policy-server has no cluster.
    pub fn none() -> Self {
        Self(Arc::new(|_| Err("kube::Client was not initialized properly".to_owned())))
    }

    /// Over these objects.
    pub fn among(all: Vec<Value>) -> Self {
        Self(Arc::new(move |call| {
            let kind = call["kind"].as_str().unwrap();
            Ok(match call["name"].as_str() {
                Some(name) => objects::get(&all, kind, name).cloned(),
                None => Some(objects::list(&all, kind, call["label_selector"].as_str())),
            })
        }))
    }

    /// Over a real API server, with no cache. Calls block, and `runtime` drives them.
    pub async fn of_cluster(kubeconfig: &Path, runtime: tokio::runtime::Handle) -> Self {
        let (file, options) =
            (Kubeconfig::read_from(kubeconfig).unwrap(), KubeConfigOptions::default());
        let config = kube::Config::from_custom_kubeconfig(file, &options).await.unwrap();
        let client = kube::Client::try_from(config).unwrap();
        Self(Arc::new(move |call| {
            let request = http::Request::get(url(call)).body(Vec::new()).unwrap();
            match runtime.block_on(client.request::<Value>(request)) {
                Ok(found) => Ok(Some(found)),
                // The answer for a kind that is not served names no object.
                Err(kube::Error::Api(status))
                    if status.code == 404 && status.message.ends_with("\" not found") =>
                {
                    Ok(None)
                }
                Err(kube::Error::Api(status)) if status.code == 404 => {
                    Err(format!("Cannot find resource {}/{}", call["api_version"], call["kind"]))
                }
                Err(error) => Err(error.to_string()),
            }
        }))
    }

    /// The same, for a policy with this `contextAwareResources`.
    pub fn only(self, declared: Value) -> Self {
        Self(Arc::new(move |call| {
            let wanted = json!({"apiVersion": call["api_version"], "kind": call["kind"]});
            if declared.as_array().is_some_and(|declared| declared.contains(&wanted)) {
                self.0(call)
            } else {
                Err(format!("the policy has not been granted access to {wanted}"))
            }
        }))
    }

    /// The answer to one call's JSON, with its field masks applied.
    pub fn answer(&self, call: &[u8]) -> Result<Vec<u8>, String> {
        let call: Value = serde_json::from_slice(call).unwrap();
        let text = |key: &str| call[key].as_str().unwrap_or_default();
        let mut answer = self.0(&call)?.ok_or_else(|| {
            format!("Cannot find {}/{} named '{}'", text("api_version"), text("kind"), text("name"))
        })?;
        let masks =
            call["field_masks"].as_array().unwrap().iter().map(|mask| mask.as_str().unwrap());
        let masks = masks.chain(["apiVersion", "kind", "metadata"]);
        let masks = Vec::from_iter(masks.map(|mask| Vec::from_iter(mask.split('.'))));
        let masks = Vec::from_iter(masks.iter().map(Vec::as_slice));
        prune(if call["name"].is_null() { &mut answer["items"] } else { &mut answer }, &masks);
        Ok(answer.to_string().into_bytes())
    }
}

fn url(call: &Value) -> String {
    let is_asked = |it: &&Query| call["kind"] == it.kind && call["api_version"] == it.api_version();
    let query = Query::KINDS.iter().find(is_asked).unwrap();
    let root = if query.group.is_empty() { "api" } else { "apis" };
    let collection = format!("/{root}/{}/{}", query.api_version(), query.plural);
    match (call["name"].as_str(), call["label_selector"].as_str()) {
        (Some(name), _) => format!("{collection}/{name}"),
        (None, Some(label)) => format!("{collection}?labelSelector={label}"),
        (None, None) => collection,
    }
}

fn prune(value: &mut Value, masks: &[&[&str]]) {
    match value {
        _ if masks.iter().any(|mask| mask.is_empty()) => {}
        Value::Array(items) => items.iter_mut().for_each(|item| prune(item, masks)),
        Value::Object(members) => members.retain(|key, member| {
            let below =
                Vec::from_iter(masks.iter().filter_map(|mask| mask.strip_prefix(&[key.as_str()])));
            prune(member, &below);
            !below.is_empty()
        }),
        _ => {}
    }
}
