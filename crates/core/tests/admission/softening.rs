use rstest::rstest;
use serde_json::{Value, json};
use statusguard_core::Softening::{self, *};
use statusguard_testkit::fixtures::{GITOPS, TIME, pool};
use statusguard_testkit::{Write, merged};

use crate::{assert_finds, verdict};

const BREAK_GLASS: &str = "statusguard-break-glass";

fn status_beside(kept: Value) -> Write {
    Write::patch(pool("worker"), merged(kept, json!({"status": {"observedGeneration": 2}})))
}

fn status() -> Write {
    status_beside(json!({}))
}

fn paused() -> Value {
    json!({"spec": {"paused": true}})
}

fn deleted(object: &str) -> Value {
    json!({object: {"metadata": {"deletionTimestamp": TIME}}})
}

fn listed() -> Value {
    json!({"statusWriters": [{"user": GITOPS}]})
}

#[rstest]
#[case::admin(status(), None)]
#[case::warn_mode(status().under(json!({"mode": "warn"})), Some(WarnMode))]
#[case::warn_mode_beats_enforcing(status().by_controller().enforced().under(json!({"mode": "warn"})), Some(WarnMode))]
#[case::warn_mode_is_named_last(status().by_controller().under(json!({"mode": "warn"})), Some(Controller))]
#[case::break_glass(status().in_group(BREAK_GLASS).enforced(), Some(BreakGlass))]
#[case::renamed_break_glass(status().in_group("sre").under(json!({"breakGlassGroup": "sre"})), Some(BreakGlass))]
#[case::former_break_glass(status().in_group(BREAK_GLASS).under(json!({"breakGlassGroup": "sre"})), None)]
#[case::stored_is_being_deleted(status().with(deleted("oldObject")).enforced(), Some(BeingDeleted))]
#[case::only_sent_says_so(status().with(deleted("object")), None)]
#[case::controller(status().by_controller(), Some(Controller))]
#[case::listed_controller(status().by(GITOPS).under(json!({"controllers": [{"user": GITOPS}]})), Some(Controller))]
#[case::enforced_controller(status().by_controller().enforced(), None)]
#[case::status_writer_is_no_controller(status().by(GITOPS).under(listed()), None)]
#[case::automation_beside_spec(status_beside(paused()).by(GITOPS), Some(Automation))]
#[case::automation_beside_removal(status_beside(json!({"spec": {"configuration": {"source": null}}})).by(GITOPS), Some(Automation))]
#[case::automation_beside_label(status_beside(json!({"metadata": {"labels": null}})).by(GITOPS), Some(Automation))]
#[case::automation_beside_last_applied(status_beside(json!({"metadata": {"annotations": {"kubectl.kubernetes.io/last-applied-configuration": "{}"}}})).by(GITOPS), None)]
#[case::automation_alone(status().by(GITOPS), None)]
#[case::enforced_automation(status_beside(paused()).by(GITOPS).enforced(), None)]
#[case::person_beside_spec(status_beside(paused()), None)]
#[case::automation_on_status(status_beside(paused()).on_status().by(GITOPS).under(listed()), Some(Automation))]
#[case::automation_on_status_alone(Write::patch(pool("worker"), paused()).on_status().by(GITOPS), None)]
#[case::automation_breaking_another_rule(Write::patch(pool("worker"), json!({"spec": {"configuration": null}})).by(GITOPS), None)]
fn one_denial(#[case] write: Write, #[case] softened: Option<Softening>) {
    let verdict = verdict(&write);
    assert_eq!(verdict.findings.iter().map(|f| f.softened).collect::<Vec<_>>(), [softened]);
    assert_eq!(verdict.allowed, softened.is_some());
}

#[rstest]
#[case::lowered(json!({"status-via-main": "warn"}), "~status-via-main ~pool-max-unavailable-zero")]
#[case::off(json!({"status-via-main": "off"}), "~pool-max-unavailable-zero")]
#[case::off_as_yaml_boolean(json!({"status-via-main": false}), "~pool-max-unavailable-zero")]
#[case::raised(json!({"pool-max-unavailable-zero": "deny"}), "status-via-main pool-max-unavailable-zero")]
fn a_finding_takes_its_rules_level(#[case] levels: Value, #[case] rules: &str) {
    let write = status_beside(json!({"spec": {"maxUnavailable": 0}}));
    assert_finds(write.under(json!({"rules": levels})), rules);
}

#[test]
fn a_stored_object_that_is_being_deleted_only_warns() {
    let wiped = merged(pool("worker"), json!({"spec": {"configuration": null}}));
    assert_finds(Write::audit(wiped).with(deleted("object")), "~pool-configuration-empty");
}

#[test]
fn a_denying_unreadable_is_softened_like_any_rule() {
    let write = status().with(json!({"object": 1})).under(json!({"rules": {"unreadable": "deny"}}));
    assert_finds(write.clone(), "unreadable");
    assert_finds(write.clone().by_controller(), "~unreadable");
    assert_finds(write.with(json!({"kind": 1})).under(json!({"mode": "warn"})), "~unreadable");
}
