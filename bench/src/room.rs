//! What the search for room adds to reading a large cluster.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};
use statusguard_testkit::merged;
use statusguard_testkit::preflight::{budget, pool_of, ready_cluster};
use tempfile::TempDir;

use crate::command::measure_program;
use crate::preflight::{real_sized_node, replica_pod};
use crate::{built, percentile, table};

const NODES: usize = 2_000;
const PODS_PER_NODE: usize = 75;
const REPLICAS: usize = 15;
const RUNS: usize = 3;

/// How full the nodes are, and what each application asks for beside its requests.
#[derive(Clone, Copy)]
struct Shape {
    node_gibibytes: fn(usize) -> usize,
    node_cores: fn(usize) -> usize,
    spec: fn(usize) -> Value,
    limit: &'static str,
}

pub fn run() {
    table(
        "preflight's search for room, 2,000 nodes and 150,000 pods",
        "cluster | input, MB | seconds | to read alone | ratio | peak MiB | time for ten times the input",
    );
    let roomy =
        Shape { node_gibibytes: |_| 128, node_cores: |_| 32, spec: |_| json!({}), limit: "1" };
    row("room everywhere", roomy);
    // No one resource rules out a whole group of nodes.
    let full =
        Shape { node_gibibytes: |n| [70, 128][n % 2], node_cores: |n| [32, 7][n % 2], ..roomy };
    row("every node short of memory or of cores", full);
    let tight = Shape { node_gibibytes: |_| 84, spec: constrained, limit: "10%", ..roomy };
    row("zones, anti-affinity, priorities, waves of 10%", tight);
}

fn constrained(app: usize) -> Value {
    let selector = json!({"matchLabels": {"app": format!("app-{app}")}});
    let apart = json!([{"labelSelector": selector, "topologyKey": "kubernetes.io/hostname"}]);
    json!({
        "priority": app % 4 * 1000,
        "nodeSelector": {"zone": app.is_multiple_of(5).then(|| (app % 3).to_string())},
        "affinity": {"podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": apart}},
    })
}

fn row(name: &str, shape: Shape) {
    let folder = TempDir::new().unwrap();
    let [large, small, lone] =
        ["large.json", "small.json", "lone.json"].map(|it| folder.path().join(it));
    let bytes = write_cluster(&large, NODES, shape);
    write_cluster(&small, NODES / 10, shape);
    // With this beside it, the same dump is read and kept, and no node is drained.
    let topology = json!({"apiVersion": "config.openshift.io/v1", "kind": "Infrastructure",
        "metadata": {"name": "cluster"}, "status": {"controlPlaneTopology": "SingleReplica"}});
    std::fs::write(&lone, topology.to_string()).unwrap();
    let measure = |dumps: &[&Path]| {
        measure_program(Command::new(built("release/statusguard")).arg("preflight").args(dumps), 0)
    };
    // In turns, so that a busy spell of the machine falls on all three.
    let round = |_| [measure(&[&large]), measure(&[&large, &lone]), measure(&[&small])];
    let rounds = Vec::from_iter((0..RUNS).map(round));
    let [seconds, reading, small_seconds] = [0, 1, 2]
        .map(|place| percentile(&mut Vec::from_iter(rounds.iter().map(|it| it[place].0)), 0.5));
    println!(
        "| {name} | {:.0} | {seconds:.2} | {reading:.2} | {:.2} | {:.0} | {:.1} |",
        bytes as f64 / 1e6,
        seconds / reading,
        rounds[0][0].1,
        seconds / small_seconds,
    );
}

/// One List as compact JSON, which is the quickest form to read.
fn write_cluster(path: &Path, nodes: usize, shape: Shape) -> u64 {
    let mut file = BufWriter::new(File::create(path).unwrap());
    let pool = merged(
        pool_of("worker", nodes as u32),
        json!({"spec": {"maxUnavailable": shape.limit.parse::<u32>().map_or(json!(shape.limit), Value::from)}}),
    );
    write!(file, r#"{{"apiVersion":"v1","items":[{pool}"#).unwrap();
    let mut add = |object: Value| write!(file, ",{object}").unwrap();
    let is_workers =
        |object: &Value| object["metadata"]["name"].as_str().unwrap().starts_with("worker");
    let taint = json!({"spec": {"taints": [{"key": "master", "effect": "NoSchedule"}]}});
    for object in ready_cluster().into_iter().filter(|object| !is_workers(object)) {
        add(if object["kind"] == "Node" { merged(object, taint.clone()) } else { object });
    }
    for number in 0..nodes {
        let name = format!("node-{number}");
        let labels = json!({"kubernetes.io/hostname": name, "zone": (number % 3).to_string()});
        let memory = format!("{}Gi", (shape.node_gibibytes)(number));
        let room = json!({"cpu": (shape.node_cores)(number), "memory": memory, "pods": 250});
        add(merged(
            real_sized_node(&name),
            json!({"metadata": {"labels": labels}, "status": {"allocatable": room}}),
        ));
    }
    for app in 0..nodes * PODS_PER_NODE / REPLICAS {
        let (namespace, name) = (format!("team-{}", app / 10), format!("app-{app}"));
        add(merged(
            budget(&namespace, &name, 1),
            json!({"spec": {"selector": {"matchLabels": {"app": name}}}}),
        ));
        let requests = json!({"cpu": format!("{}m", 80 + app % 41), "memory": format!("{}Mi", 800 + app % 449)});
        let spec = merged(
            json!({"containers": [{"name": "app", "resources": {"requests": requests}}]}),
            (shape.spec)(app),
        );
        let patch = json!({"metadata": {"labels": {"app": name}}, "spec": spec});
        let mut pod = merged(replica_pod(&namespace, &name), patch);
        for replica in 0..REPLICAS {
            pod["metadata"]["name"] = format!("{name}-{replica}").into();
            pod["spec"]["nodeName"] = format!("node-{}", (app * REPLICAS + replica) % nodes).into();
            add(pod.clone());
        }
    }
    write!(file, r#"],"kind":"List"}}"#).unwrap();
    file.into_inner().unwrap().metadata().unwrap().len()
}
