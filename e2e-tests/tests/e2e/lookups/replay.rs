//! The scenes that have a finding, replayed with `kubectl` behind the policies of `deploy/`.

use std::collections::BTreeSet;

use rstest::rstest;
use serde_json::json;
use statusguard_e2e::{Backend, Cluster, Deployment, Kubectl, Output, wait_until};
use statusguard_testkit::cases::{FORECASTS, Outcome};
use statusguard_testkit::scenes::{self, Scene};
use statusguard_testkit::{merged, needs};

use super::stage::Stage;

fn write(cluster: &Cluster, stage: &Stage, scene: &Scene) -> Kubectl {
    let request = &scene.case.review["request"];
    let kubectl = match request["operation"].as_str().unwrap() {
        "CREATE" => cluster.kubectl("create").manifest(&stage.manifest(&request["object"])),
        "UPDATE" => cluster.kubectl("replace").manifest(&stage.manifest(&request["object"])),
        _ => {
            cluster.kubectl("delete --wait=false").manifest(&stage.manifest(&request["oldObject"]))
        }
    };
    kubectl.by(request["userInfo"]["username"].as_str().unwrap())
}

/// The first policy that denies ends the request, so only an allowed write shows every warning.
fn is_as_expected(output: &Output, expected: &Outcome) -> bool {
    let rules_after = |mark: &str| {
        let ids = output.stderr.split(mark).skip(1).filter_map(|rest| rest.split(']').next());
        BTreeSet::from_iter(ids.filter(|id| !FORECASTS.contains(id)).map(str::to_owned))
    };
    match expected.allowed {
        true => output.succeeded && rules_after("Warning: [") == expected.warn,
        false => !output.succeeded && rules_after("denied the request: [") == expected.deny,
    }
}

#[rstest]
#[case::own_host(Backend::Host)]
#[needs("policy-server")]
#[case::policy_server(Backend::PolicyServer)]
#[tokio::test(flavor = "multi_thread")]
async fn each_scene_with_a_finding_gets_it(#[case] backend: Backend) {
    let (cluster, deployment) =
        (Cluster::start(), Deployment::render("deploy/overlays/judge-controllers"));
    let webhook = deployment.serve(&cluster, backend);
    deployment.register(&cluster, &webhook, json!({"timeoutSeconds": 30, "failurePolicy": "Fail"}));
    let (mut stage, mut denied) = (Stage::on(&cluster).await, 0);
    for scene in scenes::of_openshift() {
        let (name, expected) = (&scene.case.name, &scene.case.expected);
        // The conditions keep that group from the webhook, so it gets no warning.
        if *expected == Outcome::listed("") || name.ends_with("with-break-glass") {
            continue;
        }
        stage.set(&scene.cluster).await;
        // policy-server's caches may still hold the last scene.
        wait_until(name, || {
            let output = write(&cluster, &stage, &scene).arg("--dry-run=server").run();
            // A service account's dry run is only warned of what rests on other objects.
            let is_warned = |rule: &String| output.stderr.contains(&format!("Warning: [{rule}]"));
            is_as_expected(&output, expected)
                || (!expected.allowed && expected.deny.iter().all(is_warned))
        });
        let output = write(&cluster, &stage, &scene).run();
        assert!(is_as_expected(&output, expected), "{name}: {output:?}");
        denied += usize::from(!output.succeeded);
    }
    assert!(denied >= 10, "{denied}");
}

#[rstest]
#[case::own_host(Backend::Host)]
#[needs("policy-server")]
#[case::policy_server(Backend::PolicyServer)]
#[tokio::test(flavor = "multi_thread")]
async fn a_write_passes_the_moment_after_its_remedy(#[case] backend: Backend) {
    let (cluster, deployment) = (Cluster::start(), Deployment::render("deploy/openshift"));
    let webhook = deployment.serve(&cluster, backend);
    deployment.register(&cluster, &webhook, json!({"timeoutSeconds": 30, "failurePolicy": "Fail"}));
    let (mut stage, scene) = (Stage::on(&cluster).await, scenes::named("pool-deleted-with-nodes"));
    stage.set(&scene.cluster).await;
    let follow = |rule: &str, write: &str, remedy: &str| {
        let denial = format!("denied the request: [{rule}]");
        wait_until(rule, || {
            cluster.shell(&format!("{write} --dry-run=server")).run().stderr.contains(&denial)
        });
        cluster.shell(&format!("{remedy}\n{write}")).succeed();
    };
    const ANNOTATION: &str = "machineconfiguration.openshift.io";

    let source =
        scene.cluster.iter().find(|object| object["metadata"]["name"] == "00-worker").unwrap();
    let config = merged(
        stage.manifest(source),
        json!({"metadata": {"name": "rendered-new", "labels": null}}),
    );
    follow(
        "config-missing",
        &format!(
            "kubectl annotate node worker-1 --overwrite {ANNOTATION}/desiredConfig=rendered-new"
        ),
        &format!("kubectl create --filename=- <<'END'\n{config}\nEND"),
    );

    let both = "kubectl label node infra-1 node-role.kubernetes.io/gpu=";
    follow("pool-overlap", both, "kubectl label node infra-1 node-role.kubernetes.io/infra-");

    follow(
        "pool-in-use",
        "kubectl delete machineconfigpool infra --wait=false",
        &format!(
            "kubectl label node infra-2 node-role.kubernetes.io/infra-
            kubectl annotate node infra-1 infra-2 --overwrite {ANNOTATION}/{{current,desired}}Config=rendered-new"
        ),
    );
}
