//! Causes come first, and what only repeats one is folded under it.

use rstest::rstest;
use serde_json::{Value, json};
use statusguard_testkit::fixtures::{daemon_report, node, operator, version};
use statusguard_testkit::merged;

use crate::{cordoned, db, having, pool, preflight, rules, saying, shut, worker};

fn degraded(name: &str, reason: &str, message: &str) -> Value {
    let operator = merged(operator(), json!({"metadata": {"name": name}}));
    saying(operator, ["Degraded", "True", reason, message])
}

fn failing(reason: &str, message: &str) -> Value {
    saying(version(), ["Failing", "True", reason, message])
}

/// A failed drain, as the node, the operator and the version each report it.
fn after_a_failed_drain(more: &[Value]) -> Vec<Value> {
    let report =
        [("desiredConfig", "b"), ("state", "Degraded"), ("reason", "failed to drain node")];
    let chain = [
        cordoned(worker(daemon_report(&report))),
        degraded("machine-config", "RequiredPoolsFailed", "pool worker is not ready"),
        failing("ClusterOperatorDegraded", "Cluster operator machine-config is degraded"),
    ];
    [&chain, more].concat()
}

#[rstest]
#[case::the_pool_leads(after_a_failed_drain(&[]), "pool-degraded >operator-unhealthy >update-in-progress")]
#[case::the_budget_behind_it_leads(after_a_failed_drain(&[db(json!({})), shut(json!({}))]), "drain-budget >pool-degraded >operator-unhealthy >update-in-progress")]
#[case::another_nodes_budget_can_wait(after_a_failed_drain(&[db(json!({"spec": {"nodeName": "worker-2"}})), shut(json!({}))]), "pool-degraded >operator-unhealthy >update-in-progress drain-budget")]
#[case::another_operator_stands_alone(after_a_failed_drain(&[degraded("dns", "Down", "no pods")]), "pool-degraded >operator-unhealthy >update-in-progress operator-unhealthy")]
#[case::another_fault_of_that_operator(vec![having(pool("worker"), &[("RenderDegraded", "True")]), degraded("machine-config", "Other", "")], "pool-degraded operator-unhealthy")]
#[case::a_master_is_down(vec![having(node("master-1", &["master"]), &[("Ready", "False")]), degraded("etcd", "NodeController_MasterNodesReady", "")], "pool-stalled >operator-unhealthy")]
#[case::the_version_fails_of_itself(vec![degraded("dns", "Down", ""), failing("UpdatePayloadFailed", "Could not update dns")], "operator-unhealthy update-in-progress")]
#[case::an_update_under_way_is_no_repeat(vec![degraded("dns", "Down", ""), saying(failing("ClusterOperatorDegraded", "dns"), ["Progressing", "True", "", ""])], "operator-unhealthy update-in-progress")]
fn the_order_of_repair(#[case] changes: Vec<Value>, #[case] expected: &str) {
    assert_eq!(rules(&preflight(&changes, None)), expected);
}

#[test]
fn an_operator_that_adds_nothing_is_folded_under_the_one_that_it_rests_on() {
    let operators = [
        degraded("console", "Down", "no route"),
        degraded("authentication", "Down", "node down"),
        degraded("etcd", "Down", "no quorum\nnode down"),
    ];
    let findings = preflight(&operators, None).findings;
    let order =
        Vec::from_iter(findings.iter().map(|found| (&*found.subject.name, found.caused_by)));
    assert_eq!(order, [("etcd", None), ("authentication", Some(0)), ("console", None)]);
}

#[test]
fn the_end_of_each_line_of_a_long_message_is_kept() {
    let wrapping = "error during sync: ".repeat(100);
    let message = format!("First: {wrapping}disk is full\nSecond: {wrapping}certificate expired");
    let found = preflight(&[degraded("dns", "Down", &message)], None).findings.remove(0).finding;
    for part in ["First:", "disk is full", "Second:", "certificate expired"] {
        assert!(found.problem().contains(part), "{}", found.message);
    }
    assert!(found.problem().len() < message.len() / 3);
}
