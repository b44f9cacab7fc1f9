//! The CRDs of the guarded kinds.

use kube::api::{ApiResource, GroupVersionKind};
use serde_json::{Value, json};
use statusguard::Kind;
use statusguard_testkit::{read_yaml, shared};

/// How to reach a kind without its type.
pub fn resource_of(kind: Kind) -> ApiResource {
    let gvk = GroupVersionKind::gvk(kind.group(), kind.row().version, kind.name());
    ApiResource::from_gvk_with_plural(&gvk, kind.plural())
}

/// The CRD of every guarded kind that has one.
pub fn all_crds() -> Vec<Value> {
    Kind::ALL.iter().filter(|kind| !kind.group().is_empty()).map(|kind| crd(*kind)).collect()
}

/// OpenShift's own CRD if `../shared` has it, or else one that accepts any field.
pub fn crd(kind: Kind) -> Value {
    let plural = resource_of(kind).plural;
    let folders = ["crds", "more-crds"].into_iter().filter_map(shared);
    let mut upstream = folders.map(|folder| folder.join(format!("{plural}.yaml")));
    if let Some(file) = upstream.find(|file| file.is_file()) {
        return read_yaml(file).remove(0);
    }
    let mut crd = open_crd(kind.group(), kind.name(), &plural);
    let spec = &mut crd["spec"];
    spec["versions"][0]["name"] = kind.row().version.into();
    let short_names = [
        (Kind::MachineConfigPool, "mcp"),
        (Kind::ClusterOperator, "co"),
        (Kind::VirtualMachineInstance, "vmi"),
    ];
    let own = short_names.into_iter().filter(|(named, _)| *named == kind);
    spec["names"]["shortNames"] = own.map(|(_, name)| name).collect();
    if kind.is_namespaced() {
        spec["scope"] = "Namespaced".into();
    }
    if kind.has_status_subresource() {
        spec["versions"][0]["subresources"] = json!({"status": {}});
    }
    crd
}

/// A cluster-wide CRD that accepts any spec and any status.
pub fn open_crd(group: &str, kind: &str, plural: &str) -> Value {
    let open = json!({"type": "object", "x-kubernetes-preserve-unknown-fields": true});
    let schema = json!({"type": "object", "properties": {"spec": open, "status": open}});
    json!({
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": format!("{plural}.{group}")},
        "spec": {
            "group": group,
            "scope": "Cluster",
            "names": {"kind": kind, "plural": plural},
            "versions": [{"name": "v1", "served": true, "storage": true, "schema": {"openAPIV3Schema": schema}}],
        },
    })
}
