//! Each rule's documented example is run as it is written, and must raise that rule.

use serde_json::{Value, json};
use statusguard::Rule;
use statusguard_e2e::{Backend, Cluster, Webhook};
use statusguard_testkit::configs::{config, ignition};
use statusguard_testkit::fixtures::{
    condition, daemon_report, kubevirt, node, operator, pool, release, rolling_pool, version,
};
use statusguard_testkit::merged;
use statusguard_testkit::registries::image_config;
use statusguard_testkit::sources::{kubelet_config, numbered, pool_selector};

use crate::lookups::stage::Stage;

/// So that no example changes what the next one finds.
const ONLY_DRY_RUNS: &str = r#"kubectl() { command kubectl "$@" --dry-run=server; }"#;

fn at(config: &str, node: Value) -> Value {
    merged(node, daemon_report(&[("currentConfig", config), ("desiredConfig", config)]))
}

fn rendered(name: &str, pool: &str) -> Value {
    let owner = json!({"apiVersion": "machineconfiguration.openshift.io/v1", "kind": "MachineConfigPool", "name": pool, "uid": pool});
    let metadata = json!({"labels": null, "ownerReferences": [owner]});
    merged(config(name, "", ignition(json!({}))), json!({"metadata": metadata}))
}

/// Mid-update, with a degraded pool, a failing version and an update that is not recommended.
fn the_cluster_of_the_examples() -> Vec<Value> {
    let named = |pool: Value| {
        let uid = pool["metadata"]["name"].clone();
        merged(pool, json!({"metadata": {"uid": uid}}))
    };
    let target = |name: &str| json!({"configuration": {"name": name}});
    let conditions = [("Failing", "True"), ("Upgradeable", "False")]
        .map(|(type_, status)| condition(type_, status));
    let risk = json!({"name": "SlowDisks", "message": "Slow", "url": "https://example.com", "matchingRules": [{"type": "Always"}]});
    let troubled = json!({
        "spec": {"desiredUpdate": release("4.18.5")},
        "status": {
            "conditions": conditions,
            "desired": {"channels": ["stable-4.19"]},
            "conditionalUpdates": [{"release": release("4.18.11"), "risks": [risk]}],
        },
    });
    let labels = pool_selector("worker")["matchLabels"].take();
    vec![
        named(merged(pool("master"), json!({"status": {"machineCount": 3}}))),
        named(merged(
            rolling_pool(),
            json!({"metadata": {"labels": labels}, "spec": target("rendered-worker-new"), "status": target("rendered-worker-old")}),
        )),
        named(merged(pool("infra"), json!({"spec": target("rendered-infra")}))),
        named(merged(
            pool("gpu"),
            json!({"status": {"conditions": [condition("Degraded", "True")]}}),
        )),
        config("00-worker", "worker", ignition(json!({}))),
        rendered("rendered-worker-old", "worker"),
        rendered("rendered-worker-new", "worker"),
        rendered("rendered-infra", "infra"),
        node("master-1", &["master"]),
        at("rendered-worker-old", node("worker-1", &["worker"])),
        at("rendered-infra", node("infra-1", &["worker", "infra"])),
        merged(version(), troubled),
        numbered(kubelet_config("pods", "worker", json!({"maxPods": 500})), ""),
        image_config(json!({})),
        json!({"apiVersion": "config.openshift.io/v1", "kind": "FeatureGate", "metadata": {"name": "cluster"}, "spec": {}}),
    ]
}

#[tokio::test(flavor = "multi_thread")]
async fn every_rules_example_raises_it() {
    let cluster = Cluster::start();
    Stage::on(&cluster).await.set(&the_cluster_of_the_examples()).await;
    cluster.store(&merged(operator(), json!({"metadata": {"name": "etcd"}})));
    cluster.store(&kubevirt("VirtualMachineInstance"));
    cluster
        .kubectl("create clusterrolebinding backup --clusterrole=cluster-admin --user=backup")
        .succeed();
    let settings = json!({
        "lookups": true,
        "rules": {"pool-configuration-unset": "deny"},
        "statusWriters": [{"user": "backup"}],
    });
    let webhook = Webhook::start_in(&cluster, Backend::Host, settings);
    cluster.register(&webhook);

    let silent = Rule::ALL.iter().filter_map(|rule| {
        let output = cluster.shell(&format!("{ONLY_DRY_RUNS}\n{}", rule.info().example)).run();
        let printed = format!("{}{}", output.stdout, output.stderr);
        (!printed.contains(&format!("[{rule}]"))).then(|| format!("{rule}: {printed}"))
    });
    assert_eq!(Vec::from_iter(silent), [""; 0]);
}
