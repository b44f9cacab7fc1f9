//! The Image config and mirror sets, to start a test from.

use serde_json::{Value, json};

/// The repository of the release in [`crate::fixtures::version`].
pub const RELEASE: &str = "registry.example/release";

fn object(api_version: &str, kind: &str, name: &str, spec: Value) -> Value {
    json!({"apiVersion": api_version, "kind": kind, "metadata": {"name": name}, "spec": spec})
}

/// An entry of a mirror set, with the default policy.
pub fn entry(source: &str, mirrors: &[&str]) -> Value {
    json!({"source": source, "mirrors": mirrors})
}

/// An entry whose source is never to be contacted.
pub fn closed_entry(source: &str, mirrors: &[&str]) -> Value {
    json!({"source": source, "mirrors": mirrors, "mirrorSourcePolicy": "NeverContactSource"})
}

/// An ImageDigestMirrorSet.
pub fn digest_set(name: &str, entries: impl Into<Value>) -> Value {
    let spec = json!({"imageDigestMirrors": entries.into()});
    object("config.openshift.io/v1", "ImageDigestMirrorSet", name, spec)
}

/// An ImageTagMirrorSet.
pub fn tag_set(name: &str, entries: impl Into<Value>) -> Value {
    let spec = json!({"imageTagMirrors": entries.into()});
    object("config.openshift.io/v1", "ImageTagMirrorSet", name, spec)
}

/// An ImageContentSourcePolicy.
pub fn legacy_set(name: &str, entries: impl Into<Value>) -> Value {
    let spec = json!({"repositoryDigestMirrors": entries.into()});
    object("operator.openshift.io/v1alpha1", "ImageContentSourcePolicy", name, spec)
}

/// The Image `cluster`, with these `registrySources`.
pub fn image_config(sources: Value) -> Value {
    object("config.openshift.io/v1", "Image", "cluster", json!({"registrySources": sources}))
}
