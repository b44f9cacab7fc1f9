//! A marked value must reach no output, in any format.

use rstest::rstest;
use serde_json::{Value, json};
use statusguard_testkit::{configs, merged, parse_yaml, scenes, sources};

use crate::repository::{Repository, bad_pool};

const MARK: &str = "MARKED";
const FORMATS: [&str; 5] = ["text", "json", "junit", "github", "sarif"];

/// Checks the text in every format, and gives the text format's output.
fn assert_hidden(text: &str, args: &str) -> String {
    let repository = Repository::with(&[("a.yaml", text)]);
    let outputs = FORMATS.map(|format| {
        let ran = repository.run(&format!("check a.yaml --deny-warnings --format {format} {args}"));
        assert_ne!(ran.code, 0, "nothing is wrong with {text}");
        ran.stdout + &ran.stderr
    });
    assert!(!outputs.concat().contains(MARK), "{}", outputs[0]);
    outputs[0].clone()
}

fn config(sections: Value) -> Value {
    configs::config("60-a", "worker", configs::ignition(sections))
}

fn file(file: Value) -> Value {
    json!({"storage": {"files": [merged(json!({"path": "/a", "contents": {"source": "data:,MARKED"}}), file)]}})
}

#[rstest]
#[case::bad_mode(file(json!({"mode": 99999})))]
#[case::bad_url(file(json!({"contents": {"source": "data:;base64,MARKED!"}})))]
#[case::no_url(file(json!({"contents": {"source": "MARKED"}})))]
#[case::wrong_type(file(json!({"contents": "MARKED"})))]
#[case::ignored_key(file(json!({"contents": {"inline": "MARKED"}})))]
#[case::template(file(json!({"contents": {"source": "data:;base64,MARKED${A}"}})))]
#[case::bad_unit(json!({"systemd": {"units": [{"name": "a.service", "contents": "[Unit\nMARKED"}]}}))]
#[case::another_user(json!({"passwd": {"users": [{"name": "a", "passwordHash": "MARKED", "sshAuthorizedKeys": ["MARKED"]}]}}))]
fn a_configs_contents_are_never_shown(#[case] part: Value) {
    let object = config(part);
    let old = format!("--old {}", scenes::named("config-created").cluster_path.display());
    let block = yaml_serde::to_string(&object).unwrap();
    let commented =
        block.replace("path: /a", "path: /a # MARKED").replace("99999", "99999 # MARKED");
    for text in [object.to_string(), format!("{object:#}"), block, commented] {
        assert_hidden(&text, &old);
    }
}

#[rstest]
#[case("staticPodURLHeader:\n  X-Key: [MARKED]\n")]
#[case(r#"{"staticPodURLHeader": {"X-Key": ["MARKED"]}}"#)]
fn a_section_that_was_written_as_a_string_is_not_shown(#[case] text: &str) {
    let source = sources::kubelet_config("a", "worker", json!(text));
    assert_hidden(&yaml_serde::to_string(&source).unwrap(), "");
}

#[test]
fn a_configs_mode_is_shown() {
    let text = yaml_serde::to_string(&config(file(json!({"mode": 99999})))).unwrap();
    assert!(assert_hidden(&text, "").contains("|         mode: 99999"));
}

#[rstest]
#[case::one_line(r#"{"kind": "List", "items": [SECRET, POOL]}"#)]
#[case::flow_yaml("kind: List\nitems: [POOL, SECRET]")]
#[case::a_document_after("POOL SECRET")]
#[case::a_document_before("SECRET POOL")]
#[case::template(r#"{"apiVersion": "v1", "kind": "Template", "objects": [POOL, SECRET]}"#)]
fn a_neighbour_on_the_same_line_is_not_quoted(#[case] layout: &str) {
    let secret = json!({"apiVersion": "v1", "data": {"a": MARK}, "kind": "Secret"}).to_string();
    let pool = parse_yaml(&bad_pool()).remove(0).to_string();
    for pool in [pool.clone(), pool.replace("\"maxUnavailable\"", "\n  \"maxUnavailable\"")] {
        let output = assert_hidden(&layout.replace("POOL", &pool).replace("SECRET", &secret), "");
        assert!(output.contains("pool-max-unavailable-invalid"), "{output}");
    }
}
