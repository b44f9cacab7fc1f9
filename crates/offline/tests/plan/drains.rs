//! What a plan says of drains, time, pauses and an update that is under way.

use rstest::rstest;
use serde_json::{Value, json};
use statusguard_core::{Level, Rule, Settings};
use statusguard_offline::{Disruption, Gate, Minutes, Plan, PoolState};
use statusguard_testkit::configs::config;
use statusguard_testkit::fixtures::{daemon_report, release, version, visit};
use statusguard_testkit::merged;
use statusguard_testkit::preflight::{budget, pod};

use crate::cluster::{Cluster, files, ssh_key};
use crate::{dump, pool_named};

fn with_drains(cluster: &Cluster, mut plan: Plan) -> Plan {
    plan.add_drains(&dump(&cluster.0), &Settings::default(), None);
    assert_eq!(plan.errors, []);
    plan
}

fn as_it_stands(cluster: &Cluster) -> Plan {
    with_drains(cluster, dump(&cluster.0).plan(&[]))
}

fn held_on(cluster: Cluster, node: &str) -> Cluster {
    let pod = merged(pod("apps", "db-0"), json!({"spec": {"nodeName": node}}));
    cluster.with(pod).with(budget("apps", "db", 0))
}

fn findings(plan: &Plan) -> Vec<(Rule, Level)> {
    plan.findings.iter().map(|found| (found.finding.rule, found.finding.level)).collect()
}

const HELD: &[(Rule, Level)] = &[(Rule::DrainBudget, Level::Warn)];

#[rstest]
#[case::its_node_reboots("i", files(&["/etc/new"]), HELD)]
#[case::another_pool_reboots("a", files(&["/etc/new"]), &[])]
#[case::no_node_is_drained("i", ssh_key("ssh-ed25519 AAAA"), &[])]
fn a_budget_matters_where_the_change_drains(
    #[case] node: &str,
    #[case] spec: Value,
    #[case] expected: &[(Rule, Level)],
) {
    let cluster = held_on(Cluster::at_rest(), node);
    let plan = with_drains(&cluster, cluster.apply(&[config("60-new", "infra", spec)]));
    assert_eq!(findings(&plan), expected);
    assert_eq!(plan.drains_nodes(), plan.schedule.is_some());
    assert_eq!(plan.fails(Gate::Reboot), Some(plan.drains_nodes()));
}

#[test]
fn a_change_has_its_waves_and_time_and_says_what_it_could_not_see() {
    let cluster = Cluster::at_rest();
    let plan =
        with_drains(&cluster, cluster.apply(&[config("60-new", "worker", files(&["/etc/new"]))]));
    let schedule = plan.schedule.unwrap();
    assert_eq!((schedule.waves, schedule.minutes), (3, Minutes { low: 10, high: 30 }));
    assert!(plan.notes[0].contains("oc get poddisruptionbudgets,pods -A"), "{:?}", plan.notes);
}

#[test]
fn a_change_that_updates_the_cluster_counts_the_operators() {
    let cluster = Cluster::at_rest().with(version());
    let request = json!({"spec": {"desiredUpdate": {"version": "4.18.9"}}, "status": null});
    let plan = with_drains(&cluster, cluster.apply(&[merged(version(), request)]));
    assert_eq!(plan.schedule.unwrap().minutes, Minutes { low: 70, high: 150 });
}

#[test]
fn an_idle_cluster_has_the_drains_and_time_of_an_update() {
    let plan = as_it_stands(&held_on(Cluster::at_rest(), "a"));
    assert_eq!((&findings(&plan)[..], plan.drains_nodes()), (HELD, false));
    assert!(plan.schedule.unwrap().operators.is_some());
}

#[rstest]
#[case::being_drained("rendered-worker-1", HELD)]
#[case::done("rendered-worker-2", &[])]
fn a_rollout_meets_only_what_is_still_ahead(
    #[case] current: &str,
    #[case] expected: &[(Rule, Level)],
) {
    let report =
        daemon_report(&[("currentConfig", current), ("desiredConfig", "rendered-worker-2")]);
    let cluster = held_on(Cluster::with_a_pending_file().edit("a", report), "a");
    assert_eq!(findings(&as_it_stands(&cluster)), expected);
}

#[rstest]
#[case::with_its_configs(|_: &Value| false, Some(Disruption::Reboot), "file /etc/late, from 70-late")]
#[case::without(|it: &Value| it["kind"] == "MachineConfig", None, "lacks MachineConfigs")]
fn a_pause_shows_what_it_holds_back(
    #[case] is_left_out: fn(&Value) -> bool,
    #[case] disruption: Option<Disruption>,
    #[case] because: &str,
) {
    let cluster = Cluster::with_a_pending_file().edit("worker", json!({"spec": {"paused": true}}));
    let plan = as_it_stands(&cluster.without(is_left_out));
    let (pool, schedule) = (pool_named(&plan, "worker"), plan.schedule.as_ref().unwrap());
    let held_back = pool.held_back.as_ref().unwrap();
    assert_eq!((held_back.disruption, pool.waves_once_unpaused.concat().len()), (disruption, 3));
    assert!(held_back.because[0].contains(because), "{held_back:?}");
    assert_eq!((schedule.waves, schedule.pools[0].waves), (0, 2));
}

#[rstest]
#[case::old_release("4.18.5", Some("4.18.5"), PoolState::AwaitingUpdate)]
#[case::unknown_release("4.18.5", None, PoolState::AwaitingUpdate)]
#[case::new_release("4.18.5", Some("4.19.2"), PoolState::Updated)]
#[case::another_image_of_the_same("4.19.2", Some("4.19.2"), PoolState::AwaitingUpdate)]
fn during_an_update_a_pool_is_updated_only_on_the_new_release(
    #[case] from: &str,
    #[case] rendered_by: Option<&str>,
    #[case] state: PoolState,
) {
    let history = [visit("4.19.2", "Partial"), visit(from, "Completed")];
    let updating =
        merged(version(), json!({"status": {"desired": release("4.19.2"), "history": history}}));
    let stamp = json!({"machineconfiguration.openshift.io/release-image-version": rendered_by});
    let cluster =
        Cluster::at_rest().edit("rendered-worker-1", json!({"metadata": {"annotations": stamp}}));
    assert_eq!(pool_named(&as_it_stands(&cluster.with(updating)), "worker").state, state);
}
