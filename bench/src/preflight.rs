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
const NOT_READY: i32 = 1;
const CANNOT_TELL: i32 = 2;

pub fn run() {
    table(
        "preflight, 2,000 nodes, 60,000 pods and 2,000 budgets",
        "budgets | input, MB | seconds | to parse alone | ratio | peak MiB | for ten times the input: time, memory",
    );
    let one_namespace: fn(usize) -> String = |_| "apps".to_owned();
    row(
        "each in its namespace",
        Shape { namespace: |app| format!("app-{app}"), selector: own_app },
    );
    row("in one namespace", Shape { namespace: one_namespace, selector: own_app });
    row("`NotIn`, selecting most pods", Shape { namespace: one_namespace, selector: other_apps });
    row("`NotIn`, selecting few", Shape { namespace: one_namespace, selector: other_frontends });
}

/// Where each application is, and what its budget selects.
#[derive(Clone, Copy)]
struct Shape {
    namespace: fn(usize) -> String,
    selector: fn(&str) -> Value,
}

fn own_app(app: &str) -> Value {
    json!({"matchLabels": {"app": app}})
}

fn not_in(key: &str, value: &str) -> Value {
    json!({"key": key, "operator": "NotIn", "values": [value]})
}

fn other_apps(app: &str) -> Value {
    json!({"matchLabels": null, "matchExpressions": [not_in("app", app)]})
}

/// Nearly every pod is tried against every budget, if they are tried one by one.
fn other_frontends(app: &str) -> Value {
    json!({"matchLabels": null, "matchExpressions": [not_in("app", app), not_in("tier", "backend")]})
}

fn row(name: &str, shape: Shape) {
    let folder = TempDir::new().unwrap();
    let dumps = ["large.yaml", "small.yaml", "foreign.yaml"].map(|name| folder.path().join(name));
    let [large, small, foreign] = &dumps;
    let bytes = write_cluster(large, NODES, shape);
    write_cluster(small, NODES / 10, shape);
    // With other kinds' names, the same text is parsed and then dropped.
    let text = std::fs::read_to_string(large).unwrap();
    let renamed = text.replace("kind: Pod", "kind: Hub").replace("kind: Node", "kind: Unit");
    std::fs::write(foreign, renamed).unwrap();
    // In turns, so that a busy spell of the machine falls on all three.
    let round =
        || [measure(large, NOT_READY), measure(small, NOT_READY), measure(foreign, CANNOT_TELL)];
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
fn write_cluster(path: &Path, nodes: usize, shape: Shape) -> u64 {
    let mut file = BufWriter::new(File::create(path).unwrap());
    writeln!(file, "apiVersion: v1\nitems:").unwrap();
    let mut add = |object: Value| {
        let stored = merged(object, json!({"metadata": {"resourceVersion": "7"}}));
        file.write_all(yaml_serde::to_string(&[stored]).unwrap().as_bytes()).unwrap();
    };
    ready_cluster().into_iter().for_each(&mut add);
    for app in 0..nodes {
        add(real_sized_node(&format!("node-{app}")));
        let (namespace, name) = ((shape.namespace)(app), format!("app-{app}"));
        let labels = json!({"app": name, "tier": if app == 0 { "frontend" } else { "backend" }});
        let budget = budget(&namespace, &name, u32::from(app % 10 != 0));
        add(merged(budget, json!({"spec": {"selector": (shape.selector)(&name)}})));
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
pub fn real_sized_node(name: &str) -> Value {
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
pub fn replica_pod(namespace: &str, name: &str) -> Value {
    let conditions = ["Initialized", "Ready", "ContainersReady", "PodScheduled"]
        .map(|type_| condition(type_, "True"));
    let image = format!("registry.example/app@sha256:{:064x}", 1);
    let owner =
        json!({"apiVersion": "apps/v1", "kind": "ReplicaSet", "name": "app", "controller": true});
    let state = json!({"name": "db", "imageID": image, "ready": true, "state": {"running": {"startedAt": TIME}}});
    let details = json!({
        "metadata": {"labels": {"pod-template-hash": "5d8f7c9b6"}, "ownerReferences": [owner]},
        "status": {"conditions": conditions, "containerStatuses": [state], "startTime": TIME},
    });
    merged(pod(namespace, name), details)
}
