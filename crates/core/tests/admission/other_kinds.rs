//! The route rules on the kinds that `otherKinds` lists.

use rstest::rstest;
use serde_json::{Value, json};
use statusguard_core::lookup::Outage;
use statusguard_core::{Settings, Softening};
use statusguard_testkit::fixtures::{self, GITOPS};
use statusguard_testkit::other_kinds::{built_in, crd_with_defaults, custom, custom_crd};
use statusguard_testkit::{Write, merged};

use crate::cluster::FakeCluster;
use crate::{assert_finds, verdict};

const CRD: &str = "CustomResourceDefinition";

fn listed(write: Write) -> Write {
    write.under(json!({"otherKinds": [{"group": "*", "kind": "*"}]}))
}

fn stored(kind: &str) -> Value {
    if kind == "Widget" { custom(kind).stored() } else { built_in(kind).stored() }
}

fn patch(kind: &str, patch: Value) -> Write {
    listed(Write::patch(stored(kind), patch))
}

/// A PUT that was built from a manifest, as it is once the server has filled it in.
fn put(kind: &str, sections: Value) -> Write {
    let stored = stored(kind);
    let head =
        json!({"apiVersion": stored["apiVersion"], "kind": kind, "metadata": {"name": "demo"}});
    listed(Write::put(stored, merged(head, sections)))
}

fn create(kind: &str, status: Value) -> Write {
    let mut object = stored(kind);
    object["status"] = status;
    listed(Write::create(object))
}

fn forged() -> Write {
    patch("Widget", json!({"status": {"phase": "Failed"}}))
}

fn with_widgets() -> FakeCluster {
    FakeCluster::of([custom_crd("Widget")])
}

#[rstest]
#[case::by_name(json!([{"group": "example.com", "kind": "Widget"}]), "status-via-main", 1)]
#[case::by_group(json!([{"group": "example.com", "kind": "*"}]), "status-via-main", 1)]
#[case::by_kind(json!([{"group": "*", "kind": "Widget"}]), "status-via-main", 1)]
#[case::another_group(json!([{"group": "", "kind": "*"}]), "", 0)]
#[case::another_kind(json!([{"group": "*", "kind": "Gadget"}]), "", 0)]
#[case::none(json!([]), "", 0)]
#[case::stated(json!([{"group": "*", "kind": "*", "statusSubresource": true}]), "status-via-main", 0)]
#[case::stated_not(json!([{"group": "*", "kind": "*", "statusSubresource": false}]), "", 0)]
#[case::the_closer_entry_counts(json!([
    {"group": "*", "kind": "*", "statusSubresource": true},
    {"group": "example.com", "kind": "Widget", "statusSubresource": false},
]), "", 0)]
fn an_entry_chooses_the_kinds(#[case] entries: Value, #[case] rules: &str, #[case] lookups: usize) {
    let cluster = with_widgets();
    cluster.assert_finds(forged().under(json!({"otherKinds": entries})), rules);
    assert_eq!(cluster.calls.borrow().len(), lookups);
}

#[rstest]
#[case::has_it(json!([{"name": "v1", "subresources": {"status": {}}}]), "status-via-main")]
#[case::lacks_it(json!([{"name": "v1"}]), "")]
#[case::has_only_scale(json!([{"name": "v1", "subresources": {"scale": {}}}]), "")]
#[case::in_another_version(json!([{"name": "v2", "subresources": {"status": {}}}, {"name": "v1"}]), "")]
#[case::unreadable(json!("v1"), "")]
fn the_crd_tells_for_the_requests_version(#[case] versions: Value, #[case] rules: &str) {
    let crd = merged(custom_crd("Widget"), json!({"spec": {"versions": versions}}));
    let cluster = FakeCluster { cache: Some(vec![custom_crd("Widget")]), ..FakeCluster::of([crd]) };
    cluster.assert_finds(forged(), rules);
}

#[test]
fn what_is_not_known_is_no_finding() {
    assert_finds(forged(), "");
    FakeCluster::default().assert_finds(forged(), "");
    let out = |outage| FakeCluster { outage: Some((CRD, outage)), ..with_widgets() };
    out(Outage::NotCollected).assert_finds(forged(), "");
    out(Outage::Failed).assert_finds(forged(), "~unreadable");

    let from_scratch = || put("Widget", json!({"spec": {"size": 3}})).on_status();
    out(Outage::Failed).assert_finds(from_scratch(), "~unreadable");
    assert_finds(from_scratch(), "spec-via-status");
}

#[rstest]
#[case::spec_edit(patch("Widget", json!({"spec": {"size": 3}})), "")]
#[case::status_report(forged().on_status(), "")]
#[case::blank_status(create("Widget", json!({"phase": ""})), "")]
#[case::audit(listed(Write::audit(stored("Widget"))), "")]
#[case::deletion(listed(Write::delete(stored("Widget"))), "")]
#[case::scale(forged().with(json!({"subResource": "scale"})), "")]
#[case::stale(patch("Widget", json!({"metadata": {"resourceVersion": "6"}, "status": {"phase": "Failed"}})), "")]
#[case::spec(patch("Widget", json!({"spec": {"size": 3}})).on_status(), "spec-via-status")]
#[case::other_section(patch("Widget", json!({"data": {"text": "y"}})).on_status(), "spec-via-status")]
#[case::finalizer(put("Widget", json!({"metadata": {"finalizers": ["a"]}})).on_status(), "spec-via-status")]
#[case::stated(put("Widget", json!({"spec": {"size": 3}})).on_status().under(json!({"otherKinds": [{"group": "*", "kind": "*", "statusSubresource": true}]})), "spec-via-status")]
#[case::no_other_rule(patch("Widget", json!({"status": {"conditions": [{"type": "A", "status": "x"}]}})).on_status(), "")]
#[case::built_in(patch("Pod", json!({"status": {"phase": "Failed"}})), "status-via-main")]
fn these_need_no_lookup(#[case] write: Write, #[case] rules: &str) {
    let cluster = with_widgets();
    cluster.assert_finds(write, rules);
    assert_eq!(cluster.calls.take(), [""; 0]);
}

#[test]
fn a_request_and_the_table_outrank_the_setting() {
    let lacking = json!({"otherKinds": [{"group": "*", "kind": "*", "statusSubresource": false}]});
    let via_status = patch("Widget", json!({"spec": {"size": 3}})).on_status();
    assert_finds(via_status.under(lacking.clone()), "spec-via-status");
    let on_main = patch("Pod", json!({"status": {"phase": "Failed"}}));
    assert_finds(on_main.under(lacking), "status-via-main");
}

#[rstest]
#[case::label_kept(patch("Pod", json!({"metadata": {"labels": {"a": "b"}}})).on_status(), "")]
#[case::label_dropped(patch("Deployment", json!({"metadata": {"labels": {"a": "b"}}})).on_status(), "spec-via-status")]
#[case::owner_dropped(patch("Pod", json!({"metadata": {"ownerReferences": [{"uid": "1"}]}})).on_status(), "spec-via-status")]
#[case::status_kept(create("Node", json!({"capacity": {"cpu": "2"}})), "")]
#[case::status_dropped(create("Deployment", json!({"replicas": 1})), "~status-on-create")]
#[case::no_row(patch("Pod", json!({"spec": {"a": 1}})).on_status().with(json!({"kind": {"group": "certificates.k8s.io"}})), "")]
#[case::no_row_for_the_version(patch("HorizontalPodAutoscaler", json!({"status": {"currentReplicas": 1}})).with(json!({"kind": {"version": "v1"}})), "")]
fn a_built_in_kind_drops_what_its_row_says(#[case] write: Write, #[case] rules: &str) {
    assert_finds(write, rules);
}

#[rstest]
#[case::new_claim(create("PersistentVolumeClaim", json!({"phase": "Pending"})), "")]
#[case::new_namespace(create("Namespace", json!({"phase": "Active"})), "")]
#[case::new_pod(create("Pod", json!({"phase": "Pending"})), "")]
#[case::running_pod(put("Pod", json!({"status": {"phase": "Pending"}})), "status-via-main")]
#[case::phase(patch("PersistentVolume", json!({"status": {"phase": "Pending"}})), "")]
#[case::phase_by_hand(patch("PersistentVolume", json!({"status": {"phase": "Pending"}})).managed_by("kubectl-patch"), "status-via-main")]
#[case::status_deleted_in_an_edit(patch("PersistentVolume", json!({"spec": {"a": 1}, "status": {"phase": "Pending"}})).managed_by("kubectl-edit"), "")]
#[case::allocatable(patch("Node", json!({"status": {"allocatable": {"cpu": "2"}}})), "")]
#[case::allocatable_of_its_own(patch("Node", json!({"status": {"allocatable": {"cpu": "3"}}})), "status-via-main")]
#[case::from_a_manifest(put("Deployment", json!({"spec": {"replicas": 1}})).on_status(), "")]
#[case::in_a_full_copy(patch("Deployment", json!({"spec": {"replicas": 1}})).on_status(), "spec-via-status")]
#[case::unknown_to_an_old_client(patch("Job", json!({"spec": {"podReplacementPolicy": "TerminatingOrFailed"}})).on_status(), "")]
#[case::of_the_spec_only(put("Deployment", json!({"status": {"replicas": 1}})), "status-via-main")]
#[case::of_another_kind(put("PodDisruptionBudget", json!({"spec": {"maxUnavailable": 1}})).on_status(), "spec-via-status")]
#[case::empty_label(put("Deployment", json!({"spec": {"selector": {"matchLabels": {"a": ""}}}})).on_status(), "spec-via-status")]
fn a_built_in_default_asks_for_nothing(#[case] write: Write, #[case] rules: &str) {
    assert_finds(write, rules);
}

#[rstest]
#[case::whole_status(json!({"phase": "Pending", "observedGeneration": -1, "conditions": [{"type": "Accepted", "status": "Unknown"}]}), false)]
#[case::beside_zeros(json!({"phase": "Pending", "observedGeneration": 0}), false)]
#[case::another_value(json!({"phase": "Pending", "observedGeneration": 5}), true)]
#[case::another_entry(json!({"conditions": [{"type": "Accepted", "status": "False"}]}), true)]
fn a_schemas_default_asks_for_nothing(#[case] status: Value, #[case] asks: bool) {
    let cluster = FakeCluster::of([crd_with_defaults("Widget")]);
    let [on_create, on_main] =
        if asks { ["~status-on-create", "status-via-main"] } else { [""; 2] };
    cluster.assert_finds(create("Widget", status.clone()), on_create);
    cluster.assert_finds(put("Widget", json!({"status": status})), on_main);
}

#[rstest]
#[case("system:serviceaccount:demo:operator", Some(Softening::Controller))]
#[case("system:node:worker-1", Some(Softening::Controller))]
#[case("system:kube-scheduler", Some(Softening::Controller))]
#[case("system:admin", None)]
#[case("system-builder", None)]
fn any_machine_may_be_the_controller(#[case] user: &str, #[case] softened: Option<Softening>) {
    let cluster = with_widgets();
    assert_eq!(cluster.verdict(&forged().by(user)).findings[0].softened, softened);
    cluster.assert_finds(forged().by(user).enforced(), "status-via-main");
    cluster.assert_finds(create("Widget", json!({"phase": "Ready"})).by(user), "~status-on-create");
}

#[rstest]
#[case::with_no_kinds(json!({"user": "robot"}), "status-via-main")]
#[case::with_this_kind(json!({"user": "robot", "kinds": ["Widget"]}), "~status-via-main")]
fn a_controller_is_added_only_by_name(#[case] entry: Value, #[case] rules: &str) {
    let settings =
        json!({"controllers": [entry], "otherKinds": [{"group": "*", "kind": "Widget"}]});
    with_widgets().assert_finds(forged().by("robot").under(settings), rules);
}

#[test]
fn the_guarded_kinds_keep_their_own_rules() {
    let report =
        Write::patch(fixtures::pool("worker"), json!({"status": {"readyMachineCount": 2}}));
    assert_finds(listed(report.on_status().by(GITOPS)), "status-writer pool-status-counts");

    let moved = json!({"metadata": {"labels": {"node-role.kubernetes.io/worker": null}}, "status": {"phase": "Running"}});
    let node = fixtures::node("worker-1", &["worker"]);
    let cluster = FakeCluster::of([fixtures::pool("worker"), node.clone()]);
    cluster.assert_finds(Write::patch(node.clone(), moved.clone()), "~node-unmanaged");
    cluster.assert_finds(listed(Write::patch(node, moved)), "status-via-main ~node-unmanaged");
}

#[test]
fn only_a_status_shows_its_values() {
    let secret = json!({"token": "hunter2"});
    let sections = json!({"spec": secret, "data": secret, "metadata": {"labels": secret}});
    let findings = verdict(&patch("Widget", sections).on_status()).findings;
    let paths = Vec::from_iter(findings.iter().map(|finding| &*finding.path));
    assert_eq!(paths, ["spec.token", "metadata.labels.token", "data.token"]);
    assert!(!format!("{findings:?}").contains("hunter2"));
    assert!(
        with_widgets().verdict(&forged()).findings[0].message.contains(r#""Ready" -> "Failed""#)
    );
}

#[rstest]
#[case(json!({"group": "*", "kind": "*"}), "otherKinds", "a list")]
#[case(json!(["Certificate"]), "otherKinds[0]", "Certificate")]
#[case(json!([{"kind": "Pod"}]), "otherKinds[0].group", "the core group")]
#[case(json!([{"group": "core", "kind": "Pod"}]), "otherKinds[0].group", "the core group")]
#[case(json!([{"group": "apps/v1", "kind": "*"}]), "otherKinds[0].group", "without its version")]
#[case(json!([{"group": "*.example.com", "kind": "*"}]), "otherKinds[0].group", "alone")]
#[case(json!([{"group": "apps"}]), "otherKinds[0].kind", "")]
#[case(json!([{"group": "apps", "kind": "deployments"}]), "otherKinds[0].kind", "as manifests spell it")]
#[case(json!([{"group": "apps", "kind": "Deploy*"}]), "otherKinds[0].kind", "alone")]
#[case(json!([{"group": "", "kind": "*"}, {"group": "", "kind": "*", "statusSubresource": 1}]), "otherKinds[1].statusSubresource", "true or false")]
#[case(json!([{"group": "", "kind": "*", "statusSubResource": true}]), "otherKinds[0]", "statusSubresource")]
fn a_bad_entry_is_refused_with_its_cause(
    #[case] entries: Value,
    #[case] path: &str,
    #[case] cause: &str,
) {
    let error =
        Settings::from_json(&json!({"otherKinds": entries}).to_string()).unwrap_err().to_string();
    assert!(error.contains(path) && error.contains(cause), "{error}");
}
