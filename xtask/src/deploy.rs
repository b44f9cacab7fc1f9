//! The generated files of `deploy/`. What an admin edits there is in files of its own.

use anyhow::Result;
use serde_json::{Value, json};
use statusguard_core::kind_table::{Policy, RouteRules, StatusAt};
use statusguard_core::lookup::Query;
use statusguard_core::{Kind, Reads, Rule};

use crate::routing::{Routing, declared, read_rules};
use crate::{Metadata, yaml};

/// The rules that need only the request, and stay on in `statusguard-lookups` all the same.
const FIND_MORE_WITH_LOOKUPS: &[Rule] = &[
    Rule::Unreadable,
    Rule::ConfigInvalid,
    Rule::ConfigUnselected,
    Rule::KubeletConfigInvalid,
    Rule::KubeletConfigFatal,
    Rule::RuntimeConfigInvalid,
    Rule::RegistryConfigInvalid,
];

pub(crate) fn files(metadata: &Metadata) -> Result<Vec<(&'static str, String)>> {
    let [openshift, kubevirt, configs] =
        [Policy::OpenShift, Policy::KubeVirt, Policy::Configs].map(judged_by);
    let patch = |name: &str, routing: &Routing| yaml(&routing_patch(metadata, name, routing)?);
    Ok(vec![
        ("deploy/base/openshift/routing.yaml", patch("openshift", &openshift)?),
        (
            "deploy/base/openshift/audit-scanner.yaml",
            yaml(&scanner_access("openshift", &openshift))?,
        ),
        ("deploy/base/kubevirt/routing.yaml", patch("kubevirt", &kubevirt)?),
        ("deploy/base/kubevirt/audit-scanner.yaml", yaml(&scanner_access("kubevirt", &kubevirt))?),
        ("deploy/base/configs/routing.yaml", patch("configs", &configs)?),
        ("deploy/base/lookups/routing.yaml", yaml(&lookups_patch(metadata)?)?),
        ("deploy/base/lookups/access.yaml", yaml(&lookups_access())?),
        ("deploy/base/other-kinds/routing.yaml", yaml(&other_kinds_patch(metadata)?)?),
        ("deploy/components/module/kustomization.yaml", yaml(&module_component(metadata)?)?),
    ])
}

fn judged_by(policy: Policy) -> Routing {
    Routing::of(
        |kind| if kind.row().policy == policy { kind.row().judged.to_vec() } else { Vec::new() },
    )
}

/// The audit scanner reads these from the policy object, and not from the module.
fn annotations(metadata: &Metadata) -> Result<Value> {
    Ok(json!({
        "io.kubewarden.policy.category": metadata.policy("category")?,
        "io.kubewarden.policy.severity": metadata.policy("severity")?,
    }))
}

fn routing_patch(metadata: &Metadata, name: &str, routing: &Routing) -> Result<Value> {
    Ok(json!({
        "apiVersion": "policies.kubewarden.io/v1",
        "kind": "ClusterAdmissionPolicy",
        "metadata": {"name": format!("statusguard-{name}"), "annotations": annotations(metadata)?},
        "spec": {"rules": routing.webhook_rules(), "matchConditions": routing.spared_writers()},
    }))
}

/// The other policies already run the rules that read one request.
fn lookups_patch(metadata: &Metadata) -> Result<Value> {
    let routing = Routing::of(|kind| kind.row().looked_up.to_vec());
    let mut patch = routing_patch(metadata, "lookups", &routing)?;
    let repeated = Rule::ALL.iter().filter(|rule| rule.info().reads == Reads::Request);
    let off = repeated
        .filter(|rule| !FIND_MORE_WITH_LOOKUPS.contains(rule))
        .map(|rule| (rule.id(), "off"));
    let spec = &mut patch["spec"];
    spec["settings"]["rules"] = Value::from_iter(off);
    spec["contextAwareResources"] = declared(openshift_queries());
    spec["matchConditions"] =
        [routing.spared_writers(), vec![routing.needs_a_lookup()]].concat().into();
    Ok(patch)
}

/// No other policy runs the route rules on a Node, so it stays, without the rules that they run.
fn other_kinds_patch(metadata: &Metadata) -> Result<Value> {
    let covered = Routing::of(|kind| {
        let row = kind.row();
        let is_left_out = row.route_rules == RouteRules::Own || row.status == StatusAt::Nowhere;
        if is_left_out { row.judged.to_vec() } else { Vec::new() }
    });
    let looking_up = Rule::ALL.iter().filter(|rule| rule.info().reads == Reads::OtherObjects);
    let off = Value::from_iter(looking_up.map(|rule| (rule.id(), "off")));
    Ok(json!([
        {"op": "add", "path": "/metadata/annotations", "value": annotations(metadata)?},
        {"op": "add", "path": "/spec/settings/rules", "value": off},
        {"op": "add", "path": "/spec/matchConditions/-", "value": covered.is_another_kind()},
    ]))
}

/// Only the policy for other kinds reads CRDs.
fn openshift_queries() -> impl Iterator<Item = &'static Query> {
    Query::KINDS.iter().filter(|query| query.kind != "CustomResourceDefinition")
}

fn lookups_access() -> Value {
    let rules = read_rules(openshift_queries().map(|query| (query.group, query.plural)));
    access("statusguard-lookups", "statusguard", rules)
}

fn scanner_access(name: &str, routing: &Routing) -> Value {
    let rules = read_rules(routing.kinds().map(|kind: Kind| (kind.group(), kind.plural())));
    access(&format!("statusguard-{name}-reader"), "audit-scanner", rules)
}

/// A role, bound to an account in the namespace of a default Kubewarden installation.
fn access(name: &str, account: &str, rules: Value) -> Value {
    const RBAC: &str = "rbac.authorization.k8s.io";
    let (api_version, metadata) = (format!("{RBAC}/v1"), json!({"name": name}));
    let role = json!({"apiVersion": api_version, "kind": "ClusterRole", "metadata": metadata, "rules": rules});
    let binding = json!({
        "apiVersion": api_version,
        "kind": "ClusterRoleBinding",
        "metadata": metadata,
        "roleRef": {"apiGroup": RBAC, "kind": "ClusterRole", "name": name},
        "subjects": [{"kind": "ServiceAccount", "name": account, "namespace": "kubewarden"}],
    });
    json!({"apiVersion": "v1", "kind": "List", "items": [role, binding]})
}

/// Gives every policy in `deploy/` the module's address.
fn module_component(metadata: &Metadata) -> Result<Value> {
    let module = format!("registry://{}", metadata.image()?);
    let patch =
        yaml_serde::to_string(&json!([{"op": "add", "path": "/spec/module", "value": module}]))?;
    Ok(json!({
        "apiVersion": "kustomize.config.k8s.io/v1alpha1",
        "kind": "Component",
        "patches": [{"target": {"kind": "ClusterAdmissionPolicy"}, "patch": patch}],
    }))
}
