//! Small valid objects to start a test from.

use serde_json::{Value, json};

/// A person with every right, who is no controller.
pub const ADMIN: &str = "cluster-admin-user";
/// A service account that is no controller of a pool, a version or a virtual machine.
pub const GITOPS: &str = "system:serviceaccount:openshift-gitops:application-controller";
/// A moment.
pub const TIME: &str = "2026-03-02T09:00:00Z";

/// A built-in controller of the kind.
pub fn controller_of(kind: &str) -> &'static str {
    match kind {
        "MachineConfigPool" | "ClusterOperator" | "MachineConfig" | "Node" => {
            "system:serviceaccount:openshift-machine-config-operator:machine-config-controller"
        }
        "ClusterVersion" => "system:serviceaccount:openshift-cluster-version:default",
        _ => "system:serviceaccount:kubevirt:kubevirt-controller",
    }
}

fn object(api_version: &str, kind: &str, name: &str, spec: Value, status: Value) -> Value {
    let metadata = json!({
        "name": name,
        "resourceVersion": "7",
        "generation": 1,
        "creationTimestamp": TIME,
        "labels": {"tier": "general"},
    });
    json!({"apiVersion": api_version, "kind": kind, "metadata": metadata, "spec": spec, "status": status})
}

/// A condition.
pub fn condition(type_: &str, status: &str) -> Value {
    json!({"type": type_, "status": status, "reason": "", "message": "", "lastTransitionTime": TIME})
}

/// A pool of six nodes that have all reached `rendered-a`.
pub fn pool(name: &str) -> Value {
    let configuration = json!({"name": "rendered-a", "source": [{"name": "00-base"}]});
    let role = "machineconfiguration.openshift.io/role";
    let configs = match name {
        "master" | "worker" | "arbiter" => json!({"matchLabels": {role: name}}),
        _ => {
            json!({"matchExpressions": [{"key": role, "operator": "In", "values": ["worker", name]}]})
        }
    };
    let spec = json!({
        "configuration": configuration,
        "machineConfigSelector": configs,
        "nodeSelector": {"matchLabels": {format!("node-role.kubernetes.io/{name}"): ""}},
        "paused": false,
    });
    let status = json!({
        "conditions": [condition("Updated", "True"), condition("Updating", "False")],
        "configuration": configuration,
        "observedGeneration": 1,
        "machineCount": 6,
        "updatedMachineCount": 6,
        "readyMachineCount": 6,
        "unavailableMachineCount": 0,
        "degradedMachineCount": 0,
    });
    object("machineconfiguration.openshift.io/v1", "MachineConfigPool", name, spec, status)
}

/// The pool `worker`, with five of its six nodes at the new target `rendered-b`.
pub fn rolling_pool() -> Value {
    let status = json!({
        "conditions": [condition("Updated", "False"), condition("Updating", "True")],
        "updatedMachineCount": 5,
        "readyMachineCount": 5,
        "unavailableMachineCount": 1,
    });
    let spec = json!({"configuration": {"name": "rendered-b"}});
    crate::merged(pool("worker"), json!({"spec": spec, "status": status}))
}

/// A healthy node with these roles, which is done at `rendered-a`.
pub fn node(name: &str, roles: &[&str]) -> Value {
    let labels = roles.iter().map(|role| (format!("node-role.kubernetes.io/{role}"), ""));
    let node = json!({
        "apiVersion": "v1",
        "kind": "Node",
        "metadata": {"name": name, "labels": Value::from_iter(labels)},
        "status": {"conditions": [{"type": "Ready", "status": "True"}]},
    });
    let done =
        [("currentConfig", "rendered-a"), ("desiredConfig", "rendered-a"), ("state", "Done")];
    crate::merged(node, daemon_report(&done))
}

/// The merge patch that sets these machine-config annotations on a node.
pub fn daemon_report(annotations: &[(&str, &str)]) -> Value {
    let prefixed =
        annotations.iter().map(|(k, v)| (format!("machineconfiguration.openshift.io/{k}"), *v));
    json!({"metadata": {"annotations": Value::from_iter(prefixed)}})
}

/// The image of a release.
pub fn image(version: &str) -> String {
    let digest: String = version.bytes().map(|byte| format!("{byte:02x}")).collect();
    format!("registry.example/release@sha256:{digest:0<64}")
}

/// A release with its image.
pub fn release(version: &str) -> Value {
    json!({"version": version, "image": image(version)})
}

/// A history entry.
pub fn visit(version: &str, state: &str) -> Value {
    let entry =
        json!({"state": state, "startedTime": TIME, "completionTime": TIME, "verified": true});
    crate::merged(entry, release(version))
}

/// A cluster at 4.18.5 by way of 4.17.20 and 4.18.3, which is offered 4.18.9 and 4.19.2.
pub fn version() -> Value {
    let spec =
        json!({"channel": "stable-4.19", "clusterID": "6f1c2a9e-3b7d-4c58-9a41-0d2e8b5c7f13"});
    let status = json!({
        "availableUpdates": [release("4.18.9"), release("4.19.2")],
        "conditions": [condition("Available", "True")],
        "desired": release("4.18.5"),
        "history": (["4.18.5", "4.18.3", "4.17.20"].map(|version| visit(version, "Completed"))),
        "observedGeneration": 1,
        "versionHash": "x1",
    });
    object("config.openshift.io/v1", "ClusterVersion", "version", spec, status)
}

/// An available ClusterOperator.
pub fn operator() -> Value {
    let status =
        json!({"conditions": [condition("Available", "True"), condition("Degraded", "False")]});
    object("config.openshift.io/v1", "ClusterOperator", "machine-config", json!({}), status)
}

/// A running object of one of KubeVirt's kinds.
pub fn kubevirt(kind: &str) -> Value {
    let volumes =
        json!([{"name": "init", "cloudInitNoCloud": {"userData": "password: old-secret"}}]);
    let spec = json!({"runStrategy": "Always", "template": {"spec": {"volumes": volumes}}});
    let status =
        json!({"phase": "Running", "ready": true, "conditions": [condition("Ready", "True")]});
    let object = object("kubevirt.io/v1", kind, "demo", spec, status);
    crate::merged(object, json!({"metadata": {"namespace": "default"}}))
}

/// The usual object of a guarded kind.
pub fn of_kind(kind: &str) -> Value {
    match kind {
        "MachineConfigPool" => pool("worker"),
        "ClusterVersion" => version(),
        "ClusterOperator" => operator(),
        _ => kubevirt(kind),
    }
}
