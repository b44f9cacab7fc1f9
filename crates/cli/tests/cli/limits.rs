//! Input that is past a limit is refused in little memory, and a dump of any length is read.

use std::io::Write;
use std::process::{self, Stdio};
use std::time::Duration;

use assert_cmd::Command;
use rstest::rstest;
use serde_json::{Value, json};
use statusguard_testkit::configs::config;
use statusguard_testkit::fixtures::pool;
use statusguard_testkit::preflight::{budget, pod, ready_cluster};
use statusguard_testkit::{Run, merged};

use crate::repository::{Repository, pool_with};
use crate::run;

/// The command with 1 GiB of address space, as on a machine with many cores.
fn capped(args: &str) -> process::Command {
    let mut command = process::Command::new("/bin/sh");
    command.args(["-c", r#"ulimit -v 1048576; exec "$0" "$@""#, env!("CARGO_BIN_EXE_statusguard")]);
    command.args(args.split_whitespace()).env("RAYON_NUM_THREADS", "512");
    command
}

fn run_on(file: &str, args: &str) -> Run {
    let repository = Repository::with(&[("in/f.yaml", file), ("old/f.yaml", &pool_with(""))]);
    let mut command = Command::from_std(capped(args));
    run(command.current_dir(repository.path()).timeout(Duration::from_secs(120)))
}

/// Each level has the next one in a string, and repeats it by aliases.
fn nested_policies(levels: usize, comment: &str) -> String {
    (0..levels).fold(pool_with(comment), |inner, _| {
        let inner = inner.replace('\n', "\n    ");
        let raw = format!("- &a\n  objectDefinition:\n    {inner}\n{}", "- *a\n".repeat(20));
        format!(
            "apiVersion: policy.open-cluster-management.io/v1\nkind: ConfigurationPolicy\n\
             metadata: {{name: p}}\nspec:\n  object-templates-raw: |\n    {}\n",
            raw.replace('\n', "\n    ")
        )
    })
}

#[rstest]
#[case::aliases_in_strings(nested_policies(7, ""), "aliases or nesting expand over the limit")]
#[case::which_look_like_templates(nested_policies(7, "# {{ a }}"), "aliases or nesting expand")]
#[case::many_values(pool_with(&format!("x:\n{}", "  - a: 1\n".repeat(2_000_000))), "limit of 250000 values")]
#[case::in_flow_style(pool_with(&format!("x: [{}]", "{},".repeat(7_000_000))), "limit of 250000 values")]
#[case::one_long_value(pool_with(&format!("x: {}", "a".repeat(20_000_000))), "limit of 16 MiB")]
#[case::all_in_flow_style(format!("{{apiVersion: v1, kind: Node, spec: [{}]}}", "1,".repeat(300_000)), "limit of 250000 values")]
#[case::json(
    format!(r#"{{"apiVersion": "v1", "kind": "Node", "spec": [{}1]}}"#, "{},".repeat(7_000_000)),
    "limit of 250000 values"
)]
fn too_much_is_refused_under_a_cap_on_memory(
    #[case] file: String,
    #[case] cause: &str,
    #[values("check in", "plan --old old --apply in")] args: &str,
) {
    run_on(&file, args).assert_failed_with(cause);
}

#[test]
fn an_object_just_under_the_limits_is_judged_under_that_cap() {
    let file =
        pool_with(&format!("maxUnavailable: '3'\n  x:\n{}", "  - a: {a: 1}\n".repeat(83_000)));
    assert_eq!(run_on(&file, "check in --old old").code, 1);
}

/// Writes to standard input until `text` ends or the command stops reading.
fn piped(args: &str, mut text: impl Iterator<Item = String>) -> Run {
    let mut command = capped(args);
    let streams = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = streams.spawn().unwrap();
    let mut stdin = child.stdin.take().unwrap();
    let _ = text.try_for_each(|text| stdin.write_all(text.as_bytes()));
    drop(stdin);
    let output = child.wait_with_output().unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
    Run { code: output.status.code().unwrap(), stdout, stderr }
}

/// A List of 270 pods, of a MiB and five lines each, and then these objects.
fn after_270_mib(last: impl Iterator<Item = Value>) -> impl Iterator<Item = String> {
    let padding = "a".repeat(1 << 20);
    let padded = (0..270).map(move |n| {
        format!("- apiVersion: v1\n  kind: Pod\n  metadata:\n    name: p{n}\n  data: {padding}\n")
    });
    let items = padded.chain(last.map(|object| format!("- {object}\n")));
    ["apiVersion: v1\nitems:\n".into()].into_iter().chain(items).chain(["kind: List\n".into()])
}

#[test]
fn check_judges_the_last_object_of_a_long_list() {
    let stopped = merged(pool("infra"), json!({"spec": {"maxUnavailable": "3"}}));
    let report = piped("check - --format json", after_270_mib([stopped].into_iter())).json();
    assert_eq!((&report["skipped"], &report["errors"]), (&json!(270), &json!([])));
    assert_eq!(report["objects"][0]["findings"][0]["line"], json!(2 + 270 * 5 + 1));
}

#[test]
fn only_so_much_of_a_list_is_kept() {
    let spec = json!({"spec": {"kernelArguments": ["a".repeat(1 << 20)]}});
    let item = format!("- {}\n", merged(config("a", "worker", json!({})), spec));
    let endless = ["apiVersion: v1\nitems:\n".into()].into_iter().chain(std::iter::repeat(item));
    piped("check -", endless).assert_failed_with("objects to judge over the limit of 256 MiB");
}

#[test]
fn preflight_reads_a_long_list_to_its_end() {
    let last = ready_cluster().into_iter().chain([pod("shop", "db"), budget("shop", "db", 0)]);
    let report = piped("preflight - --format json", after_270_mib(last)).json();
    let findings = report["findings"].as_array().unwrap();
    let held = findings.iter().find(|finding| finding["rule"] == "drain-budget").unwrap();
    assert_eq!(held["line"], json!(2 + 270 * 5 + ready_cluster().len() + 2));
}

#[test]
fn an_item_with_no_end_is_refused_at_its_line() {
    let start = "apiVersion: v1\nitems:\n- {}\n- kind: Pod\n".to_owned();
    let endless = [start].into_iter().chain(std::iter::repeat("  # a\n".repeat(1000)));
    piped("plan -", endless)
        .assert_failed_with("<stdin>:4: has an object over the limit of 16 MiB");
}

#[rstest]
fn a_list_with_no_end_is_refused(#[values("plan -", "check -")] args: &str) {
    let start = r#"{"apiVersion": "v1", "kind": "EventList", "metadata": {"resourceVersion": "1"}, "items": ["#.to_owned();
    let endless = [start].into_iter().chain(std::iter::repeat("{},".repeat(1000)));
    piped(args, endless).assert_failed_with("over the limit of 1000000 objects");
}
