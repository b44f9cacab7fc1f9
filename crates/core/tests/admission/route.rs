use rstest::rstest;
use serde_json::{Value, json};
use statusguard_core::Kind;
use statusguard_core::kind_table::RouteRules;
use statusguard_testkit::fixtures::{GITOPS, kubevirt, of_kind, pool};
use statusguard_testkit::{Write, merged};

use crate::assert_finds;

fn status_edit(object: Value) -> Write {
    Write::patch(object, json!({"status": {"observedGeneration": 9}}))
}

#[test]
fn every_kind_is_guarded_on_every_route() {
    for kind in Kind::ALL.iter().filter(|kind| kind.row().route_rules == RouteRules::Own) {
        let object = of_kind(kind.name());
        let is_instance = *kind == Kind::VirtualMachineInstance;
        let (on_main, on_create) = if is_instance {
            ("status-writer", "")
        } else {
            ("status-via-main", "~status-on-create")
        };
        assert_finds(status_edit(object.clone()), on_main);
        assert_finds(Write::create(object.clone()), on_create);
        assert_finds(Write::create(object.clone()).by_controller(), "");
        assert_finds(status_edit(object.clone()).on_status(), "status-writer");
        assert_finds(status_edit(object.clone()).as_status_report(), "");
        assert_finds(Write::audit(object), "");
    }
}

#[rstest]
#[case::another_kind(json!({"kind": {"kind": "MachineConfig"}}), "")]
#[case::another_group(json!({"kind": {"group": "example.com"}}), "")]
#[case::the_core_group(json!({"kind": {"group": null, "kind": "Pod"}}), "")]
#[case::delete(json!({"operation": "DELETE", "object": null}), "")]
#[case::connect(json!({"operation": "CONNECT"}), "")]
#[case::another_subresource(json!({"subResource": "scale"}), "")]
#[case::stale(json!({"object": {"metadata": {"resourceVersion": "6"}}}), "")]
#[case::no_sent_version(json!({"object": {"metadata": {"resourceVersion": null}}}), "status-via-main")]
#[case::no_stored_version(json!({"oldObject": {"metadata": {"resourceVersion": ""}}}), "status-via-main")]
#[case::dry_run(json!({"dryRun": true}), "status-via-main")]
#[case::update_with_no_username(json!({"userInfo": null}), "status-via-main")]
#[case::unknown_operation(json!({"operation": "PATCH"}), "~unreadable")]
#[case::no_kind(json!({"kind": null}), "~unreadable")]
#[case::unreadable_subresource(json!({"subResource": 1}), "~unreadable")]
#[case::no_object(json!({"object": null}), "~unreadable")]
#[case::no_stored_object(json!({"oldObject": "gone"}), "~unreadable")]
#[case::unreadable_user(json!({"userInfo": 3}), "status-via-main ~unreadable")]
#[case::unreadable_username(json!({"userInfo": {"username": 3}}), "status-via-main ~unreadable")]
fn which_requests_are_judged(#[case] request: Value, #[case] rules: &str) {
    assert_finds(status_edit(pool("worker")).with(request), rules);
}

#[rstest]
#[case::absent(json!(null), "")]
#[case::all_zero(json!({"machineCount": 0, "conditions": [], "configuration": {"name": ""}}), "")]
#[case::one_count(json!({"machineCount": 1}), "~status-on-create")]
#[case::impossible_counts_are_dropped_too(json!({"readyMachineCount": 9}), "~status-on-create")]
fn status_on_create(#[case] status: Value, #[case] rules: &str) {
    let mut object = pool("infra");
    object["status"] = status;
    assert_finds(Write::create(object), rules);
}

fn decorated_vm() -> Value {
    let metadata = json!({
        "annotations": {"note": "a", "kubectl.kubernetes.io/last-applied-configuration": "{}"},
        "finalizers": ["a", "b"],
        "ownerReferences": [{"name": "owner", "uid": "1", "controller": true}],
    });
    merged(kubevirt("VirtualMachine"), json!({"metadata": metadata}))
}

#[rstest]
#[case::nothing(json!({}), false, false)]
#[case::spec_changed(json!({"spec": {"runStrategy": "Halted"}}), true, true)]
#[case::spec_field_left_out(json!({"spec": {"runStrategy": null}}), false, false)]
#[case::spec_left_out(json!({"spec": null}), false, false)]
#[case::label_changed(json!({"metadata": {"labels": {"tier": "gpu"}}}), true, true)]
#[case::empty_label_added(json!({"metadata": {"labels": {"role": ""}}}), true, true)]
#[case::only_an_empty_label_is_sent(json!({"metadata": {"labels": {"tier": null, "role": ""}}}), true, true)]
#[case::label_removed(json!({"metadata": {"labels": {"tier": null}}}), true, false)]
#[case::labels_removed(json!({"metadata": {"labels": null}}), true, false)]
#[case::annotation_changed(json!({"metadata": {"annotations": {"note": "b"}}}), true, true)]
#[case::annotation_removed(json!({"metadata": {"annotations": {"note": null}}}), true, false)]
#[case::last_applied_changed(json!({"metadata": {"annotations": {"kubectl.kubernetes.io/last-applied-configuration": "[]"}}}), false, false)]
#[case::last_applied_removed(json!({"metadata": {"annotations": {"kubectl.kubernetes.io/last-applied-configuration": null}}}), false, false)]
#[case::finalizer_added(json!({"metadata": {"finalizers": ["a", "b", "c"]}}), true, true)]
#[case::finalizer_swapped(json!({"metadata": {"finalizers": ["c"]}}), true, true)]
#[case::finalizer_removed(json!({"metadata": {"finalizers": ["b"]}}), true, false)]
#[case::finalizers_removed(json!({"metadata": {"finalizers": null}}), true, false)]
#[case::owner_changed(json!({"metadata": {"ownerReferences": [{"name": "other", "uid": "2"}]}}), true, true)]
#[case::owner_field_left_out(json!({"metadata": {"ownerReferences": [{"name": "owner", "uid": "1"}]}}), false, false)]
#[case::owner_removed(json!({"metadata": {"ownerReferences": []}}), true, false)]
#[case::other_metadata(json!({"metadata": {"generation": 5}}), false, false)]
fn spec_via_status(#[case] patch: Value, #[case] in_full_copy: bool, #[case] in_manifest: bool) {
    let rules = |found| if found { "spec-via-status" } else { "" };
    let write = Write::patch(decorated_vm(), patch).on_status();
    assert_finds(write.clone(), rules(in_full_copy));
    let from_manifest = json!({"object": {"metadata": {"creationTimestamp": null}}});
    assert_finds(write.with(from_manifest), rules(in_manifest));
}

#[rstest]
#[case::user(json!({"user": GITOPS}), "")]
#[case::user_prefix(json!({"user": "system:serviceaccount:openshift-gitops:*"}), "")]
#[case::prefix_without_star(json!({"user": "system:serviceaccount:openshift-gitops:"}), "status-writer")]
#[case::other_prefix(json!({"user": "system:serviceaccount:velero:*"}), "status-writer")]
#[case::group(json!({"group": "backup"}), "")]
#[case::group_from_a_form(json!({"user": "", "group": "backup", "kinds": []}), "")]
#[case::group_prefix(json!({"group": "back*"}), "")]
#[case::group_is_no_user(json!({"user": "backup"}), "status-writer")]
#[case::this_kind(json!({"user": "*", "kinds": ["MachineConfigPool"]}), "")]
#[case::other_kind(json!({"user": "*", "kinds": ["VirtualMachine"]}), "status-writer")]
fn listed_writers(#[case] entry: Value, #[case] rules: &str) {
    let write = status_edit(pool("worker")).on_status().by(GITOPS).in_group("backup");
    assert_finds(write.clone().under(json!({"statusWriters": [entry]})), rules);
    assert_finds(write.under(json!({"controllers": [entry]})), rules);
}

#[test]
fn a_removal_is_a_status_write_only_on_the_subresource() {
    let removal = json!({"status": {"ready": null}});
    assert_finds(
        Write::patch(kubevirt("VirtualMachine"), removal.clone()).on_status(),
        "status-writer",
    );
    assert_finds(Write::patch(kubevirt("VirtualMachineInstance"), removal), "");
}
