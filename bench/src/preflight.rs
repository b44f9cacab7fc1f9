//! What `preflight` costs on a large cluster, beside only parsing the same dump.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};
use statusguard_testkit::fixtures::{TIME, condition, node};
use statusguard_testkit::merged;
use statusguard_testkit::preflight::{budget, pod, ready_cluster};
use tempfile::TempDir;

use crate::command::measure_program;
use crate::{built, percentile, table};

const NODES: usize = 2_000;
const PODS_PER_NODE: usize = 30;
const RUNS: usize = 5;

pub fn run() {
    table(
        "preflight, 2,000 nodes, 60,000 pods and 2,000 budgets",
        "namespaces | input, MB | seconds | to parse alone | ratio | peak MiB | for ten times the input: time, memory",
    );
    row("one for each budget", |app| format!("app-{app}"));
    row("one for all", |_| "apps".to_owned());
}

fn row(name: &str, namespace: fn(usize) -> String) {
    let [small, large] = [NODES / 10, NODES].map(|nodes| Cost::of(nodes, namespace));
    println!(
        "| {name} | {:.0} | {:.2} | {:.2} | {:.2} | {:.0} | {:.1}, {:.1} |",
        large.bytes as f64 / 1e6,
        large.seconds,
        large.parse_seconds,
        large.seconds / large.parse_seconds,
        large.memory,
        large.seconds / small.seconds,
        large.memory / small.memory,
    );
}

struct Cost {
    bytes: u64,
    seconds: f64,
    parse_seconds: f64,
    memory: f64,
}

impl Cost {
    fn of(nodes: usize, namespace: fn(usize) -> String) -> Self {
        let folder = TempDir::new().unwrap();
        let [whole, foreign] =
            ["cluster.yaml", "foreign.yaml"].map(|name| folder.path().join(name));
        let bytes = write_cluster(&whole, nodes, namespace);
        // With other kinds' names, the same text is parsed and then dropped.
        let text = std::fs::read_to_string(&whole).unwrap();
        std::fs::write(
            &foreign,
            text.replace("kind: Pod", "kind: Hub").replace("kind: Node", "kind: Unit"),
        )
        .unwrap();
        let measure = |dump: &Path, exit_code| {
            let mut command = Command::new(built("release/statusguard"));
            measure_program(command.arg("preflight").arg(dump), exit_code)
        };
        let (mut seconds, mut parse_seconds, mut memory) = (Vec::new(), Vec::new(), Vec::new());
        for _ in 0..RUNS {
            let (time, peak) = measure(&whole, 1);
            seconds.push(time);
            memory.push(peak);
            parse_seconds.push(measure(&foreign, 0).0);
        }
        let [seconds, parse_seconds, memory] =
            [seconds, parse_seconds, memory].map(|mut samples| percentile(&mut samples, 0.5));
        Self { bytes, seconds, parse_seconds, memory }
    }
}

/// One List, as `oc get -o yaml` prints it. Every tenth budget holds its pods.
fn write_cluster(path: &Path, nodes: usize, namespace: fn(usize) -> String) -> u64 {
    let mut file = BufWriter::new(File::create(path).unwrap());
    writeln!(file, "apiVersion: v1\nitems:").unwrap();
    let mut add = |object: Value| {
        let stored = merged(object, json!({"metadata": {"resourceVersion": "7"}}));
        file.write_all(yaml_serde::to_string(&[stored]).unwrap().as_bytes()).unwrap();
    };
    ready_cluster().into_iter().for_each(&mut add);
    for app in 0..nodes {
        add(real_sized_node(&format!("node-{app}")));
        let (namespace, labels) = (namespace(app), json!({"app": format!("app-{app}")}));
        let budget = budget(&namespace, &format!("app-{app}"), u32::from(app % 10 != 0));
        add(merged(budget, json!({"spec": {"selector": {"matchLabels": labels}}})));
        for replica in 0..PODS_PER_NODE {
            let node = format!("node-{}", (app + replica) % nodes);
            let placed = json!({"metadata": {"labels": labels}, "spec": {"nodeName": node}});
            add(merged(replica_pod(&namespace, &format!("app-{app}-{replica}")), placed));
        }
    }
    writeln!(file, "kind: List").unwrap();
    file.into_inner().unwrap().metadata().unwrap().len()
}

/// About 20 KB, most of it the list of images.
fn real_sized_node(name: &str) -> Value {
    let images = (0..50).map(|n| {
        let names = ["release", "content", "mirror"]
            .map(|repository| format!("registry.example/openshift/{repository}@sha256:{n:064x}"));
        json!({"names": names, "sizeBytes": 400_000_000 + n})
    });
    let labels = (0..15).map(|n| (format!("example.com/label-{n}"), "value"));
    merged(
        node(name, &["worker"]),
        json!({"metadata": {"labels": Value::from_iter(labels)}, "status": {"images": Value::from_iter(images)}}),
    )
}

/// About 1.5 KB.
fn replica_pod(namespace: &str, name: &str) -> Value {
    let conditions = ["Initialized", "Ready", "ContainersReady", "PodScheduled"]
        .map(|type_| condition(type_, "True"));
    let image = format!("registry.example/app@sha256:{:064x}", 1);
    let owner =
        json!({"apiVersion": "apps/v1", "kind": "ReplicaSet", "name": "app", "controller": true});
    let state = json!({"name": "db", "imageID": image, "ready": true, "state": {"running": {"startedAt": TIME}}});
    let details = json!({
        "metadata": {"labels": {"pod-template-hash": "5d8f7c9b6", "tier": "backend"}, "ownerReferences": [owner]},
        "status": {"conditions": conditions, "containerStatuses": [state], "startTime": TIME},
    });
    merged(pod(namespace, name), details)
}
