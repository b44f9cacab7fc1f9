use rstest::rstest;
use serde_json::json;
use statusguard::condition::Condition;
use statusguard::operator::{ClusterOperator, Dialect, Operator, Report};
use statusguard_testkit::fixtures;

use crate::{at, shown, typed};

fn operator(version: &str, dialect: Dialect) -> Operator {
    Operator::new("machine-config", "mco", version).with_dialect(dialect)
}

/// Runs one sync in which the named steps fail, and gives the steps that ran.
fn sync(operator: &Operator, object: &mut ClusterOperator, failing: &[&str]) -> usize {
    object.status = Some(operator.starting(object, &at(0)));
    let (mut outcome, mut ran) = (operator.outcome(), 0);
    let _ = Operator::MACHINE_CONFIG_STEPS.iter().try_for_each(|step| {
        ran += 1;
        outcome
            .record(step, if failing.contains(step) { Err(format!("no {step}")) } else { Ok(()) })
    });
    object.status =
        Some(operator.finished(object, &outcome, &[typed(fixtures::pool("worker"))], &at(1)));
    ran
}

fn condition(object: &ClusterOperator, type_: &str) -> String {
    shown(&object.status.as_ref().unwrap().conditions, type_)
}

#[rstest]
#[case(Dialect::Degraded, "Degraded")]
#[case(Dialect::Failing, "Failing")]
fn a_new_object_starts_all_false(#[case] dialect: Dialect, #[case] failure: &str) {
    let status =
        operator("2", dialect).initialized(&ClusterOperator::new("machine-config"), &at(0));
    let conditions = ["Available", "Progressing", failure]
        .map(|t| json!({"type": t, "status": "False", "lastTransitionTime": at(0)}));
    let related = json!({"group": "", "resource": "namespaces", "name": "mco"});
    assert_eq!(json!(status), json!({"conditions": conditions, "relatedObjects": [related]}));
}

#[rstest]
#[case(Dialect::Degraded, "Degraded", 2, "MccFailed", "no mcc")]
#[case(Dialect::Failing, "Failing", 5, "no mcc; no mcd", "no mcc; no mcd")]
fn an_upgrade_that_fails_recovers_and_fails_again(
    #[case] dialect: Dialect,
    #[case] failure: &str,
    #[case] steps_run: usize,
    #[case] reason: &str,
    #[case] error: &str,
) {
    let (mut object, new) = (ClusterOperator::new("machine-config"), operator("2", dialect));
    let reported = |object: &ClusterOperator| json!(object)["status"]["versions"].take();
    sync(&operator("1", dialect), &mut object, &[]);
    assert_eq!(
        shown(&new.starting(&object, &at(0)).conditions, "Progressing"),
        "True||Working towards 2"
    );

    assert_eq!(sync(&new, &mut object, &["mcc", "mcd"]), steps_run);
    assert_eq!(condition(&object, failure), format!("True|{reason}|Unable to apply 2: {error}"));
    assert_eq!(condition(&object, "Progressing"), "True||Unable to apply 2");
    assert_eq!(reported(&object), json!([{"name": "operator", "version": "1"}]));

    assert_eq!(sync(&new, &mut object, &[]), 5);
    assert_eq!(condition(&object, failure), "False||");
    assert_eq!(condition(&object, "Available"), "True||Cluster has deployed 2");
    assert_eq!(condition(&object, "Progressing"), "False||Cluster version is 2");
    assert_eq!(reported(&object), json!([{"name": "operator", "version": "2"}]));
    assert_eq!(Some(new.starting(&object, &at(5))), object.status);

    sync(&new, &mut object, &["mcc", "mcd"]);
    assert_eq!(
        condition(&object, failure),
        format!("True|{reason}|Failed to resync 2 because: {error}")
    );
    assert_eq!(condition(&object, "Progressing"), "False||Error while reconciling 2");
    let extension = json!({"worker": "all 6 nodes are at latest configuration rendered-a"});
    assert_eq!(json!(object)["status"]["extension"], extension);
}

#[test]
fn a_new_operand_version_is_progress_too() {
    let mut object = ClusterOperator::new("machine-config");
    sync(&operator("1", Dialect::Degraded).with_operand("daemon", "a"), &mut object, &[]);
    let newer = operator("1", Dialect::Degraded).with_operand("daemon", "b");
    assert!(newer.starting(&object, &at(0)).conditions.is_true("Progressing"));
}

#[test]
fn an_operators_own_conditions_win_and_do_not_flap() {
    let (operator, mut object) = (operator("1", Dialect::Degraded), ClusterOperator::new("backup"));
    let report = Report::default()
        .with_condition(Condition::new("Available", false).with_reason("NoAgents"))
        .with_condition(Condition::new("Upgradeable", false).with_reason("OldFormat"));
    let finished = |object: &ClusterOperator, second| {
        Some(operator.finished_with(object, &operator.outcome(), &report, &at(second)))
    };
    object.status = finished(&object, 0);
    assert_eq!(condition(&object, "Available"), "False|NoAgents|");
    assert_eq!(condition(&object, "Upgradeable"), "False|OldFormat|");
    assert_eq!(condition(&object, "Degraded"), "False||");
    assert_eq!(json!(object)["status"].get("extension"), None);
    assert_eq!(finished(&object, 1), object.status);
}

#[rstest]
#[case::busy_with_work_of_its_own(true, Ok(()))]
#[case::busy_and_failing(true, Err("it broke"))]
#[case::stuck_in_an_update(false, Err("it broke"))]
fn an_operators_own_progressing_lasts_through_the_start_of_the_next_sync(
    #[case] is_progressing: bool,
    #[case] step: Result<(), &str>,
    #[values(Dialect::Degraded, Dialect::Failing)] dialect: Dialect,
) {
    let (operator, mut object) = (operator("1", dialect), ClusterOperator::new("backup"));
    let report = Report::default().with_condition(Condition::new("Progressing", is_progressing));
    let mut outcome = operator.outcome();
    let _ = outcome.record("agents", step);
    object.status = Some(operator.finished_with(&object, &outcome, &report, &at(0)));
    assert_eq!(Some(operator.starting(&object, &at(1))), object.status);
}

#[test]
fn the_start_of_an_update_is_reported_whatever_the_last_sync_left() {
    let [old, new] = ["1", "2"].map(|version| operator(version, Dialect::Degraded));
    let idle = Condition::new("Progressing", false).with_reason("AsExpected");
    let (report, mut object) = (Report::default().with_condition(idle), ClusterOperator::new("a"));
    object.status = Some(old.finished_with(&object, &old.outcome(), &report, &at(0)));
    assert!(new.starting(&object, &at(1)).conditions.is_true("Progressing"));
    sync(&old, &mut object, &["mcc"]);
    assert!(new.starting(&object, &at(2)).conditions.is_true("Progressing"));
}
