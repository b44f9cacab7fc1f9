//! `manifests`: the objects of `deploy/`, fitted to one cluster.

mod address;
mod args;
mod policy;
mod server;
mod yaml;

use serde::Deserialize;
use serde_json::Value;
use statusguard_offline::{InputError, Source, read_settings_as_written};

pub use args::ManifestsArgs;
use args::Policy;

/// The namespace that `deploy/` names.
const DEFAULT_NAMESPACE: &str = "kubewarden";
const OBJECTS: &str = include_str!("objects.yaml");

pub fn run(args: &ManifestsArgs, settings: Option<&Source>) -> Result<String, InputError> {
    let settings = settings.map(read_settings_as_written).transpose()?.unwrap_or_default();
    if !args.api_groups.is_empty() && !args.policies.contains(&Policy::OtherKinds) {
        return Err(InputError::new("--api-groups", "needs other-kinds in --policies"));
    }
    let mut objects: Vec<Value> = yaml_serde::from_str(OBJECTS).expect("objects.yaml is a list");
    objects.retain(|object| policy_of(object).is_none_or(|own| args.policies.contains(&own)));
    for object in &mut objects {
        move_to_namespace(object, &args.namespace);
        match (object["kind"].as_str(), policy_of(object)) {
            (Some("PolicyServer"), _) => server::fit(&mut object["spec"], args)?,
            (Some("ClusterAdmissionPolicy"), Some(own)) => {
                policy::fit(&mut object["spec"], own, args, &settings);
            }
            _ => {}
        }
    }
    // A policy starts to work once it is applied, so what it needs comes first.
    objects.sort_by_key(|object| match object["kind"].as_str() {
        Some("ClusterAdmissionPolicy") => 2,
        Some("PolicyServer") => 1,
        _ => 0,
    });
    Ok(objects.iter().map(yaml::document).collect())
}

/// The policy that an object comes with. The server and its account come with all.
fn policy_of(object: &Value) -> Option<Policy> {
    Policy::deserialize(&object["metadata"]["labels"]["app.kubernetes.io/component"]).ok()
}

/// Accounts and selectors name the namespace, and a condition has it among a pattern's choices.
fn move_to_namespace(value: &mut Value, namespace: &str) {
    match value {
        Value::String(text) if text == DEFAULT_NAMESPACE => namespace.clone_into(text),
        Value::String(text) => {
            *text = text.replace(&format!("|{DEFAULT_NAMESPACE}|"), &format!("|{namespace}|"));
        }
        Value::Array(items) => items.iter_mut().for_each(|item| move_to_namespace(item, namespace)),
        Value::Object(members) => {
            members.values_mut().for_each(|member| move_to_namespace(member, namespace));
        }
        _ => {}
    }
}
