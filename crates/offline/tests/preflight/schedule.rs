//! How long an update takes, and whether it fits a window.

use rstest::rstest;
use serde_json::{Value, json};
use statusguard_core::Settings;
use statusguard_offline::{Fit, Minutes, PreflightOptions, Schedule, Window};
use statusguard_testkit::fixtures::{node, version, visit};
use statusguard_testkit::merged;
use statusguard_testkit::preflight::pool_of;

use crate::room::{app, cluster, host};
use crate::{cluster_with, cluster_without, db, paused, pool};

fn schedule(changes: &[Value], window: Option<&str>) -> Schedule {
    let window = window.map(|text| text.parse().unwrap());
    let options = PreflightOptions { window, ..PreflightOptions::default() };
    cluster_with(changes).preflight_with(&options, &Settings::default()).schedule.unwrap()
}

fn workers(count: u32) -> Vec<Value> {
    (4..=count).map(host).chain([pool_of("worker", count)]).collect()
}

/// A cluster whose updates, newest first, ended at these times of the day on which they began.
fn updated_by(ends: &[&str]) -> Value {
    let history = ends.iter().zip((0..=5).rev()).map(|(end, patch)| {
        let times = json!({"startedTime": "2026-03-02T00:00:00Z", "completionTime": format!("2026-03-02T{end}:00Z")});
        merged(visit(&format!("4.18.{patch}"), "Completed"), times)
    });
    merged(version(), json!({"status": {"history": Value::from_iter(history)}}))
}

fn rebooted(times: [&str; 3]) -> Vec<Value> {
    let node = |(number, time)| {
        let ready = json!({"type": "Ready", "status": "True", "lastTransitionTime": format!("2026-03-02T{time}:00Z")});
        let patch = json!({"metadata": {"creationTimestamp": "2026-03-02T00:00:00Z"}, "status": {"conditions": [ready]}});
        merged(node(&format!("worker-{number}"), &["worker"]), patch)
    };
    (1..).zip(times).map(node).collect()
}

fn slow_to_stop() -> Value {
    db(json!({"spec": {"terminationGracePeriodSeconds": 3600}}))
}

#[rstest]
#[case::published(vec![], 6, (75, 165), "Red Hat's")]
#[case::the_longest_pool_counts(workers(10), 13, (110, 270), "Red Hat's")]
#[case::a_paused_pool_does_not(Vec::from_iter((4..=10).map(host).chain([paused(pool_of("worker", 10))])), 3, (75, 165), "Red Hat's")]
#[case::history(vec![updated_by(&["01:00", "01:20", "00:30"])], 6, (54, 100), "2 finished updates")]
#[case::an_installation_is_no_update(vec![updated_by(&["00:30"])], 6, (75, 165), "figure for the operators")]
#[case::a_stalled_update_is_left_out(vec![updated_by(&["20:00", "01:20", "00:30"])], 6, (70, 100), "1 finished update")]
#[case::the_last_reboots(rebooted(["09:00", "09:20", "09:40"]), 6, (114, 195), "the last reboots in worker")]
#[case::first_boots(rebooted(["00:05", "00:10", "00:15"]), 6, (75, 165), "for a wave")]
#[case::unrelated_reboots(rebooted(["03:00", "09:20", "09:40"]), 6, (75, 165), "for a wave")]
#[case::a_long_grace_period(vec![slow_to_stop()], 6, (75, 225), "60 minutes for apps/db-0")]
fn the_time_and_what_it_rests_on(
    #[case] changes: Vec<Value>,
    #[case] waves: usize,
    #[case] (low, high): (usize, usize),
    #[case] basis: &str,
) {
    let schedule = schedule(&changes, None);
    assert_eq!((schedule.waves, schedule.minutes), (waves, Minutes { low, high }));
    assert!(schedule.basis.iter().any(|it| it.contains(basis)), "{:?}", schedule.basis);
}

/// Ten workers, of which each holds two pods of this size.
fn loaded(gibibytes: u32) -> Vec<Value> {
    let pods = (0..20).map(|n| app(&format!("app-{n}"), n / 2 + 1, gibibytes, json!({})));
    cluster(&Vec::from_iter(pods.chain([workers(10)])))
}

#[rstest]
#[case(loaded(1), "5h", Fit::Yes, None, "It fits")]
#[case(loaded(1), "4h", Fit::Maybe, Some(2), "the cluster has room")]
#[case(loaded(1), "2h45m", Fit::Maybe, Some(4), "the cluster has room")]
#[case(loaded(20), "2h45m", Fit::Maybe, None, "would leave more pods pending")]
#[case(loaded(1), "1h", Fit::No, None, "the control plane alone")]
#[case(vec![slow_to_stop()], "3h", Fit::Maybe, None, "even one wave")]
#[case(vec![pool("worker")], "2h", Fit::Maybe, None, "the control plane alone")]
fn the_window(
    #[case] changes: Vec<Value>,
    #[case] window: &str,
    #[case] fit: Fit,
    #[case] limit: Option<usize>,
    #[case] says: &str,
) {
    let answer = schedule(&changes, Some(window)).window.unwrap();
    let limits = Vec::from_iter(limit.map(|limit| ("worker".to_owned(), limit)));
    assert_eq!((answer.fit, Vec::from_iter(answer.max_unavailable)), (fit, limits));
    assert!(answer.message.contains(says), "{}", answer.message);
}

#[test]
fn there_is_no_time_without_every_node() {
    assert_eq!(
        cluster_without(&["Node"], &[]).preflight(None, &Settings::default()).schedule,
        None
    );
}

#[rstest]
fn a_window_is_a_length_of_time(#[values("4", "-4h", "0m", "soon", "")] text: &str) {
    assert!(text.parse::<Window>().unwrap_err().message.contains("such as 4h"));
}
