//! A cluster that is ready for an update, and what can hold up its drains.

use serde_json::{Value, json};

use crate::fixtures::{condition, node, operator, pool, version};

/// A ClusterVersion, an operator, the pools `master` and `worker` with three nodes each, and a pod
/// with its budget in the namespace `ingress`.
pub fn ready_cluster() -> Vec<Value> {
    let nodes = ["master", "worker"]
        .into_iter()
        .flat_map(|role| (1..=3).map(move |n| node(&format!("{role}-{n}"), &[role])));
    let pools = ["master", "worker"].map(|name| pool_of(name, 3));
    let router = [pod("ingress", "router"), budget("ingress", "router", 1)];
    [version(), operator()].into_iter().chain(router).chain(pools).chain(nodes).collect()
}

/// A pool that counts this many nodes, all of them updated and ready.
pub fn pool_of(name: &str, nodes: u32) -> Value {
    let counts =
        json!({"machineCount": nodes, "updatedMachineCount": nodes, "readyMachineCount": nodes});
    crate::merged(pool(name), json!({"status": counts}))
}

/// A StatefulSet's ready pod on `worker-1`, with the label `app: db`.
pub fn pod(namespace: &str, name: &str) -> Value {
    let owner = json!({"apiVersion": "apps/v1", "kind": "StatefulSet", "name": "db", "uid": "1", "controller": true});
    json!({
        "apiVersion": "v1",
        "kind": "Pod",
        "metadata": {"namespace": namespace, "name": name, "labels": {"app": "db"}, "ownerReferences": [owner]},
        "spec": {"nodeName": "worker-1", "containers": [{"name": "db", "image": "registry.example/db"}]},
        "status": {"phase": "Running", "conditions": [condition("Ready", "True")]},
    })
}

/// A budget for `app: db` that needs one pod, and has `allowed` more.
pub fn budget(namespace: &str, name: &str, allowed: u32) -> Value {
    json!({
        "apiVersion": "policy/v1",
        "kind": "PodDisruptionBudget",
        "metadata": {"namespace": namespace, "name": name, "generation": 1},
        "spec": {"minAvailable": 1, "selector": {"matchLabels": {"app": "db"}}},
        "status": {
            "observedGeneration": 1,
            "expectedPods": allowed + 1,
            "currentHealthy": allowed + 1,
            "desiredHealthy": 1,
            "disruptionsAllowed": allowed,
        },
    })
}
