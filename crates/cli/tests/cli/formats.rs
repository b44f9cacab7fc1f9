use rstest::rstest;
use serde_json::json;
use statusguard_testkit::fixtures::pool;
use statusguard_testkit::merged;
use tempfile::TempDir;

use crate::repository::Repository;
use crate::{Run, run, statusguard};

#[rstest]
#[case(
    "check",
    "check examples/downgrade.yaml examples/infra-pool.yaml missing.yaml --old examples/cluster.yaml"
)]
#[case("check_nothing", "check deploy/base/server/service-account.yaml")]
#[case("check_json", "check examples/infra-pool.yaml --format json")]
#[case("review", "review e2e-tests/cases/update-forced-downgrade.json")]
#[case("review_softened", "review e2e-tests/cases/pool-status-by-break-glass.json")]
#[case("plan", "plan examples/cluster.yaml")]
#[case("plan_no_nodes", "plan examples/infra-pool.yaml")]
#[case("explain", "explain")]
#[case("explain_one", "explain update-downgrade")]
fn text(#[case] name: &str, #[case] args: &str) {
    let Run { code, stdout, stderr } = run(&mut statusguard(args));
    insta::assert_snapshot!(name, format!("$ statusguard {args}\n{stdout}{stderr}exit {code}"));
}

#[test]
fn colour_is_only_for_those_who_want_it() {
    let is_coloured = |env: &[(&str, &str)]| {
        run(statusguard("check examples").envs(env.iter().copied())).stdout.contains('\u{1b}')
    };
    assert!(!is_coloured(&[]));
    assert!(is_coloured(&[("CLICOLOR_FORCE", "1")]));
    assert!(!is_coloured(&[("CLICOLOR_FORCE", "1"), ("NO_COLOR", "1")]));
}

const NAME: &str = "a\n::error::<b>&\"]]>\u{1b}[31m\u{9b}%0A[x](y)";

/// Checks one denied pool and one bad file, whose names try to break out of each format.
fn awkward(format: &str) -> String {
    let folder = TempDir::new().unwrap();
    let object = merged(
        pool("worker"),
        json!({"metadata": {"name": NAME}, "spec": {"maxUnavailable": NAME}}),
    );
    std::fs::write(folder.path().join("a b,c:#\n.json"), object.to_string()).unwrap();
    std::fs::write(folder.path().join("bad\n<.yaml"), "{apiVersion: v1, kind: Node, '").unwrap();
    let ran = run(statusguard("check . --format")
        .arg(format)
        .current_dir(&folder)
        .env("CLICOLOR_FORCE", "1"));
    assert_eq!((ran.code, ran.stderr.lines().count()), (2, 1));
    assert!(
        !ran.stdout.contains("\u{1b}[31m\u{9b}") && !ran.stdout.contains('\u{9b}'),
        "{:?}",
        ran.stdout
    );
    ran.stdout
}

#[test]
fn users_text_stays_text_on_a_terminal() {
    assert_eq!(awkward("text").lines().count(), 5);
}

#[test]
fn users_text_stays_text_in_json() {
    assert_eq!(
        serde_json::from_str::<serde_json::Value>(&awkward("json")).unwrap()["objects"][0]["name"],
        NAME
    );
}

#[test]
fn users_text_stays_text_in_workflow_commands() {
    let output = awkward("github");
    let lines: Vec<_> = output.lines().collect();
    assert!(
        lines[0].starts_with(
            "::error file=a b%2Cc%3A#%0A.json,line=1,title=pool-max-unavailable-invalid::"
        ),
        "{output}"
    );
    assert!(
        lines[0].contains("%250A") && lines[1].starts_with("::error file=bad%0A<.yaml,line=1,"),
        "{output}"
    );
    assert_eq!(lines.len(), 3);
}

#[test]
fn users_text_stays_text_in_junit() {
    let output = awkward("junit");
    let xml = roxmltree::Document::parse(&output).unwrap();
    assert_eq!(
        ["tests", "failures", "errors"].map(|name| xml.root_element().attribute(name).unwrap()),
        ["2", "1", "1"]
    );
    let failure = xml.descendants().find(|node| node.has_tag_name("failure")).unwrap();
    assert!(failure.parent().unwrap().attribute("name").unwrap().contains("<b>&\"]]>"));
    assert!(failure.text().unwrap().contains(":1: deny [pool-max-unavailable-invalid]"));
}

#[test]
fn users_text_stays_text_in_sarif() {
    let run =
        serde_json::from_str::<serde_json::Value>(&awkward("sarif")).unwrap()["runs"][0].take();
    let (result, rules) = (&run["results"][0], run["tool"]["driver"]["rules"].as_array().unwrap());
    let location =
        json!({"artifactLocation": {"uri": "a%20b%2Cc%3A%23%0A.json"}, "region": {"startLine": 1}});
    assert_eq!(
        (&result["level"], &result["locations"][0]["physicalLocation"]),
        (&json!("error"), &location)
    );
    assert!(rules.iter().any(|rule| rule["id"] == result["ruleId"]));
    assert!(result["message"]["text"].as_str().unwrap().contains("[x\\](y)"));
    assert_eq!(run["invocations"][0]["executionSuccessful"], false);
}

#[rstest]
fn nothing_that_users_wrote_is_a_command_to_a_runner(
    #[values("text", "json", "junit", "github", "sarif")] format: &str,
) {
    let text = "::error::a ##[error]b ##vso[task.complete]";
    let object = merged(
        pool("worker"),
        json!({"metadata": {"name": text}, "spec": {"maxUnavailable": text}}),
    );
    let repository = Repository::with(&[
        (" ::error::##[a.json", &format!("{object:#}")),
        ("::error::##[b.yaml", "{apiVersion: v1, kind: Node, '"),
    ]);
    let ran = run(repository.command("check --format").args([
        format,
        " ::error::##[a.json",
        "::error::##[b.yaml",
    ]));
    let output = ran.stdout + &ran.stderr;
    assert!(output.contains("pool-max-unavailable-invalid"), "{output}");
    assert!(!output.contains("##[") && !output.contains("##vso["), "{output}");
    assert!(!output.lines().any(|line| line.trim_start().starts_with("::error::")), "{output}");
}

#[test]
fn users_text_is_no_link_and_no_placeholder_in_sarif() {
    let object = merged(
        pool("worker"),
        json!({"metadata": {"name": "[x\\](y){0}"}, "spec": {"maxUnavailable": ""}}),
    );
    let sarif =
        Repository::with(&[("a.json", &object.to_string())]).run("check . --format sarif").json();
    let text = sarif["runs"][0]["results"][0]["message"]["text"].as_str().unwrap();
    assert!(text.contains(r"[x\\\](y){{0}}"), "{text}");
}

#[test]
fn a_path_in_any_script_reaches_github_as_it_is() {
    let name = "กลุ่ม-e\u{301}-می\u{200c}شود.yaml";
    let ran =
        Repository::with(&[(name, &crate::repository::bad_pool())]).run("check . --format github");
    assert!(ran.stdout.starts_with(&format!("::error file={name},line=")), "{}", ran.stdout);
}
