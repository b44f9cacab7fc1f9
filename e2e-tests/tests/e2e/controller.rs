//! The example controller rolls a pool, with the policy enforced on it. The test plays the daemons.

#[path = "../../../crates/kube/examples/pool_controller/controller.rs"]
mod example;

use std::time::Duration;

use futures::{StreamExt, TryStreamExt};
use k8s_openapi::api::core::v1::Node;
use kube::api::{Patch, WatchEvent};
use kube::{Api, Client};
use serde_json::{Value, from_value, json};
use statusguard::pool::{Configuration, MachineConfigPool, NodeState};
use statusguard_e2e::{Backend, Cluster, Webhook};
use statusguard_testkit::fixtures::{ADMIN, controller_of, daemon_report, node, pool};
use statusguard_testkit::merged;

const NODES: i64 = 5;
const LIMIT: usize = 2;

/// Each node that is told to update drains, and then comes back at the new configuration.
async fn play_daemons(client: Client, most_down: &mut usize) {
    let api = Api::<Node>::all(client);
    let patch = async |node: NodeState<'_>, report: Value, cordoned: bool| {
        let patch = merged(report, json!({"spec": {"unschedulable": cordoned}}));
        api.patch(node.name(), &Default::default(), &Patch::Merge(patch)).await.unwrap();
    };
    loop {
        tokio::time::sleep(Duration::from_millis(200)).await;
        let nodes = api.list(&Default::default()).await.unwrap();
        let told: Vec<_> = nodes
            .iter()
            .map(NodeState::of)
            .filter(|n| n.current_config() != n.desired_config())
            .collect();
        *most_down = told.len().max(*most_down);
        for node in told {
            if node.is_healthy() {
                patch(node, daemon_report(&[("state", "Working")]), true).await;
            } else {
                patch(
                    node,
                    daemon_report(&[("state", "Done"), ("currentConfig", node.desired_config())]),
                    false,
                )
                .await;
            }
        }
    }
}

/// Every stored version of the pool after `since`, up to the one that has reached the target.
async fn watch_until_reached(api: &Api<MachineConfigPool>, since: &str) -> Vec<MachineConfigPool> {
    let (mut events, mut seen) =
        (api.watch(&Default::default(), since).await.unwrap().boxed(), Vec::new());
    while let Some(event) = events.try_next().await.unwrap() {
        let WatchEvent::Modified(pool) = event else { continue };
        let has_reached = pool.status.as_ref().unwrap().configuration == pool.spec.configuration;
        seen.push(pool);
        if has_reached {
            break;
        }
    }
    seen
}

#[tokio::test]
async fn a_pool_rolls_to_a_new_configuration() {
    let (cluster, webhook) =
        (Cluster::start(), Webhook::start(Backend::Host, json!({"enforceOnControllers": true})));
    cluster.register(&webhook);
    cluster.store(&merged(pool("worker"), json!({"spec": {"maxUnavailable": LIMIT}})));
    let (admin, client) =
        (cluster.client(ADMIN).await, cluster.client(controller_of("MachineConfigPool")).await);
    for index in 0..NODES {
        let node: Node = from_value(node(&format!("node-{index}"), &["worker"])).unwrap();
        Api::all(admin.clone()).create(&Default::default(), &node).await.unwrap();
    }
    let api = Api::<MachineConfigPool>::all(client.clone());
    let rendered = Configuration::new("rendered-b", ["00-base", "99-new"]);
    let retargeted = api.get("worker").await.unwrap().retargeted(&rendered).unwrap();
    let since = api
        .replace("worker", &Default::default(), &retargeted)
        .await
        .unwrap()
        .metadata
        .resource_version
        .unwrap();

    let mut most_down = 0;
    let seen = tokio::select! {
        () = example::run(client, |error| panic!("the controller failed: {error:?}")) => unreachable!(),
        () = play_daemons(admin, &mut most_down) => unreachable!(),
        () = tokio::time::sleep(Duration::from_secs(120)) => panic!("the rollout did not end"),
        seen = watch_until_reached(&api, &since) => seen,
    };

    let statuses: Vec<_> = seen.into_iter().map(|pool| pool.status.unwrap()).collect();
    let (last, earlier) = statuses.split_last().unwrap();
    assert_eq!(
        (&last.configuration, last.counts.ready, last.conditions.is_true("Updated")),
        (&rendered, NODES, true)
    );
    assert!(
        earlier
            .iter()
            .all(|status| status.configuration.name == "rendered-a" && status.counts.ready < NODES)
    );
    assert!(earlier.iter().any(|status| status.counts.updated > 0));
    assert_eq!(most_down, LIMIT);
    let audit = std::fs::read_to_string(cluster.audit_log()).unwrap();
    let mut own_writes =
        audit.lines().filter(|line| line.contains("machineconfigpools/worker/status"));
    assert!(own_writes.clone().count() >= statuses.len());
    assert!(
        own_writes
            .all(|line| !line.contains("kubewarden.admission/") && !line.contains("failed-open"))
    );
}
