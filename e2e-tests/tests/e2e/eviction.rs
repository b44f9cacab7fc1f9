//! Holds `drain-budget` to the API server's answer to a dry-run eviction.

use std::collections::BTreeSet;

use kube::Client;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;
use serde_json::{Value, json};
use statusguard_e2e::Cluster;
use statusguard_testkit::fixtures::{ADMIN, version};
use statusguard_testkit::merged;
use statusguard_testkit::preflight::{budget, pod};

const NAMESPACES: usize = 120;

/// A merge patch for the usual pod.
fn any_pod() -> impl Strategy<Value = Value> {
    let labels = (select(vec![json!("db"), json!("web"), Value::Null]), any::<bool>());
    let phase = select(vec![
        "Running",
        "Running",
        "Running",
        "Running",
        "Pending",
        "Succeeded",
        "Failed",
        "Unknown",
    ]);
    let ready = select(vec!["True", "True", "False", "Unknown"]);
    (labels, phase, ready, prop::bool::weighted(0.1)).prop_map(|((app, has_tier), phase, ready, is_leaving)| {
        json!({
            "metadata": {"labels": {"app": app, "tier": has_tier.then_some(""), "leaving": is_leaving.then_some("yes")}},
            "status": {"phase": phase, "conditions": [{"type": "Ready", "status": ready}]},
        })
    })
}

/// A merge patch for the usual budget.
fn any_budget() -> impl Strategy<Value = Value> {
    let set = |key, operator, values: &[&str]| json!({"matchLabels": null, "matchExpressions": [{"key": key, "operator": operator, "values": values}]});
    let selector = select(vec![
        Value::Null,
        json!({"matchLabels": null}),
        json!({"matchLabels": {"app": "db"}}),
        json!({"matchLabels": {"app": "web", "tier": ""}}),
        set("app", "In", &["db", "web", "db"]),
        set("app", "NotIn", &["db"]),
        set("tier", "Exists", &[]),
        set("app", "DoesNotExist", &[]),
    ]);
    let policy = select(vec![None, Some("IfHealthyBudget"), Some("AlwaysAllow")]);
    let counts = (0..3, 0..3, select(vec![0, 0, 1]), prop::bool::weighted(0.9));
    (selector, policy, counts).prop_map(|(selector, policy, (healthy, needed, allowed, is_seen))| {
        json!({
            "spec": {"selector": selector, "unhealthyPodEvictionPolicy": policy},
            "status": {"currentHealthy": healthy, "desiredHealthy": needed, "disruptionsAllowed": allowed,
                "observedGeneration": i32::from(is_seen)},
        })
    })
}

pub async fn send(client: &Client, method: &str, path: &str, body: &Value) -> kube::Result<Value> {
    let request = http::Request::builder()
        .method(method)
        .uri(path)
        .header("content-type", "application/json");
    client.request(request.body(body.to_string().into()).unwrap()).await
}

/// Returns the object's path.
async fn store(client: &Client, collection: &str, object: Value) -> String {
    let mut created = send(client, "POST", collection, &object).await.unwrap();
    created["status"] = merged(created["status"].take(), object["status"].clone());
    let path = format!("{collection}/{}", object["metadata"]["name"].as_str().unwrap());
    send(client, "PUT", &format!("{path}/status"), &created).await.unwrap();
    path
}

async fn is_refused(client: &Client, pod_path: &str, name: &str) -> bool {
    let eviction =
        json!({"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": name}});
    match send(client, "POST", &format!("{pod_path}/eviction?dryRun=All"), &eviction).await {
        Ok(_) => false,
        Err(kube::Error::Api(status)) if status.code == 429 => true,
        Err(kube::Error::Api(status)) if status.message.contains("more than one") => true,
        Err(error) => panic!("{pod_path}: {error}"),
    }
}

fn blocked_pods(cluster: &Cluster, script: &str) -> BTreeSet<String> {
    let output = cluster.shell(script).run();
    let report: Value = serde_json::from_str(&output.stdout).expect(&output.stderr);
    let findings = report["findings"].as_array().unwrap().iter();
    let pods = findings.flat_map(|found| {
        assert_eq!([&found["rule"], &found["level"]], ["drain-budget", "deny"]);
        let namespace = found["namespace"].as_str().unwrap();
        let names = found["affected"].as_array().unwrap().iter();
        names.map(move |name| format!("{namespace}/{}", name.as_str().unwrap()))
    });
    pods.collect()
}

#[tokio::test(flavor = "multi_thread")]
async fn preflight_names_exactly_the_pods_that_the_server_will_not_evict() {
    let cluster = Cluster::start();
    cluster.store(&version());
    let mut config = cluster.config(ADMIN).await;
    // A refusal is a 429, which the client would otherwise try again.
    config.default_retry = false;
    let client = Client::try_from(config).unwrap();
    let contents =
        (prop::collection::vec(any_pod(), 5), prop::collection::vec(any_budget(), 1..=2));
    let (mut random, mut refused) = (TestRunner::deterministic(), BTreeSet::new());
    for namespace in (0..NAMESPACES).map(|n| format!("n{n}")) {
        let (pods, budgets) = contents.new_tree(&mut random).unwrap().current();
        let named = |name: &str| json!({"metadata": {"name": name}});
        let core = format!("/api/v1/namespaces/{namespace}");
        send(&client, "POST", "/api/v1/namespaces", &named(&namespace)).await.unwrap();
        send(&client, "POST", &format!("{core}/serviceaccounts"), &named("default")).await.unwrap();
        for (n, patch) in budgets.into_iter().enumerate() {
            let collection = format!("/apis/policy/v1/namespaces/{namespace}/poddisruptionbudgets");
            store(&client, &collection, merged(budget(&namespace, &format!("b{n}"), 0), patch))
                .await;
        }
        for (n, patch) in pods.into_iter().enumerate() {
            let (name, is_leaving) =
                (format!("p{n}"), patch["metadata"]["labels"]["leaving"] == "yes");
            let path =
                store(&client, &format!("{core}/pods"), merged(pod(&namespace, &name), patch))
                    .await;
            if is_leaving && is_refused(&client, &path, &name).await {
                // With no kubelet to confirm it, the pod stays with a deletionTimestamp.
                send(&client, "DELETE", &path, &json!({})).await.unwrap();
            }
            if is_refused(&client, &path, &name).await {
                refused.insert(format!("{namespace}/{name}"));
            }
        }
    }
    println!("the server refused {} of {} pods", refused.len(), NAMESPACES * 5);
    assert!((NAMESPACES / 2..NAMESPACES * 3).contains(&refused.len()));
    let dumped =
        "kubectl get clusterversion,pdb,pods -A -o yaml | statusguard preflight - --format=json";
    assert_eq!(blocked_pods(&cluster, dumped), refused);
    let live = r#"statusguard preflight --live --kubeconfig "$KUBECONFIG" --format=json"#;
    assert_eq!(blocked_pods(&cluster, live), refused);
}
