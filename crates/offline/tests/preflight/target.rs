//! Whether the cluster would accept the target, and which APIs it removes.

use rstest::rstest;
use serde_json::{Value, json};
use statusguard_testkit::fixtures::{condition, image, operator, release, version};
use statusguard_testkit::merged;

use crate::{having, preflight, rules, saying, version_at, with_spec};

fn refusing(object: Value, reason: &str) -> Value {
    saying(object, ["Upgradeable", "False", reason, ""])
}

fn overridden(version: Value) -> Value {
    let entry = json!({"group": "apps", "kind": "Deployment", "namespace": "a", "name": "b", "unmanaged": true});
    refusing(with_spec(version, json!({"overrides": [entry]})), "ClusterVersionOverridesSet")
}

fn not_accepted(request: Value, message: &str) -> Value {
    let version = with_spec(version(), json!({"desiredUpdate": request}));
    saying(version, ["ReleaseAccepted", "False", "RetrievePayload", message])
}

fn retrieving(status: &str) -> Value {
    saying(version_at("4.18.5", &[]), ["RetrievedUpdates", status, "", ""])
}

fn risky() -> Value {
    let risks = ["A", "B", "C", "D"]
        .map(|id| json!({"name": id, "url": format!("https://risks.example/{id}")}));
    let offer = json!({"release": release("4.18.10"), "risks": risks, "conditions": [condition("Recommended", "False")]});
    merged(version(), json!({"status": {"conditionalUpdates": [offer]}}))
}

const COLLECTOR: &str = "system:serviceaccount:kube-system:generic-garbage-collector";

fn api(removed_in: &str, callers: &[(&str, u32)]) -> Value {
    let users =
        callers.iter().map(|(name, count)| json!({"username": name, "requestCount": count}));
    let total: u32 = callers.iter().map(|(_, count)| count).sum();
    let hours = json!([{"byNode": [{"byUser": Value::from_iter(users)}]}]);
    json!({"apiVersion": "apiserver.openshift.io/v1", "kind": "APIRequestCount", "metadata": {"name": "things.v1beta1"},
        "status": {"removedInRelease": removed_in, "requestCount": total, "last24h": hours}})
}

#[rstest]
#[case::offered(vec![], "4.19.2", "")]
#[case::mistyped(vec![], "4.18.99", "update-unlisted")]
#[case::none_is_offered(vec![retrieving("True")], "4.18.9", "update-unlisted")]
#[case::disconnected(vec![retrieving("False")], "4.18.9", "~update-unlisted")]
#[case::never_asked(vec![version_at("4.18.5", &[])], "4.18.9", "~update-unlisted")]
#[case::conditional(vec![risky()], "4.18.10", "~update-not-recommended")]
#[case::skip(vec![], "4.20.1", "update-skips-minor >update-unlisted")]
#[case::already_requested(vec![with_spec(version(), json!({"desiredUpdate": {"version": "4.16.3"}}))], "4.16.3", "update-downgrade >update-unlisted")]
#[case::the_last_request_is_replaced(vec![with_spec(version(), json!({"desiredUpdate": merged(release("4.18.5"), json!({"force": true}))}))], "4.18.9", "")]
#[case::a_patch_is_not_blocked(vec![refusing(operator(), "Old"), refusing(version(), "AdminAckRequired")], "4.18.9", "")]
#[case::blocked_once(vec![refusing(operator(), "Old"), refusing(version(), "Old")], "4.19.2", "operator-not-upgradeable")]
#[case::blocked_by_no_operator(vec![refusing(version(), "AdminAckRequired")], "4.19.2", "update-blocked")]
#[case::blocked_by_both(vec![refusing(operator(), "Old"), refusing(version(), "MultipleReasons")], "4.19.2", "operator-not-upgradeable update-blocked")]
#[case::unsettled_once(vec![having(version(), &[("Progressing", "True")])], "4.19.2", "update-in-progress")]
#[case::override_stops_a_patch(vec![overridden(version_at("4.21.1", &["4.21.2"]))], "4.21.2", "update-blocked ~version-overrides")]
#[case::override_lets_a_patch_go(vec![overridden(version_at("4.22.1", &["4.22.2"]))], "4.22.2", "~version-overrides")]
#[case::override_stops_a_minor_once(vec![overridden(version())], "4.19.2", "update-blocked ~version-overrides")]
#[case::failed_verification(vec![not_accepted(release("4.18.9"), "")], "4.18.9", "update-blocked")]
#[case::failed_by_image(vec![not_accepted(json!({"image": image("4.18.9")}), "")], "4.18.9", "update-blocked")]
#[case::another_release_failed(vec![not_accepted(release("4.19.2"), "")], "4.18.9", "")]
#[case::the_request_has_moved_on(vec![not_accepted(release("4.18.9"), r#"failed version="4.19.2""#)], "4.18.9", "")]
#[case::api_removed(vec![api("1.32", &[("old", 1)])], "4.19.2", "~api-removed")]
#[case::api_removed_later(vec![api("1.33", &[("old", 1)])], "4.19.2", "")]
#[case::a_patch_removes_no_api(vec![api("1.32", &[("old", 1)])], "4.18.9", "")]
#[case::api_unused(vec![api("1.32", &[])], "4.19.2", "")]
#[case::a_caller_with_no_requests(vec![api("1.32", &[("old", 0), (COLLECTOR, 9)])], "4.19.2", "")]
#[case::no_release_of_the_minor(vec![version_at("4.18.5", &["4.19.2"])], "4.18", "update-unlisted")]
#[case::api_only_swept(vec![api("1.32", &[(COLLECTOR, 9)])], "4.19.2", "")]
#[case::api_removed_in_5_0(vec![version_at("4.22.1", &["5.0.0"]), api("1.36", &[("old", 1)])], "5.0.0", "~api-removed")]
fn the_target(#[case] changes: Vec<Value>, #[case] to: &str, #[case] expected: &str) {
    assert_eq!(rules(&preflight(&changes, Some(to))), expected);
}

#[test]
fn an_override_that_stops_every_update_needs_no_target() {
    let found = preflight(&[overridden(version())], None);
    assert_eq!(rules(&found), "update-blocked ~version-overrides");
}

#[rstest]
fn a_target_that_is_no_version_is_bad_input(
    #[values("4", "4.19-rc", "latest", "v4.19.2", "")] to: &str,
) {
    let found = preflight(&[], Some(to));
    assert!(!found.ready && found.findings.is_empty());
    assert!(found.errors[0].message.contains("is no version"), "{:?}", found.errors);
}

#[test]
fn every_risk_is_named_with_its_address_if_the_cluster_singles_none_out() {
    let message = preflight(&[risky()], Some("4.18.10")).findings.remove(0).finding.message;
    for risk in ["A", "B", "C", "D"] {
        assert!(
            message.contains(&format!(r#"{risk} at "https://risks.example/{risk}""#)),
            "{message}"
        );
    }
}

#[test]
fn the_busiest_caller_comes_first() {
    let api = api("1.32", &[("a", 1), (COLLECTOR, 9), ("b", 5)]);
    assert_eq!(preflight(&[api], Some("4.19.2")).findings[0].affected, ["b", "a"]);
}

#[rstest]
#[case::by_its_reason(json!({"reason": "B"}), json!(null), &["B"])]
#[case::by_their_addresses(json!({"message": "Slow. https://risks.example/A\n\nLost. https://risks.example/D"}), json!(null), &["A", "D"])]
#[case::by_their_own_conditions(json!({"reason": "B"}), json!([{"name": "B", "conditions": [condition("Applies", "False")]}, {"name": "C", "conditions": [condition("Applies", "True")]}]), &["C"])]
fn only_the_risks_that_apply_are_named(
    #[case] verdict: Value,
    #[case] judged: Value,
    #[case] named: &[&str],
) {
    let mut version = merged(risky(), json!({"status": {"conditionalUpdateRisks": judged}}));
    let written = &mut version["status"]["conditionalUpdates"][0]["conditions"][0];
    *written = merged(written.take(), verdict);
    assert_eq!(preflight(&[version], Some("4.18.10")).findings[0].affected, named);
}

#[rstest]
#[case(version_at("4.18.5", &["4.19.9", "4.19.10", "4.18.20"]), "4.19", "4.19.10")]
#[case(risky(), "4.18", "4.18.9")]
#[case(merged(risky(), json!({"status": {"availableUpdates": null}})), "4.18", "4.18.10")]
fn a_minor_stands_for_its_newest_offer(
    #[case] version: Value,
    #[case] to: &str,
    #[case] taken: &str,
) {
    assert_eq!(preflight(&[version], Some(to)).to.as_deref(), Some(taken));
}
