use serde_json::json;
use statusguard::condition::ConditionStatus::{False, True};
use statusguard::condition::{Condition, Conditions};

use crate::{at, typed};

#[test]
fn setting_replaces_or_appends_and_dates_only_a_transition() {
    let mut conditions: Conditions = typed(json!([
        {"type": "A", "status": "True", "lastTransitionTime": at(0), "reason": "Old", "probe": 1},
        {"type": "B", "status": "True", "lastTransitionTime": at(0), "message": ""},
        {"type": "A", "status": "False"},
        {"type": "Odd", "status": "yes"},
    ]));
    conditions.set(Condition::new("A", True).with_message("new"), &at(1));
    conditions.set(Condition::new("B", False), &at(2));
    conditions.set(Condition::new("C", False), &at(3));
    let expected = json!([
        {"type": "A", "status": "True", "lastTransitionTime": at(0), "message": "new", "probe": 1},
        {"type": "B", "status": "False", "lastTransitionTime": at(2), "message": ""},
        {"type": "Odd", "status": "yes"},
        {"type": "C", "status": "False", "lastTransitionTime": at(3)},
    ]);
    assert_eq!(json!(conditions), expected);
}
