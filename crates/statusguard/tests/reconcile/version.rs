use rstest::rstest;
use serde_json::json;
use statusguard::version::{
    ClusterVersion, Progress, Release, Verification, VersionStatus, VersionSync,
};
use statusguard_testkit::fixtures;

use crate::{at, shown, typed};

fn release(version: &str) -> Release {
    typed(fixtures::release(version))
}

fn sync(object: &mut ClusterVersion, second: i64, sync: VersionSync) -> VersionStatus {
    object.status.insert(sync.status(object, &at(second))).clone()
}

fn history(status: &VersionStatus) -> String {
    let entries = status.history.iter().map(|entry| {
        format!("{}{}", entry.release.version(), if entry.is_completed() { "" } else { "?" })
    });
    Vec::from_iter(entries).join(" ")
}

fn installed(release: Release) -> ClusterVersion {
    let mut object = ClusterVersion::new("version");
    sync(&mut object, 0, VersionSync::new(release, Progress::Completed));
    object
}

#[test]
fn a_refused_request_for_4_3_13_leaves_desired_at_4_3_10() {
    let (running, requested) = (release("4.3.10"), release("4.3.13"));
    let mut object = installed(running.clone());
    object.spec.desired_update = Some(requested.clone());
    let refusal = Progress::Refused(requested.clone(), "Precondition failed".into());
    let status = sync(&mut object, 1, VersionSync::new(running.clone(), refusal));
    assert_eq!((history(&status).as_str(), &status.desired), ("4.3.13? 4.3.10", &running));
    assert_eq!(
        shown(&status.conditions, "Failing"),
        "True|UpgradePreconditionCheckFailed|Precondition failed"
    );
    let progressing = status.conditions.get("Progressing").unwrap().message();
    assert_eq!(progressing, "Unable to apply 4.3.13: it may not be safe to apply this update");

    let mut cleared = object.clone();
    cleared.spec.desired_update = None;
    let status = sync(&mut cleared, 2, VersionSync::new(running.clone(), Progress::Completed));
    assert_eq!((history(&status).as_str(), &status.desired), ("4.3.10 4.3.13? 4.3.10", &running));
    assert_eq!(shown(&status.conditions, "Failing"), "False||");

    // With force it is accepted, and desired still waits for the new operator.
    let status = sync(
        &mut object,
        2,
        VersionSync::new(running.clone(), Progress::Accepted(requested.clone())),
    );
    assert_eq!((history(&status).as_str(), &status.desired), ("4.3.13? 4.3.10", &running));
    let status = sync(&mut object, 3, VersionSync::new(requested.clone(), Progress::Applying));
    assert_eq!((history(&status).as_str(), &status.desired), ("4.3.13? 4.3.10", &requested));
}

#[test]
fn entries_are_opened_closed_and_completed() {
    let mut object = ClusterVersion::new("version");
    sync(&mut object, 1, VersionSync::new(release("4.1.0"), Progress::Applying));
    sync(&mut object, 2, VersionSync::new(release("4.1.1"), Progress::Applying));
    let verified = VersionSync::new(release("4.1.1"), Progress::Applying)
        .with_verification(Verification::Verified);
    assert_eq!(sync(&mut object, 2, verified).history[0].completion_time, None);
    sync(&mut object, 3, VersionSync::new(release("4.1.1"), Progress::Completed));
    let status = sync(&mut object, 4, VersionSync::new(release("4.1.1"), Progress::Completed));
    let entry = |version, state, started, completed, verified| {
        json!({"version": version, "image": fixtures::image(version), "state": state,
            "startedTime": at(started), "completionTime": at(completed), "verified": verified})
    };
    assert_eq!(
        json!(status.history),
        json!([entry("4.1.1", "Completed", 2, 3, true), entry("4.1.0", "Partial", 1, 2, false)])
    );
}

#[rstest]
#[case::version_filled_in(("", "a"), ("4.1.0", "a"), &[("4.1.0", "a")])]
#[case::image_filled_in(("4.1.0", ""), ("4.1.0", "a"), &[("4.1.0", "a")])]
#[case::version_kept(("4.1.0", "a"), ("", "a"), &[("4.1.0", "a")])]
#[case::another_image(("4.1.0", "a"), ("4.1.0", "b"), &[("4.1.0", "b"), ("4.1.0", "a")])]
#[case::another_version(("4.1.0", "a"), ("4.1.1", "a"), &[("4.1.1", "a"), ("4.1.0", "a")])]
#[case::no_image_adds_nothing(("4.1.0", "a"), ("4.1.1", ""), &[("4.1.0", "a")])]
fn merging(
    #[case] newest: (&str, &str),
    #[case] running: (&str, &str),
    #[case] expected: &[(&str, &str)],
) {
    let known = Release::new(newest.0, newest.1);
    let object = typed(json!({"status": {"desired": known, "history": [known]}}));
    let status = VersionSync::new(Release::new(running.0, running.1), Progress::Applying)
        .status(&object, &at(0));
    let entries =
        status.history.iter().map(|entry| (entry.release.version(), entry.release.image()));
    assert_eq!(Vec::from_iter(entries), expected);
    assert_eq!((status.desired.version(), status.desired.image()), expected[0]);
}

#[rstest]
#[case(0, "12? 11? 10? 9? 8? 4? 2 0")]
#[case(10, "12? 11? 10? 9? 8? 7? 6? 4? 2 0")]
#[case(12, "12? 11? 10? 9? 8? 7? 6? 5? 4? 3? 2 0")]
fn pruning_drops_the_oldest_that_it_may(#[case] limit: usize, #[case] expected: &str) {
    let (mut object, mut status) = (installed(release("0")), VersionStatus::default());
    for step in 1..=12 {
        let this = release(&step.to_string());
        let (running, progress) = match step {
            ..=2 => (this, Progress::Completed),
            3..=4 => (this, Progress::Applying),
            _ => (release("4"), Progress::Refused(this, "no".into())),
        };
        status =
            sync(&mut object, step, VersionSync::new(running, progress).with_history_limit(limit));
    }
    assert_eq!(history(&status), expected);
}

#[test]
fn the_default_limit_is_a_hundred() {
    let mut object = installed(release("0"));
    for step in 1..120 {
        sync(&mut object, step, VersionSync::new(release(&step.to_string()), Progress::Completed));
    }
    assert_eq!(object.status.unwrap().history.len(), 100);
}
