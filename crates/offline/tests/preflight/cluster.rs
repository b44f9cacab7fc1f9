//! The version, the operators, the pools and the nodes, with no target.

use rstest::rstest;
use serde_json::{Value, json};
use statusguard_offline::{Phase, Preflight};
use statusguard_testkit::fixtures::{TIME, daemon_report, node, operator, release, version, visit};
use statusguard_testkit::merged;
use statusguard_testkit::preflight::pool_of;

use crate::{
    cluster_with, cordoned, having, paused, pool, preflight, rules, shut, with_spec, worker,
};

fn custom_pool(name: &str) -> Value {
    let role = json!({"machineconfiguration.openshift.io/role": "worker"});
    with_spec(pool(name), json!({"machineConfigSelector": {"matchLabels": role}}))
}

fn config(name: &str) -> Value {
    json!({"apiVersion": "machineconfiguration.openshift.io/v1", "kind": "MachineConfig", "metadata": {"name": name}})
}

fn required(pool: Value) -> Value {
    let labels = json!({"operator.machineconfiguration.openshift.io/required-for-upgrade": ""});
    merged(pool, json!({"metadata": {"labels": labels}}))
}

fn roomy(name: &str) -> Value {
    with_spec(pool(name), json!({"maxUnavailable": 2}))
}

#[rstest]
#[case::ready(vec![], "")]
#[case::progressing(vec![having(version(), &[("Progressing", "True"), ("Failing", "True")])], "update-in-progress")]
#[case::failing(vec![having(version(), &[("Failing", "True")])], "update-in-progress")]
#[case::invalid(vec![having(version(), &[("Invalid", "True")])], "update-in-progress")]
#[case::one_finding_for_an_operator(vec![having(operator(), &[("Available", "False"), ("Degraded", "True")])], "operator-unhealthy")]
#[case::operator_unknown(vec![having(operator(), &[("Available", "Unknown")])], "operator-unhealthy")]
#[case::degraded_unknown(vec![having(operator(), &[("Available", "True"), ("Degraded", "Unknown")])], "operator-unhealthy")]
#[case::operator_silent(vec![having(operator(), &[])], "operator-unhealthy")]
#[case::operator_only_progressing(vec![having(operator(), &[("Available", "True"), ("Progressing", "True")])], "")]
#[case::cannot_render(vec![having(pool("worker"), &[("RenderDegraded", "True")])], "pool-degraded")]
#[case::failed_drain(vec![cordoned(worker(daemon_report(&[("desiredConfig", "b"), ("state", "Degraded")])))], "pool-degraded")]
#[case::drifted_node_keeps_its_place(vec![worker(daemon_report(&[("state", "Degraded")]))], "pool-degraded >pool-stalled")]
#[case::master_paused(vec![with_spec(pool("master"), json!({"paused": true}))], "pool-paused")]
#[case::worker_paused(vec![with_spec(pool("worker"), json!({"paused": true}))], "~pool-paused")]
#[case::required_paused(vec![required(paused(pool("worker")))], "pool-paused")]
#[case::required_with_room(vec![cordoned(worker(json!({}))), required(roomy("worker"))], "pool-stalled")]
#[case::master_with_room(vec![cordoned(node("master-1", &["master"])), roomy("master")], "pool-stalled ~pool-quorum")]
#[case::stalled_while_paused(vec![cordoned(worker(json!({}))), paused(pool("worker"))], "~pool-stalled ~pool-paused")]
#[case::a_percentage_is_of_the_whole_pool(vec![cordoned(worker(json!({}))), with_spec(pool_of("worker", 20), json!({"maxUnavailable": "10%"}))], "~node-unavailable")]
#[case::not_ready(vec![having(worker(json!({})), &[("Ready", "Unknown")])], "pool-stalled")]
#[case::never_reported(vec![worker(json!({"metadata": {"annotations": null}}))], "pool-stalled")]
#[case::room_left(vec![cordoned(worker(json!({}))), with_spec(pool("worker"), json!({"maxUnavailable": 2}))], "~node-unavailable")]
#[case::a_percentage_rounds_down(vec![cordoned(worker(json!({}))), with_spec(pool("worker"), json!({"maxUnavailable": "50%"}))], "pool-stalled")]
#[case::updating_is_no_stall(vec![cordoned(worker(daemon_report(&[("desiredConfig", "b"), ("state", "Working")])))], "")]
#[case::overlap(vec![custom_pool("a"), custom_pool("b"), node("worker-1", &["worker", "a", "b"])], "pool-overlap")]
#[case::unmanaged(vec![node("stray", &[])], "~node-unmanaged")]
#[case::windows(vec![worker(json!({"metadata": {"labels": {"kubernetes.io/os": "windows"}, "annotations": null}}))], "")]
#[case::configs_are_there(vec![config("00-base"), config("rendered-a")], "")]
#[case::config_missing(vec![config("00-base"), config("rendered-a"), worker(daemon_report(&[("currentConfig", "gone")]))], "config-missing")]
#[case::rendered_configs_alone_prove_nothing(vec![config("rendered-other")], "")]
#[case::sources_alone_prove_nothing(vec![config("00-base")], "")]
#[case::stored_fault(vec![with_spec(pool("worker"), json!({"maxUnavailable": "3"}))], "pool-max-unavailable-invalid")]
#[case::no_membership(vec![with_spec(pool("worker"), json!({"nodeSelector": {"matchLabels": {"?": ""}}}))], "pool-selector-invalid")]
fn the_cluster(#[case] changes: Vec<Value>, #[case] expected: &str) {
    assert_eq!(rules(&preflight(&changes, None)), expected);
}

#[test]
fn an_update_is_told_from_and_to_since_when_and_who_is_behind() {
    let history = [visit("4.19.2", "Partial"), visit("4.18.5", "Completed")];
    let status = json!({"status": {"desired": release("4.19.2"), "history": history}});
    let at = |name: &str, version: &str| {
        let versions = json!([{"name": "operator", "version": version}]);
        merged(operator(), json!({"metadata": {"name": name}, "status": {"versions": versions}}))
    };
    let updating = merged(having(version(), &[("Progressing", "True")]), status);
    let changes = [updating, at("dns", "4.19.2"), at("machine-config", "4.18.5")];
    let found = preflight(&changes, None).findings.remove(0);
    assert_eq!(
        (found.since.as_deref(), found.affected),
        (Some(TIME), vec!["machine-config".into()])
    );
    assert!(found.finding.message.starts_with("An update from 4.18.5 to 4.19.2 "));
}

#[test]
fn a_rollout_names_the_node_that_has_not_come_back() {
    let rebooting = worker(daemon_report(&[("desiredConfig", "b"), ("state", "Working")]));
    let retargeted = with_spec(pool("worker"), json!({"configuration": {"name": "b"}}));
    let found = preflight(&[having(rebooting, &[("Ready", "Unknown")]), retargeted], None);
    let waiting = format!("waiting for worker-1 (not ready since {TIME}) to come back.");
    assert!(found.ready && found.notes[0].ends_with(&waiting), "{found:?}");
}

#[rstest]
#[case(merged(version(), json!({"status": null})), "has no status")]
#[case(with_spec(pool("worker"), json!({"paused": "no"})), "cannot be read: spec.paused")]
#[case(shut(json!({"status": {"disruptionsAllowed": "0"}})), "cannot be read: status.disruptionsAllowed")]
fn what_cannot_be_read_is_never_ready(#[case] object: Value, #[case] cause: &str) {
    let Preflight { ready, errors, .. } = preflight(&[object], None);
    assert!(!ready && errors[0].message.contains(cause), "{errors:?}");
}

#[rstest]
#[case::rebooting("2026-03-02T09:20:00Z", "", Phase::Updating)]
#[case::dead("2026-03-02T10:20:00Z", "pool-stalled", Phase::Unhealthy)]
fn the_newest_heartbeat_tells_a_dead_node_from_one_that_reboots(
    #[case] now: &str,
    #[case] expected: &str,
    #[case] phase: Phase,
) {
    let ready =
        |node, condition: Value| merged(node, json!({"status": {"conditions": [condition]}}));
    let down =
        json!({"type": "Ready", "status": "Unknown", "lastTransitionTime": "2026-03-02T09:00:00Z"});
    let down = ready(worker(daemon_report(&[("desiredConfig", "b"), ("state", "Working")])), down);
    let beating = json!({"type": "Ready", "status": "True", "lastHeartbeatTime": now});
    let changes = [down, ready(node("worker-2", &["worker"]), beating)];
    assert_eq!(rules(&preflight(&changes, None)), expected);
    let blocker = cluster_with(&changes).plan(&[]).pools.remove(1).blockers.remove(0);
    assert_eq!((blocker.phase, blocker.reason.contains("not ready since")), (phase, true));
}
