//! What a change retargets, moves and reboots.

use rstest::rstest;
use serde_json::{Value, json};
use statusguard_offline::{Disruption, Update};
use statusguard_testkit::configs::{config, ignition};
use statusguard_testkit::fixtures::daemon_report;
use statusguard_testkit::merged;

use crate::cluster::{Cluster, change_to, files, patch, ssh_key};
use crate::{pool_named, reboots, remarks, summary, unjudged, warnings};

fn chrony() -> Value {
    config("60-chrony", "worker", files(&["/etc/chrony.conf"]))
}

fn worker_spec(spec: Value) -> Value {
    patch("MachineConfigPool", "worker", json!({"spec": spec}))
}

fn joins_infra(node: &str) -> Value {
    patch("Node", node, json!({"metadata": {"labels": {"node-role.kubernetes.io/infra": ""}}}))
}

#[test]
fn a_new_file_reboots_every_pool_that_selects_it() {
    let plan = Cluster::at_rest().apply(&[chrony()]);
    assert_eq!(
        summary(&plan),
        "This change reboots 3 workers, 2 at a time, for /etc/chrony.conf. \
         It reboots 1 infra node, for /etc/chrony.conf."
    );
    assert_eq!(change_to(&plan, "worker").because, ["file /etc/chrony.conf, from 60-chrony"]);
    let worker = pool_named(&plan, "worker");
    assert_eq!(json!([worker.next, worker.waves]), json!([["a", "b"], [["a", "b"], ["c"]]]));
}

#[test]
fn a_custom_pools_config_hides_a_workers_of_any_name() {
    let file = json!({"path": "/etc/tuning", "contents": {"source": "data:,off"}});
    let spec = ignition(json!({"storage": {"files": [file]}}));
    let plan = Cluster::at_rest().apply(&[config("99-last", "worker", spec)]);
    let retargeted = ["infra", "worker"].map(|pool| change_to(&plan, pool).retargeted);
    assert_eq!(retargeted, [Some(false), Some(true)]);
    assert_eq!(pool_named(&plan, "infra").waves.len(), 0);
}

#[test]
fn a_deleted_config_is_named() {
    let plan = Cluster::at_rest().delete("MachineConfig", "50-tuning");
    assert_eq!(change_to(&plan, "infra").because, ["file /etc/tuning, no longer from 50-tuning"]);
}

#[test]
fn a_node_that_changes_pools_reboots_alone() {
    let plan = Cluster::at_rest().apply(&[joins_infra("b")]);
    let (infra, worker) = (change_to(&plan, "infra"), change_to(&plan, "worker"));
    assert_eq!(json!([infra.joins, worker.leaves]), json!([["b"], ["b"]]));
    assert_eq!((infra.retargeted, infra.rebooting, worker.rebooting), (Some(false), 1, 0));
    assert_eq!(infra.because, ["file /etc/tuning, from 50-tuning"]);
    assert_eq!(pool_named(&plan, "infra").next, ["b"]);
    assert!(summary(&plan).ends_with("It moves b from worker to infra."));
}

#[test]
fn a_new_pool_with_the_same_configs_reboots_nothing() {
    let spec = json!({
        "machineConfigSelector": {"matchLabels": {"machineconfiguration.openshift.io/role": "worker"}},
        "nodeSelector": {"matchLabels": {"canary": ""}},
    });
    let plan = Cluster::at_rest().apply(&[
        patch("MachineConfigPool", "canary", json!({"spec": spec})),
        patch("Node", "a", json!({"metadata": {"labels": {"canary": ""}}})),
    ]);
    let canary = change_to(&plan, "canary");
    assert_eq!((canary.created, canary.affected, reboots(&plan)), (true, 1, Some(false)));
}

#[rstest]
#[case("rendered-infra-1", Some(true))]
#[case("rendered-typo", Some(false))]
fn a_node_pointed_at_another_config(
    #[values("currentConfig", "desiredConfig")] annotation: &str,
    #[case] name: &str,
    #[case] is_rebooted: Option<bool>,
) {
    let plan =
        Cluster::at_rest().apply(&[patch("Node", "a", daemon_report(&[(annotation, name)]))]);
    assert_eq!(reboots(&plan), is_rebooted);
    assert_eq!(
        remarks(&plan).contains("[config-missing]"),
        name == "rendered-typo",
        "{}",
        remarks(&plan)
    );
}

#[test]
fn a_paused_pool_reboots_later() {
    let plan = Cluster::at_rest().apply(&[chrony(), worker_spec(json!({"paused": true}))]);
    assert!(summary(&plan).contains("for /etc/chrony.conf, once the pool is unpaused."));
    assert_eq!((pool_named(&plan, "worker").waves.len(), reboots(&plan)), (0, Some(true)));
}

#[test]
fn unpausing_starts_what_was_held_back() {
    let paused = Cluster::with_a_pending_file().edit("worker", json!({"spec": {"paused": true}}));
    let plan = paused.apply(&[worker_spec(json!({"paused": false}))]);
    assert_eq!(summary(&plan), "This change reboots 3 workers, 2 at a time, for /etc/late.");
    assert_eq!(reboots(&paused.apply(&[worker_spec(json!({"maxUnavailable": 1}))])), Some(false));
}

#[test]
fn unpausing_starts_a_new_os_image_even_beside_a_mild_edit() {
    let plan = Cluster::with_a_pending_file()
        .edit("worker", json!({"spec": {"paused": true}}))
        .edit("rendered-worker-2", json!({"spec": {"osImageURL": "os:2"}}))
        .apply(&[worker_spec(json!({"paused": false})), config("70-late", "worker", files(&[]))]);
    assert_eq!(change_to(&plan, "worker").because, ["OS image"]);
}

#[test]
fn a_change_is_not_blamed_for_an_update_that_is_under_way() {
    let plan = Cluster::with_a_pending_file().apply(&[config("60-key", "worker", ssh_key("k"))]);
    assert_eq!(change_to(&plan, "worker").disruption, Some(Disruption::None));
    assert!(warnings(&plan).contains("have yet to take an earlier update"));
}

#[test]
fn a_revert_spares_the_nodes_that_never_left() {
    let arrived = [("currentConfig", "rendered-worker-2"), ("desiredConfig", "rendered-worker-2")];
    let plan = Cluster::with_a_pending_file()
        .edit("c", daemon_report(&arrived))
        .delete("MachineConfig", "70-late");
    assert_eq!(summary(&plan), "This change reboots 1 worker, for /etc/late.");
    let worker = pool_named(&plan, "worker");
    assert_eq!(json!([worker.target, worker.waves]), json!(["rendered-worker-1", [["c"]]]));
}

#[rstest]
#[case(Update::Merge, false)]
#[case(Update::Replace, true)]
fn only_replacing_removes_what_a_manifest_leaves_out(#[case] update: Update, #[case] moves: bool) {
    let plan = Cluster::at_rest().plan(update, &[config("50-tuning", "infra", json!({}))], &[]);
    assert_eq!(change_to(&plan, "infra").retargeted, Some(moves));
    assert_eq!(
        warnings(&plan).ends_with("--replace would remove: MachineConfig 50-tuning."),
        !moves
    );
}

#[rstest]
fn a_manifest_cannot_write_a_status(#[values(Update::Merge, Update::Replace)] update: Update) {
    let cluster = Cluster::at_rest();
    let down = json!({"status": {"conditions": [{"type": "Ready", "status": "False"}]}});
    let node = cluster.0.iter().find(|object| object["metadata"]["name"] == "a").unwrap();
    let plan = cluster.plan(update, &[merged(node.clone(), down)], &[]);
    assert_eq!(pool_named(&plan, "worker").blockers, []);
}

#[test]
fn a_renamed_file_deletes_nothing() {
    let tuning = [config("50-tuning", "infra", files(&["/etc/tuning"]))];
    let plan = Cluster::at_rest().plan(Update::Merge, &tuning, &tuning);
    assert_eq!(summary(&plan), "This change reboots no node.");
}

#[rstest]
#[case::none("")]
#[case::only_the_rendered("rendered-")]
fn without_the_sources_it_cannot_be_known(#[case] kept: &str) {
    let cluster = Cluster::at_rest().without(|object| {
        let name = object["metadata"]["name"].as_str().unwrap();
        object["kind"] == "MachineConfig" && (kept.is_empty() || !name.starts_with(kept))
    });
    let plan = cluster.apply(&[chrony()]);
    let worker = change_to(&plan, "worker");
    assert_eq!((worker.retargeted, worker.disruption, worker.render_fails), (None, None, false));
    assert_eq!(reboots(&plan), None);
    assert_eq!(summary(&plan), "Cannot tell whether this change reboots a node.");
    assert!(unjudged(&plan).starts_with("Pools infra and worker: the input lacks MachineConfigs."));

    assert_eq!(reboots(&cluster.apply(&[worker_spec(json!({"maxUnavailable": 1}))])), Some(false));
    let invalid = cluster.apply(&[config("60-bad", "worker", json!({"kernelType": "rt"}))]);
    assert!(change_to(&invalid, "worker").render_fails);
}

#[test]
fn without_the_rendered_configs_their_sources_stand_in() {
    let cluster = Cluster::at_rest().without(|object| object["spec"]["osImageURL"].is_string());
    assert_eq!(
        summary(&cluster.apply(&[chrony()])),
        summary(&Cluster::at_rest().apply(&[chrony()]))
    );
    let fips = cluster.apply(&[config("60-fips", "worker", json!({"fips": true}))]);
    assert!(change_to(&fips, "worker").render_fails);
}

#[test]
fn without_the_nodes_the_pools_own_count_stands_in() {
    let plan = Cluster::at_rest().without(|object| object["kind"] == "Node").apply(&[chrony()]);
    assert_eq!((change_to(&plan, "worker").rebooting, reboots(&plan)), (3, Some(true)));
}

#[test]
fn an_ignition_version_that_is_too_new_is_no_failure() {
    let spec = json!({"config": {"ignition": {"version": "3.99.0"}}});
    let plan = Cluster::at_rest().apply(&[config("60-new", "infra", spec)]);
    let (infra, worker) = (change_to(&plan, "infra"), change_to(&plan, "worker"));
    assert_eq!(
        (infra.retargeted, infra.render_fails, worker.retargeted),
        (None, false, Some(false))
    );
}

#[rstest]
#[case(config("60-typo", "wroker", json!({})), "[config-unselected]")]
#[case(joins_infra("z"), "Not in the dump, so planned as new: Node z.")]
#[case(
    json!({"apiVersion": "v1", "kind": "Node", "metadata": {"name": "a", "labels": null}}),
    "[node-unmanaged]"
)]
#[case(
    patch("KubeletConfig", "pods", json!({})),
    "[config-unselected]"
)]
#[case(
    worker_spec(json!({"configuration": {"name": "typo"}})),
    "[pool-configuration-edited]"
)]
fn what_else_a_change_does(#[case] manifest: Value, #[case] warning: &str) {
    let said = remarks(&Cluster::at_rest().apply(&[manifest]));
    assert!(said.contains(warning), "{said}");
}

#[test]
fn deleting_what_is_not_there_is_said() {
    let plan = Cluster::at_rest().delete("MachineConfig", "50-tunign");
    assert_eq!(warnings(&plan), "Not in the dump, so not deleted: MachineConfig 50-tunign.");
}

#[test]
fn an_object_with_no_name_is_an_error_at_its_line_and_gives_no_plan() {
    let plan = Cluster::at_rest().delete("Node", "");
    assert_eq!(plan.errors[0].to_string(), "f:1: Node has no metadata.name");
    assert_eq!((plan.pools.len(), plan.change), (0, None));
}
