use rstest::rstest;
use serde_json::{Value, json};
use statusguard_testkit::fixtures::{condition, kubevirt, operator};
use statusguard_testkit::{Write, merged};

use crate::assert_finds;

/// `"A=True B=False"` as a status.
fn status(conditions: &str) -> Value {
    let pairs = conditions.split_whitespace().map(|pair| pair.split_once('=').unwrap());
    let conditions: Value = pairs.map(|(type_, status)| condition(type_, status)).collect();
    json!({"status": {"conditions": conditions}})
}

#[rstest]
#[case::valid("", "A=True B=False C=Unknown", "")]
#[case::repeat("A=True", "A=True B=True A=False", "conditions-invalid")]
#[case::other_word("A=True", "A=yes", "conditions-invalid")]
#[case::lower_case("A=True", "A=true", "conditions-invalid")]
#[case::no_status("A=True", "A=", "conditions-invalid")]
#[case::old_repeat_kept("A=True B=True B=True", "B=False B=True", "")]
#[case::old_repeat_and_a_new_one(
    "A=True A=True B=True",
    "A=True A=True B=True B=True",
    "conditions-invalid"
)]
#[case::old_repeat_among_others("A=True B=True C=True C=True D=True", "C=False C=True", "")]
#[case::old_word_kept("A=yes B=True", "B=False A=yes", "")]
#[case::another_bad_word("A=yes", "A=no", "conditions-invalid")]
#[case::old_word_on_another_type("A=yes", "A=yes B=yes", "conditions-invalid")]
#[case::repaired("A=yes A=yes", "A=True", "")]
fn on_update(#[case] stored: &str, #[case] sent: &str, #[case] rules: &str) {
    for object in [operator(), kubevirt("VirtualMachineInstance")] {
        let stored = merged(object, status(stored));
        assert_finds(Write::patch(stored, status(sent)).as_status_report(), rules);
    }
}

#[test]
fn stored_objects_and_new_instances_are_judged() {
    assert_finds(Write::audit(merged(operator(), status("A=yes"))), "conditions-invalid");
    let instance = merged(kubevirt("VirtualMachineInstance"), status("A=yes"));
    assert_finds(Write::create(instance), "conditions-invalid");
}

#[rstest]
#[case::not_a_list(json!("A"), "~unreadable")]
#[case::boolean_status(json!([{"type": "A", "status": false}]), "~unreadable")]
#[case::beside_a_fault(json!([3, {"type": 4}, {"type": "A", "status": "yes"}]), "conditions-invalid ~unreadable")]
fn wrong_types(#[case] conditions: Value, #[case] rules: &str) {
    let patch = json!({"status": {"conditions": conditions}});
    assert_finds(Write::patch(operator(), patch).as_status_report(), rules);
}
