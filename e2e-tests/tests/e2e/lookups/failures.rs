//! A lookup that fails is never a denial, and never costs the other rules their answer.

use std::time::Duration;

use rstest::rstest;
use serde_json::{Value, json};
use statusguard_e2e::{Backend, Cluster, Deployment, Served, Webhook};
use statusguard_testkit::cases::Outcome;
use statusguard_testkit::{merged, needs, scenes};

use super::stage::Stage;

const WEBHOOK_TIMEOUT: Duration = Duration::from_secs(2);
/// A busy machine can miss the timeout now and then. A lookup that hangs misses it every time.
const TRIES: usize = 10;

/// A pool that overlaps another, with or without a fault that the request alone shows.
async fn answer(webhook: &Webhook, spec: Value) -> Value {
    let review = scenes::named("pool-created-over-infra").case.review;
    let review = merged(review, json!({"request": {"object": {"spec": spec}}}));
    for _ in 0..TRIES {
        if let Ok(response) = tokio::time::timeout(WEBHOOK_TIMEOUT, webhook.ask("", &review)).await
        {
            return response;
        }
    }
    panic!("no answer within the webhook's timeout");
}

async fn assert_only_warns(webhook: &Webhook, resource: &str) {
    let response = answer(webhook, json!({})).await;
    assert_eq!(Outcome::of_response(&response), Outcome::listed("~unreadable"), "{response}");
    let [warning] = &response["warnings"].as_array().unwrap()[..] else { panic!("{response}") };
    assert!(
        warning.as_str().unwrap().contains(&format!("get, list and watch on {resource}")),
        "{warning}"
    );

    let response = answer(webhook, json!({"maxUnavailable": "3"})).await;
    assert_eq!(
        Outcome::of_response(&response),
        Outcome::listed("pool-max-unavailable-invalid ~unreadable")
    );
}

#[rstest]
#[case::own_host(Backend::Host)]
#[needs("policy-server")]
#[case::policy_server(Backend::PolicyServer)]
#[tokio::test(flavor = "multi_thread")]
async fn each_failure_is_one_warning(#[case] backend: Backend) {
    let mut cluster = Cluster::start();
    Stage::on(&cluster).await.set(&scenes::named("pool-created-over-infra").cluster).await;
    drop(Deployment::render("deploy/openshift").serve(&cluster, Backend::Host));
    let permitted = cluster.kubeconfig_of("kubewarden", "statusguard");
    let policy = || Served::new("statusguard", json!({"lookups": true}));
    let serve = |policy, kubeconfig| Webhook::serving(backend, vec![policy], Some(kubeconfig));

    let working = serve(policy(), &permitted);
    assert_eq!(
        Outcome::of_response(&answer(&working, json!({})).await),
        Outcome::listed("pool-overlap")
    );

    cluster.kubectl("create serviceaccount powerless").succeed();
    let powerless = cluster.kubeconfig_of("default", "powerless");
    assert_only_warns(&serve(policy(), &powerless), "machineconfigpools").await;

    let pools = json!([{"apiVersion": "machineconfiguration.openshift.io/v1", "kind": "MachineConfigPool"}]);
    assert_only_warns(&serve(Served { readable_kinds: pools, ..policy() }, &permitted), "nodes")
        .await;

    cluster.kubectl("delete crd machineconfigpools.machineconfiguration.openshift.io").succeed();
    let never_saw_the_crd = serve(policy(), &permitted);
    assert_only_warns(&never_saw_the_crd, "machineconfigpools").await;

    cluster.stop_api_server();
    assert_only_warns(&never_saw_the_crd, "machineconfigpools").await;
    assert_only_warns(&working, "").await;
}
