//! Settings that are built in code.

use rstest::rstest;
use serde_json::json;
use statusguard_core::{Level, ListedKind, Principal, Rule, Settings, SettingsBuilder};

#[test]
fn they_equal_the_same_settings_parsed() {
    assert_eq!(Settings::builder().build(), Ok(Settings::default()));
    let builder = Settings::builder()
        .warn_only()
        .rule(Rule::PoolQuorum, Level::Off)
        .rule(Rule::PoolQuorum, Level::Deny)
        .enforce_on_controllers()
        .status_writer(Principal::user("velero-*").for_kind("VirtualMachine").for_kind("Backup"))
        .controller(Principal::group("a"))
        .controller(Principal::user("b"))
        .break_glass_group("on-call")
        .lookups()
        .other_kind(ListedKind::new("example.com", "Backup").with_status_subresource())
        .other_kind(ListedKind::new("example.com", "Note").without_status_subresource());
    let written = json!({
        "mode": "warn",
        "rules": {"pool-quorum": "deny"},
        "enforceOnControllers": true,
        "statusWriters": [{"user": "velero-*", "kinds": ["VirtualMachine", "Backup"]}],
        "controllers": [{"group": "a"}, {"user": "b"}],
        "breakGlassGroup": "on-call",
        "lookups": true,
        "otherKinds": [
            {"group": "example.com", "kind": "Backup", "statusSubresource": true},
            {"group": "example.com", "kind": "Note", "statusSubresource": false},
        ],
    });
    assert_eq!(json!(builder), written);
    assert_eq!(builder.build().unwrap(), Settings::from_json(&written.to_string()).unwrap());
}

#[rstest]
#[case(Settings::builder().controller(Principal::user("a*b")), "controllers[0].user")]
#[case(Settings::builder().status_writer(Principal::group("a").for_kind("Backup")), "statusWriters[0].kinds")]
#[case(Settings::builder().break_glass_group(""), "breakGlassGroup")]
#[case(Settings::builder().other_kind(ListedKind::new("example.com", "")), "otherKinds[0].kind")]
fn they_are_validated(#[case] builder: SettingsBuilder, #[case] path: &str) {
    assert_eq!(builder.build().unwrap_err().path(), path);
}
