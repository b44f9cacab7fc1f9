//! `plan` with a change, and in markdown.

use pulldown_cmark::{Event, Options, Parser, Tag};
use rstest::rstest;
use serde_json::{Value, json};
use statusguard_testkit::fixtures::{daemon_report, node, rolling_pool};
use statusguard_testkit::{entries, merged, needs, read_yaml, real, root};

use crate::{Run, run, statusguard};

const CHRONY: &str = "plan examples/idle-cluster.yaml --apply examples/chrony.yaml";
const SECRET: &str = "MARKED";

fn config(ignition: Value) -> Value {
    let config = read_yaml("examples/chrony.yaml").remove(0);
    merged(
        merged(config, json!({"spec": {"config": {"storage": null}}})),
        json!({"spec": {"config": ignition}}),
    )
}

fn file(path: &str, source: &str) -> Value {
    json!({"storage": {"files": [{"path": path, "contents": {"source": source}}]}})
}

fn applying(manifest: &Value, args: &str) -> Run {
    let args = format!("plan examples/idle-cluster.yaml --apply - {args}");
    run(statusguard(&args).write_stdin(manifest.to_string()))
}

#[rstest]
fn a_change(#[values("text", "markdown")] format: &str) {
    let Run { code, stdout, stderr } =
        run(&mut statusguard(&format!("{CHRONY} --format {format}")));
    insta::assert_snapshot!(format!("change_{format}"), format!("{stdout}{stderr}exit {code}"));
}

#[rstest]
#[case(CHRONY, 1, "")]
#[case("plan examples/idle-cluster.yaml --apply examples/idle-cluster.yaml --replace", 0, "")]
#[case("plan examples/cluster.yaml --apply examples/chrony.yaml", 2, "does not show whether")]
#[case("plan examples/idle-cluster.yaml --delete missing.yaml", 2, "missing.yaml: No such file")]
#[case("plan - --apply -", 2, "is named twice")]
#[case("plan examples/idle-cluster.yaml", 2, "--apply")]
fn failing_on_a_reboot(#[case] args: &str, #[case] code: i32, #[case] error: &str) {
    let ran = run(&mut statusguard(&format!("{args} --fail-on-reboot")));
    assert_eq!((ran.code, ran.stderr.is_empty()), (code, error.is_empty()), "{}", ran.stderr);
    assert!(ran.stderr.contains(error), "{}", ran.stderr);
}

#[test]
fn a_change_that_is_read_in_part_is_not_planned() {
    let ran = run(&mut statusguard(&format!("{CHRONY} --apply missing.yaml --format markdown")));
    assert_eq!(ran.stdout, "**This plan is incomplete: its input has 1 error.**\n");
}

#[rstest]
#[case::file(file("/etc/a", "data:,MARKED"), "/etc/a")]
#[case::bad_data(file("/etc/a", "data:;base64,MARKED!"), "fails to render")]
#[case::bad_url(file("/etc/a", "MARKED://MARKED"), "fails to render")]
#[case::unit(json!({"systemd": {"units": [{"name": "a.service", "contents": "[Service]\nEnvironment=MARKED"}]}}), "a.service")]
#[case::bad_unit(json!({"systemd": {"units": [{"name": "a.service", "contents": "[MARKED"}]}}), "fails to render")]
#[case::keys(json!({"passwd": {"users": [{"name": "core", "sshAuthorizedKeys": ["MARKED"], "passwordHash": "MARKED"}]}}), "user core")]
#[case::same_key_twice(json!({"passwd": {"users": [{"name": "core", "sshAuthorizedKeys": ["MARKED", "MARKED"]}]}}), "worker")]
#[case::other_user(json!({"passwd": {"users": [{"name": "eve", "passwordHash": "MARKED"}]}}), "fails to render")]
#[case::wrong_type(json!({"storage": {"files": "MARKED"}}), "fails to render")]
#[case::no_object(json!("MARKED"), "fails to render")]
fn nothing_secret_is_shown(#[case] ignition: Value, #[case] shown: &str) {
    let mut manifest = config(ignition);
    manifest["metadata"]["annotations"] =
        json!({"kubectl.kubernetes.io/last-applied-configuration": manifest.to_string()});
    let outputs = ["text", "markdown", "json"].map(|format| {
        let ran = applying(&manifest, &format!("--format {format}"));
        ran.stdout + &ran.stderr
    });
    assert!(outputs[0].contains(shown), "{}", outputs[0]);
    for output in outputs {
        assert!(!output.contains(SECRET), "{output}");
    }
}

const AWKWARD: &str = "@team #1 :x: www.a.example *a* `b` \\|c </details><img> [d](e) &lt; $f$ ~g~\n# h\u{1b}[31m ::i";

/// A plan with [`AWKWARD`] as a path and as the names of a config and a pool, and one with it as a
/// node's name and reason.
fn awkward(format: &str) -> [String; 2] {
    let name = json!({"metadata": {"name": AWKWARD}});
    let config =
        merged(config(file(&format!("/{}", AWKWARD.replace('/', "")), "data:,")), name.clone());
    let pool = merged(merged(rolling_pool(), name), json!({"spec": {"nodeSelector": null}}));
    let trouble = daemon_report(&[("state", "Degraded"), ("reason", AWKWARD)]);
    let dump = json!([rolling_pool(), merged(node(AWKWARD, &["worker"]), trouble)]);
    let format = format!("--format {format}");
    let state = run(statusguard(&format!("plan - {format}")).write_stdin(dump.to_string()));
    [applying(&json!([config, pool]), &format).stdout, state.stdout]
}

#[test]
fn users_text_stays_text_in_markdown() {
    for output in awkward("markdown") {
        let mut code = String::new();
        for event in Parser::new_ext(&output, Options::all()) {
            match event {
                Event::Code(text) => code += &text,
                Event::Text(text) => {
                    assert!(!text.contains(['@', '#', '`', '|', '<']), "{text}");
                    assert!(!text.contains("www.") && !text.contains(":x"), "{text}");
                }
                Event::Html(html) => {
                    let ours = ["<details>", "<summary>", "</summary>", "</details>"];
                    assert!(ours.contains(&html.trim()), "{html}");
                }
                Event::Start(
                    Tag::Paragraph | Tag::Strong | Tag::BlockQuote(_) | Tag::HtmlBlock,
                )
                | Event::Start(Tag::Table(_) | Tag::TableHead | Tag::TableRow | Tag::TableCell)
                | Event::End(_) => {}
                other => panic!("{other:?} in {output}"),
            }
        }
        assert!(code.contains("@team") && code.contains("[d](e)"), "{output}");
    }
}

#[test]
fn users_text_stays_text_on_a_terminal() {
    for output in awkward("text") {
        assert!(output.contains("@team") && output.contains("\\u{1b}[31m"), "{output}");
        let is_command =
            |line: &str| ["::", "# h"].iter().any(|start| line.trim().starts_with(start));
        assert!(!output.lines().any(is_command), "{output}");
    }
}

#[test]
fn empty_standard_input_does_not_pass_for_a_change_that_reboots_nothing() {
    let args = "plan examples/idle-cluster.yaml --apply - --fail-on-reboot";
    let ran = run(statusguard(args).write_stdin(""));
    assert_eq!((ran.code, ran.stderr.contains("is empty")), (2, true), "{}", ran.stderr);
}

#[test]
fn in_a_folder_only_files_that_could_change_a_node_are_read() {
    let folder = tempfile::TempDir::new().unwrap();
    let write = |name: &str, text: &str| std::fs::write(folder.path().join(name), text).unwrap();
    write("chrony.yaml", &std::fs::read_to_string(root().join("examples/chrony.yaml")).unwrap());
    write("service.yaml", "apiVersion: v1\nkind: Service\nmetadata:\n  name: {{ .Values.name }\n");
    write(
        "kubelet.yaml",
        "{apiVersion: machineconfiguration.openshift.io/v1, kind: KubeletConfig, metadata: {name: pods}}",
    );
    let ran = run(statusguard("plan examples/idle-cluster.yaml --apply").arg(folder.path()));
    assert_eq!(ran.code, 0, "{}", ran.stderr);
    assert!(ran.stdout.contains("reboots 5 workers") && ran.stdout.contains("KubeletConfig pods"));
}

#[test]
fn a_config_inside_a_template_is_planned() {
    let objects =
        [config(merged(json!({"ignition": {"version": "3.4.0"}}), file("/etc/a", "data:,a")))];
    let template = json!({"apiVersion": "template.openshift.io/v1", "kind": "Template", "metadata": {"name": "time"}, "objects": objects});
    let said = applying(&template, "").stdout;
    assert!(said.starts_with("This change reboots 5 workers"), "{said}");
}

#[needs("../shared/real")]
#[test]
fn real_clusters_fit_80_columns() {
    let folder = real::folder();
    let dumps = entries(&folder.join("openshift"));
    for dump in dumps.iter().filter(|dump| dump.join("mcp.yaml").exists()) {
        for args in ["plan", "plan --apply examples/chrony.yaml"] {
            let ran = run(statusguard(args).arg(dump));
            assert!(ran.code == 0 && ran.stdout.contains("worker"), "{}", ran.stderr);
            assert_eq!(ran.stdout.lines().find(|line| line.chars().count() > 80), None);
        }
    }
}
