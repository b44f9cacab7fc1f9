//! What `preflight` finds when a ready cluster changes in one way.

use rstest::rstest;
use serde_json::{Value, json};
use statusguard::{Level, Settings};
use statusguard_offline::{Dump, Preflight, Source};
use statusguard_testkit::fixtures::{
    TIME, condition, daemon_report, kubevirt, node, operator, pool, release, version, visit,
};
use statusguard_testkit::merged;
use statusguard_testkit::preflight::{budget, pod, ready_cluster};

fn dump(objects: &[Value]) -> Dump {
    let text = String::from_iter(objects.iter().map(|object| format!("{object}\n")));
    let mut dump = Dump::default();
    assert_eq!(dump.read(&Source::decode("f", text).unwrap()), []);
    dump
}

/// The ready cluster, with these objects added or in the place of their namesakes.
fn cluster_with(changes: &[Value]) -> Dump {
    let id = |object: &Value| (object["kind"].clone(), object["metadata"]["name"].clone());
    let mut objects = ready_cluster();
    objects.retain(|object| changes.iter().all(|change| id(change) != id(object)));
    dump(&[&objects, changes].concat())
}

fn preflight(changes: &[Value], to: Option<&str>) -> Preflight {
    cluster_with(changes).preflight(to, &Settings::default())
}

/// Each finding's rule, with `~` before a warning.
fn rules(preflight: &Preflight) -> String {
    assert_eq!(preflight.errors, []);
    assert_eq!(preflight.ready, preflight.at_level(Level::Deny).count() == 0);
    let findings = preflight.findings.iter().map(|found| &found.finding);
    let ids =
        findings.map(|f| format!("{}{}", if f.level == Level::Warn { "~" } else { "" }, f.rule));
    Vec::from_iter(ids).join(" ")
}

fn having(object: Value, conditions: &[(&str, &str)]) -> Value {
    let conditions =
        Value::from_iter(conditions.iter().map(|(type_, status)| condition(type_, status)));
    merged(object, json!({"status": {"conditions": conditions}}))
}

fn with_spec(object: Value, spec: Value) -> Value {
    merged(object, json!({"spec": spec}))
}

fn worker(patch: Value) -> Value {
    merged(node("worker-1", &["worker"]), patch)
}

fn cordoned(node: Value) -> Value {
    with_spec(node, json!({"unschedulable": true}))
}

fn custom_pool(name: &str) -> Value {
    let role = json!({"machineconfiguration.openshift.io/role": "worker"});
    with_spec(pool(name), json!({"machineConfigSelector": {"matchLabels": role}}))
}

fn config(name: &str) -> Value {
    json!({"apiVersion": "machineconfiguration.openshift.io/v1", "kind": "MachineConfig", "metadata": {"name": name}})
}

fn refusing(object: Value, reason: &str) -> Value {
    let refusal = merged(condition("Upgradeable", "False"), json!({"reason": reason}));
    merged(object, json!({"status": {"conditions": [condition("Available", "True"), refusal]}}))
}

#[rstest]
#[case::ready(vec![], "")]
#[case::progressing(vec![having(version(), &[("Progressing", "True"), ("Failing", "True")])], "update-in-progress")]
#[case::failing(vec![having(version(), &[("Failing", "True")])], "update-in-progress")]
#[case::invalid(vec![having(version(), &[("Invalid", "True")])], "update-in-progress")]
#[case::one_finding_for_an_operator(vec![having(operator(), &[("Available", "False"), ("Degraded", "True")])], "operator-unhealthy")]
#[case::operator_unknown(vec![having(operator(), &[("Available", "Unknown")])], "operator-unhealthy")]
#[case::operator_silent(vec![having(operator(), &[])], "operator-unhealthy")]
#[case::operator_only_progressing(vec![having(operator(), &[("Available", "True"), ("Progressing", "True")])], "")]
#[case::cannot_render(vec![having(pool("worker"), &[("RenderDegraded", "True")])], "pool-degraded")]
#[case::failed_drain(vec![cordoned(worker(daemon_report(&[("desiredConfig", "b"), ("state", "Degraded")])))], "pool-degraded")]
#[case::drifted_node_keeps_its_place(vec![worker(daemon_report(&[("state", "Degraded")]))], "pool-degraded pool-stalled")]
#[case::master_paused(vec![with_spec(pool("master"), json!({"paused": true}))], "pool-paused")]
#[case::worker_paused(vec![with_spec(pool("worker"), json!({"paused": true}))], "~pool-paused")]
#[case::not_ready(vec![having(worker(json!({})), &[("Ready", "Unknown")])], "pool-stalled")]
#[case::never_reported(vec![worker(json!({"metadata": {"annotations": null}}))], "pool-stalled")]
#[case::room_left(vec![cordoned(worker(json!({}))), with_spec(pool("worker"), json!({"maxUnavailable": 2}))], "~node-unavailable")]
#[case::a_percentage_rounds_down(vec![cordoned(worker(json!({}))), with_spec(pool("worker"), json!({"maxUnavailable": "50%"}))], "pool-stalled")]
#[case::updating_is_no_stall(vec![cordoned(worker(daemon_report(&[("desiredConfig", "b"), ("state", "Working")])))], "")]
#[case::overlap(vec![custom_pool("a"), custom_pool("b"), node("worker-1", &["worker", "a", "b"])], "pool-overlap")]
#[case::unmanaged(vec![node("worker-1", &[])], "~node-unmanaged")]
#[case::windows(vec![worker(json!({"metadata": {"labels": {"kubernetes.io/os": "windows"}, "annotations": null}}))], "")]
#[case::configs_are_there(vec![config("00-base"), config("rendered-a")], "")]
#[case::config_missing(vec![config("00-base"), config("rendered-a"), worker(daemon_report(&[("currentConfig", "gone")]))], "config-missing")]
#[case::rendered_configs_alone_prove_nothing(vec![config("rendered-other")], "")]
#[case::stored_fault(vec![with_spec(pool("worker"), json!({"maxUnavailable": "3"}))], "pool-max-unavailable-invalid")]
#[case::no_membership(vec![with_spec(pool("worker"), json!({"nodeSelector": {"matchLabels": {"?": ""}}}))], "pool-selector-invalid")]
fn the_cluster(#[case] changes: Vec<Value>, #[case] expected: &str) {
    assert_eq!(rules(&preflight(&changes, None)), expected);
}

#[rstest]
#[case::offered(vec![], "4.19.2", "")]
#[case::no_version(vec![], "4.19", "update-invalid")]
#[case::skip(vec![], "4.20.1", "update-skips-minor ~update-unlisted")]
#[case::already_requested(vec![with_spec(version(), json!({"desiredUpdate": {"version": "4.16.3"}}))], "4.16.3", "update-downgrade ~update-unlisted")]
#[case::the_last_request_is_replaced(vec![with_spec(version(), json!({"desiredUpdate": merged(release("4.18.5"), json!({"force": true}))}))], "4.18.9", "")]
#[case::a_patch_is_not_blocked(vec![refusing(operator(), "Old")], "4.18.9", "")]
#[case::blocked_once(vec![refusing(operator(), "Old"), refusing(version(), "Old")], "4.19.2", "operator-not-upgradeable")]
#[case::blocked_by_no_operator(vec![refusing(version(), "AdminAckRequired")], "4.19.2", "~update-blocked")]
#[case::blocked_by_both(vec![refusing(operator(), "Old"), refusing(version(), "MultipleReasons")], "4.19.2", "operator-not-upgradeable ~update-blocked")]
#[case::unsettled_once(vec![having(version(), &[("Progressing", "True")])], "4.19.2", "update-in-progress")]
fn the_target(#[case] changes: Vec<Value>, #[case] to: &str, #[case] expected: &str) {
    assert_eq!(rules(&preflight(&changes, Some(to))), expected);
}

fn db(patch: Value) -> Value {
    merged(pod("apps", "db-0"), patch)
}

fn shut(patch: Value) -> Value {
    merged(budget("apps", "db", 0), patch)
}

fn owned_by(kind: &str) -> Value {
    json!({"metadata": {"ownerReferences": [{"kind": kind, "name": "owner"}]}})
}

fn pinned(strategy: Option<&str>) -> Value {
    let instance = having(kubevirt("VirtualMachineInstance"), &[("LiveMigratable", "False")]);
    with_spec(instance, json!({"evictionStrategy": strategy}))
}

fn migrating_by_default() -> Value {
    with_spec(kubevirt("KubeVirt"), json!({"configuration": {"evictionStrategy": "LiveMigrate"}}))
}

fn single_replica() -> Value {
    json!({"apiVersion": "config.openshift.io/v1", "kind": "Infrastructure", "metadata": {"name": "cluster"},
        "status": {"controlPlaneTopology": "SingleReplica"}})
}

#[rstest]
#[case::two_budgets(vec![db(json!({})), budget("apps", "a", 1), budget("apps", "b", 1)], "drain-budget")]
#[case::another_namespace(vec![pod("web", "db-0"), shut(json!({}))], "")]
#[case::daemon_set(vec![db(owned_by("DaemonSet")), shut(json!({}))], "")]
#[case::static_pod(vec![db(json!({"metadata": {"annotations": {"kubernetes.io/config.mirror": ""}}})), shut(json!({}))], "")]
#[case::kubevirts_budget(vec![db(json!({})), shut(owned_by("VirtualMachineInstance"))], "")]
#[case::a_manifest_shows_nothing(vec![db(json!({})), shut(json!({"status": null}))], "")]
#[case::no_pods(vec![shut(json!({}))], "~drain-budget")]
#[case::no_pods_and_room(vec![budget("apps", "db", 1)], "")]
#[case::no_pods_and_no_counts(vec![shut(json!({"status": {"expectedPods": null, "currentHealthy": null}}))], "~drain-budget")]
#[case::no_pods_and_none_expected(vec![shut(json!({"status": {"expectedPods": 0, "currentHealthy": 0}}))], "")]
#[case::own_strategy(vec![pinned(Some("LiveMigrate"))], "drain-instance")]
#[case::default_strategy(vec![pinned(None), migrating_by_default()], "drain-instance")]
#[case::own_beats_default(vec![pinned(Some("LiveMigrateIfPossible")), migrating_by_default()], "")]
#[case::no_strategy(vec![pinned(None)], "")]
#[case::stopped(vec![merged(pinned(Some("LiveMigrate")), json!({"status": {"phase": "Succeeded"}}))], "")]
#[case::single_replica(vec![db(json!({})), shut(json!({})), pinned(Some("LiveMigrate")), single_replica()], "")]
#[case::single_replica_by_its_node(vec![db(json!({})), shut(json!({})), worker(daemon_report(&[("controlPlaneTopology", "SingleReplica")]))], "")]
fn the_drains(#[case] changes: Vec<Value>, #[case] expected: &str) {
    assert_eq!(rules(&preflight(&changes, None)), expected);
}

#[test]
fn a_cluster_of_one_node_never_drains() {
    let objects =
        [version(), pool("master"), node("one", &["master"]), db(json!({})), shut(json!({}))];
    assert_eq!(rules(&dump(&objects).preflight(None, &Settings::default())), "");
}

#[test]
fn a_finding_names_a_few_pods_and_lists_them_all() {
    let pods = (0..5).map(|n| pod("apps", &format!("db-{n}")));
    let found = preflight(&Vec::from_iter(pods.chain([shut(json!({}))])), None).findings.remove(0);
    assert_eq!((found.kind, &*found.name, found.affected.len()), ("PodDisruptionBudget", "db", 5));
    let pods = "5 pods: db-0 on worker-1, db-1 on worker-1, db-2 on worker-1 and 2 more.";
    assert!(found.finding.message.contains(pods), "{}", found.finding.message);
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
fn what_the_dump_lacks_is_listed_until_the_cluster_is_known_to_have_none() {
    let mut dump = cluster_with(&[]);
    let lacking = |dump: &Dump| dump.preflight(None, &Settings::default()).not_checked;
    assert_eq!(
        lacking(&dump),
        ["MachineConfig", "PodDisruptionBudget", "Pod", "VirtualMachineInstance"]
    );
    dump.mark_listed("policy", "PodDisruptionBudget");
    assert!(!lacking(&dump).contains(&"PodDisruptionBudget"));
}

#[test]
fn a_budget_whose_pods_were_left_out_is_not_checked() {
    let partial = preflight(&[pod("web", "web-0"), shut(json!({}))], None);
    assert!(partial.not_checked.contains(&"Pod") && partial.notes[0].contains("apps/db"));
}

#[test]
fn pods_are_needed_only_where_a_budget_may_refuse() {
    let budgets = [
        budget("a", "shut", 0),
        budget("b", "open", 1),
        budget("c", "one", 1),
        budget("c", "two", 1),
    ];
    assert_eq!(cluster_with(&budgets).namespaces_that_may_block_drains(), ["a", "c"]);
}

#[test]
fn the_settings_give_the_levels() {
    let dump = cluster_with(&[
        cordoned(worker(json!({}))),
        with_spec(pool("master"), json!({"paused": true})),
    ]);
    let settings = r#"{"rules": {"pool-paused": "off", "pool-stalled": "warn"}}"#;
    assert_eq!(
        rules(&dump.preflight(None, &Settings::from_json(settings).unwrap())),
        "~pool-stalled"
    );
}

#[test]
fn a_name_never_becomes_part_of_a_command() {
    let named = merged(having(operator(), &[]), json!({"metadata": {"name": "x; reboot"}}));
    let found = preflight(&[named], None).findings.remove(0);
    assert_eq!(found.remedy.unwrap(), "Repair it first: oc describe co NAME");
}

#[rstest]
#[case(merged(version(), json!({"status": null})), "has no status")]
#[case(with_spec(pool("worker"), json!({"paused": "no"})), "cannot be read: spec.paused")]
#[case(shut(json!({"status": {"disruptionsAllowed": "0"}})), "cannot be read: status.disruptionsAllowed")]
fn what_cannot_be_read_is_never_ready(#[case] object: Value, #[case] cause: &str) {
    let Preflight { ready, errors, .. } = preflight(&[object], None);
    assert!(!ready && errors[0].message.contains(cause), "{errors:?}");
}
