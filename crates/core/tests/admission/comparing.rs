use proptest::prelude::*;
use proptest::sample::Index;
use rstest::rstest;
use serde_json::json;
use statusguard_core::review_payload;
use statusguard_testkit::Write;
use statusguard_testkit::arbitrary::{self, pointers, seeded};
use statusguard_testkit::fixtures::kubevirt;

/// Whether a status write is found, for these two statuses spelt exactly so.
fn is_found(write: Write, stored: &str, sent: &str) -> bool {
    let write =
        write.with(json!({"oldObject": {"status": "STORED"}, "object": {"status": "SENT"}}));
    let payload = String::from_utf8(write.payload()).unwrap();
    let payload = payload.replace("\"STORED\"", stored).replace("\"SENT\"", sent);
    let verdict = review_payload(payload.as_bytes(), None);
    assert_eq!(verdict.warnings().count(), 0, "{verdict:#?}");
    !verdict.allowed
}

#[rstest]
#[case::key_order(r#"{"a":1,"b":2}"#, r#"{"b":2,"a":1}"#, false, false)]
#[case::number_spelling(r#"{"a":100,"b":0.5}"#, r#"{"a":1.0e2,"b":5e-1}"#, false, false)]
#[case::fractions(r#"{"a":0.5}"#, r#"{"a":0.25}"#, true, true)]
#[case::large_integers(r#"{"a":9007199254740993}"#, r#"{"a":9007199254740992}"#, true, true)]
#[case::beyond_integers(r#"{"a":9223372036854775807}"#, r#"{"a":9223372036854775808}"#, true, true)]
#[case::number_that_begins_alike(r#"{"a":12}"#, r#"{"a":1}"#, true, true)]
#[case::escapes(r#"{"a":"<é>"}"#, r#"{"\u0061":"\u003c\u00e9>"}"#, false, false)]
#[case::half_surrogates(r#"{"a":"\ud800"}"#, r#"{"a":"\ud801"}"#, true, true)]
#[case::zeros_for_absent(
    r#"{"z":1}"#,
    r#"{"z":1,"a":"","b":0,"c":false,"d":[ ],"e":{"f":-0.0},"g":null}"#,
    false,
    false
)]
#[case::zeros_of_other_types(r#"{"z":1,"a":{"b":0}}"#, r#"{"z":1,"a":""}"#, false, false)]
#[case::string_for_number(r#"{"a":1}"#, r#"{"a":"1"}"#, true, true)]
#[case::true_for_false(r#"{"a":false}"#, r#"{"a":true}"#, true, true)]
#[case::list_of_zero(r#"{}"#, r#"{"a":[0]}"#, true, true)]
#[case::key_left_out(r#"{"a":1,"b":2}"#, r#"{"a":1}"#, false, true)]
#[case::nested_key_left_out(r#"{"z":1,"a":{"b":2}}"#, r#"{"z":1,"a":{}}"#, false, true)]
#[case::key_zeroed(r#"{"a":1,"b":2}"#, r#"{"a":1,"b":0}"#, true, true)]
#[case::object_nulled(r#"{"a":1,"b":{"c":2}}"#, r#"{"a":1,"b":null}"#, true, true)]
#[case::all_zeroed(r#"{"a":1,"b":2}"#, r#"{"a":0,"b":0}"#, false, true)]
#[case::status_left_out(r#"{"a":1}"#, "null", false, true)]
#[case::shorter_list(r#"{"a":[1,2]}"#, r#"{"a":[1]}"#, true, true)]
#[case::longer_list(r#"{"a":[1]}"#, r#"{"a":[1,2]}"#, true, true)]
#[case::reordered_list(r#"{"a":[1,2]}"#, r#"{"a":[2,1]}"#, true, true)]
#[case::element_key_left_out(r#"{"a":[{"b":1,"c":2}]}"#, r#"{"a":[{"b":1}]}"#, false, true)]
#[case::element_left_blank(r#"{"a":[{"b":1}]}"#, r#"{"a":[{"b":0}]}"#, false, true)]
#[case::element_changed(r#"{"a":[{"b":1}]}"#, r#"{"a":[{"b":2}]}"#, true, true)]
#[case::scalar_element_zeroed(r#"{"a":[1]}"#, r#"{"a":[0]}"#, true, true)]
#[case::empty_label_added(r#"{}"#, r#"{"matchLabels":{"a":""}}"#, true, true)]
#[case::empty_annotation_added(r#"{}"#, r#"{"a":{"annotations":{"a":""}}}"#, true, true)]
#[case::empty_label_removed(r#"{"z":1,"labels":{"a":""}}"#, r#"{"z":1,"labels":{}}"#, false, true)]
#[case::empty_label_nulled(r#"{"z":1,"labels":{"a":""}}"#, r#"{"z":1,"labels":null}"#, true, true)]
#[case::last_duplicate_counts(r#"{"a":1}"#, r#"{"a":2,"a":1}"#, false, false)]
#[case::first_duplicate_does_not(r#"{"a":1}"#, r#"{"a":1,"a":2}"#, true, true)]
fn statuses(#[case] stored: &str, #[case] sent: &str, #[case] asks: bool, #[case] changes: bool) {
    let write = Write::patch(kubevirt("VirtualMachine"), json!({}));
    assert_eq!(is_found(write.clone(), stored, sent), asks, "asks for a change");
    assert_eq!(is_found(write.on_status(), stored, sent), changes, "really changes");
}

/// The rules of comparing, written plainly on trees, for the borrowing comparison to agree with.
mod plain {
    use serde_json::Value;

    fn is_label_map(key: &str) -> bool {
        ["labels", "annotations", "matchLabels"].contains(&key)
    }

    pub fn is_zero(value: &Value, key: &str) -> bool {
        match value {
            Value::Object(map) if is_label_map(key) => map.values().all(Value::is_null),
            Value::Object(map) => map.iter().all(|(key, value)| is_zero(value, key)),
            Value::Array(list) => list.is_empty(),
            other => {
                other.is_null() || other == false || other == "" || other.as_f64() == Some(0.0)
            }
        }
    }

    pub fn differs(stored: &Value, sent: &Value, key: &str, counts_removals: bool) -> bool {
        match (stored, sent) {
            (Value::Object(_) | Value::Null, Value::Object(map)) => {
                let removed = stored.as_object().filter(|_| counts_removals).into_iter().flatten();
                map.iter().chain(removed).any(|(child, _)| {
                    let (stored, sent) = (&stored[child], &sent[child]);
                    (is_label_map(key) && stored.is_null() != sent.is_null())
                        || differs(stored, sent, child, counts_removals)
                })
            }
            (Value::Array(stored), Value::Array(sent)) => {
                let counts =
                    |sent: &Value| counts_removals || !sent.is_object() || !is_zero(sent, "");
                let mut pairs = stored.iter().zip(sent);
                stored.len() != sent.len()
                    || pairs.any(|(a, b)| counts(b) && differs(a, b, "", counts_removals))
            }
            _ => stored != sent && !(is_zero(stored, key) && is_zero(sent, key)),
        }
    }
}

proptest! {
    #![proptest_config(seeded(3000))]

    #[test]
    fn the_borrowing_comparison_agrees_with_the_plain_one(
        base in arbitrary::json(),
        (field, value) in (any::<Index>(), arbitrary::json()),
        is_swapped: bool,
    ) {
        let mut pair = [json!({"a": base, "z": 1}), json!({"a": base, "z": 1})];
        let pointer = field.get(&pointers(&pair[0])).clone();
        *pair[usize::from(is_swapped)].pointer_mut(&pointer).unwrap() = value;
        let [stored, sent] = &pair;
        let asks = !plain::is_zero(sent, "") && plain::differs(stored, sent, "", false);
        let write = Write::patch(kubevirt("VirtualMachine"), json!({}));
        let found = |write| is_found(write, &stored.to_string(), &sent.to_string());
        prop_assert_eq!((found(write.clone()), found(write.on_status())), (asks, plain::differs(stored, sent, "", true)));
    }
}
