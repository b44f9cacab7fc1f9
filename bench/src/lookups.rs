//! A write that needs the list of nodes, beside a policy that only fetches that list.

use std::time::Instant;

use futures::{StreamExt, stream};
use kube::api::{DynamicObject, PostParams};
use kube::{Api, Client};
use serde_json::{Value, json};
use statusguard::Kind;
use statusguard_e2e::{
    Cluster, HostCalls, Served, artifact, free_port, policy_server, resource_of,
};
use statusguard_testkit::cases::Outcome;
use statusguard_testkit::fixtures::{ADMIN, node, pool};
use statusguard_testkit::{Write, merged, real, shared};
use tempfile::TempDir;

use crate::connection::Connection;
use crate::meter::Meter;
use crate::{annotated_baseline, has_policy_server, percentile, table};

const RUNS: usize = 101;

/// The largest real node, or else one with as many images and annotations.
fn model_node() -> Value {
    let real = shared("real/openshift").map(|folder| real::objects(&folder)).unwrap_or_default();
    let largest =
        real.into_iter().filter(|o| o["kind"] == "Node").max_by_key(|o| o.to_string().len());
    largest.unwrap_or_else(|| {
        let images = (0..50).map(|i| json!({"names": [format!("registry.example/{i}@sha256:{:0>64}", i)], "sizeBytes": 1}));
        let annotations = (0..30).map(|i| (format!("example.com/note-{i}"), "x".repeat(60)));
        let extra = json!({"metadata": {"annotations": Value::from_iter(annotations)}, "status": {"images": Value::from_iter(images)}});
        merged(node("", &[]), extra)
    })
}

/// Every tenth is in the pool `infra`, and the others are in racks.
pub fn nodes(count: usize) -> Vec<Value> {
    let model = model_node();
    let nodes = (0..count).map(|index| {
        let labels = json!({
            "node-role.kubernetes.io/master": null,
            "node-role.kubernetes.io/worker": "",
            "node-role.kubernetes.io/infra": (index % 10 == 0).then_some(""),
            "rack": (index % 10).to_string(),
        });
        let metadata = json!({"name": format!("node-{index}"), "labels": labels, "uid": null, "resourceVersion": null});
        merged(model.clone(), json!({"metadata": metadata}))
    });
    nodes.collect()
}

fn pool_for_rack(rack: &str) -> Write {
    let mut canary = merged(pool("canary"), json!({"status": null}));
    canary["spec"]["nodeSelector"] = json!({"matchLabels": {"rack": rack}});
    Write::create(canary).under(json!({"lookups": true}))
}

pub async fn create(client: Client, nodes: &[Value]) {
    let api = &Api::<DynamicObject>::all_with(client, &resource_of(Kind::Node));
    let each = stream::iter(nodes).for_each_concurrent(8, |node| async move {
        api.create(&PostParams::default(), &serde_json::from_value(node.clone()).unwrap())
            .await
            .unwrap();
    });
    each.await;
}

pub fn run() {
    if !has_policy_server() {
        return;
    }
    let (cluster, runtime) = (Cluster::start(), tokio::runtime::Runtime::new().unwrap());
    let pools = ["master", "worker", "infra"].map(pool);
    pools.iter().for_each(|pool| cluster.store(pool));
    let (meter, mut stored) = (Meter::new(&artifact("policy.wasm")), 0);
    table(
        "A new pool, through policy-server",
        "nodes | KB each | write | median ms: list only / ours | against list only | guest memory, MiB",
    );
    for count in [500, 2000] {
        let nodes = nodes(count);
        runtime.block_on(create(runtime.block_on(cluster.client(ADMIN)), &nodes[stored..]));
        stored = count;
        let (folder, port) = (TempDir::new().unwrap(), free_port());
        let policies = [
            Served::new("ours", json!({"lookups": true})),
            annotated_baseline("lister", folder.path()),
        ];
        let _server =
            policy_server(&policies, port, None, Some(&cluster.kubeconfig()), folder.path());
        let calls = HostCalls::among([&nodes[..], &pools].concat());
        for (name, write, rules) in
            [("allowed", pool_for_rack("1"), ""), ("denied", pool_for_rack("0"), "pool-overlap")]
        {
            let body = write.review().to_string();
            let mut sides = [("/validate/lister", ""), ("/validate/ours", rules)]
                .map(|(path, rules)| (Connection::open(port, path, &body), rules, Vec::new()));
            // In turns, and the first round starts the watches.
            for _ in 0..=RUNS {
                for (connection, rules, millis) in &mut sides {
                    let start = Instant::now();
                    let answer = connection.post();
                    millis.push(start.elapsed().as_secs_f64() * 1000.0);
                    let answer: Value = serde_json::from_slice(&answer).unwrap();
                    assert_eq!(Outcome::of_response(&answer["response"]), Outcome::listed(rules));
                }
            }
            let [lister, ours] = sides.map(|(_, _, mut millis)| percentile(&mut millis[1..], 0.5));
            let memory = meter.cost_with(&write.payload(), calls.clone()).memory_bytes as f64
                / f64::from(1 << 20);
            let kilobytes = nodes[0].to_string().len() / 1000;
            println!(
                "| {count} | {kilobytes} | {name} | {lister:.1} / {ours:.1} | {:.2} | {memory:.1} |",
                ours / lister
            );
        }
    }
}
