//! Every recorded case, sent again to a real API server with the policy behind it.

use std::collections::BTreeSet;

use http::Method;
use kube::Client;
use rstest::rstest;
use serde_json::{Value, json};
use statusguard_e2e::{Backend, Cluster, Served, Webhook};
use statusguard_testkit::cases::{self, Case, Outcome};
use statusguard_testkit::fixtures::{ADMIN, pool};
use statusguard_testkit::{merged, needs, read_yaml};

/// The API server's answer, in the form of a webhook's.
struct Answer {
    object: Value,
    outcome: Outcome,
}

async fn send(client: &Client, method: Method, path: &str, body: &Value) -> Answer {
    let request = http::Request::builder()
        .method(method)
        .uri(path)
        .header("content-type", "application/json");
    let request = request.body(body.to_string().into_bytes().into()).unwrap();
    let (head, body) = client.send(request).await.unwrap().into_parts();
    let object: Value = serde_json::from_slice(&body.collect_bytes().await.unwrap()).unwrap();
    let denial =
        object["message"].as_str().and_then(|text| text.split_once("denied the request: "));
    let warnings = head.headers.get_all("warning").iter().map(|header| header.to_str().unwrap());
    let warnings = Vec::from_iter(
        warnings
            .filter_map(|text| text.strip_prefix("299 - \""))
            .filter(|text| text.starts_with('[')),
    );
    let response = json!({"allowed": denial.is_none(), "status": {"message": denial.map(|(_, text)| text)}, "warnings": warnings});
    Answer { outcome: Outcome::of_response(&response), object }
}

fn collection(request: &Value) -> String {
    let [group, resource] =
        ["group", "resource"].map(|key| request["resource"][key].as_str().unwrap());
    let namespace = request["namespace"].as_str().map(|name| format!("namespaces/{name}/"));
    format!("/apis/{group}/v1/{}{resource}", namespace.unwrap_or_default())
}

/// Leaves the cluster with the request's `oldObject`, or with no object of that name.
async fn prepare(client: &Client, request: &Value, path: &str) -> Value {
    let leftover = send(client, Method::DELETE, path, &json!({})).await.object;
    if leftover["metadata"]["finalizers"].is_array() {
        send(
            client,
            Method::PUT,
            path,
            &merged(leftover, json!({"metadata": {"finalizers": null}})),
        )
        .await;
    }
    let old = &request["oldObject"];
    if old.is_null() {
        return Value::Null;
    }
    let manifest = merged(
        old.clone(),
        json!({"metadata": {"uid": null, "resourceVersion": null, "deletionTimestamp": null}}),
    );
    let mut stored = send(client, Method::POST, &collection(request), &manifest).await.object;
    if stored["status"] != old["status"] {
        stored["status"] = old["status"].clone();
        stored = send(client, Method::PUT, &format!("{path}/status"), &stored).await.object;
    }
    if old["metadata"]["deletionTimestamp"].is_string() {
        stored = send(client, Method::DELETE, path, &json!({})).await.object;
    }
    assert_eq!((&stored["spec"], &stored["status"]), (&old["spec"], &old["status"]), "{stored}");
    stored
}

/// The recorded object, with the fields that the server chose as it has chosen them now.
fn resent(request: &Value, stored: &Value) -> Value {
    let mut object = request["object"].clone();
    for key in ["uid", "resourceVersion", "creationTimestamp", "deletionTimestamp"] {
        let recorded = &request["object"]["metadata"][key];
        if recorded.is_string() && *recorded == request["oldObject"]["metadata"][key] {
            object["metadata"][key] = stored["metadata"][key].clone();
        }
    }
    object
}

async fn replay(cluster: &Cluster, case: &Case, policy: &str) -> Outcome {
    let request = &case.review["request"];
    let text = |pointer: &str| request.pointer(pointer).and_then(Value::as_str).unwrap_or_default();
    let path = format!("{}/{}", collection(request), text("/name"));
    let stored = prepare(&cluster.client(ADMIN).await, request, &path).await;

    let mut writer = cluster.config(text("/userInfo/username")).await;
    let groups: Vec<String> =
        serde_json::from_value(request["userInfo"]["groups"].clone()).unwrap();
    writer
        .auth_info
        .impersonate_groups
        .get_or_insert_default()
        .extend(groups.into_iter().chain([policy.to_owned()]));
    let (method, path, body) = match (text("/operation"), text("/subResource")) {
        ("CREATE", _) => (Method::POST, collection(request), request["object"].clone()),
        ("DELETE", _) => (Method::DELETE, path, json!({})),
        (_, "status") => (Method::PUT, format!("{path}/status"), resent(request, &stored)),
        _ => (Method::PUT, path, resent(request, &stored)),
    };
    let dry_run = if request["dryRun"] == true { "&dryRun=All" } else { "" };
    let path = format!("{path}?fieldManager={}{dry_run}", text("/options/fieldManager"));
    send(&writer.try_into().unwrap(), method, &path, &body).await.outcome
}

#[rstest]
#[case::own_host(Backend::Host)]
#[needs("policy-server")]
#[case::policy_server(Backend::PolicyServer)]
#[tokio::test(flavor = "multi_thread")]
async fn every_case_gets_its_exact_rule_sets(#[case] backend: Backend) {
    let (cluster, cases) = (Cluster::start(), cases::all());
    // Each set of settings is a policy, which judges the writers in the group of its own name.
    let settings =
        Vec::from_iter(BTreeSet::from_iter(cases.iter().map(|case| case.settings.to_string())));
    let policy_for = |text: &str| {
        format!("settings-{}", settings.iter().position(|known| known == text).unwrap())
    };
    let served = settings.iter().map(|text| Served::new(&policy_for(text), text.parse().unwrap()));
    let webhook = Webhook::serving(backend, served.collect(), None);
    for name in settings.iter().map(|text| policy_for(text)) {
        let condition = json!({"name": "own-group", "expression": format!("'{name}' in request.userInfo.groups")});
        let own =
            json!({"timeoutSeconds": 30, "failurePolicy": "Fail", "matchConditions": [condition]});
        let spec = merged(read_yaml("policy-metadata.yml").remove(0), own);
        cluster.configure_webhook(&webhook, &json!({"metadata": {"name": name}, "spec": spec}));
    }
    let last = format!("--as-group={}", policy_for(settings.last().unwrap()));
    let probe = merged(pool("probe"), json!({"metadata": {"resourceVersion": null}}));
    statusguard_e2e::wait_until("the webhooks are called", || {
        let create = cluster.kubectl("create --dry-run=server").by(ADMIN).arg(&last);
        create.manifest(&probe).run().stderr.contains("[status-on-create]")
    });

    for case in &cases {
        let outcome = replay(&cluster, case, &policy_for(&case.settings.to_string())).await;
        assert_eq!(outcome, case.expected, "{}", case.name);
    }
}
