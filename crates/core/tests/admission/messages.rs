use rstest::rstest;
use serde_json::{Value, json};
use statusguard_testkit::fixtures::{condition, kubevirt, pool, version};
use statusguard_testkit::{Write, cases, merged};

use crate::{assert_within_limits, verdict};

fn only_line(write: Write) -> String {
    let verdict = verdict(&write);
    assert_within_limits(&verdict);
    assert_eq!(verdict.findings.len(), 1, "{verdict:#?}");
    verdict.findings[0].to_string()
}

#[test]
fn what_the_refused_admin_reads_in_each_recorded_case() {
    let mut text = String::new();
    for case in cases::all() {
        for finding in
            statusguard_core::review_payload(case.payload().to_string().as_bytes(), None).findings
        {
            text +=
                &format!("{} ({} at {})\n  {finding}\n", case.name, finding.level, finding.path);
        }
    }
    insta::assert_snapshot!(text);
}

#[rstest]
#[case(json!("3"), "Write 3, without quotes.")]
#[case(json!(-2), "Write 2.")]
#[case(json!("10 %"), "Write \"10%\".")]
#[case(json!("12.5%"), "Write \"12%\".")]
#[case(json!("0.5%"), "such as \"10%\".")]
#[case(json!("half"), "such as \"10%\".")]
fn max_unavailable_suggests_what_was_meant(#[case] value: Value, #[case] ending: &str) {
    let line = only_line(Write::patch(pool("worker"), json!({"spec": {"maxUnavailable": value}})));
    assert!(line.ends_with(ending), "{line}");
}

#[rstest]
#[case::cloud_init(
    json!({"spec": {"template": {"spec": {"volumes": [{"cloudInitNoCloud": {"userData": "new-secret"}}]}}}}),
    "spec.template.spec.volumes[0].cloudInitNoCloud.userData"
)]
#[case::annotation(json!({"metadata": {"annotations": {"a.b/c": "secret"}}}), r#"metadata.annotations["a.b/c"]"#)]
fn a_value_that_may_be_secret_is_named_only_by_its_path(#[case] patch: Value, #[case] path: &str) {
    let line = only_line(Write::patch(kubevirt("VirtualMachine"), patch).on_status());
    assert!(line.contains(path) && !line.contains("secret"), "{line}");
}

#[test]
fn an_unreadable_field_is_named_and_not_echoed() {
    let patch = json!({"spec": {"configuration": {"name": ["secret"]}}});
    let line = only_line(Write::patch(pool("worker"), patch));
    assert!(line.starts_with("[unreadable] spec.configuration.name is not a string"), "{line}");
    assert!(!line.contains("secret"));

    let stored = merged(pool("master"), json!({"status": {"machineCount": "x"}}));
    let write = Write::patch(stored, json!({"spec": {"maxUnavailable": 1}, "status": null}));
    assert!(only_line(write).starts_with("[unreadable] the stored status.machineCount is not"));
}

#[test]
fn each_unreadable_field_is_reported_once_and_at_most_three_are() {
    let report =
        |status| Write::patch(pool("worker"), json!({"status": status})).as_status_report();
    assert_eq!(verdict(&report(json!({"machineCount": "six"}))).findings.len(), 1);
    assert_eq!(verdict(&report(json!({"conditions": [1, 2, 3, 4, 5]}))).findings.len(), 3);
}

#[test]
fn quoted_text_is_escaped_and_cut_short() {
    let id = format!("it's\n\u{1b}[31m\u{202e}\"{}", "é".repeat(99));
    let line = only_line(Write::patch(version(), json!({"spec": {"clusterID": id}})));
    let shown = format!(r#"is "it's\n\u{{1b}}[31m\u{{202e}}\"{}...", not"#, "é".repeat(15));
    assert!(line.contains(&shown), "{line}");
}

#[test]
fn a_long_warning_keeps_its_remedy() {
    let long = |letter: &str| letter.repeat(63);
    let patch = json!({"status": {long("a"): {long("b"): {long("c"): long("d")}}}});
    let write = Write::patch(pool("worker"), patch);
    assert!(only_line(write.clone()).contains("would be silently dropped"));
    let line = only_line(write.under(json!({"mode": "warn"})));
    assert!(
        line.ends_with(
            "... Leave status out: the machine-config operator owns it, and only break-glass can override that."
        )
    );
}

#[rstest]
#[case::repeat(json!([condition("B", "True"), condition("A", "True"), condition("B", "False")]), "status.conditions[2].type repeats \"B\"")]
#[case::status(json!([condition("B", "True"), condition("A", "yes")]), "status.conditions[1].status is \"yes\" for \"A\"")]
fn a_bad_condition_is_named(#[case] conditions: Value, #[case] problem: &str) {
    let write = Write::patch(version(), json!({"status": {"conditions": conditions}}));
    assert!(only_line(write.as_status_report()).contains(problem));
}

#[rstest]
#[case::removed_object(json!({"status": {"configuration": null}}), r#"status.configuration.name ("rendered-a" -> unset)"#)]
#[case::too_many_keys(json!({"status": {"x": Value::from_iter((0..=1 << 16).map(|key| (key.to_string(), 1)))}}), "[unreadable] status has over")]
fn a_status_change_is_named(#[case] patch: Value, #[case] problem: &str) {
    let write = Write::patch(pool("worker"), patch).on_status();
    let line = only_line(write.under(json!({"rules": {"pool-status-configuration": "off"}})));
    assert!(line.contains(problem), "{line}");
}

#[rstest]
#[case("Exists", "Remove the values, or use In or NotIn.")]
#[case("Equals", "Use In, NotIn, Exists or DoesNotExist.")]
fn a_bad_expression_gets_its_own_remedy(#[case] operator: &str, #[case] remedy: &str) {
    let selector =
        json!({"matchExpressions": [{"key": "a", "operator": operator, "values": ["b"]}]});
    assert!(
        only_line(Write::patch(pool("worker"), json!({"spec": {"nodeSelector": selector}})))
            .ends_with(remedy)
    );
}
