//! Settings, waivers and alerts.

use rstest::rstest;
use serde_json::{Value, json};
use statusguard_core::Settings;
use statusguard_offline::{Alerts, InputError, Preflight, PreflightOptions, Source, Waiver};
use statusguard_testkit::fixtures::{operator, version};

use crate::{cluster_with, cordoned, db, paused, pool, rules, saying, shut, worker};

#[rstest]
#[case(r#"{}"#, "pool-paused pool-stalled update-unlisted")]
#[case(
    r#"{"rules": {"pool-paused": "off", "update-unlisted": "warn"}}"#,
    "pool-stalled ~update-unlisted"
)]
#[case(r#"{"mode": "warn"}"#, "~pool-paused ~pool-stalled ~update-unlisted")]
fn the_settings_give_the_levels(#[case] settings: &str, #[case] expected: &str) {
    let dump = cluster_with(&[cordoned(worker(json!({}))), paused(pool("master"))]);
    let found = dump.preflight(Some("4.18.99"), &Settings::from_json(settings).unwrap());
    assert_eq!(rules(&found), expected);
}

fn waiving(changes: &[Value], waiver: &str) -> Preflight {
    let mut options = PreflightOptions::default();
    options.waivers.push(waiver.parse().unwrap());
    cluster_with(changes).preflight_with(&options, &Settings::default())
}

#[test]
fn a_waived_blocker_is_a_warning_that_says_so() {
    let found = waiving(&[db(json!({})), shut(json!({}))], "drain-budget=apps/db");
    assert_eq!((rules(&found).as_str(), found.findings[0].waived), ("~drain-budget", true));
    assert!(found.findings[0].finding.message.contains("waived") && found.notes.is_empty());
}

#[rstest]
fn a_waiver_that_matches_nothing_is_reported(
    #[values(
        "drain-budget=web/db",
        "drain-budget=apps/web",
        "drain-budget=db",
        "drain-instance=apps/db"
    )]
    waiver: &str,
) {
    let found = waiving(&[db(json!({})), shut(json!({}))], waiver);
    assert_eq!(rules(&found), "drain-budget");
    assert_eq!(found.notes, [format!("The waiver \"{waiver}\" matches no finding.")]);
}

#[test]
fn the_effect_of_a_waived_cause_still_blocks() {
    let changes = [
        saying(operator(), ["Degraded", "True", "", ""]),
        saying(version(), ["Failing", "True", "ClusterOperatorDegraded", "machine-config"]),
    ];
    let found = waiving(&changes, "operator-unhealthy=machine-config");
    assert_eq!(rules(&found), "update-in-progress ~operator-unhealthy");
}

#[rstest]
#[case("drain-budget", "is not RULE=")]
#[case("drain-budget=", "is not RULE=")]
#[case("drain-budget=/db", "is not RULE=")]
#[case("drain-budget=a/b/c", "is not RULE=")]
#[case("drain-budgt=apps/db", r#"did you mean "drain-budget""#)]
fn a_malformed_waiver_is_refused(#[case] text: &str, #[case] cause: &str) {
    let error = text.parse::<Waiver>().unwrap_err();
    assert!(error.message.contains(cause), "{error}");
}

fn alerts(answer: &Value) -> Result<Alerts, InputError> {
    Alerts::read(&Source::decode("alerts.json", answer.to_string()).unwrap())
}

#[test]
fn a_critical_alert_that_fires_is_found_once() {
    let listed = [("A", "critical", "firing"), ("A", "critical", "firing"), ("B", "critical", "pending"), ("C", "warning", "firing")]
        .map(|(name, severity, state)| json!({"labels": {"alertname": name, "severity": severity}, "state": state}));
    let alerts = alerts(&json!({"status": "success", "data": {"alerts": listed}})).ok();
    let options = PreflightOptions { alerts, ..PreflightOptions::default() };
    let found = cluster_with(&[]).preflight_with(&options, &Settings::default());
    assert_eq!((rules(&found).as_str(), &*found.findings[0].subject.name), ("~alert-firing", "A"));
    assert!(found.unjudged.iter().all(|gap| gap.subject != "Alerts"));
}

#[rstest]
#[case::failed(json!({"status": "error", "error": "timed out"}), "timed out")]
#[case::no_data(json!({"status": "success"}), "no data")]
#[case::a_query(json!({"status": "success", "data": {"result": []}}), "alerts")]
#[case::alertmanagers(json!([{"labels": {}, "status": {"state": "active"}}]), "invalid type")]
#[case::the_api_servers(json!({"kind": "Status", "status": "Failure"}), "Failure")]
fn what_is_not_prometheus_answer_is_refused(#[case] answer: Value, #[case] cause: &str) {
    let error = alerts(&answer).unwrap_err();
    assert!(error.file == "alerts.json" && error.message.contains(cause), "{error}");
}

#[rstest]
#[case(json!({"alertname": "PodDisruptionBudgetAtLimit"}), "~alert-firing")]
#[case(json!({"alertname": "KubeNodeNotReady"}), "~alert-firing")]
#[case(json!({"alertname": "Own", "openShiftUpdatePrecheck": "true"}), "~alert-firing")]
#[case(json!({"alertname": "Own", "openShiftUpdatePrecheck": "false"}), "")]
fn a_lesser_alert_is_found_if_it_bears_on_updates(#[case] labels: Value, #[case] expected: &str) {
    let listed = [json!({"labels": labels, "state": "firing"})];
    let alerts = alerts(&json!({"status": "success", "data": {"alerts": listed}})).ok();
    let options = PreflightOptions { alerts, ..PreflightOptions::default() };
    assert_eq!(rules(&cluster_with(&[]).preflight_with(&options, &Settings::default())), expected);
}
