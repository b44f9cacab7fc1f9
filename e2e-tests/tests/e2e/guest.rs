//! `policy.wasm` in a waPC host.

use proptest::prelude::*;
use proptest::sample::Index;
use serde_json::{Value, json};
use statusguard_e2e::{Host, HostCalls};
use statusguard_testkit::arbitrary::{self, pointers, seeded};
use statusguard_testkit::cases::{self, Outcome};
use statusguard_testkit::fixtures::pool;
use statusguard_testkit::{Write, configs, hostile, scenes};

/// The guest's answer, which must say what the library says, word for word.
#[track_caller]
fn validate(payload: &[u8]) -> Value {
    let response = Host::policy().validate(payload).expect("no guest error and no trap");
    let verdict = statusguard_core::review_payload(payload, None);
    let denials: Vec<_> = verdict.denials().map(ToString::to_string).collect();
    let warnings: Vec<_> = verdict.warnings().map(ToString::to_string).collect();
    let status = match verdict.allowed {
        true => json!({"code": null, "message": null}),
        false => json!({"code": 400, "message": denials.join("\n")}),
    };
    assert_eq!((&response["allowed"], &response["status"]), (&json!(verdict.allowed), &status));
    assert_eq!(response["warnings"], json!(Some(warnings).filter(|all| !all.is_empty())));
    response
}

#[test]
fn every_recorded_case_gets_its_exact_rule_sets() {
    for case in cases::all() {
        let response = validate(case.payload().to_string().as_bytes());
        assert_eq!(Outcome::of_response(&response), case.expected, "{}", case.name);
        let annotated =
            response["auditAnnotations"].as_object().into_iter().flat_map(|all| all.keys());
        assert!(annotated.eq(case.expected.deny.union(&case.expected.warn)), "{}", case.name);
    }
}

#[test]
fn every_scene_gets_its_exact_rule_sets() {
    for scene in scenes::all() {
        let (payload, calls) = (scene.case.payload().to_string(), HostCalls::among(scene.cluster));
        let response = Host::policy().validate_with(payload.as_bytes(), calls).unwrap();
        assert_eq!(Outcome::of_response(&response), scene.case.expected, "{}", scene.case.name);
    }
}

#[test]
fn a_config_is_denied_exactly_if_the_operator_refuses_it() {
    for config in configs::recorded() {
        let write = Write::create(config.object.clone()).under(json!({"lookups": true}));
        let on_each = config.releases.iter().map(|(release, answer)| (&**release, *answer));
        for (release, answer) in on_each.chain([("", config.with_no_release())]) {
            let calls = HostCalls::among(scenes::cluster_on(release));
            let response = Host::policy().validate_with(&write.payload(), calls).unwrap();
            let is_accepted = config.denial(answer).is_empty();
            assert_eq!(
                response["allowed"], is_accepted,
                "{} on {release}: {response}",
                config.case
            );
        }
    }
}

#[test]
fn an_audit_annotation_has_the_level_and_why_it_was_softened() {
    let write =
        Write::patch(pool("worker"), json!({"spec": {"configuration": null, "maxUnavailable": 0}}));
    let annotations = |write: Write| validate(&write.payload())["auditAnnotations"].take();
    let expected =
        |wipe| json!({"pool-configuration-empty": wipe, "pool-max-unavailable-zero": "warn"});
    assert_eq!(annotations(write.clone()), expected("deny"));
    assert_eq!(
        annotations(write.by_controller()),
        expected("warn; softened from deny: controller")
    );
}

#[test]
fn it_speaks_protocol_version_one() {
    assert_eq!(Host::policy().call("protocol_version", b"").unwrap(), "v1");
}

#[test]
fn bad_settings_are_an_answer_and_no_guest_error() {
    let answer = |settings: &[u8]| Host::policy().call("validate_settings", settings).unwrap();
    for valid in ["", "null", "{}", r#"{"rules": {"pool-quorum": false}}"#] {
        assert_eq!(answer(valid.as_bytes()), json!({"valid": true, "message": null}));
    }
    let message = r#"settings: unknown key "rule"; did you mean "rules"?"#;
    assert_eq!(answer(br#"{"rule": {}}"#), json!({"valid": false, "message": message}));
    for invalid in [&b"\xff"[..], b"{", "[".repeat(100_000).as_bytes()] {
        assert_eq!(answer(invalid)["valid"], false);
    }
}

#[test]
fn no_hostile_request_traps_it() {
    for request in hostile::all() {
        let response = Host::policy().validate(&request.payload).expect(request.name);
        let outcome = Outcome::of_response(&response);
        assert_eq!(outcome, Outcome::listed(request.rules), "{}", request.name);
    }
}

/// The library's own tests have these at full size, where an unoptimised build is slow.
#[test]
fn it_words_its_answer_to_a_hostile_request_as_the_library_does() {
    for request in hostile::scaled_down(10) {
        validate(&request.payload);
    }
}

#[test]
fn no_value_in_any_field_traps_it() {
    let payloads: Vec<_> = cases::all().iter().map(cases::Case::payload).collect();
    proptest!(seeded(1500), |(case: Index, field: Index, value in arbitrary::json())| {
        let mut payload = case.get(&payloads).clone();
        let pointer = field.get(&pointers(&payload)).clone();
        *payload.pointer_mut(&pointer).unwrap() = value;
        validate(payload.to_string().as_bytes());
    });
}
