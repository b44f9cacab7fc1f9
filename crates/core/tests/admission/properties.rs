use std::sync::LazyLock;

use proptest::prelude::*;
use proptest::sample::Index;
use serde_json::{Value, json};
use statusguard_core::in_context::{Context, try_review_in};
use statusguard_core::{Level, RequestError, Settings, Softening, Verdict, review_payload};
use statusguard_testkit::arbitrary::{self, pointers, respelt, seeded};
use statusguard_testkit::cases;

use crate::assert_within_limits;

static PAYLOADS: LazyLock<Vec<Value>> =
    LazyLock::new(|| cases::all().iter().map(cases::Case::payload).collect());

fn judge(payload: &Value) -> Verdict {
    review_payload(payload.to_string().as_bytes(), None)
}

/// A recorded payload with one field replaced.
fn mutated() -> impl Strategy<Value = Value> {
    (any::<Index>(), any::<Index>(), arbitrary::json()).prop_map(|(case, field, value)| {
        let mut payload = case.get(&PAYLOADS).clone();
        let pointer = field.get(&pointers(&payload)).clone();
        *payload.pointer_mut(&pointer).unwrap() = value;
        payload
    })
}

proptest! {
    #![proptest_config(seeded(1500))]

    #[test]
    fn spelling_never_changes_a_verdict(payload in mutated(), seed: u64) {
        let verdict = judge(&payload);
        assert_within_limits(&verdict);
        prop_assert_eq!(review_payload(respelt(&payload, seed).as_bytes(), None), verdict);
    }

    #[test]
    fn a_write_that_changes_nothing_has_no_finding(payload in mutated(), on_status: bool, seed: u64) {
        let object = &payload["request"]["object"];
        prop_assume!(object.is_object() && object["kind"].is_string());
        let request = json!({
            "kind": {"group": object["apiVersion"].as_str().unwrap_or("").split('/').next(), "kind": object["kind"]},
            "operation": "UPDATE",
            "subResource": if on_status { "status" } else { "" },
            "userInfo": {"username": "admin"},
            "object": object,
            "oldObject": object,
        });
        let verdict = review_payload(respelt(&json!({"request": request}), seed).as_bytes(), None);
        prop_assert_eq!(verdict.findings, []);
    }

    /// The reader passes over values in its own way, and over repeated ones not at all.
    #[test]
    fn the_reader_takes_as_json_exactly_what_serde_json_does(
        value in arbitrary::json(),
        seed: u64,
        edits in prop::collection::vec((any::<Index>(), 0..3usize, prop::sample::select(b" \n\"\\,:[]{}0-+.eEu/ntf\x01\x7f".to_vec())), 0..3),
    ) {
        let value = respelt(&value, seed);
        let object = format!(r#"{{"status": {{"a": {value}}}}}"#);
        let mut text = format!(r#"{{"object": {object}, "oldObject": {object}}}"#).into_bytes();
        for (at, edit, byte) in edits {
            let at = at.index(text.len());
            match edit {
                0 => text[at] = byte,
                1 => text.insert(at, byte),
                _ => drop(text.remove(at)),
            }
        }
        let is_json = str::from_utf8(&text).is_ok_and(|text| {
            text.trim_start().starts_with('{') && serde_json::from_str::<serde::de::IgnoredAny>(text).is_ok()
        });
        let error = try_review_in(&text, &Settings::default(), Context::default()).unwrap_err();
        prop_assert_eq!(matches!(error, RequestError::Missing(_)), is_json, "{}", String::from_utf8_lossy(&text));
    }
}

/// Whether the rule's verdict rests on the sent field at `pointer`.
fn rests_on(rule: &str, path: &str, pointer: &str) -> bool {
    let subject = format!("/{}", path.replace(['.', '['], "/").replace(']', ""));
    let inputs: &[&str] = match rule {
        // These compare a whole section, in which a broken field is one more difference.
        "status-via-main" | "status-writer" | "spec-via-status" => &[&subject],
        "pool-status-counts" | "pool-status-configuration" | "version-desired" => &["/status"],
        "pool-base-missing" => &["/spec/machineConfigSelector", "/metadata/name"],
        "pool-selector-invalid" => &["/spec/nodeSelector"],
        rule if rule.starts_with("update-") => {
            &["/spec/desiredUpdate/version", "/spec/desiredUpdate/image"]
        }
        _ => &[&subject],
    };
    inputs.iter().any(|input| input.starts_with(pointer) || pointer.starts_with(input))
}

#[test]
fn breaking_one_field_never_hides_a_denial_about_another() {
    let mut checked = 0;
    for case in cases::all() {
        // For a service account, a real change beside a dropped one rightly softens the denial.
        let mut payload = case.payload();
        payload["settings"]["enforceOnControllers"] = true.into();
        let verdict = judge(&payload);
        for pointer in pointers(&payload["request"]["object"]) {
            let denials = verdict.denials().filter(|d| !rests_on(d.rule.id(), &d.path, &pointer));
            for (denial, broken) in
                denials.flat_map(|d| [json!(7.5), json!([[true]])].map(|b| (d, b)))
            {
                let mut payload = payload.clone();
                *payload["request"]["object"].pointer_mut(&pointer).unwrap() = broken;
                // To an export, a broken field is the real edit that softens its status.
                let still = judge(&payload).findings.iter().any(|found| {
                    found.rule == denial.rule
                        && (found.level == Level::Deny
                            || found.softened == Some(Softening::Exported))
                });
                assert!(still, "{}: breaking {pointer} hides {denial}", case.name);
                checked += 1;
            }
        }
    }
    assert!(checked > 2000, "{checked}");
}
