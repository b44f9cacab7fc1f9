//! What holds up a drain.

use rstest::rstest;
use serde_json::{Value, json};
use statusguard_core::Settings;
use statusguard_testkit::fixtures::{TIME, daemon_report, kubevirt, node, version};
use statusguard_testkit::merged;
use statusguard_testkit::preflight::{budget, pod, pool_of};

use crate::{
    cluster_with, cluster_without, db, dump, having, paused, pool, preflight, rules, shut,
    with_spec, worker,
};

fn owned_by(api_version: &str, kind: &str) -> Value {
    let owner =
        json!({"apiVersion": api_version, "kind": kind, "name": "owner", "controller": true});
    json!({"metadata": {"ownerReferences": [owner]}})
}

fn operators() -> Value {
    owned_by("postgresql.cnpg.io/v1", "Cluster")
}

fn leaving(finalizers: &[&str]) -> Value {
    db(json!({"metadata": {"deletionTimestamp": TIME, "finalizers": finalizers}}))
}

fn on_master(pod: Value) -> Value {
    with_spec(pod, json!({"nodeName": "master-1"}))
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
#[case::daemon_set(vec![db(owned_by("apps/v1", "DaemonSet")), shut(json!({}))], "")]
#[case::static_pod(vec![db(json!({"metadata": {"annotations": {"kubernetes.io/config.mirror": ""}}})), shut(json!({}))], "")]
#[case::kubevirts_budget(vec![db(json!({})), shut(owned_by("kubevirt.io/v1", "VirtualMachineInstance"))], "")]
#[case::a_manifest_shows_nothing(vec![db(json!({})), shut(json!({"status": null}))], "")]
#[case::an_operators_budget(vec![db(json!({})), shut(operators())], "~drain-budget")]
#[case::a_deployments_budget(vec![db(json!({})), shut(owned_by("apps/v1", "Deployment"))], "drain-budget")]
#[case::a_templates_budget(vec![db(json!({})), shut(owned_by("template.openshift.io/v1", "TemplateInstance"))], "drain-budget")]
#[case::an_operators_budget_and_another(vec![db(json!({})), shut(operators()), budget("apps", "extra", 1)], "drain-budget")]
#[case::paused_pool(vec![db(json!({})), shut(json!({})), paused(pool("worker"))], "~pool-paused ~drain-budget")]
#[case::one_pod_outside_the_paused_pool(vec![db(json!({})), on_master(pod("apps", "db-1")), shut(json!({})), paused(pool("worker"))], "drain-budget ~pool-paused")]
#[case::instance_in_a_paused_pool(vec![merged(pinned(Some("LiveMigrate")), json!({"status": {"nodeName": "worker-1"}})), paused(pool("worker"))], "~pool-paused ~drain-instance")]
#[case::held_by_a_finalizer(vec![leaving(&["example.com/hold"]), shut(json!({}))], "~drain-terminating")]
#[case::leaving_freely(vec![leaving(&[])], "")]
#[case::a_finalizer_alone(vec![db(json!({"metadata": {"finalizers": ["example.com/hold"]}}))], "")]
#[case::no_drain_waits_for_a_daemon(vec![merged(leaving(&["example.com/hold"]), owned_by("apps/v1", "DaemonSet"))], "")]
#[case::own_strategy(vec![pinned(Some("LiveMigrate"))], "drain-instance")]
#[case::default_strategy(vec![pinned(None), migrating_by_default()], "drain-instance")]
#[case::own_beats_default(vec![pinned(Some("LiveMigrateIfPossible")), migrating_by_default()], "~drain-stops")]
#[case::no_strategy(vec![pinned(None)], "")]
#[case::powered_off(vec![pinned(Some("None"))], "~drain-stops")]
#[case::powered_off_by_default(vec![pinned(None), kubevirt("KubeVirt")], "~drain-stops")]
#[case::left_to_another_controller(vec![pinned(Some("External"))], "~drain-instance")]
#[case::no_controller(vec![db(json!({"metadata": {"ownerReferences": null}}))], "~drain-stops")]
#[case::no_controller_and_finished(vec![db(json!({"metadata": {"ownerReferences": null}, "status": {"phase": "Succeeded"}}))], "")]
#[case::a_guard_is_made_again(vec![merged(pod("openshift-etcd", "guard"), json!({"metadata": {"ownerReferences": null, "labels": {"app": "guard"}}}))], "")]
#[case::another_groups_daemon_set(vec![db(owned_by("apps.kruise.io/v1alpha1", "DaemonSet")), shut(json!({}))], "drain-budget")]
#[case::owned_by_its_node(vec![db(owned_by("v1", "Node")), shut(json!({}))], "drain-budget")]
#[case::an_unknown_operators_budget(vec![db(json!({})), shut(owned_by("queue.example/v1", "Broker"))], "drain-budget")]
#[case::an_operators_budget_that_is_short(vec![db(json!({})), merged(shut(operators()), json!({"status": {"expectedPods": 2}}))], "drain-budget")]
#[case::stopped(vec![merged(pinned(Some("LiveMigrate")), json!({"status": {"phase": "Succeeded"}}))], "")]
#[case::single_replica(vec![db(json!({})), shut(json!({})), pinned(Some("LiveMigrate")), single_replica()], "")]
#[case::single_replica_by_its_node(vec![db(json!({})), shut(json!({})), worker(daemon_report(&[("controlPlaneTopology", "SingleReplica")]))], "")]
fn the_drains(#[case] changes: Vec<Value>, #[case] expected: &str) {
    assert_eq!(rules(&preflight(&changes, None)), expected);
}

#[rstest]
#[case::no_pods(vec![shut(json!({}))], "~drain-budget")]
#[case::no_pods_and_room(vec![budget("apps", "db", 1)], "")]
#[case::no_pods_and_no_counts(vec![shut(json!({"status": {"expectedPods": null, "currentHealthy": null}}))], "~drain-budget")]
#[case::no_pods_and_none_expected(vec![shut(json!({"status": {"expectedPods": 0, "currentHealthy": 0}}))], "")]
#[case::only_the_platforms_pods(vec![pod("openshift-dns", "dns-0"), shut(json!({}))], "~drain-budget")]
fn without_every_pod(#[case] changes: Vec<Value>, #[case] expected: &str) {
    let found = cluster_without(&["Pod"], &changes).preflight(None, &Settings::default());
    assert_eq!(rules(&found), expected);
}

#[test]
fn a_cluster_of_one_node_never_drains() {
    let objects = [
        version(),
        pool_of("master", 1),
        pool_of("worker", 0),
        node("one", &["master"]),
        db(json!({})),
        shut(json!({})),
    ];
    assert_eq!(rules(&dump(&objects).preflight(None, &Settings::default())), "");
}

#[test]
fn a_finding_names_a_few_pods_and_lists_them_all() {
    let pods = (0..5).map(|n| pod("apps", &format!("db-{n}")));
    let found = preflight(&Vec::from_iter(pods.chain([shut(json!({}))])), None).findings.remove(0);
    assert_eq!(
        (&*found.subject.kind, &*found.subject.name, found.affected.len()),
        ("PodDisruptionBudget", "db", 5)
    );
    let pods = "5 pods: db-0 on worker-1, db-1 on worker-1, db-2 on worker-1 and 2 more.";
    assert!(found.finding.message.contains(pods), "{}", found.finding.message);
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

#[rstest]
#[case("In", &["gold", "iron"], &["gold"])]
#[case("NotIn", &["gold"], &["bare", "silver"])]
#[case("Exists", &[], &["gold", "silver"])]
#[case("DoesNotExist", &[], &["bare"])]
fn each_operator_of_a_selector(
    #[case] operator: &str,
    #[case] values: &[&str],
    #[case] held: &[&str],
) {
    let tiered = |name| merged(pod("apps", name), json!({"metadata": {"labels": {"tier": name}}}));
    let expressions = json!([{"key": "tier", "operator": operator, "values": values}]);
    let budget = shut(json!({"spec": {"selector": {"matchExpressions": expressions}}}));
    let found = preflight(&[tiered("gold"), tiered("silver"), pod("apps", "bare"), budget], None);
    assert_eq!(found.findings[0].affected, held);
}
