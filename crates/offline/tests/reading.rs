//! Files as people really have them.

use rstest::rstest;
use serde_json::{Value, json};
use statusguard_offline::{
    Change, MAX_BYTES, Part, Purpose, Report, Source, Update, read_settings,
};
use statusguard_testkit::parse_yaml;

const HEAD: &str = "apiVersion: machineconfiguration.openshift.io/v1\nkind: MachineConfigPool\n";
const BODY: &str =
    "metadata: {name: é}\nspec:\n  nodeSelector: {matchLabels: {a: b}}\n  maxUnavailable: '3'\n";
const VERSION: &str =
    "apiVersion: config.openshift.io/v1\nkind: ClusterVersion\nspec:\n  desiredUpdate:\n";

fn pool() -> String {
    format!("{HEAD}{BODY}")
}

fn pool_json() -> Value {
    parse_yaml(&pool()).remove(0)
}

fn check(bytes: impl Into<Vec<u8>>) -> Report {
    // The pools here are as short as they can be.
    let settings =
        statusguard_core::Settings::from_json(r#"{"rules": {"pool-base-missing": "off"}}"#);
    let mut change = Change::new(Purpose::Check, &settings.unwrap(), Update::Merge);
    let errors = change.read(Part::Applied, [Source::decode("f", bytes)], &[]);
    let mut report = change.check(None, &Default::default());
    report.add_errors(errors);
    report
}

fn utf16(text: &str, unit: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(unit).collect()
}

fn typed_list() -> String {
    let item = BODY.replace('\n', "\n  ");
    format!(
        "apiVersion: machineconfiguration.openshift.io/v1\nkind: MachineConfigPoolList\nitems:\n- {item}"
    )
}

#[rstest]
#[case::clean(pool(), &[6])]
#[case::byte_order_mark(format!("\u{feff}{}", pool()), &[6])]
#[case::joined_with_their_marks(format!("\u{feff}{0}---\n\u{feff}{0}", pool()), &[6, 13])]
#[case::crlf(pool().replace('\n', "\r\n"), &[6])]
#[case::cr(pool().replace('\n', "\r"), &[6])]
#[case::powershell(utf16(&format!("\u{feff}{}", pool().replace('\n', "\r\n")), u16::to_le_bytes), &[6])]
#[case::big_endian(utf16(&format!("\u{feff}{}", pool()), u16::to_be_bytes), &[6])]
#[case::unmarked_utf16(utf16(&pool(), u16::to_le_bytes), &[6])]
#[case::comments_and_empty_documents(format!("# a\n---\n---\n# b\n{}...\n---\n", pool()), &[10])]
#[case::other_kinds(format!("kind: Pod\n---\njust text\n---\n{}", pool()), &[10])]
#[case::anchors(format!("{HEAD}x: &s\n  nodeSelector: {{matchLabels: {{a: b}}}}\n  maxUnavailable: '3'\nmetadata: {{name: é}}\nspec: *s"), &[5])]
#[case::own_key_beats_merge(pool().replace("spec:", "spec:\n  <<: {maxUnavailable: 1}"), &[7])]
#[case::first_merge_wins(pool().replace("maxUnavailable: '3'", "<<: [{maxUnavailable: '3'}, {maxUnavailable: 1}]"), &[6])]
#[case::later_merge_beats_own_key(pool().replace("'3'", "1\n  <<: {maxUnavailable: '3'}"), &[7])]
#[case::comment_touching_a_quote(pool().replace("'3'", "'3'# note").replace("b}}", "b}}# note"), &[6])]
#[case::comment_ended_by_a_line_separator(pool().replace("  max", "  # note\u{2028}  max"), &[6])]
#[case::comment_ended_by_a_next_line(format!("# note\u{85}{0}---\n{0}", pool()), &[6, 13])]
#[case::comment_touching_a_separator(format!("{0}---# next\n{0}", pool()), &[6, 13])]
#[case::blanks_after_a_separator(format!("{0}---\t\u{a0}\n{0}---", pool()), &[6, 13])]
#[case::directive(format!("%YAML 1.1\n---\n{}", pool()), &[8])]
#[case::kind_after_the_items(format!("items:\n- {}\nkind: MachineConfigPoolList\napiVersion: machineconfiguration.openshift.io/v1", BODY.replace('\n', "\n  ")), &[5])]
#[case::string_tag(pool().replace("'3'", "!!str 3"), &[6])]
#[case::unquoted_timestamp(pool().replace("é}", "é, creationTimestamp: 2026-03-02T09:00:00Z}"), &[6])]
#[case::typed_list(typed_list(), &[7])]
#[case::flow_yaml(format!("{{apiVersion: v1, kind: List, items: [\n{}\n]}}", pool_json()), &[2])]
#[case::json(format!("{:#}", pool_json()), &[8])]
#[case::json_with_tabs(format!("{:#}", pool_json()).replace("  ", "\t"), &[8])]
#[case::concatenated_json(format!("{0}{0}\n{0:#}\n", pool_json()), &[1, 1, 9])]
#[case::json_between_separators(format!("{0}\n---\n{0}", pool_json()), &[1, 3])]
#[case::json_array(format!("[\n{}]", pool_json()), &[2])]
#[case::nested_lists(json!({"kind": "List", "items": [{"kind": "List", "items": [pool_json()]}]}).to_string(), &[1])]
fn the_same_result_at_the_right_line(#[case] file: impl Into<Vec<u8>>, #[case] lines: &[usize]) {
    let (report, clean) = (check(file), check(pool()).objects.remove(0));
    assert_eq!(report.errors, []);
    assert_eq!(
        Vec::from_iter(report.objects.iter().map(|object| object.findings[0].subject.line)),
        lines
    );
    for object in report.objects {
        assert_eq!((object.subject.name.as_str(), object.findings.len()), ("é", 1));
        assert_eq!(object.findings[0].finding, clean.findings[0].finding);
    }
}

#[rstest]
#[case::yaml_one_one_boolean(format!("{VERSION}    version: 4.19.2\n    force: yes"), "update-forced")]
#[case::quoted_boolean(format!("{VERSION}    version: 4.19.2\n    force: 'true'"), "unreadable field-mistyped")]
#[case::hexadecimal(pool().replace("'3'", "0x0"), "pool-max-unavailable-zero")]
#[case::signed_with_separator(pool().replace("'3'", "-1_0"), "pool-max-unavailable-invalid")]
#[case::unquoted_percentage(pool().replace("'3'", "0%"), "pool-max-unavailable-zero")]
fn scalars_are_typed_as_kubectl_types_them(#[case] file: String, #[case] rule: &str) {
    assert_eq!(
        Vec::from_iter(check(file).objects[0].findings.iter().map(|f| f.finding.rule.id()))
            .join(" "),
        rule
    );
}

fn doubling_aliases(levels: usize) -> String {
    (0..levels)
        .fold("l0: &l0 a\n".into(), |text, n| format!("{text}l{0}: &l{0} [*l{n}, *l{n}]\n", n + 1))
}

fn nested(depth: usize, leaf: &str) -> String {
    format!("{}{leaf}{}", "[".repeat(depth), "]".repeat(depth))
}

#[rstest]
#[case::unquoted_version(format!("{VERSION}    version: 4.20"), 5, "unquoted, so it reads as the number 4.2;")]
#[case::duplicate_key(format!("{}  maxUnavailable: 1", pool()), 7, "duplicate key \"maxUnavailable\", first on line 6")]
#[case::missing_separator(pool().repeat(2), 7, "separate documents with ---")]
#[case::duplicate_json_key("{\n\"a\": 1,\n\"a\": 2}", 3, "duplicate key \"a\", first on line 2")]
#[case::tab(pool().replace("  max", "\tmax"), 6, "indented with a tab")]
#[case::tab_under_a_key(pool().replace("  node", "\tnode"), 5, "indented with a tab")]
#[case::template_value(pool().replace("'3'", "{{ .Values.max }}"), 6, "unrendered template")]
#[case::template_with_a_pipe(pool().replace("'3'", "{{ .Values.max | default 1 }}%"), 6, "unrendered template")]
#[case::quoted_template(pool().replace("'3'", "'{{ max }}'"), 6, "unrendered template")]
#[case::shell_variable(pool().replace("'3'", "${MAX}"), 6, "unrendered template")]
#[case::template_block(pool().replace("  max", "  {{- if .Values.max }}\n  max"), 6, "unrendered template")]
#[case::template_first(format!("{{{{- if .Values.on }}}}\n{}{{{{- end }}}}", pool()), 1, "unrendered template")]
#[case::no_api_version(pool().replace("apiVersion", "apiversion"), 1, "did you mean MachineConfigPool in machineconfiguration.openshift.io/v1?")]
#[case::misspelt_kind(pool().replace("ConfigPool", "configPools"), 1, "did you mean MachineConfigPool in")]
#[case::misspelt_group(pool().replace("configuration.", "config."), 1, "did you mean MachineConfigPool in")]
#[case::lower_case_list("kind: list\nitems: []", 1, "did you mean List?")]
#[case::template_in_a_key(pool().replace("{a: b}", "{'role/${ROLE}': b}"), 5, "unrendered template")]
#[case::no_break_space(pool().replace("kind: ", "kind:\u{a0}"), 2, "no-break space")]
#[case::items_not_a_list("kind: List\nitems: {a: b}", 2, "items that are not a list")]
#[case::unclosed_quote("a: 1\nb: 'c", 2, "invalid YAML")]
#[case::truncated_json("{\n\"a\": [1,\n", 2, "invalid JSON")]
#[case::latin_one(b"a: 1\nb: \xe9".to_vec(), 2, "not UTF-8 or UTF-16")]
#[case::nul(format!("a: 1\n\0---\n{}", pool()), 2, "not UTF-8 or UTF-16")]
#[case::half_a_utf16_unit(b"\xff\xfea\0\n\0b".to_vec(), 2, "not UTF-8 or UTF-16")]
#[case::text_after_a_separator(format!("{0}--- !!map\n{0}", pool()), 7, "text after ---, which kubectl refuses")]
#[case::a_longer_separator(format!("{0}----\n{0}", pool()), 7, "text after ---")]
#[case::an_action_after_a_separator(format!("---{{{{ a }}}}\n{}", pool()), 1, "unrendered template")]
#[case::a_document_after_an_end(format!("{0}...\n{0}", pool()), 8, "kubectl would pass over")]
#[case::json_with_no_comma("[{\n  \"a\": 1}\n  {}]", 3, "expected `,` or `]` at line 3 column 3")]
#[case::merge_of_a_scalar("a:\n  <<: 1", 2, "merge key")]
#[case::alias_in_its_anchor("a: &a [*a]", 1, "alias inside its own anchor")]
#[case::alias_bomb(doubling_aliases(60), 16, "aliases that expand over the limit of 4 MiB")]
#[case::many_small_bombs(format!("{}---\n", doubling_aliases(14)).repeat(40), 511, "over the limit of 64 MiB")]
#[case::capital_kind(pool().replace("kind", "Kind"), 1, "has the key \"Kind\", and so no kind")]
#[case::no_kind(pool().replace("kind: MachineConfigPool\n", ""), 1, "and no kind")]
#[case::jinja_in_a_block(format!("{HEAD}a: |\n  b\n{{% if c %}}\n  d\n"), 5, "unrendered template")]
#[case::action_long_before_the_error(pool().replace("spec:", "{{- if .a }}\n\n# b\n\nspec:"), 4, "unrendered template")]
#[case::fault_after_braces_in_a_text(format!("{HEAD}a: |\n  {{{{ b }}}}\nc: [\n"), 5, "invalid YAML")]
#[case::deep_json(nested(100_000, ""), 1, "nested over the limit of 100 levels")]
#[case::deep_yaml("- ".repeat(100_000), 1, "nested over the limit of 100 levels")]
#[case::deep_by_alias(format!("a: &a {}\nb: {}", nested(60, "1"), nested(60, "*a")), 2, "nested over the limit")]
fn a_fault_has_its_line_and_cause(
    #[case] file: impl Into<Vec<u8>>,
    #[case] line: usize,
    #[case] cause: &str,
) {
    let report = check(file);
    let error = report.errors[0].to_string();
    assert!(error.starts_with(&format!("f:{line}: ")) && error.contains(cause), "{error}");
    assert!(!report.allowed);
}

#[rstest]
#[case::nothing("# none\n---\n", "f: is empty;")]
#[case::null("null", "f: is empty;")]
#[case::an_error("error: You must be logged in to the server", "f: has no object with")]
#[case::a_table("NAME    UPDATED\nworker  True", "f: has no object with")]
#[case::a_reference("kind: MachineConfigPool\nname: worker", "f: has no object with")]
#[case::cut_before_its_items("apiVersion: v1\nitems:", "f:1: is a List that was cut short")]
#[case::cut_in_its_kind("apiVersion: v1\nitems: []\nkind: Li", "f:1: is a List that was cut short")]
#[case::gzip(b"\x1f\x8b\x08\0".to_vec(), "f: is an archive; unpack it")]
#[case::zip("PK\u{3}\u{4}", "f: is an archive; unpack it")]
#[case::tar(format!("a.yaml{}ustar", "\0".repeat(251)), "f: is an archive; unpack it")]
fn what_a_failed_command_leaves_is_an_error(#[case] file: impl Into<Vec<u8>>, #[case] start: &str) {
    let error = check(file).errors[0].to_string();
    assert!(error.starts_with(start), "{error}");
}

#[test]
fn an_empty_list_is_an_answer() {
    assert!(check("apiVersion: v1\nitems: []\nkind: List").allowed);
}

#[test]
fn input_at_the_limits_is_read_and_a_larger_file_is_not() {
    let beside_an_object = |text| check(format!("{text}\n---\n{}", pool())).errors;
    assert_eq!(beside_an_object(nested(100, "1")), []);
    assert_eq!(beside_an_object(format!("a: {}", nested(99, "1"))), []);
    assert_eq!(beside_an_object(doubling_aliases(14)), []);
    assert_eq!(
        check(vec![0; MAX_BYTES + 1]).errors[0].to_string(),
        "f: is over the limit of 256 MiB"
    );
}

#[test]
fn a_bad_document_does_not_hide_its_neighbours() {
    let report = check(format!("{0}---\na: 1\na: 2\n---\n{0}---\n'", pool()));
    assert_eq!((report.objects.len(), report.errors.len()), (2, 2));
}

#[test]
fn a_syntax_error_does_not_hide_the_next_document() {
    let report = check(format!("a: [\n---\n{}", pool()));
    assert_eq!((report.objects[0].subject.line, report.errors.len()), (3, 1));
}

#[test]
fn a_bad_item_does_not_hide_the_rest_of_its_list() {
    let item = pool_json();
    for list in [
        format!("items:\n- {{a: 1, a: 2}}\n- {item}\nkind: List"),
        format!(r#"{{"items": [{{"a": 1, "a": 2}}, {item}], "kind": "List"}}"#),
    ] {
        let report = check(list);
        assert_eq!((report.objects.len(), report.errors.len()), (1, 1));
    }
}

#[rstest]
#[case::another_project("apiVersion: vmoperator.vmware.com/v1alpha2\nkind: VirtualMachine")]
#[case::the_registrys_image("apiVersion: image.openshift.io/v1\nkind: Image\nmetadata: {}")]
#[case::the_kubelets_own("apiVersion: kubelet.config.k8s.io/v1beta1\nkind: KubeletConfiguration")]
#[case::a_word_near_node("apiVersion: v1\nkind: Mode")]
fn a_namesake_is_skipped(#[case] file: &str) {
    let report = check(file);
    assert_eq!((report.allowed, report.skipped), (true, 1));
}

#[test]
fn a_line_that_may_hold_a_secret_is_not_quoted() {
    let vm = "{apiVersion: kubevirt.io/v1, kind: VirtualMachine, spec: {userData: secret}, status: {ready: true}}";
    assert_eq!(check(vm).objects[0].findings[0].source, "");
}

#[test]
fn a_template_inside_cloud_init_is_data() {
    let vm = "apiVersion: kubevirt.io/v1\nkind: VirtualMachine\nspec: {userData: 'echo ${HOME} {{ ds.id }}'}";
    assert!(check(vm).allowed);
}

#[test]
fn a_finding_is_located_through_lists_and_dotted_keys() {
    let selector = "spec:\n  nodeSelector:\n    matchLabels:\n      a: b\n      c.d/e: true\n    matchExpressions:\n    - {key: a, operator: Exists}\n    - {key: a, operator: In}";
    let findings = check(format!("{HEAD}{selector}")).objects.remove(0).findings;
    let places = findings.iter().map(|found| (found.subject.line, found.source.trim()));
    assert_eq!(Vec::from_iter(places), [(7, "c.d/e: true")]);
    let findings =
        check(format!("{HEAD}{}", selector.replace("true", "f"))).objects.remove(0).findings;
    assert_eq!(
        (findings[0].subject.line, findings[0].source.trim()),
        (10, "- {key: a, operator: In}")
    );
}

#[rstest]
#[case::empty("# nothing\n", Ok("{}"))]
#[case::bare_off("rules:\n  pool-quorum: off", Ok(r#"{"rules": {"pool-quorum": "off"}}"#))]
#[case::json(r#"{"mode": "warn"}"#, Ok(r#"{"mode": "warn"}"#))]
#[case::bad_entry(
    "controllers:\n- user: a\n- user: 3",
    Err("f:3: controllers[1].user: expected a name, found 3")
)]
#[case::two_documents(
    "mode: warn\n---\nmode: enforce",
    Err("f:3: has a second document; settings are one")
)]
fn settings_files(#[case] text: &str, #[case] expected: Result<&str, &str>) {
    let read =
        read_settings(&Source::decode("f", text).unwrap()).map_err(|error| error.to_string());
    assert_eq!(
        read,
        expected
            .map(|json| statusguard_core::Settings::from_json(json).unwrap())
            .map_err(String::from)
    );
}

#[rstest]
#[case::a_password("  - {source: a, mirrors: ['https://u:SECRET@m.example']}")]
#[case::a_token("  - source: SECRET@m.example")]
#[case::a_comment("  - source: https://m.example # SECRET")]
#[case::an_unknown_field("  - source: a\n    login: SECRET")]
fn no_finding_or_source_line_shows_a_secret(#[case] entry: &str) {
    let head = "apiVersion: config.openshift.io/v1\nkind: ImageTagMirrorSet\nmetadata: {name: a}";
    let report = check(format!("{head}\nspec:\n  imageTagMirrors:\n{entry}"));
    let told = serde_json::to_string(&report).unwrap().to_lowercase();
    assert!(!report.objects[0].findings.is_empty() && !told.contains("secret"), "{told}");
}

#[rstest]
#[case("kubevirt.io/v1", "VirtualMachine", "spec: {runStratgy: Always}", "field-unknown")]
#[case(
    "kubevirt.io/v1",
    "VirtualMachine",
    "spec: {template: {spec: {volume: []}}}",
    "field-unknown"
)]
#[case("kubevirt.io/v1", "VirtualMachine", "spec: {running: 'true'}", "field-mistyped")]
#[case("config.openshift.io/v1", "FeatureGate", "spec: {}\nfeatureSet: OKD", "field-unknown")]
#[case("config.openshift.io/v1", "Node", "spec: {cgroupmode: v2}", "field-unknown")]
#[case("config.openshift.io/v1", "Node", "spec: {cgroupMode: v2}", "")]
fn each_kind_is_held_to_its_schema(
    #[case] api: &str,
    #[case] kind: &str,
    #[case] body: &str,
    #[case] rules: &str,
) {
    let report =
        check(format!("apiVersion: {api}\nkind: {kind}\nmetadata: {{name: cluster}}\n{body}"));
    let found = report.objects[0].findings.iter().map(|found| found.finding.rule.id());
    assert_eq!(Vec::from_iter(found).join(" "), rules);
}
