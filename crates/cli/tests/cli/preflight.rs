//! `statusguard preflight` on files.

use std::collections::BTreeSet;

use k8s_openapi::jiff::Timestamp;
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
fn a_clusters_text_stays_text(#[values("text", "markdown", "github", "junit")] format: &str) {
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
fn the_markdown() {
    insta::assert_snapshot!(
        run(statusguard(EXAMPLE).args(["--format=markdown", "--window=2h"])).stdout
    );
}

#[rstest]
fn too_little_input_is_no_answer_in_any_format(
    #[values("text", "markdown", "github", "junit", "sarif")] format: &str,
) {
    let ran =
        run(statusguard("preflight - --format").arg(format).write_stdin(version().to_string()));
    assert_eq!(ran.code, 2);
    for words in ["Cannot tell whether", "oc get clusteroperators -o yaml"] {
        assert!(ran.stdout.contains(words), "{}", ran.stdout);
    }
}

#[test]
fn the_other_formats_carry_each_finding_to_its_line() {
    let output = |format: &str| run(statusguard(EXAMPLE).arg(format!("--format={format}")));
    let report = output("json").json();
    let (sarif, github, junit) =
        (output("sarif").json(), output("github").stdout, output("junit").stdout);
    let findings = report["findings"].as_array().unwrap();
    assert_eq!(findings.len(), 13);
    for (found, result) in findings.iter().zip(sarif["runs"][0]["results"].as_array().unwrap()) {
        let (rule, line) = (found["rule"].as_str().unwrap(), &found["line"]);
        let region = &result["locations"][0]["physicalLocation"]["region"];
        assert_eq!((&result["ruleId"], &region["startLine"]), (&found["rule"], line));
        assert!(github.contains(&format!("line={line},title={rule}::")), "{github}");
        assert!(junit.contains(&format!("[{rule}]")), "{junit}");
    }
    assert_eq!(
        roxmltree::Document::parse(&junit).unwrap().root_element().attribute("failures"),
        Some("8")
    );
    for text in [github, junit, sarif.to_string()] {
        assert!(
            text.contains("Not ready to update") && text.contains("Not checked: MachineConfigs"),
            "{text}"
        );
    }
}

#[rstest]
#[case("--to 4.18.9", "Ready to update ID, as far as checked.")]
#[case("--to 4.18.7", "Not ready to update ID.")]
#[case("--to 4.18.7 --waive update-unlisted=version", "Ready to update ID, once it is accepted.")]
fn the_first_line_names_the_cluster_and_claims_no_more_than_is_known(
    #[case] args: &str,
    #[case] line: &str,
) {
    let dump = json!({"kind": "List", "items": ready_cluster()}).to_string();
    let ran = run(statusguard(&format!("preflight - {args}")).write_stdin(dump));
    let line = line.replace("ID", version()["spec"]["clusterID"].as_str().unwrap());
    assert_eq!(ran.stdout.lines().next(), Some(&*line));
}

#[rstest]
#[case("preflight examples/infra-pool.yaml", "has no ClusterVersion")]
#[case("preflight examples/cluster.yaml missing.yaml", "missing.yaml")]
#[case("preflight - --settings -", "named twice")]
#[case("preflight - --alerts -", "named twice")]
#[case("preflight --live --kubeconfig missing --to latest", "is no version")]
#[case("preflight examples/cluster.yaml --to latest", "is no version")]
#[case("preflight examples/cluster.yaml --alerts examples/chrony.yaml", "not a list of alerts")]
#[case("preflight examples/cluster.yaml --waive pool-paused", "is not RULE=")]
#[case("preflight examples/cluster.yaml --window 4", "is no length of time")]
#[case("preflight", "<DUMP>")]
#[case("preflight examples/cluster.yaml --live", "cannot be used with")]
#[case("preflight examples/cluster.yaml --context a", "cannot be used with")]
fn bad_input_is_never_called_ready(#[case] args: &str, #[case] cause: &str) {
    let ran = run(&mut statusguard(args));
    assert_eq!(ran.code, 2);
    assert!(ran.stderr.contains(cause) && !ran.stdout.starts_with("Ready"), "{}", ran.stderr);
}

#[test]
fn an_effect_is_folded_under_its_cause() {
    let text = run(&mut statusguard(EXAMPLE)).stdout;
    let folded = "    It also shows as:\n      [update-in-progress] ClusterVersion version\n";
    assert!(text.contains(&format!("oc describe co ingress\n{folded}")), "{text}");
    assert_eq!(text.matches("[update-in-progress]").count(), 1);
}

/// The report, with only the last words of each long message that it quotes from the cluster.
fn with_quotes_cut(report: &str) -> String {
    const KEPT_WORDS: usize = 8;
    let cut = |quote: &str| match Vec::from_iter(quote.split_whitespace()) {
        words if words.len() > KEPT_WORDS => {
            format!("… {}", words[words.len() - KEPT_WORDS..].join(" "))
        }
        _ => quote.to_owned(),
    };
    let parts = report.split('"').enumerate();
    let parts = parts.map(|(place, part)| if place % 2 == 1 { cut(part) } else { part.to_owned() });
    Vec::from_iter(parts).join("\"")
}

/// The clusters are from the test data of openshift/oc (Apache-2.0).
#[needs("../shared/real")]
#[rstest]
#[case("4.12.16-longest-not-recommended", "4.13.50")]
#[case("4.14.1-degraded", "")]
#[case("4.14.1-paused-worker-pool", "")]
#[case("4.15.0-ec2-early", "")]
#[case("4.15.0-ec2-unavailable-mco-20m", "")]
#[case("4.16.0-compact", "")]
#[case("4.16.0-ec2-control-plane-updated-pdb-prohibits-draining", "")]
#[case("4.16.27-degraded-monitoring", "")]
#[case("to-multi-arch", "")]
fn a_real_cluster_that_is_not_ready(#[case] name: &str, #[case] to: &str) {
    let mut command = statusguard("preflight");
    command.arg(real::folder().join("openshift").join(name));
    let ran = run(command.args((!to.is_empty()).then(|| format!("--to={to}"))));
    assert_eq!(ran.code, 1, "{}", ran.stderr);
    insta::assert_snapshot!(name, with_quotes_cut(&ran.stdout));
}

#[needs("../shared/real")]
#[rstest]
fn a_healthy_real_cluster_has_no_finding_and_lacks_its_pods(
    #[values(
        "4.12.16-longest-not-recommended",
        "4.19.0-okd-scos.16",
        "no-version-upgrading",
        "not-upgrading"
    )]
    name: &str,
) {
    let dump = real::folder().join("openshift").join(name);
    let report = run(statusguard("preflight --format=json").arg(dump)).json();
    assert_eq!((&report["answer"], &report["findings"]), (&json!("cannot-tell"), &json!([])));
}

#[needs("../shared/real")]
#[test]
fn only_a_command_is_wider_than_80_columns() {
    let folder = real::folder();
    for dump in entries(&folder.join("openshift")).iter().filter(|path| path.is_dir()) {
        let ran = run(statusguard("preflight").arg(dump));
        assert_eq!(ran.stderr, "");
        let mut prose = ran.stdout.lines().filter(|line| !line.trim_start().starts_with("oc "));
        assert_eq!(prose.find(|line| line.chars().count() > 80), None);
    }
}

/// The estimate for the operators and three masters, in a cluster with this history.
fn estimate(history: &[Value]) -> (i64, i64) {
    let mut objects = ready_cluster();
    objects[0]["status"]["history"] = json!(history);
    let dump = json!({"kind": "List", "items": objects}).to_string();
    let report = run(statusguard("preflight - --format=json").write_stdin(dump)).json();
    let end = |key: &str| report["schedule"]["minutes"][key].as_i64().unwrap();
    (end("low"), end("high"))
}

/// Each finished update is estimated from the history before it, and from published figures alone.
#[needs("../shared/real")]
#[test]
fn the_manual_gives_the_error_of_the_estimate() {
    let objects = real::objects(&real::folder().join("openshift"));
    let versions = objects.iter().filter(|object| object["kind"] == "ClusterVersion");
    let (mut own, mut published) = (Vec::new(), Vec::new());
    for history in versions.map(|version| version["status"]["history"].as_array().unwrap()) {
        for (place, pair) in history.windows(2).enumerate() {
            if pair[0]["state"] != "Completed" || pair[0]["version"] == pair[1]["version"] {
                continue;
            }
            let time = |key: &str| pair[0][key].as_str().unwrap().parse::<Timestamp>().unwrap();
            let took = time("completionTime").duration_since(time("startedTime")).as_mins();
            published.push((took, estimate(&history[history.len() - 1..])));
            own.push((took, estimate(&history[place + 1..])));
        }
    }
    let manual = std::fs::read_to_string(root().join("CONTRIBUTING.md")).unwrap();
    for results in [own, published] {
        let under = results.iter().filter(|(took, (low, _))| took < low).count();
        let over = results.iter().filter(|(took, (_, high))| took > high).count();
        let errors =
            results.iter().map(|(took, (low, high))| ((low + high) / 2 - took).abs() * 100 / took);
        let mut errors = Vec::from_iter(errors);
        errors.sort_unstable();
        let (within, median) = (results.len() - under - over, errors[errors.len() / 2]);
        let row = format!("| {within} | {under} | {over} | {median}% |");
        assert!(manual.contains(&row), "{row} from {results:?}");
    }
}
