use rstest::rstest;
use serde_json::json;
use statusguard_core::{Rule, Settings};
use statusguard_testkit::Write;
use statusguard_testkit::fixtures::pool;

use crate::assert_finds;

#[rstest]
#[case::nothing("")]
#[case::null("null")]
#[case::empty(" {} ")]
#[case::null_values(r#"{"mode": null, "rules": {"pool-quorum": null}, "controllers": null}"#)]
#[case::spelt_out(r#"{"mode": "enforce", "enforceOnControllers": false, "statusWriters": []}"#)]
fn the_defaults(#[case] text: &str) {
    assert_eq!(Settings::from_json(text), Ok(Settings::default()));
}

#[test]
fn every_rule_takes_every_level() {
    for rule in Rule::ALL {
        for level in ["deny", "warn", "off"] {
            let settings = Settings::from_json(&json!({"rules": {rule.id(): level}}).to_string());
            assert_eq!(settings.unwrap().level(*rule).name(), level);
        }
    }
}

#[rstest]
#[case("{", "settings: not well-formed JSON at byte 0")]
#[case("[]", "settings: expected a map, found 0 items")]
#[case(
    r#"{"statuswriter": null}"#,
    r#"settings: unknown key "statuswriter"; did you mean "statusWriters"?"#
)]
#[case(r#"{"mode": "Warn"}"#, r#"mode: unknown mode "Warn"; did you mean "warn"?"#)]
#[case(r#"{"mode": false}"#, "mode: expected enforce or warn, found false")]
#[case(
    r#"{"rules": {"pool-qorum": "deny"}}"#,
    r#"rules: unknown rule "pool-qorum"; did you mean "pool-quorum"?"#
)]
#[case(
    r#"{"rules": {"downgrade": "deny"}}"#,
    r#"rules: unknown rule "downgrade"; did you mean "update-downgrade"?"#
)]
#[case(
    r#"{"rules": {"pool-quorum": "warning"}}"#,
    r#"rules.pool-quorum: unknown level "warning"; did you mean "warn"?"#
)]
#[case(
    r#"{"rules": {"pool-quorum": true}}"#,
    "rules.pool-quorum: expected deny, warn or off, found true"
)]
#[case(
    r#"{"enforceOnControllers": "yes"}"#,
    r#"enforceOnControllers: expected true or false, found "yes""#
)]
#[case(r#"{"controllers": {"user": "a"}}"#, "controllers: expected a list, found an object")]
#[case(r#"{"controllers": ["a"]}"#, r#"controllers[0]: expected a map, found "a""#)]
#[case(
    r#"{"controllers": [{"user": "a"}, {}]}"#,
    "controllers[1]: give exactly one of user and group"
)]
#[case(
    r#"{"controllers": [{"user": "a", "group": "b"}]}"#,
    "controllers[0]: give exactly one of user and group"
)]
#[case(
    r#"{"controllers": [{"users": "a"}]}"#,
    r#"controllers[0]: unknown key "users"; did you mean "user"?"#
)]
#[case(
    r#"{"statusWriters": [{"user": ""}]}"#,
    "statusWriters[0]: give exactly one of user and group"
)]
#[case(
    r#"{"statusWriters": [{"group": "*:a"}]}"#,
    r#"statusWriters[0].group: expected * only at the end, found "*:a""#
)]
#[case(
    r#"{"statusWriters": [{"user": "a", "kinds": ["virtualmachines"]}]}"#,
    r#"statusWriters[0].kinds: unknown kind "virtualmachines"; did you mean "VirtualMachine"?"#
)]
#[case(
    r#"{"breakGlassGroup": "sre-*"}"#,
    r#"breakGlassGroup: expected one group's name, without *, found "sre-*""#
)]
#[case(
    r#"{"controllers": [{"user": "a", "kinds": ["Certificate"]}]}"#,
    r#"controllers[0].kinds: unknown kind "Certificate"; list it under otherKinds first"#
)]
#[case(r#"{"mode": "audit"}"#, r#"mode: unknown mode "audit"; expected one of enforce, warn"#)]
#[case(
    r#"{"rules": {"privileged": "deny"}}"#,
    r#"rules: unknown rule "privileged"; statusguard explain lists them"#
)]
fn refused(#[case] text: &str, #[case] message: &str) {
    let error = Settings::from_json(text).unwrap_err();
    assert_eq!(error.to_string(), message);
    assert!(message.starts_with(&format!("{}: ", error.path())));
}

#[test]
fn bad_settings_at_request_time_give_way_to_the_defaults() {
    let bad = json!({"mode": "warn", "rules": 5});
    assert_finds(Write::patch(pool("worker"), json!({})).under(bad.clone()), "~unreadable");
    let wipe = Write::patch(pool("worker"), json!({"spec": {"configuration": null}}));
    assert_finds(wipe.under(bad), "pool-configuration-empty ~unreadable");
}
