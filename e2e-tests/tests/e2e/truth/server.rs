//! Plain HTTP to the API server, so that a test says exactly what is sent.

use std::collections::BTreeSet;

use kube::Client;
use serde_json::{Value, json};
use statusguard_e2e::Cluster;
use statusguard_testkit::fixtures::ADMIN;
use statusguard_testkit::merged;
use statusguard_testkit::other_kinds::Sample;
use tokio::runtime::Runtime;

pub struct Server {
    client: Client,
    runtime: Runtime,
}

#[derive(Clone, Copy)]
pub enum Verb {
    Get,
    Post,
    Put,
    Merge,
    Apply,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Destination {
    Main,
    Status,
}

impl Destination {
    pub fn of(self, path: &str) -> String {
        format!("{path}{}", if self == Self::Status { "/status" } else { "" })
    }

    pub fn rule(self) -> &'static str {
        if self == Self::Status { "spec-via-status" } else { "status-via-main" }
    }
}

#[derive(Debug)]
pub struct Answer {
    pub succeeded: bool,
    pub object: Value,
    pub warnings: Vec<String>,
}

impl Answer {
    pub fn rules(&self) -> BTreeSet<&str> {
        let ids = self.warnings.iter().filter_map(|text| text.split_once("\"[")?.1.split_once(']'));
        ids.map(|(id, _)| id).collect()
    }
}

impl Server {
    pub fn of(cluster: &Cluster) -> Self {
        let runtime = Runtime::new().unwrap();
        Self { client: runtime.block_on(cluster.client(ADMIN)), runtime }
    }

    pub fn try_send(&self, verb: Verb, path: &str, body: &Value) -> Answer {
        let (method, format) = match verb {
            Verb::Get => ("GET", "json"),
            Verb::Post => ("POST", "json"),
            Verb::Put => ("PUT", "json"),
            Verb::Merge => ("PATCH", "merge-patch+json"),
            Verb::Apply => ("PATCH", "apply-patch+yaml"),
        };
        let request = http::Request::builder().method(method).uri(path);
        let request = request.header("content-type", format!("application/{format}"));
        let body = if body.is_null() { Vec::new() } else { body.to_string().into_bytes() };
        self.runtime.block_on(async {
            let response = self.client.send(request.body(body.into()).unwrap()).await.unwrap();
            let (head, body) = response.into_parts();
            let warnings = head.headers.get_all("warning").iter();
            Answer {
                succeeded: head.status.is_success(),
                object: serde_json::from_slice(&body.collect_bytes().await.unwrap())
                    .unwrap_or_default(),
                warnings: warnings.map(|warning| warning.to_str().unwrap().to_owned()).collect(),
            }
        })
    }

    #[track_caller]
    pub fn send(&self, verb: Verb, path: &str, body: &Value) -> Answer {
        let answer = self.try_send(verb, path, body);
        assert!(answer.succeeded, "{path} {body}: {}", answer.object["message"]);
        answer
    }

    /// The stored object, once the server's watch cache has it too. The server first tries a patch
    /// on its cached copy, and keeps the warnings of that try even if the copy was out of date.
    pub fn stored(&self, path: &str) -> Value {
        let latest = self.send(Verb::Get, path, &Value::Null).object;
        let version = latest["metadata"]["resourceVersion"].as_str().unwrap();
        self.send(Verb::Get, &format!("{path}?resourceVersion={version}"), &Value::Null).object
    }

    pub fn routes(&self, path: &str) -> &'static [Destination] {
        let has_status =
            self.try_send(Verb::Get, &Destination::Status.of(path), &Value::Null).succeeded;
        if has_status { &[Destination::Main, Destination::Status] } else { &[Destination::Main] }
    }

    /// Stores a manifest with the sample's status, and gives the object's path.
    pub fn store(&self, sample: &Sample, manifest: &Value) -> String {
        let collection = collection(sample);
        let created = self.send(Verb::Post, &collection, manifest).object;
        let path = format!("{collection}/{}", manifest["metadata"]["name"].as_str().unwrap());
        let route = self.routes(&path).last().unwrap().of(&path);
        self.send(Verb::Put, &route, &merged(created, json!({"status": sample.status})));
        path
    }
}

pub fn collection(sample: &Sample) -> String {
    let root = if sample.api_version() == "v1" { "api" } else { "apis" };
    let is_global = ["Namespace", "Node", "PersistentVolume"].contains(&sample.kind());
    let scope = if is_global { "" } else { "/namespaces/default" };
    format!("/{root}/{}{scope}/{}", sample.api_version(), sample.resource)
}

/// A merge patch that sets the field at a JSON pointer.
pub fn setting(field: &str, value: Value) -> Value {
    field[1..].rsplit('/').fold(value, |inner, key| json!({key: inner}))
}

/// Joins two merge patches, keeping their nulls.
pub fn joined(mut patch: Value, other: Value) -> Value {
    let Value::Object(members) = other else { return other };
    for (key, value) in members {
        patch[&key] = joined(patch[&key].take(), value);
    }
    patch
}
