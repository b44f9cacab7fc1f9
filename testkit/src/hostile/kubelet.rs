//! KubeletConfigs with many entries in each list and map that a check compares with another.

use serde_json::{Map, Value, json};

use super::Hostile;
use crate::Write;
use crate::sources::kubelet_config;

pub(super) fn scaled_down(divisor: usize) -> Vec<Hostile> {
    let count = 20_000 / divisor;
    let list = |entry: fn(usize) -> Value| Value::from_iter((0..count).map(entry));
    let map =
        |value: &str| Map::from_iter((0..count).map(|at| (format!("k{at:05}"), value.into())));
    let numa_nodes = list(|node| json!({"numaNode": node, "limits": {"memory": "1Gi"}}));
    let sysctls = list(|at| format!("vm.k{at:05}").into());
    let thresholds = |value| kubelet_config("many", "worker", json!({"evictionHard": map(value)}));
    let edit = Write::put(thresholds("1Gi"), thresholds("2Gi")).payload();
    let edit = Hostile { name: "an edit of many eviction signals", payload: edit, rules: "" };
    let evictions = json!({"evictionSoft": map("1Gi"), "evictionSoftGracePeriod": map("1m")});
    [
        ("many unknown kubelet settings", Value::from(map("a")), ""),
        ("many NUMA nodes", json!({"reservedMemory": numa_nodes}), ""),
        ("many bad sysctls", json!({"allowedUnsafeSysctls": sysctls}), "kubelet-config-fatal"),
        ("many unknown eviction signals", evictions, "kubelet-config-fatal"),
    ]
    .map(|(name, settings, rules)| {
        let payload = Write::create(kubelet_config("many", "worker", settings)).payload();
        Hostile { name, payload, rules }
    })
    .into_iter()
    .chain([edit])
    .collect()
}
