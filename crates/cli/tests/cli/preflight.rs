//! `statusguard preflight` on files.

use std::collections::BTreeSet;

use rstest::rstest;
use serde_json::{Value, json};
use statusguard_testkit::fixtures::{condition, operator, version};
use statusguard_testkit::preflight::{budget, pod, ready_cluster};
use statusguard_testkit::{entries, merged, needs, real, root};

use crate::{run, statusguard};

const EXAMPLE: &str = "preflight examples/troubled-cluster.yaml --to 4.19.2";

fn rules(report: &Value) -> Value {
    let findings = report["findings"].as_array().unwrap().iter();
    json!(BTreeSet::from_iter(findings.map(|found| found["rule"].as_str().unwrap())))
}

#[test]
fn each_labelled_case_gets_its_exit_code_and_its_rules() {
    let cases = std::fs::read_to_string(root().join("e2e-tests/preflight-cases.json")).unwrap();
    for (name, case) in serde_json::from_str::<Value>(&cases).unwrap().as_object().unwrap() {
        let folder = tempfile::tempdir().unwrap();
        for (file, text) in case["files"].as_object().unwrap() {
            std::fs::write(folder.path().join(file), text.as_str().unwrap()).unwrap();
        }
        let args = case["args"].as_array().unwrap().iter().map(|arg| arg.as_str().unwrap());
        let ran = run(statusguard("").args(args).arg("--format=json").current_dir(&folder));
        let got = json!([ran.code, rules(&ran.json()), ran.json()["ready"]]);
        assert_eq!(got, json!([case["exit"], case["rules"], case["exit"] == 0]), "{name}");
    }
}

#[test]
fn in_a_must_gather_only_files_of_its_kinds_matter() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, text: String| std::fs::write(folder.path().join(name), text).unwrap();
    let untyped = merged(pod("apps", "db-0"), json!({"apiVersion": null, "kind": null}));
    write("cluster.json", json!({"kind": "List", "items": ready_cluster()}).to_string());
    write(
        "pods.json",
        json!({"apiVersion": "v1", "kind": "PodList", "items": [untyped]}).to_string(),
    );
    write("budget.json", budget("apps", "db", 0).to_string());
    write("metrics.json", r#"{"status": "cut sho"#.to_owned());
    let ran = run(statusguard("preflight --format=json").arg(folder.path()));
    assert_eq!((ran.code, rules(&ran.json())), (1, json!(["drain-budget"])), "{}", ran.stderr);
}

#[test]
fn many_findings_of_one_rule_are_counted() {
    let held = (0..12)
        .map(|n| format!("app-{n}"))
        .flat_map(|app| [pod(&app, "db-0"), budget(&app, "db", 0)]);
    let dump = json!({"kind": "List", "items": Vec::from_iter(held.chain(ready_cluster()))});
    let text = run(statusguard("preflight -").write_stdin(dump.to_string())).stdout;
    assert_eq!(text.matches("A drain").count(), 10, "{text}");
    assert!(
        text.contains(": 12 blockers.") && text.contains("[drain-budget] and 2 more;"),
        "{text}"
    );
}

#[rstest]
fn a_clusters_text_stays_text(#[values("text", "github", "junit")] format: &str) {
    let message = format!("\u{1b}[2J ##[error] {}", "::error::forged ".repeat(12));
    let broken =
        merged(condition("Available", "False"), json!({"message": message, "reason": "a\n::b"}));
    let patch =
        json!({"metadata": {"name": "x\n::error::forged"}, "status": {"conditions": [broken]}});
    let dump = format!("{}\n{}", version(), merged(operator(), patch));
    let ran = run(statusguard("preflight - --format").arg(format).write_stdin(dump));
    assert!(
        ran.code == 1 && !ran.stdout.contains('\u{1b}') && !ran.stdout.contains("##["),
        "{}",
        ran.stdout
    );
    assert_eq!(ran.stdout.lines().find(|line| line.trim_start().starts_with("::error::")), None);
}

#[test]
fn the_text() {
    insta::assert_snapshot!(run(&mut statusguard(EXAMPLE)).stdout);
}

#[test]
fn the_other_formats_carry_each_finding_to_its_line() {
    let output = |format: &str| run(statusguard(EXAMPLE).arg(format!("--format={format}")));
    let report = output("json").json();
    let (sarif, github, junit) =
        (output("sarif").json(), output("github").stdout, output("junit").stdout);
    let findings = report["findings"].as_array().unwrap();
    assert_eq!(findings.len(), 9);
    for (found, result) in findings.iter().zip(sarif["runs"][0]["results"].as_array().unwrap()) {
        let (rule, line) = (found["rule"].as_str().unwrap(), &found["line"]);
        let region = &result["locations"][0]["physicalLocation"]["region"];
        assert_eq!((&result["ruleId"], &region["startLine"]), (&found["rule"], line));
        assert!(github.contains(&format!("line={line},title={rule}::")), "{github}");
        assert!(junit.contains(&format!("[{rule}]")), "{junit}");
    }
    assert_eq!(
        roxmltree::Document::parse(&junit).unwrap().root_element().attribute("failures"),
        Some("7")
    );
    for text in [github, junit, sarif.to_string()] {
        assert!(
            text.contains("Not ready to update") && text.contains("Not checked: MachineConfig"),
            "{text}"
        );
    }
}

#[rstest]
#[case("4.18.9", "Ready to update from 4.18.5 to 4.18.9, as far as checked.")]
#[case("4.18.7", "Ready to update from 4.18.5 to 4.18.7, once the cluster accepts it: 1 warning.")]
#[case(
    "4.18.7-0.nightly-2026-03-02-090000",
    "Ready to update, once the cluster accepts it: 1 warning."
)]
fn the_first_line_claims_no_more_than_is_known(#[case] to: &str, #[case] line: &str) {
    let dump = json!({"kind": "List", "items": ready_cluster()}).to_string();
    let ran = run(statusguard("preflight - --to").arg(to).write_stdin(dump));
    assert_eq!((ran.code, ran.stdout.lines().next()), (0, Some(line)));
}

#[rstest]
#[case("preflight examples/infra-pool.yaml", "has no ClusterVersion")]
#[case("preflight examples/cluster.yaml missing.yaml", "missing.yaml")]
#[case("preflight - --settings -", "named twice")]
#[case("preflight", "<DUMP>")]
#[case("preflight examples/cluster.yaml --live", "cannot be used with")]
#[case("preflight examples/cluster.yaml --context a", "cannot be used with")]
fn bad_input_is_never_called_ready(#[case] args: &str, #[case] cause: &str) {
    let ran = run(&mut statusguard(args));
    assert_eq!(ran.code, 2);
    assert!(ran.stderr.contains(cause) && !ran.stdout.starts_with("Ready"), "{}", ran.stderr);
}

/// What `oc adm upgrade status` and `oc adm upgrade recommend` say of the same dumps.
#[needs("../shared/real")]
#[rstest]
#[case(
    "4.14.1-degraded",
    1,
    "from 4.14.0-rc.3 to 4.14.1|of 33 operators: machine-config.|Operator etcd has Degraded=True|Operator control-plane-machine-set has Available=False"
)]
#[case("4.14.1-paused-worker-pool", 1, "from 4.14.0 to 4.14.1|and 26 more|Pool worker is paused")]
#[case("4.15.0-ec2-early", 1, "from 4.14.1 (which never completed) to 4.15.0-ec.2")]
#[case("4.15.0-ec2-unavailable-mco-20m", 1, "Operator machine-config has Available=False")]
#[case(
    "4.16.0-ec2-control-plane-updated-pdb-prohibits-draining",
    1,
    "7 degraded nodes|failed to drain|worker-b-d9vz2 is unavailable (Ready=False"
)]
#[case("4.16.27-degraded-monitoring", 1, "monitoring is not available")]
#[case("to-multi-arch", 1, "another image of 4.18.0-ec.3|waiting on machine-config")]
#[case("no-version-upgrading", 0, "Pool worker is in the middle of a rollout")]
#[case("not-upgrading", 0, "Ready to update from 4.14.1")]
fn a_real_cluster(#[case] name: &str, #[case] code: i32, #[case] facts: &str) {
    let folder = real::folder();
    let ran = run(statusguard("preflight").arg(folder.join("openshift").join(name)));
    let text = Vec::from_iter(ran.stdout.split_whitespace()).join(" ");
    assert_eq!(ran.code, code, "{text}");
    for fact in facts.split('|') {
        assert!(text.contains(fact), "{fact}\n{}", ran.stdout);
    }
}

#[needs("../shared/real")]
#[test]
fn every_real_cluster_fits_in_80_columns() {
    let folder = real::folder();
    for dump in entries(&folder.join("openshift")).iter().filter(|path| path.is_dir()) {
        let ran = run(statusguard("preflight").arg(dump));
        assert_eq!(ran.stderr, "");
        assert_eq!(ran.stdout.lines().find(|line| line.chars().count() > 80), None);
    }
}
