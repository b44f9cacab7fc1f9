//! The kinds that generate configs, behind `deploy/` and a real API server.

use serde_json::{Value, json};
use statusguard_e2e::{Backend, Cluster, Deployment, Output, Webhook};
use statusguard_testkit::fixtures::{ADMIN, pool, version};
use statusguard_testkit::merged;
use statusguard_testkit::registries::{
    closed_entry, digest_set, entry, image_config, legacy_set, tag_set,
};
use statusguard_testkit::sources::{kubelet_config, runtime_config};

use crate::deploy::{behind_a_dead_webhook, reached};

const SOURCE: &str = "apps.example/team";
const MIRROR: &str = "mirror.example/team";
const WORKERS: &str = "pools.operator.machineconfiguration.openshift.io/worker";

/// For each kind: a sound object, a harmful one that the API server would store, and its rule.
fn one_of_each_kind() -> [(Value, Value, &'static str); 6] {
    let kubelet = |settings| kubelet_config("a", "worker", settings);
    let runtime = |limit: u32| runtime_config("a", "worker", json!({"pidsLimit": limit}));
    let searching =
        |registry| image_config(json!({"containerRuntimeSearchRegistries": [registry]}));
    [
        (
            kubelet(json!({"maxPods": 300})),
            kubelet(json!({"imageGCHighThresholdPercent": 75})),
            "kubelet-config-fatal",
        ),
        (runtime(2048), runtime(10), "runtime-config-invalid"),
        (
            digest_set("a", [entry(SOURCE, &[MIRROR])]),
            digest_set("a", [closed_entry(SOURCE, &[SOURCE])]),
            "registry-config-invalid",
        ),
        (
            tag_set("a", [entry(SOURCE, &[MIRROR])]),
            tag_set("a", [closed_entry(SOURCE, &[MIRROR])]),
            "registry-mirror-conflict",
        ),
        // Only the policy with lookups knows that this release checks the form.
        (
            legacy_set("a", [entry(SOURCE, &[MIRROR])]),
            legacy_set("a", [entry(SOURCE, &["mirror.example/team:latest"])]),
            "registry-config-invalid",
        ),
        (searching("apps.example"), searching(SOURCE), "registry-config-invalid"),
    ]
}

fn guarded_cluster() -> (Cluster, Webhook) {
    let (cluster, deployment) = (Cluster::start(), Deployment::render("deploy/openshift"));
    cluster.store(&merged(pool("worker"), json!({"metadata": {"labels": {WORKERS: ""}}})));
    cluster.store(&version());
    let webhook = deployment.serve(&cluster, Backend::Host);
    deployment.register(&cluster, &webhook, json!({"timeoutSeconds": 30, "failurePolicy": "Fail"}));
    (cluster, webhook)
}

fn create(cluster: &Cluster, object: &Value) -> Output {
    cluster.kubectl("create").by(ADMIN).manifest(object).run()
}

#[test]
fn one_of_each_kind_is_denied_and_its_sound_twin_is_stored() {
    let (cluster, _webhook) = guarded_cluster();
    for (sound, harmful, rule) in one_of_each_kind() {
        let denial = create(&cluster, &harmful);
        assert!(denial.stderr.contains(&format!("denied the request: [{rule}]")), "{denial:?}");
        let in_an_emergency = cluster.kubectl("create --dry-run=server").by(ADMIN);
        in_an_emergency.arg("--as-group=statusguard-break-glass").manifest(&harmful).succeed();
        let stored = create(&cluster, &sound);
        let is_forecast = |line: &str| line.starts_with("Warning: [change-");
        assert!(stored.succeeded && stored.stderr.lines().all(is_forecast), "{stored:?}");
    }
}

#[test]
fn a_missing_crd_or_permission_only_warns() {
    let (cluster, _webhook) = guarded_cluster();
    let assert_warns = |object: &Value, resource: &str| {
        let output =
            cluster.kubectl("create --dry-run=server").by(ADMIN).manifest(object).succeed();
        assert!(output.stderr.contains(&format!("list and watch on {resource}")), "{output:?}");
    };
    cluster.kubectl("delete crd imagecontentsourcepolicies.operator.openshift.io").succeed();
    let open = digest_set("a", [entry(SOURCE, &[MIRROR])]);
    assert_warns(&open, "imagecontentsourcepolicies");

    assert!(create(&cluster, &open).succeeded);
    let conflicting = tag_set("a", [closed_entry(SOURCE, &[MIRROR])]);
    let try_it =
        || cluster.kubectl("create --dry-run=server").by(ADMIN).manifest(&conflicting).run();
    assert!(!try_it().succeeded);
    cluster.kubectl("delete clusterrolebinding statusguard-lookups").succeed();
    statusguard_e2e::wait_until("the permission is gone", || try_it().succeeded);
    assert_warns(&conflicting, "imagedigestmirrorsets");
}

#[test]
fn controllers_reach_no_webhook_and_only_a_new_spec_or_a_deletion_is_looked_up() {
    let (cluster, objects) = (Cluster::start(), one_of_each_kind());
    for (sound, ..) in &objects {
        cluster.kubectl("create").manifest(sound).succeed();
    }
    behind_a_dead_webhook(&cluster, "deploy");
    for (sound, harmful, _) in &objects {
        let policy = |command: &str, object: &Value, user: &str| {
            reached(cluster.kubectl(command).by(user).manifest(object))
        };
        assert_eq!(policy("replace", harmful, ADMIN).as_deref(), Some("lookups"), "{sound}");
        let annotated = merged(sound.clone(), json!({"metadata": {"annotations": {"a": "b"}}}));
        assert_eq!(policy("replace", &annotated, ADMIN).as_deref(), Some("openshift"), "{sound}");
        assert_eq!(policy("delete", sound, ADMIN).as_deref(), Some("lookups"), "{sound}");
        for operator in [
            "machine-config-operator:machine-config-controller",
            "cluster-node-tuning-operator:cluster-node-tuning-operator",
            "compliance:compliance-operator",
        ] {
            let account = format!("system:serviceaccount:openshift-{operator}");
            assert_eq!(policy("replace", harmful, &account), None, "{sound} by {account}");
        }
    }
}
