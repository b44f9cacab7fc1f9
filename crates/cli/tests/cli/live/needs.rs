//! Which kinds each command asks for, and what it makes of those that it does not get.

use rstest::rstest;
use serde_json::{Value, json};
use statusguard_offline::Needs;
use statusguard_testkit::fixtures::{kubevirt, node, pool};
use statusguard_testkit::merged;

use super::mock::{Mock, page, status};
use super::run_live;

fn kubelet_config() -> Value {
    json!({
        "apiVersion": "machineconfiguration.openshift.io/v1",
        "kind": "KubeletConfig",
        "metadata": {"name": "pods"},
        "spec": {},
    })
}

fn plurals_asked(args: &str, manifest: &Value) -> Vec<String> {
    let server = Mock::cluster();
    run_live(&server, args, json!({}), manifest);
    server.paths().iter().map(|path| path.rsplit('/').next().unwrap().to_owned()).collect()
}

#[rstest]
#[case::plan("plan", pool("worker"), Needs::PLAN)]
#[case::a_change("plan --apply -", pool("worker"), Needs::PLAN_CHANGE)]
#[case::a_pool("check -", pool("worker"), Needs::CHECK)]
#[case::a_source("check -", kubelet_config(), Needs::CHECK)]
fn a_command_lists_what_it_needs_once_and_in_order(
    #[case] args: &str,
    #[case] manifest: Value,
    #[case] needs: Needs,
) {
    assert_eq!(plurals_asked(args, &manifest), Vec::from_iter(needs.kinds().map(|k| k.plural)));
}

#[rstest]
#[case::idle(json!({}), &[])]
#[case::moving(json!({"configuration": {"name": "next"}}), &["pods"])]
#[case::held_back(json!({"configuration": {"name": "next"}, "paused": true}), &["machineconfigs", "pods"])]
fn a_plan_fetches_the_large_kinds_only_if_they_tell_more(
    #[case] spec: Value,
    #[case] fetched: &[&str],
) {
    let server = Mock::cluster_but(move |path| {
        let pool = || page(&[merged(pool("worker"), json!({"spec": spec}))], "");
        let node = || page(&["a", "b"].map(|name| node(name, &["worker"])), "");
        path.contains("/nodes?").then(node).or(path.contains("/machineconfigpools?").then(pool))
    });
    assert_eq!(run_live(&server, "plan", json!({}), &json!({})).code, 0);
    let was_asked =
        |plural: &&str| server.paths().iter().any(|path| path.ends_with(&format!("/{plural}")));
    assert_eq!(Vec::from_iter(["machineconfigs", "pods"].into_iter().filter(was_asked)), fetched);
}

#[test]
fn a_kind_whose_rules_look_nothing_up_needs_only_itself() {
    assert_eq!(plurals_asked("check -", &kubevirt("VirtualMachine")), ["virtualmachines"]);
}

#[rstest]
#[case::empty(page(&[], ""), None)]
#[case::forbidden(status(403, "Forbidden"), Some("you may not list nodes"))]
#[case::not_served(status(404, "NotFound"), Some("the cluster does not serve nodes"))]
fn an_empty_list_is_an_answer_and_a_refusal_is_none(
    #[case] nodes: String,
    #[case] reason: Option<&str>,
) {
    let server = Mock::cluster_but(move |path| path.contains("/nodes?").then(|| nodes.clone()));
    let report = run_live(&server, "check - --as-manifest", json!({}), &pool("infra")).json();
    let mut unjudged = report["unjudged"].as_array().unwrap().iter();
    let of_nodes = unjudged.find(|unjudged| unjudged["subject"] == "Node");
    assert_eq!(of_nodes.and_then(|unjudged| unjudged["reason"].as_str()), reason, "{report}");
}

#[test]
fn the_manual_lists_what_each_command_needs() {
    let manual = std::fs::read_to_string(statusguard_testkit::root().join("docs/live.md")).unwrap();
    for needs in Needs::ALL {
        let kinds = Vec::from_iter(needs.kinds().map(|kind| kind.name)).join(", ");
        let row = format!("| `{}` | {kinds} |", needs.command);
        assert!(manual.contains(&row), "docs/live.md lacks this row:\n{row}");
    }
}
