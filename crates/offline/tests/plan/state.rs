//! What a plan tells of a cluster as it stands.

use rstest::rstest;
use serde_json::{Value, json};
use statusguard_offline::{Plan, PoolState};
use statusguard_testkit::fixtures::{TIME, condition, node, pool, rolling_pool, version, visit};
use statusguard_testkit::merged;

use crate::{dump, pool_named};

fn with_three_workers(objects: &[Value]) -> Plan {
    dump(&[objects, &["a", "b", "c"].map(|name| node(name, &["worker"]))].concat()).plan(&[])
}

#[rstest]
fn an_idle_pool_shows_its_pause_and_the_waves_of_an_update(#[values(false, true)] paused: bool) {
    let spec = json!({"spec": {"paused": paused, "maxUnavailable": 2}});
    let worker = with_three_workers(&[merged(pool("worker"), spec)]).pools.remove(0);
    assert_eq!((worker.state, worker.paused, worker.waves.len()), (PoolState::Updated, paused, 0));
    assert_eq!(json!(worker.waves_if_retargeted), json!([["a", "b"], ["c"]]));
}

#[test]
fn a_pool_on_its_way_has_only_its_real_waves() {
    let worker = with_three_workers(&[rolling_pool()]).pools.remove(0);
    assert_eq!((worker.waves.len(), worker.waves_if_retargeted.len()), (3, 0));
}

#[rstest]
#[case(&[], Some("the input has no Nodes"))]
#[case(&["worker"], None)]
#[case(&["master"], Some("its nodeSelector matches no Linux node"))]
#[case(&["worker master", "worker master"], Some("the 2 nodes that it selects are in master"))]
#[case(&["worker infra", "worker master"], Some("the 2 nodes that it selects are in infra or in master"))]
#[case(&["worker infra gpu"], Some("the node that it selects is selected by more than one custom pool"))]
fn why_a_pool_has_no_nodes(#[case] roles: &[&str], #[case] cause: Option<&str>) {
    let nodes = roles
        .iter()
        .enumerate()
        .map(|(index, roles)| node(&format!("n{index}"), &Vec::from_iter(roles.split(' '))));
    let objects: Vec<_> = nodes.chain(["gpu", "infra", "master", "worker"].map(pool)).collect();
    assert_eq!(pool_named(&dump(&objects).plan(&[]), "worker").empty_because.as_deref(), cause);
}

#[test]
fn an_empty_selector_is_named_as_the_cause() {
    let worker = merged(pool("worker"), json!({"spec": {"nodeSelector": {"matchLabels": null}}}));
    let cause = with_three_workers(&[worker]).pools.remove(0).empty_because;
    assert_eq!(cause.unwrap(), "its nodeSelector is empty, which matches nothing");
}

#[rstest]
#[case::at_rest(json!({}), json!(null))]
#[case::failing_at_rest(json!({"conditions": [condition("Failing", "True")]}), json!(null))]
#[case::stalled(
    json!({
        "history": [visit("4.18.9", "Partial"), visit("4.18.5", "Completed")],
        "conditions": [{"type": "Failing", "status": "True", "message": "etcd is degraded"}],
    }),
    json!({"from": "4.18.5", "to": "4.18.9", "since": TIME, "failing": true, "message": "etcd is degraded"}),
)]
#[case::not_yet_in_the_history(
    json!({"desired": {"version": "4.18.9"}, "conditions": [condition("Progressing", "True")]}),
    json!({"from": "4.18.5", "to": "4.18.9", "since": TIME, "failing": false, "message": null}),
)]
fn an_update_of_the_cluster(#[case] status: Value, #[case] update: Value) {
    let plan = with_three_workers(&[pool("worker"), merged(version(), json!({"status": status}))]);
    assert_eq!(json!(plan.update), update);
}

#[test]
fn a_machine_os_config_makes_a_pool_image_built_and_the_old_label_does_not() {
    let labels = json!({"machineconfiguration.openshift.io/layering-enabled": ""});
    let plan = with_three_workers(&[
        pool("infra"),
        merged(pool("worker"), json!({"metadata": {"labels": labels}})),
        json!({
            "apiVersion": "machineconfiguration.openshift.io/v1",
            "kind": "MachineOSConfig",
            "metadata": {"name": "layered"},
            "spec": {"machineConfigPool": {"name": "infra"}},
        }),
    ]);
    let states = Vec::from_iter(plan.pools.iter().map(|pool| pool.state));
    assert_eq!(states, [PoolState::ImageBuilt, PoolState::Updated]);
}
