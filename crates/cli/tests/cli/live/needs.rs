//! Which kinds each command asks for, and what it makes of those that it does not get.

use rstest::rstest;
use serde_json::{Value, json};
use statusguard_offline::Needs;
use statusguard_testkit::fixtures::{kubevirt, node, pool};
use statusguard_testkit::merged;

use super::mock::{Mock, answer, page, status};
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
#[case::a_change("plan --apply -", merged(kubelet_config(), json!({"kind": "MachineConfig"})), Needs::PLAN_CHANGE)]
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

const CONFIG: &str = "config.openshift.io/v1";
const COMPLIANCE: &str = "compliance.openshift.io/v1alpha1";

/// A cluster that serves the kinds which only the model asks for, and has this one object.
fn cluster_with(object: Value) -> Mock {
    let served = [
        (CONFIG, "Node", "nodes"),
        (CONFIG, "Network", "networks"),
        (CONFIG, "Proxy", "proxies"),
        (COMPLIANCE, "ScanSetting", "scansettings"),
        (COMPLIANCE, "ScanSettingBinding", "scansettingbindings"),
    ];
    Mock::cluster_but(move |path| {
        let path = path.split('?').next()?.strip_prefix("/apis/")?;
        let resources = Vec::from_iter(served.iter().filter(|it| it.0 == path).map(|(_, kind, name)| {
            json!({"name": name, "singularName": "", "kind": kind, "namespaced": false, "verbs": ["list"]})
        }));
        let (group, _, plural) = served.iter().find(|it| object["kind"] == it.1)?;
        if resources.is_empty() {
            (path == format!("{group}/{plural}")).then(|| page(std::slice::from_ref(&object), ""))
        } else {
            Some(answer(
                200,
                "",
                &json!({"groupVersion": path, "resources": resources}).to_string(),
            ))
        }
    })
}

#[rstest]
#[case::a_proxy(
    json!({"apiVersion": CONFIG, "kind": "Proxy"}),
    json!({"apiVersion": CONFIG, "kind": "Network", "spec": {"clusterNetwork": [{"cidr": "10.0.0.0/14"}]}})
)]
#[case::a_scans_setting(
    json!({"apiVersion": COMPLIANCE, "kind": "ScanSetting"}),
    json!({"apiVersion": COMPLIANCE, "kind": "ScanSettingBinding", "settingsRef": {"name": "cluster"}})
)]
fn a_plan_fetches_what_decides_it(#[case] live: Value, #[case] manifest: Value) {
    let [live, manifest] =
        [live, manifest].map(|it| merged(it, json!({"metadata": {"name": "cluster"}})));
    let plan = run_live(&cluster_with(live), "plan --apply -", json!({}), &manifest).json();
    assert_eq!(plan["change"]["reboots"], false, "{plan}");
}

#[test]
fn the_plan_of_a_kubelet_config_fetches_the_latency_profile() {
    let server = cluster_with(
        json!({"apiVersion": CONFIG, "kind": "Node", "metadata": {"name": "cluster"}}),
    );
    run_live(&server, "plan --apply -", json!({}), &kubelet_config());
    assert!(server.paths().contains(&format!("/apis/{CONFIG}/nodes")));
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
