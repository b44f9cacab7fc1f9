//! Writes that only warn, or pass, beside their neighbours that are still denied.

use rstest::rstest;
use serde_json::{Value, json};
use statusguard_core::lookup::Outage;
use statusguard_testkit::configs::{config, ignition};
use statusguard_testkit::fixtures::{ADMIN, GITOPS, daemon_report};
use statusguard_testkit::{Write, merged, scenes};

use crate::cluster::FakeCluster;

const DENIED: &str = "config-irreconcilable";
const WARNED: &str = "~config-irreconcilable";
const SANDBOXED: &str = "system:serviceaccount:openshift-sandboxed-containers-operator:default";

fn on(release: &str) -> FakeCluster {
    FakeCluster::of(scenes::cluster_on(release))
}

fn disk() -> Value {
    ignition(json!({"storage": {"disks": [{"device": "/dev/sdc"}]}}))
}

/// `infra` has rendered a disk, which none of its nodes has.
fn with_a_mistaken_target(release: &str) -> (FakeCluster, Write) {
    let mistake = config("60-disk", "infra", disk());
    let cluster = on("4.14.1").after(&Write::create(mistake.clone())).rendered();
    let annotations = json!({"machineconfiguration.openshift.io/release-image-version": release});
    let target = cluster.target_of("infra");
    (
        cluster.patched(&target, json!({"metadata": {"annotations": annotations}})),
        Write::delete(mistake),
    )
}

#[rstest]
#[case("4.14.1", "")]
#[case("4.15.3", "")]
#[case("", "")]
#[case::where_the_controller_compares_with_the_target("4.16.0", WARNED)]
fn a_change_that_no_node_runs_can_be_backed_out(#[case] release: &str, #[case] rules: &str) {
    let (cluster, deletion) = with_a_mistaken_target(release);
    cluster.assert_finds(deletion, rules);
}

#[test]
fn a_change_that_one_node_runs_cannot_be_backed_out() {
    let (cluster, deletion) = with_a_mistaken_target("4.14.1");
    let installed = daemon_report(&[("currentConfig", &cluster.target_of("infra"))]);
    cluster.patched("infra-2", installed).assert_finds(deletion, DENIED);
}

#[test]
fn without_the_nodes_the_pools_status_says_what_they_run() {
    let (mut cluster, deletion) = with_a_mistaken_target("4.14.1");
    cluster.outage = Some(("Node", Outage::NotCollected));
    cluster.assert_finds(deletion, "");
    cluster.assert_finds(Write::create(config("70-fips", "infra", json!({"fips": true}))), DENIED);
}

#[rstest]
#[case::empty("gpu", WARNED)]
#[case::with_nodes("infra", DENIED)]
#[case::one_of_each("worker", DENIED)]
fn only_a_pool_with_nodes_can_be_harmed(#[case] role: &str, #[case] rules: &str) {
    let cluster = on("4.18.5");
    cluster.assert_finds(Write::create(config("60-disk", role, disk())), rules);
    let target = cluster.object(&cluster.target_of(role));
    cluster.assert_finds(Write::patch(target, json!({"spec": disk()})), rules);
}

#[test]
fn a_pool_that_has_not_counted_its_nodes_is_not_taken_for_empty() {
    let cluster = on("4.18.5").patched("gpu", json!({"status": null}));
    cluster.assert_finds(Write::create(config("60-disk", "gpu", disk())), DENIED);
}

#[test]
fn before_4_16_an_edited_target_is_simply_put_back() {
    let cluster = on("4.15.3");
    let edit = Write::patch(cluster.object(&cluster.target_of("infra")), json!({"spec": disk()}));
    cluster.assert_finds(edit, "~config-regenerated");
}

#[rstest]
#[case::a_disk(disk(), WARNED)]
#[case::fips(json!({"fips": true}), WARNED)]
#[case::kernel_arguments(json!({"kernelArguments": ["nosmt"]}), "")]
fn a_node_is_warned_of_a_pool_that_it_cannot_follow(#[case] spec: Value, #[case] rules: &str) {
    let cluster = on("4.18.5");
    let target = cluster.target_of("gpu");
    let cluster = cluster.patched(&target, json!({"spec": spec}));
    let label = json!({"metadata": {"labels": {"node-role.kubernetes.io/gpu": ""}}});
    let joins = Write::patch(cluster.object("worker-1"), label);
    cluster.assert_finds(joins.clone(), rules);
    let labels = json!({"node-role.kubernetes.io/gpu": null, "pick": "me"});
    let selects = Write::patch(
        cluster.object("gpu"),
        json!({"spec": {"nodeSelector": {"matchLabels": labels}}}),
    );
    let cluster = cluster.patched("worker-2", json!({"metadata": {"labels": {"pick": "me"}}}));
    cluster.assert_finds(selects, rules);
    let leaves = Write::put(joins.request["object"].clone(), joins.request["oldObject"].clone());
    cluster.assert_finds(leaves, "");
}

#[rstest]
#[case(GITOPS, true, WARNED)]
#[case(GITOPS, false, DENIED)]
#[case(ADMIN, true, DENIED)]
fn only_a_service_accounts_dry_run_is_spared(
    #[case] user: &str,
    #[case] dry_run: bool,
    #[case] rules: &str,
) {
    let write = Write::create(config("60-disk", "infra", disk())).by(user);
    on("4.18.5").assert_finds(write.with(json!({"dryRun": dry_run})), rules);
}

#[rstest]
#[case(SANDBOXED, json!({}), "~pool-overlap")]
#[case(SANDBOXED, json!({"maxUnavailable": -1}), "pool-max-unavailable-invalid ~pool-overlap")]
#[case(GITOPS, json!({}), "pool-overlap")]
fn only_the_sandboxed_containers_operator_may_overlap_a_pool(
    #[case] user: &str,
    #[case] spec: Value,
    #[case] rules: &str,
) {
    let cluster = on("4.18.5");
    let twin = json!({"metadata": {"name": "kata-oc"}, "spec": spec, "status": null});
    cluster.assert_finds(Write::create(merged(cluster.object("infra"), twin)).by(user), rules);
}

#[rstest]
#[case("system:hosted-cluster-config", "~config-missing")]
#[case(ADMIN, "config-missing")]
fn a_hosted_clusters_controller_may_give_a_node_a_hash(#[case] user: &str, #[case] rules: &str) {
    let cluster = on("4.18.5");
    let hash = daemon_report(&[("desiredConfig", "8f3c21ab")]);
    cluster.assert_finds(Write::patch(cluster.object("worker-1"), hash).by(user), rules);
}
