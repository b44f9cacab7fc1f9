//! The CRDs of the guarded kinds.

use kube::api::{ApiResource, GroupVersionKind};
use serde_json::{Value, json};
use statusguard::Kind;
use statusguard_testkit::{read_yaml, shared};

/// How to reach a kind without its type.
pub fn resource_of(kind: Kind) -> ApiResource {
    ApiResource::from_gvk(&GroupVersionKind::gvk(kind.group(), "v1", kind.name()))
}

/// OpenShift's own CRD if `../shared/crds` has it, or else one that accepts any field.
pub fn crd(kind: Kind) -> Value {
    let plural = resource_of(kind).plural;
    let upstream = shared("crds").map(|folder| folder.join(format!("{plural}.yaml")));
    if let Some(file) = upstream.filter(|file| file.is_file()) {
        return read_yaml(file).remove(0);
    }
    let short_names: &[&str] = match kind {
        Kind::MachineConfigPool => &["mcp"],
        Kind::ClusterOperator => &["co"],
        _ => &[],
    };
    let open = json!({"type": "object", "x-kubernetes-preserve-unknown-fields": true});
    json!({
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": format!("{plural}.{}", kind.group())},
        "spec": {
            "group": kind.group(),
            "scope": if kind.is_kubevirt() { "Namespaced" } else { "Cluster" },
            "names": {"kind": kind.name(), "plural": plural, "shortNames": short_names},
            "versions": [{
                "name": "v1",
                "served": true,
                "storage": true,
                "subresources": if kind.has_status_subresource() { json!({"status": {}}) } else { json!({}) },
                "schema": {"openAPIV3Schema": {"type": "object", "properties": {"spec": open, "status": open}}},
            }],
        },
    })
}
