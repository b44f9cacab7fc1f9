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
const READY: i32 = 0;
const NOT_READY: i32 = 1;

pub fn run() {
    table(
        "preflight, 2,000 nodes, 60,000 pods and 2,000 budgets",
        "namespaces | input, MB | seconds | to parse alone | ratio | peak MiB | for ten times the input: time, memory",
    );
    row("one for each budget", |app| format!("app-{app}"));
    row("one for all", |_| "apps".to_owned());
}

fn row(name: &str, namespace: fn(usize) -> String) {
    let folder = TempDir::new().unwrap();
    let dumps = ["large.yaml", "small.yaml", "foreign.yaml"].map(|name| folder.path().join(name));
    let [large, small, foreign] = &dumps;
    let bytes = write_cluster(large, NODES, namespace);
    write_cluster(small, NODES / 10, namespace);
    // With other kinds' names, the same text is parsed and then dropped.
    let text = std::fs::read_to_string(large).unwrap();
    let renamed = text.replace("kind: Pod", "kind: Hub").replace("kind: Node", "kind: Unit");
    std::fs::write(foreign, renamed).unwrap();
    // In turns, so that a busy spell of the machine falls on all three.
    let round = || [measure(large, NOT_READY), measure(small, NOT_READY), measure(foreign, READY)];
    let rounds: Vec<_> = (0..RUNS).map(|_| round()).collect();
    let [(seconds, memory), (small_seconds, small_memory), (parse_seconds, _)] =
        [0, 1, 2].map(|place| {
            let (mut seconds, mut memory): (Vec<_>, Vec<_>) =
                rounds.iter().map(|round| round[place]).unzip();
            (percentile(&mut seconds, 0.5), percentile(&mut memory, 0.5))
        });
    println!(
        "| {name} | {:.0} | {seconds:.2} | {parse_seconds:.2} | {:.2} | {memory:.0} | {:.1}, {:.1} |",
        bytes as f64 / 1e6,
        seconds / parse_seconds,
        seconds / small_seconds,
        memory / small_memory,
    );
}

fn measure(dump: &Path, exit_code: i32) -> (f64, f64) {
    measure_program(
        Command::new(built("release/statusguard")).arg("preflight").arg(dump),
        exit_code,
    )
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
