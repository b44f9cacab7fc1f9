use k8s_openapi::apimachinery::pkg::apis::meta::v1 as metav1;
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

#[test]
fn removing_takes_the_repeats_too() {
    let mut conditions = Conditions::from_iter(
        [("A", True), ("B", True), ("A", False)]
            .map(|(type_, status)| Condition::new(type_, status)),
    );
    assert_eq!(conditions.remove("A"), Some(Condition::new("A", True)));
    assert_eq!(conditions.remove("A"), None);
    assert_eq!(json!(conditions), json!([{"type": "B", "status": "True"}]));
}

#[test]
fn a_new_generation_is_no_transition() {
    let mut conditions = Conditions::default();
    for generation in [1, 2] {
        let ready = Condition::new("Ready", True).with_observed_generation(generation);
        conditions.set(ready, &at(generation));
    }
    let expected = json!([{"type": "Ready", "status": "True", "lastTransitionTime": at(1), "observedGeneration": 2}]);
    assert_eq!(json!(conditions), expected);
}

#[test]
fn the_standard_conditions_convert_both_ways() {
    let standard: Vec<metav1::Condition> = typed(json!([
        {"type": "A", "status": "True", "lastTransitionTime": at(0), "reason": "Why", "message": "so", "observedGeneration": 3},
        {"type": "B", "status": "yes", "lastTransitionTime": at(1), "reason": "", "message": ""},
    ]));
    let conditions = Conditions::from(standard.clone());
    assert!(conditions.is_true("A"));
    assert_eq!(conditions.get("A").unwrap().observed_generation(), Some(3));
    assert_eq!(conditions.try_into(), Ok(standard));

    let undated = metav1::Condition::try_from(Condition::new("A", True)).unwrap_err();
    assert_eq!(undated.to_string(), r#"the condition "A" has no lastTransitionTime"#);
}
