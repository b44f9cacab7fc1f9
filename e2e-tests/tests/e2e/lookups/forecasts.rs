//! What `kubectl` shows of a reboot, behind the policies of `deploy/`.

use rstest::rstest;
use serde_json::json;
use statusguard_e2e::{Backend, Cluster, Deployment, Output, wait_until};
use statusguard_testkit::configs::{config, file, files};
use statusguard_testkit::fixtures::ADMIN;
use statusguard_testkit::{merged, needs, scenes};

use super::stage::Stage;

const HELD: &str = "denied the request: [change-reboots]";

fn dry_run(cluster: &Cluster, command: &str) -> Output {
    cluster.kubectl(command).by(ADMIN).arg("--dry-run=server").run()
}

#[rstest]
#[case::own_host(Backend::Host)]
#[needs("policy-server")]
#[case::policy_server(Backend::PolicyServer)]
#[tokio::test(flavor = "multi_thread")]
async fn a_dry_run_says_what_would_reboot(#[case] backend: Backend) {
    let (cluster, deployment) = (Cluster::start(), Deployment::render("deploy/openshift"));
    Stage::on(&cluster).await.set(&scenes::cluster_on("4.18.5")).await;
    let proxy = json!({"apiVersion": "config.openshift.io/v1", "kind": "Proxy", "metadata": {"name": "cluster"}, "spec": {}});
    cluster.kubectl("create").manifest(&proxy).succeed();
    let webhook = deployment.serve(&cluster, backend);
    deployment.register(&cluster, &webhook, json!({"timeoutSeconds": 30, "failurePolicy": "Fail"}));

    let output = dry_run(&cluster, "apply -f examples/chrony.yaml");
    assert!(output.succeeded);
    assert_eq!(
        output.stderr,
        "Warning: [change-reboots] This reboots 4 nodes of worker, 2 at a time, and 2 nodes of infra, \
         1 at a time, for /etc/chrony.conf. Pause the pools first to hold it back.\n"
    );
    for (command, cause) in [
        (
            r#"patch proxy cluster --type=merge -p {"spec":{"httpProxy":"http://proxy.example"}}"#,
            "proxy",
        ),
        ("label node worker-1 node-role.kubernetes.io/infra=", "1 node of infra, for /etc/tuning"),
        ("delete machineconfig 50-infra-tuning", "2 nodes of infra"),
    ] {
        let output = dry_run(&cluster, command);
        assert!(
            output.stderr.contains("[change-reboots]") && output.stderr.contains(cause),
            "{output:?}"
        );
    }
    assert_eq!(dry_run(&cluster, "label node worker-1 team=platform").stderr, "");
}

#[rstest]
#[case::own_host(Backend::Host)]
#[needs("policy-server")]
#[case::policy_server(Backend::PolicyServer)]
#[tokio::test(flavor = "multi_thread")]
async fn a_freeze_holds_a_write_until_it_is_approved(#[case] backend: Backend) {
    let (cluster, deployment) = (Cluster::start(), Deployment::render("deploy/overlays/freeze"));
    Stage::on(&cluster).await.set(&scenes::cluster_on("4.18.5")).await;
    let webhook = deployment.serve(&cluster, backend);
    deployment.register(&cluster, &webhook, json!({"timeoutSeconds": 30, "failurePolicy": "Fail"}));
    let chrony = config("60-chrony", "worker", files(json!([file("/etc/chrony.conf", "on")])));
    let apply = |manifest| cluster.kubectl("apply").by(ADMIN).manifest(manifest).run();

    let refused = apply(&chrony);
    assert!(refused.stderr.contains(HELD), "{refused:?}");
    let approved = merged(
        chrony.clone(),
        json!({"metadata": {"annotations": {"statusguard/approved": "CHG-1042"}}}),
    );
    let output = apply(&approved);
    assert!(output.succeeded && output.stderr.ends_with("It is approved.\n"), "{output:?}");
    wait_until("the audit log has the reason", || {
        let log = std::fs::read_to_string(cluster.audit_log()).unwrap();
        log.contains(r#"statusguard-lookups.kubewarden.admission/approved":"CHG-1042""#)
    });

    let delete = || cluster.kubectl("delete machineconfig 60-chrony").by(ADMIN).run();
    assert!(delete().stderr.contains(HELD));
    let annotate = cluster.kubectl("annotate machineconfig 60-chrony --overwrite").by(ADMIN);
    annotate.arg("statusguard/approved=delete: CHG-1043").succeed();
    assert!(delete().succeeded);
}
