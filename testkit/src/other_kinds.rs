//! Objects of the kinds that only `otherKinds` brings under the policy.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;
use serde_json::{Value, json};

use crate::fixtures::TIME;
use crate::{merged, read_yaml};

/// An object of one kind, with the ways to write it. `builtin-objects.yaml` explains the fields.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Sample {
    /// The plural.
    pub resource: String,
    manifest: Value,
    /// A status that its controller would report.
    pub status: Value,
    /// Another valid value for some fields, by JSON pointer.
    pub edits: BTreeMap<String, Value>,
    #[serde(default)]
    tuned: Value,
}

impl Sample {
    /// Its kind.
    pub fn kind(&self) -> &str {
        self.manifest["kind"].as_str().unwrap()
    }

    /// Its `apiVersion`.
    pub fn api_version(&self) -> &str {
        self.manifest["apiVersion"].as_str().unwrap()
    }

    /// The least that the API server takes.
    pub fn manifest(&self, name: &str) -> Value {
        merged(self.manifest.clone(), json!({"metadata": {"name": name}}))
    }

    /// A manifest that leaves no field at its default.
    pub fn tuned(&self, name: &str) -> Value {
        let patch = if self.tuned.is_null() { json!({}) } else { json!({"spec": self.tuned}) };
        merged(self.manifest(name), patch)
    }

    /// The same, as a cluster would hold it.
    pub fn stored(&self) -> Value {
        let metadata = json!({"creationTimestamp": TIME, "resourceVersion": "7"});
        merged(self.tuned("demo"), json!({"metadata": metadata, "status": self.status}))
    }
}

/// One of each built-in kind that is judged.
pub fn built_ins() -> &'static [Sample] {
    static ALL: LazyLock<Vec<Sample>> = LazyLock::new(|| {
        let objects = read_yaml("e2e-tests/builtin-objects.yaml")[0]["objects"].take();
        serde_json::from_value(objects).unwrap()
    });
    &ALL
}

/// The one of this kind.
pub fn built_in(kind: &str) -> &'static Sample {
    built_ins().iter().find(|sample| sample.kind() == kind).unwrap()
}

/// A custom resource of `example.com`, with a third section beside spec and status.
pub fn custom(kind: &str) -> Sample {
    let edits =
        [("/spec/size", json!(3)), ("/status/phase", json!("Failed")), ("/data/text", json!("y"))];
    Sample {
        resource: format!("{}s", kind.to_lowercase()),
        manifest: json!({"apiVersion": "example.com/v1", "kind": kind, "spec": {"size": 2}, "data": {"text": "x"}}),
        status: json!({"phase": "Ready", "observedGeneration": 1, "conditions": [{"type": "Ready", "status": "True"}]}),
        edits: edits.into_iter().map(|(field, value)| (field.to_owned(), value)).collect(),
        tuned: json!({"color": "red", "ports": [{"port": 53, "protocol": "UDP"}], "pools": {"a": {"weight": 2}}, "retry": {"limit": 9}}),
    }
}

/// A CRD for such a kind, which has `/status` and accepts anything.
pub fn custom_crd(kind: &str) -> Value {
    crd_with(kind, open(json!({})))
}

/// The same, with defaults in each place where a schema can have them.
pub fn crd_with_defaults(kind: &str) -> Value {
    let text = |default: &str| json!({"type": "string", "default": default});
    let number = |default: i32| json!({"type": "integer", "default": default});
    let list = |items: Value| json!({"type": "array", "items": items});
    let spec = open(json!({
        "color": text("blue"),
        "ports": list(open(json!({"protocol": text("TCP")}))),
        "pools": {"type": "object", "additionalProperties": open(json!({"weight": number(1)}))},
        "retry": merged(open(json!({"limit": number(3)})), json!({"default": {}})),
    }));
    let mut status = open(json!({
        "phase": text("Pending"),
        "conditions": list(open(json!({"status": text("Unknown")}))),
    }));
    status["default"] = json!({"observedGeneration": -1, "conditions": [{"type": "Accepted"}]});
    crd_with(kind, open(json!({"spec": spec, "status": status})))
}

fn open(properties: Value) -> Value {
    json!({"type": "object", "x-kubernetes-preserve-unknown-fields": true, "properties": properties})
}

fn crd_with(kind: &str, schema: Value) -> Value {
    let plural = custom(kind).resource;
    let version = json!({"name": "v1", "served": true, "storage": true,
        "subresources": {"status": {}}, "schema": {"openAPIV3Schema": schema}});
    json!({
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": format!("{plural}.example.com")},
        "spec": {"group": "example.com", "scope": "Namespaced", "names": {"kind": kind, "plural": plural}, "versions": [version]},
    })
}
