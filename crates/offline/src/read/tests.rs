//! A file that is cut into parts, or pruned, must read as the whole file does.

use std::sync::LazyLock;

use rstest::rstest;
use serde_json::{Value, json};

use super::fields::{ALL, Fields};
use super::{Content, Manifest, Parts, Tree, each_object, wanted_of_objects};
use crate::{InputError, Source};

static WANTED: LazyLock<Fields> = LazyLock::new(|| {
    Fields::of(&[
        &["apiVersion"],
        &["kind"],
        &["metadata", "name"],
        &["spec", "containers", "name"],
        &["spec", "containers", "resources", "requests"],
        &["spec", "tolerations"],
    ])
});

fn pod(index: usize) -> Value {
    let script = "a && b 2>&1\n\n# no comment\n- name: none\nkind: Pod\n--- \"}], {\\\n";
    let container = json!({
        "args": ["-c", script, "x, &y"],
        "env": [{"name": "UNWANTED", "value": "é, and 𝄞"}],
        "name": "app",
        "resources": {"limits": {"cpu": 2}, "requests": {"cpu": "1"}},
    });
    json!({
        "apiVersion": "v1",
        "kind": "Pod",
        "metadata": {"annotations": {"a": script}, "name": format!("pod-{index}")},
        "spec": {"containers": [container, {"name": "UNREAD"}], "tolerations": [{"key": script}]},
        "status": {"items": [[1, -2.5e-30, true, null]]},
    })
}

fn pods() -> Vec<Value> {
    (0..6).map(pod).collect()
}

fn list() -> Value {
    json!({"apiVersion": "v1", "items": pods(), "kind": "List", "metadata": {}})
}

fn yaml(value: &Value) -> String {
    yaml_serde::to_string(value).unwrap()
}

fn untyped_pods() -> Value {
    pods().iter().map(|pod| json!({"metadata": pod["metadata"], "spec": pod["spec"]})).collect()
}

fn indented_list() -> String {
    let items = yaml(&json!(pods())).replace('\n', "\n  ").replace("\n  - api", "\n\n# a\n  - api");
    format!("kind: List\napiVersion: v1\nitems:\n  {items}")
}

/// Each wanted scalar of an object, with its line.
fn outline(tree: &Tree, fields: &Fields, lines: &mut Vec<String>) {
    match &tree.content {
        Content::Scalar(value) if value.is_null() => {}
        Content::Scalar(value) => lines.push(format!("{}: {value}", tree.line)),
        Content::List(items) => items.iter().for_each(|item| outline(item, fields, lines)),
        Content::Map(members) => {
            for (member, below) in members.iter().map(|(key, member)| (member, fields.below(key))) {
                below.into_iter().for_each(|below| outline(member, below, lines));
            }
        }
    }
}

type Read = Vec<Result<(String, usize, Vec<String>), InputError>>;

fn described(manifest: &Manifest, fields: &Fields) -> (String, usize, Vec<String>) {
    let mut lines = Vec::new();
    outline(&manifest.tree, fields, &mut lines);
    (manifest.kind().to_owned(), manifest.tree.line, lines)
}

fn read_whole(bytes: &[u8], fields: &Fields) -> Read {
    let mut read = Vec::new();
    match Source::decode("f", bytes) {
        Ok(source) => each_object(&source, &mut |object| {
            read.push(object.map(|it| described(&it, fields)).map_err(|it| it.error));
        }),
        Err(error) => read.push(Err(error)),
    }
    read
}

/// With the number of parts.
fn read_in_parts(bytes: &[u8], part_bytes: usize, fields: &'static Fields) -> (Read, usize) {
    let parts = Parts::of_size(Source::decode("f", "").unwrap(), bytes, part_bytes);
    let parts = Vec::from_iter(parts.map(|part| match part {
        Ok(part) => {
            wanted_of_objects(&part, &|_, kind| if kind == "Pod" { fields } else { &ALL }, |it| {
                described(&it, fields)
            })
        }
        Err(error) => vec![Err(error)],
    }));
    (parts.concat(), parts.len())
}

fn utf16(text: &str) -> Vec<u8> {
    text.encode_utf16().flat_map(u16::to_le_bytes).collect()
}

#[rstest]
#[case::yaml(yaml(&list()), 6)]
#[case::json(format!("{:#}", list()), 6)]
#[case::compact_json(list().to_string(), 6)]
#[case::indented_items(indented_list(), 6)]
#[case::crlf(yaml(&list()).replace('\n', "\r\n"), 6)]
#[case::powershell(utf16(&format!("\u{feff}{:#}", list()).replace('\n', "\r\n")), 6)]
#[case::documents(String::from_iter(pods().iter().map(|pod| yaml(pod) + "---# next\n")), 7)]
#[case::json_documents(String::from_iter(pods().iter().map(|pod| format!("{pod:#}"))), 7)]
#[case::two_lists(format!("\u{feff}{0}---\n\u{feff}{0}", yaml(&list())), 12)]
#[case::two_json_lists(format!("{0}\n{0:#}\n", list()), 13)]
#[case::json_then_yaml(format!("{}\n---\n{}", list(), yaml(&list())), 12)]
#[case::a_list_after_a_document(format!("{}---\n{}", yaml(&pod(9)), yaml(&list())), 7)]
#[case::bare_json_items(format!("{:#}", json!(pods())), 7)]
#[case::bare_yaml_items(yaml(&json!(pods())), 6)]
#[case::the_servers_own(format!(r#"{{"kind":"PodList","apiVersion":"v1","items":{}}}"#, untyped_pods()), 6)]
#[case::typed_only_at_the_end(yaml(&json!({"apiVersion": "v1", "items": untyped_pods(), "kind": "PodList"})), 1)]
#[case::flow_style(format!("{{apiVersion: v1, kind: List, items: {:#}}}", json!(pods())), 1)]
#[case::an_alias_to_an_earlier_item(yaml(&list()).replace("pod-2", "&a pod-2").replace("pod-5", "*a"), 3)]
#[case::an_alias_to_an_unwanted_field(yaml(&list()).replacen("cpu: 2", "cpu: &a b", 1).replace("pod-0", "x").replace("pod-1", "*a"), 1)]
fn a_sound_file_reads_the_same_in_parts_of_any_size(
    #[case] file: impl Into<Vec<u8>>,
    #[case] parts: usize,
) {
    let file = file.into();
    for fields in [&ALL, &*WANTED] {
        let whole = read_whole(&file, fields);
        assert!(whole.len() >= 6 && whole.iter().all(Result::is_ok), "{whole:?}");
        for part_bytes in [7, 100, 900, 2500, 1 << 20] {
            assert_eq!(read_in_parts(&file, part_bytes, fields).0, whole, "{part_bytes}");
        }
    }
    assert!(read_in_parts(&file, 100, &ALL).1 >= parts);
}

#[test]
fn a_comment_stays_in_the_part_of_the_item_below_it() {
    let file = yaml(&list()).replace("\n- apiVersion", "\n# Silences it.\n- apiVersion");
    let mut above = Vec::new();
    for part in Parts::of_size(Source::decode("f", "").unwrap(), file.as_bytes(), 100) {
        let part = part.unwrap();
        each_object(&part, &mut |it| above.push(part.line(it.unwrap().tree.line - 1).to_owned()));
    }
    assert_eq!(above, vec!["# Silences it."; pods().len()]);
}

#[rstest]
#[case::cut_short(yaml(&list()).replace("kind: List\n", ""))]
#[case::cut_json(format!("{:#}", list()).split("pod-4").next().unwrap().to_owned())]
#[case::cut_after_an_item(format!("{:#}", list()).split("\n  ],").next().unwrap().to_owned())]
#[case::a_column_of_a_long_line(list().to_string().replace("\"pod-4\"", "\"pod-4\" 1"))]
#[case::a_column_after_the_items(list().to_string().replace("\"List\",", "\"List\" "))]
#[case::an_error_among_the_items(format!("{:#}", list()).replace("pod-4\"", "pod-4\"\nError: gone"))]
#[case::a_duplicate(yaml(&list()).replace("name: pod-4", "name: a\n    name: b"))]
#[case::a_json_duplicate(format!("{:#}", list()).replace("\"pod-4\"", "\"a\",\n\"name\": \"b\""))]
#[case::two_lists_with_no_separator(yaml(&list()).repeat(2))]
#[case::a_tab(yaml(&list()).replace("    name: pod-4", "\tname: pod-4"))]
#[case::a_nul(yaml(&list()).replace("pod-4", "\0"))]
#[case::no_object("NAME   READY\n".repeat(40))]
fn a_fault_keeps_its_line_and_its_words(#[case] file: String) {
    let first_error = |read: Read| read.into_iter().find_map(Result::err).unwrap().to_string();
    let whole = first_error(read_whole(file.as_bytes(), &ALL));
    for part_bytes in [100, 900, 1 << 20] {
        assert_eq!(first_error(read_in_parts(file.as_bytes(), part_bytes, &WANTED).0), whole);
    }
}

#[rstest]
fn unwanted_fields_are_not_kept(
    #[values(yaml(&list()), indented_list(), yaml(&pod(0)), list().to_string())] file: String,
) {
    let source = Source::decode("f", file).unwrap();
    let kept =
        wanted_of_objects(&source, &|_, kind| if kind == "Pod" { &WANTED } else { &ALL }, |it| {
            it.to_value()
        });
    let first = kept[0].as_ref().unwrap();
    assert_eq!(
        first["spec"]["containers"][0],
        json!({"name": "app", "resources": {"requests": {"cpu": "1"}}})
    );
    assert_eq!((&first["metadata"], first.get("status")), (&json!({"name": "pod-0"}), None));
}
