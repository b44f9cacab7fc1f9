//! A status that came along in a manifest, and one that was removed by hand.

use rstest::rstest;
use serde_json::{Value, json};
use statusguard_core::Softening::{self, Automation, Exported};
use statusguard_testkit::fixtures::{GITOPS, kubevirt};
use statusguard_testkit::{Write, merged};

use crate::{assert_finds, verdict};

fn stale_status(beside: Value) -> Write {
    Write::patch(kubevirt("VirtualMachine"), merged(json!({"status": {"phase": "Old"}}), beside))
}

fn last_applied(manifest: &str) -> Value {
    json!({"metadata": {"annotations": {"kubectl.kubernetes.io/last-applied-configuration": manifest}}})
}

fn applied() -> Value {
    last_applied(r#"{"status": {"phase": "Old"}}"#)
}

fn managed(operation: &str) -> Value {
    json!({"metadata": {"managedFields": [{"manager": "sync", "operation": operation}]}})
}

fn stopped(beside: Value) -> Value {
    merged(beside, json!({"spec": {"runStrategy": "Halted"}}))
}

#[rstest]
#[case::resync(stale_status(applied()).by(GITOPS), Some(Automation))]
#[case::server_side_resync(stale_status(managed("Apply")).managed_by("sync").by(GITOPS), Some(Automation))]
#[case::dry_run(stale_status(json!({})).by(GITOPS).with(json!({"dryRun": true})), Some(Automation))]
#[case::a_persons_dry_run(stale_status(json!({})).with(json!({"dryRun": true})), None)]
#[case::enforced_resync(stale_status(applied()).by(GITOPS).enforced(), None)]
#[case::another_value_was_applied(stale_status(last_applied(r#"{"status": {"phase": "Other"}}"#)).by(GITOPS), None)]
#[case::no_status_was_applied(stale_status(last_applied("{}")).by(GITOPS), None)]
#[case::annotation_is_no_json(stale_status(last_applied("{")).by(GITOPS), None)]
#[case::another_manager_applies(stale_status(managed("Apply")).managed_by("script").by(GITOPS), None)]
#[case::the_manager_only_updates(stale_status(managed("Update")).managed_by("sync").by(GITOPS), None)]
#[case::edited_export(stale_status(stopped(applied())), Some(Exported))]
#[case::edited_export_on_the_server(stale_status(stopped(managed("Apply"))).managed_by("sync"), Some(Exported))]
#[case::edited_export_while_enforcing(stale_status(stopped(applied())).by(GITOPS).enforced(), Some(Exported))]
#[case::unedited_export(stale_status(applied()), None)]
#[case::edit_with_a_typed_status(stale_status(stopped(json!({}))), None)]
fn a_status_from_a_manifest(#[case] write: Write, #[case] softened: Option<Softening>) {
    let found = Vec::from_iter(verdict(&write).findings.iter().map(|f| (f.rule.id(), f.softened)));
    assert_eq!(found, [("status-via-main", softened)]);
}

#[rstest]
#[case::one_field(json!({"status": {"ready": null}}), "status-via-main")]
#[case::the_whole_status(json!({"status": null}), "status-via-main")]
#[case::the_whole_status_beside_an_edit(json!({"spec": {"runStrategy": "Halted"}, "status": null}), "")]
#[case::nothing(json!({}), "")]
fn a_removal_counts_only_when_made_by_hand(#[case] patch: Value, #[case] rules: &str) {
    let write = Write::patch(kubevirt("VirtualMachine"), patch);
    assert_finds(write.clone().managed_by("kubectl-patch"), rules);
    assert_finds(write.clone().managed_by("kubectl-edit"), rules);
    assert_finds(write.managed_by("kubectl-replace"), "");
}

#[test]
fn so_does_one_from_the_spec_via_status() {
    let write = Write::patch(kubevirt("VirtualMachine"), json!({"spec": {"runStrategy": null}}))
        .on_status();
    assert_finds(write.managed_by("kubectl-patch"), "spec-via-status");
}

#[test]
fn the_default_that_kubevirts_crd_puts_into_an_empty_status_is_no_request() {
    let stored =
        merged(kubevirt("VirtualMachine"), json!({"status": {"printableStatus": "Running"}}));
    let mut sent = stored.clone();
    sent["status"] = json!({"printableStatus": "Stopped"});
    assert_finds(Write::create(sent.clone()), "");
    assert_finds(Write::put(stored.clone(), sent.clone()), "");
    assert_finds(
        Write::put(stored.clone(), sent.clone()).managed_by("kubectl-patch"),
        "status-via-main",
    );
    assert_finds(Write::patch(stored, json!({"status": sent["status"]})), "status-via-main");
}
