//! The rules on pools and nodes that read other objects.

use rstest::rstest;
use serde_json::{Value, json};
use statusguard_core::Softening;
use statusguard_testkit::fixtures::{
    GITOPS, condition, daemon_report, node, pool, release, version,
};
use statusguard_testkit::{Write, merged};

use crate::cluster::FakeCluster;

const OVERLAP: &str = "pool-overlap";
const MASTER: &str = "~pool-selects-master";
const UNMANAGED: &str = "~node-unmanaged";

fn pools() -> Vec<Value> {
    Vec::from(["master", "worker", "infra", "gpu"].map(pool))
}

fn roles(text: &str) -> Vec<&str> {
    text.split_whitespace().collect()
}

fn relabel(before: &str, after: &str) -> Write {
    Write::put(node("a", &roles(before)), node("a", &roles(after)))
}

fn selecting(name: &str, role: &str) -> Value {
    let mut pool = merged(pool(name), json!({"status": null}));
    pool["spec"]["nodeSelector"] =
        json!({"matchLabels": {format!("node-role.kubernetes.io/{role}"): ""}});
    pool
}

#[rstest]
#[case::joins_a_custom_pool("worker", "worker infra", "")]
#[case::joins_a_second("worker infra", "worker infra gpu", OVERLAP)]
#[case::joins_two_at_once("worker", "infra gpu", OVERLAP)]
#[case::swaps_pools("worker infra", "worker gpu", "")]
#[case::overlap_repaired("infra gpu", "infra", "")]
#[case::overlap_left_alone("infra gpu", "infra gpu worker", "")]
#[case::master_joins_a_custom_pool("master", "master infra", MASTER)]
#[case::custom_node_becomes_a_master("infra", "master infra", MASTER)]
#[case::master_already_did("master infra", "master infra worker", "")]
#[case::masters_overlap_repaired("master infra gpu", "master infra", "")]
#[case::compact_cluster("master", "master worker", "")]
#[case::leaves_every_pool("worker", "", UNMANAGED)]
#[case::keeps_its_custom_pool("worker infra", "infra", "")]
#[case::was_in_none("storage", "", "")]
#[case::contested_node_was_in_none("infra gpu", "", "")]
fn a_nodes_labels(#[case] before: &str, #[case] after: &str, #[case] rules: &str) {
    FakeCluster::of(pools()).assert_finds(relabel(before, after), rules);
}

#[rstest]
#[case::over_workers("worker rack", "")]
#[case::over_a_custom_pool("infra rack", OVERLAP)]
#[case::over_an_old_overlap("infra gpu rack", "")]
#[case::over_a_master("master rack", MASTER)]
#[case::over_nobody("infra", "")]
fn a_new_pool(#[case] node_roles: &str, #[case] rules: &str) {
    let cluster = FakeCluster::of([pools(), vec![node("a", &roles(node_roles))]].concat());
    cluster.assert_finds(Write::create(selecting("edge", "rack")), rules);
    cluster.assert_finds(Write::audit(selecting("edge", "rack")), "");
}

#[rstest]
#[case::falls_back_to_worker("worker infra", "")]
#[case::has_no_other_pool("infra", UNMANAGED)]
#[case::is_still_selected("infra rack", "")]
#[case::is_taken_from_another("gpu rack", OVERLAP)]
fn a_changed_selector(#[case] node_roles: &str, #[case] rules: &str) {
    let cluster = FakeCluster::of([pools(), vec![node("a", &roles(node_roles))]].concat());
    cluster.assert_finds(Write::put(pool("infra"), selecting("infra", "rack")), rules);
}

#[test]
fn creating_a_pool_that_exists_is_not_blamed_for_its_old_overlap() {
    let cluster = FakeCluster::of([pools(), vec![node("a", &["infra", "gpu"])]].concat());
    cluster.assert_finds(Write::create(selecting("gpu", "gpu")), "");
}

#[rstest]
#[case::no_kinds(json!([]), OVERLAP)]
#[case::named(json!(["Node"]), "~pool-overlap")]
fn an_added_controller_is_one_of_nodes_only_if_it_says_so(
    #[case] kinds: Value,
    #[case] rules: &str,
) {
    let settings = json!({"controllers": [{"user": "labeller", "kinds": kinds}]});
    FakeCluster::of(pools())
        .assert_finds(relabel("infra", "infra gpu").by("labeller").under(settings), rules);
}

#[test]
fn a_windows_node_is_in_no_pool_to_begin_with() {
    let windows = |roles| {
        merged(node("a", roles), json!({"metadata": {"labels": {"kubernetes.io/os": "windows"}}}))
    };
    let cluster = FakeCluster::of(pools());
    cluster.assert_finds(Write::put(windows(&["infra"]), windows(&["infra", "gpu"])), "");
    cluster.assert_finds(Write::put(windows(&["worker"]), windows(&[])), "");
}

#[test]
fn a_selector_that_cannot_be_used_is_no_evidence_and_its_repair_passes() {
    let invalid =
        json!({"spec": {"nodeSelector": {"matchExpressions": [{"key": "a", "operator": "In"}]}}});
    let broken = merged(pool("edge"), invalid);
    let cluster = FakeCluster::of([pools(), vec![broken.clone(), node("a", &["infra"])]].concat());
    cluster.assert_finds(relabel("worker", ""), "");
    cluster.assert_finds(Write::put(broken, selecting("edge", "infra")), "");
}

#[rstest]
#[case::operator(GITOPS, Softening::Automation)]
#[case::kubelet("system:node:a", Softening::Controller)]
#[case::machine_api(
    "system:serviceaccount:openshift-machine-api:machine-api-controllers",
    Softening::Controller
)]
fn a_machine_that_labels_a_node_is_only_warned(#[case] user: &str, #[case] why: Softening) {
    let (cluster, write) = (FakeCluster::of(pools()), relabel("infra", "infra gpu").by(user));
    assert_eq!(cluster.verdict(&write).findings[0].softened, Some(why));
    cluster.assert_finds(write.enforced(), OVERLAP);
}

#[test]
fn a_service_account_that_makes_a_pool_overlap_is_denied() {
    let cluster = FakeCluster::of([pools(), vec![node("a", &["infra"])]].concat());
    let every_kind = json!({"otherKinds": [{"group": "*", "kind": "*"}]});
    cluster.assert_finds(
        Write::create(selecting("edge", "infra")).by(GITOPS).under(every_kind),
        OVERLAP,
    );
}

#[test]
fn three_nodes_are_named_and_the_rest_counted() {
    let nodes = ["e", "d", "c", "b", "a"].map(|name| node(name, &["infra"]));
    let cluster = FakeCluster::of([pools(), nodes.to_vec()].concat());
    let message =
        cluster.verdict(&Write::create(selecting("edge", "infra"))).findings.remove(0).message;
    assert!(message.contains(r#""a", "b", "c" and 2 more"#), "{message}");
}

pub fn rendered(name: &str, owner_uids: &[&str]) -> Value {
    let owners = owner_uids
        .iter()
        .map(|uid| json!({"kind": "MachineConfigPool", "name": "infra", "uid": uid}));
    json!({"kind": "MachineConfig", "metadata": {"name": name, "ownerReferences": Value::from_iter(owners)}})
}

pub fn delete_infra(options: Value) -> Write {
    Write::delete(merged(pool("infra"), json!({"metadata": {"uid": "1"}})))
        .with(json!({"options": options}))
}

#[rstest]
#[case::current("currentConfig", &["1"], json!({}), "pool-in-use")]
#[case::desired("desiredConfig", &["1"], json!({"propagationPolicy": "Foreground"}), "pool-in-use")]
#[case::named_by_no_node("reason", &["1"], json!({}), "")]
#[case::orphaned("currentConfig", &["1"], json!({"propagationPolicy": "Orphan"}), "")]
#[case::orphaned_the_old_way("currentConfig", &["1"], json!({"orphanDependents": true}), "")]
#[case::owned_by_nobody("currentConfig", &[], json!({}), "")]
#[case::owned_by_an_earlier_pool_of_that_name("currentConfig", &["0"], json!({}), "")]
#[case::has_a_second_owner("currentConfig", &["1", "2"], json!({}), "")]
fn deleting_a_pool(
    #[case] annotation: &str,
    #[case] owners: &[&str],
    #[case] options: Value,
    #[case] rules: &str,
) {
    let node = merged(node("a", &["worker"]), daemon_report(&[(annotation, "any-name")]));
    FakeCluster::of([node, rendered("any-name", owners)])
        .assert_finds(delete_infra(options), rules);
}

#[rstest]
#[case::exists("rendered-b", "")]
#[case::does_not("rendered-c", "config-missing")]
#[case::cannot("../../secrets/pull-secret", "config-missing")]
fn pointing_at_a_config(#[case] name: &str, #[case] rules: &str) {
    let cluster = FakeCluster::of([rendered("rendered-b", &[])]);
    for annotation in ["currentConfig", "desiredConfig"] {
        let pointed = merged(node("a", &[]), daemon_report(&[(annotation, name)]));
        cluster.assert_finds(Write::put(node("a", &[]), pointed.clone()), rules);
        cluster.assert_finds(
            Write::patch(pointed.clone(), daemon_report(&[("state", "Working")])),
            "",
        );
        cluster.assert_finds(Write::create(pointed), "");
    }
    let retarget = Write::patch(pool("worker"), json!({"spec": {"configuration": {"name": name}}}));
    cluster.assert_finds(retarget, &format!("{rules} ~pool-configuration-edited"));
    assert!(cluster.calls.take().iter().all(|call| !call.contains('/')));
}

#[rstest]
#[case::master_paused("master", json!({"spec": {"paused": true}}), "~update-pools-unready")]
#[case::worker_paused("worker", json!({"spec": {"paused": true}}), "")]
#[case::degraded("worker", json!({"status": {"conditions": [condition("Degraded", "True")]}}), "~update-pools-unready")]
#[case::not_rendering("infra", json!({"status": {"conditions": [condition("RenderDegraded", "True")]}}), "~update-pools-unready")]
#[case::healthy("worker", json!({"status": {"conditions": [condition("Degraded", "False")]}}), "")]
fn asking_for_an_update(#[case] name: &str, #[case] state: Value, #[case] rules: &str) {
    let cluster = FakeCluster::of([merged(pool(name), state)]);
    let ask = |target| Write::patch(version(), json!({"spec": {"desiredUpdate": release(target)}}));
    cluster.assert_finds(ask("4.18.9"), rules);
    cluster.assert_finds(ask("4.18.5"), "");
    let to_multi =
        json!({"spec": {"desiredUpdate": {"version": "4.18.5", "architecture": "Multi"}}});
    cluster.assert_finds(Write::patch(version(), to_multi), rules);
}
