//! The forecast of a new MachineConfig, beside a policy that only fetches the same lists.

use std::time::Instant;

use serde_json::{Value, json};
use statusguard_e2e::{Cluster, HostCalls, Served, artifact, free_port, open_crd, policy_server};
use statusguard_testkit::configs::{config, file, files};
use statusguard_testkit::fixtures::{ADMIN, pool};
use statusguard_testkit::{Write, merged};
use tempfile::TempDir;

use crate::config::mixed;
use crate::connection::Connection;
use crate::guest::MIB;
use crate::meter::Meter;
use crate::{annotated_baseline, has_policy_server, lookups, percentile, table};

const NODES: usize = 2000;
const RUNS: usize = 201;
const ALLOWED: &str = "\"allowed\":true";
const TOLD: &str = "[change-reboots] This reboots 2000 nodes of worker";

/// As on a real cluster, `00-ROLE` has about 130 KB, and the others a few.
fn sources(count: usize) -> Vec<Value> {
    let source = |at: usize| {
        let role = if at.is_multiple_of(4) { "master" } else { "worker" };
        let spec = mixed(if at % 60 < 2 { 130_000 } else { 9000 }).to_string();
        let spec = spec.replace("file-", &format!("{at}-")).replace("prepare-", &format!("u{at}-"));
        config(&format!("{at:03}-{role}"), role, serde_json::from_str(&spec).unwrap())
    };
    (0..count).map(source).collect()
}

/// The pools, and the configs that they have rendered.
fn pools() -> Vec<Value> {
    let both = [("master", 3), ("worker", NODES)].map(|(name, nodes)| {
        let target = format!("rendered-{name}-1");
        let at_rest = json!({"name": target, "source": null});
        let status =
            json!({"configuration": at_rest, "machineCount": nodes, "updatedMachineCount": nodes});
        let annotations =
            json!({"machineconfiguration.openshift.io/release-image-version": "4.18.5"});
        let metadata = json!({"labels": null, "annotations": annotations});
        [
            merged(pool(name), json!({"spec": {"configuration": at_rest}, "status": status})),
            merged(config(&target, "", mixed(250_000)), json!({"metadata": metadata})),
        ]
    });
    let policy = json!({"apiVersion": "operator.openshift.io/v1", "kind": "MachineConfiguration", "metadata": {"name": "cluster"}, "spec": {}});
    both.into_iter().flatten().chain([policy]).collect()
}

pub fn run() {
    let write = Write::create(config(
        "60-chrony",
        "worker",
        files(json!([file("/etc/chrony.conf", "on")])),
    ))
    .under(json!({"lookups": true}));
    let meter = Meter::new(&artifact("policy.wasm"));
    table(
        "The forecast of a MachineConfig, in the module",
        "configs | KB | fuel, millions | against 60 | guest memory, MiB",
    );
    let mut first = None;
    for count in [60, 120, 600] {
        let objects = [sources(count), pools()].concat();
        let kilobytes = json!(sources(count)).to_string().len() / 1000;
        let cost = meter.cost_with(&write.payload(), HostCalls::among(objects));
        let (fuel, memory) = (cost.fuel as f64, cost.memory_bytes as f64 / MIB);
        let growth = fuel / *first.get_or_insert(fuel);
        println!("| {count} | {kilobytes} | {:.1} | {growth:.1} | {memory:.1} |", fuel / 1e6);
    }
    if has_policy_server() {
        through_a_server(&write.review().to_string());
    }
}

fn through_a_server(body: &str) {
    let (cluster, runtime) = (Cluster::start(), tokio::runtime::Runtime::new().unwrap());
    cluster.install(&[open_crd(
        "operator.openshift.io",
        "MachineConfiguration",
        "machineconfigurations",
    )]);
    for object in [sources(60), pools()].concat() {
        match object["status"].is_null() {
            true => drop(cluster.kubectl("create").manifest(&object).succeed()),
            false => cluster.store(&object),
        }
    }
    runtime
        .block_on(lookups::create(runtime.block_on(cluster.client(ADMIN)), &lookups::nodes(NODES)));
    let (folder, port) = (TempDir::new().unwrap(), free_port());
    let lister = annotated_baseline("config_lister", folder.path());
    let prober =
        Served { module: lister.module.clone(), ..Served::new("prober", json!({"probes": true})) };
    let policies = [Served::new("ours", json!({"lookups": true})), lister, prober];
    let _server = policy_server(&policies, port, None, Some(&cluster.kubeconfig()), folder.path());
    let mut sides = [
        ("/validate/config_lister", ALLOWED),
        ("/validate/prober", ALLOWED),
        ("/validate/ours", TOLD),
    ]
    .map(|(path, expected)| (Connection::open(port, path, body), expected, Vec::new()));
    // In turns, and the first round starts the watches.
    for _ in 0..=RUNS {
        for (connection, expected, millis) in &mut sides {
            let start = Instant::now();
            let answer = String::from_utf8(connection.post()).unwrap();
            millis.push(start.elapsed().as_secs_f64() * 1000.0);
            assert!(answer.contains(*expected), "{answer}");
        }
    }
    table(
        "The same through policy-server, with 60 configs and 2,000 nodes",
        "share | bare lists, ms | lists and their probes, ms | ours, ms | against bare lists | against lists and probes",
    );
    for (name, share) in [("median", 0.5), ("99th percentile", 0.99)] {
        let [lister, prober, ours] =
            sides.each_mut().map(|(.., millis)| percentile(&mut millis[1..], share));
        let [bare, probed] = [ours / lister, ours / prober];
        println!("| {name} | {lister:.1} | {prober:.1} | {ours:.1} | {bare:.2} | {probed:.2} |");
    }
}
