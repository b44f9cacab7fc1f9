use rstest::rstest;
use serde_json::json;
use statusguard_testkit::{cases, needs, real};

use crate::{run, statusguard};

#[test]
fn review_gives_the_librarys_verdict_on_every_recorded_case() {
    for case in cases::all() {
        let reviewed = run(statusguard("review --format json --settings -")
            .arg(&case.path)
            .write_stdin(case.settings.to_string()));
        let verdict = statusguard_core::review_payload(case.payload().to_string().as_bytes(), None);
        assert_eq!(
            (reviewed.json(), reviewed.code),
            (json!(verdict), i32::from(!case.expected.allowed)),
            "{}",
            case.name
        );
    }
}

#[needs("../shared/real")]
#[test]
fn check_denies_nothing_in_the_real_objects() {
    let folder = real::folder();
    let checked = run(statusguard("check --format json").arg(&folder));
    assert_eq!(checked.code, 0, "{}{}", checked.stdout, checked.stderr);
    let guarded = real::objects(&folder).len();
    assert_eq!(checked.json()["objects"].as_array().unwrap().len(), guarded);
}

#[rstest]
#[case("check examples/downgrade.yaml", 0)]
#[case("check examples/downgrade.yaml --deny-warnings", 1)]
#[case("check examples/downgrade.yaml --old examples/cluster.yaml", 1)]
#[case("check examples/downgrade.yaml --old examples/cluster.yaml --replace", 1)]
#[case(
    "check examples/downgrade.yaml --old examples/cluster.yaml --as-group statusguard-break-glass",
    0
)]
#[case(
    "check examples/downgrade.yaml --old examples/cluster.yaml --as system:serviceaccount:openshift-cluster-version:a",
    0
)]
#[case("check examples/cluster.yaml --deny-warnings", 0)]
#[case("plan examples/cluster.yaml", 0)]
#[case("completions bash", 0)]
fn exit_codes(#[case] args: &str, #[case] code: i32) {
    let ran = run(&mut statusguard(args));
    assert_eq!((ran.code, ran.stderr.as_str(), ran.stdout.is_empty()), (code, "", false));
}

#[rstest]
#[case("check", "required")]
#[case("check missing.yaml", "missing.yaml: No such file")]
#[case("check examples --old missing.yaml", "missing.yaml: No such file")]
#[case("check examples --replace", "--old")]
#[case("check -", "<stdin>: is empty")]
#[case("check examples --exclude a[", "--exclude: error parsing glob")]
#[case("check - --old -", "<stdin>: is named twice")]
#[case("check examples --settings examples/downgrade.yaml", "unknown key \"apiVersion\"")]
#[case("review examples/downgrade.yaml", "downgrade.yaml:1: invalid JSON: expected value")]
#[case("review e2e-tests/cases/expected.json", "no readable kind")]
#[case("plan examples/downgrade.yaml", "has no MachineConfigPool")]
#[case("plan examples/cluster.yaml --max-unavailable wroker=2", "has no pool \"wroker\"")]
#[case("plan examples/cluster.yaml --max-unavailable worker=-1", "neither a number of nodes nor")]
#[case("explain pool-qorum", "did you mean \"pool-quorum\"?")]
fn bad_input_and_usage(#[case] args: &str, #[case] cause: &str) {
    let ran = run(&mut statusguard(args));
    assert!(ran.code == 2 && ran.stderr.contains(cause), "{} {}", ran.code, ran.stderr);
}

#[test]
fn plan_answers_what_if() {
    let waves = |args: &str| {
        run(&mut statusguard(&format!("plan examples/cluster.yaml --format json {args}"))).json()["pools"][0]["waves"].take()
    };
    assert_eq!(waves(""), json!([["worker-6"], ["worker-7", "worker-8", "worker-9"]]));
    assert_eq!(
        waves("--max-unavailable worker=50%"),
        json!([["worker-6", "worker-7"], ["worker-8", "worker-9"]])
    );
}
