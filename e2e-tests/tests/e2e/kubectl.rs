//! `kubectl` against a real API server, with and without the policy.

use rstest::rstest;
use serde_json::{Value, json};
use statusguard_e2e::{Backend, Cluster, Kubectl, Webhook};
use statusguard_testkit::fixtures::{ADMIN, pool, release, version};
use statusguard_testkit::{merged, needs};

/// A harmful write, and what the API server alone makes of it.
struct Harm {
    rule: &'static str,
    object: Value,
    write: fn(&Cluster) -> Kubectl,
    /// A field, and its stored value after the unguarded write.
    unguarded: (&'static str, Value),
}

fn forged_status(cluster: &Cluster) -> Kubectl {
    cluster
        .kubectl("patch mcp worker --subresource=status")
        .merge(json!({"status": {"degradedMachineCount": 1}}))
}

fn status_on_main(cluster: &Cluster) -> Kubectl {
    cluster.kubectl("patch mcp worker").merge(json!({"status": {"readyMachineCount": 2}}))
}

fn harms() -> [Harm; 5] {
    [
        Harm {
            rule: "status-via-main",
            object: pool("worker"),
            write: status_on_main,
            unguarded: ("/status/readyMachineCount", json!(6)),
        },
        Harm {
            rule: "spec-via-status",
            object: pool("worker"),
            write: |cluster| {
                cluster
                    .kubectl("patch mcp worker --subresource=status")
                    .merge(json!({"spec": {"paused": true}}))
            },
            unguarded: ("/spec/paused", json!(false)),
        },
        Harm {
            rule: "pool-configuration-empty",
            object: pool("worker"),
            write: |cluster| {
                let original = json!({"metadata": {"resourceVersion": null}, "spec": {"configuration": null}, "status": null});
                cluster.kubectl("replace").manifest(&merged(pool("worker"), original))
            },
            unguarded: ("/spec/configuration", Value::Null),
        },
        Harm {
            rule: "status-writer",
            object: pool("worker"),
            write: forged_status,
            unguarded: ("/status/degradedMachineCount", json!(1)),
        },
        Harm {
            rule: "update-downgrade",
            object: version(),
            write: |cluster| {
                let update = merged(release("4.17.20"), json!({"force": true}));
                cluster
                    .kubectl("patch clusterversion version")
                    .merge(json!({"spec": {"desiredUpdate": update}}))
            },
            unguarded: ("/spec/desiredUpdate/version", json!("4.17.20")),
        },
    ]
}

const GARBAGE_COLLECTOR: &str = "system:serviceaccount:kube-system:generic-garbage-collector";

fn store_anew(cluster: &Cluster, object: &Value) {
    cluster.kubectl("delete --ignore-not-found").by(GARBAGE_COLLECTOR).manifest(object).succeed();
    cluster.store(object);
}

#[rstest]
#[case::own_host(Backend::Host)]
#[needs("policy-server")]
#[case::policy_server(Backend::PolicyServer)]
fn harmful_writes_go_through_without_the_policy_and_are_refused_with_it(#[case] backend: Backend) {
    let cluster = Cluster::start();
    for Harm { rule, object, write, unguarded: (field, value) } in harms() {
        store_anew(&cluster, &object);
        write(&cluster).succeed();
        assert_eq!(
            cluster.stored(&object).pointer(field).unwrap_or(&Value::Null),
            &value,
            "{rule}"
        );
    }

    let webhook = Webhook::start(backend, json!({}));
    cluster.register(&webhook);
    for Harm { rule, object, write, .. } in harms() {
        store_anew(&cluster, &object);
        let before = cluster.stored(&object);
        let refusal = write(&cluster).run();
        assert!(
            !refusal.succeeded
                && refusal.stderr.contains(&format!("denied the request: [{rule}] ")),
            "{refusal:?}"
        );
        assert_eq!(cluster.stored(&object), before, "{rule}");
    }
}

#[rstest]
#[case::own_host(Backend::Host)]
#[needs("policy-server")]
#[case::policy_server(Backend::PolicyServer)]
fn the_policy_stays_out_of_the_way(#[case] backend: Backend) {
    let (cluster, mut webhook) = (Cluster::start(), Webhook::start(backend, json!({})));
    cluster.register(&webhook);
    cluster.store(&pool("worker"));
    let first_copy = cluster.stored(&pool("worker"));

    let warned =
        cluster.kubectl("patch mcp worker").merge(json!({"spec": {"maxUnavailable": 0}})).succeed();
    assert!(warned.stderr.starts_with("Warning: [pool-max-unavailable-zero] "), "{warned:?}");

    let stale = merged(first_copy, json!({"status": {"readyMachineCount": 2}}));
    let conflict = cluster.kubectl("replace").manifest(&stale).run();
    assert!(conflict.stderr.starts_with("Error from server (Conflict)"), "{conflict:?}");

    let excused =
        forged_status(&cluster).by(ADMIN).arg("--as-group=statusguard-break-glass").succeed();
    assert!(excused.stderr.starts_with("Warning: [status-writer] "), "{excused:?}");
    assert_eq!(cluster.stored(&pool("worker"))["status"]["degradedMachineCount"], 1);

    assert!(!status_on_main(&cluster).run().succeeded);
    webhook.kill();
    status_on_main(&cluster).succeed();
    let paused =
        cluster.kubectl("patch mcp worker").merge(json!({"spec": {"paused": true}})).json();
    assert_eq!(paused["spec"]["paused"], true);
}
