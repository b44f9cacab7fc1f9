//! Other people's files, templates, and what must not pass by accident.

use rstest::rstest;
use serde_json::json;

use crate::repository::{POOL_TYPE, Repository, bad_pool, pool_with};

const SERVICE_TEMPLATE: &str =
    "apiVersion: v1\nkind: Service\nmetadata:\n  name: {{ .name }}\n{{- end }}\n";

fn config_with(spec: &str) -> String {
    format!(
        "apiVersion: machineconfiguration.openshift.io/v1\nkind: MachineConfig\nmetadata: {{name: a}}\nspec:\n  config:\n    ignition: {{version: 3.4.0}}\n    {spec}\n"
    )
}

#[rstest]
#[case::broken_json("{\"a\": [1 2]}")]
#[case::owned_by_a_node(
    "apiVersion: v1\nkind: Pod\nmetadata:\n  ownerReferences:\n  - apiVersion: v1\n    kind: Node\n    name: a\n\tb: ["
)]
#[case::a_namesake("apiVersion: longhorn.io/v1beta2\nkind: Node\nmetadata: [")]
#[case::another_of_openshifts_settings(
    "apiVersion: config.openshift.io/v1\nkind: OAuth\nspec:\n  {{- if .a }}\n  b: c\n"
)]
#[case::another_kind_of_our_group("apiVersion: config.openshift.io/v1\nKind: OAuth\n")]
#[case::values_of_a_chart("kind: MachineConfigPool\nreplicas: [")]
#[case::commented_out("apiVersion: v1\n# kind: Node\nmetadata: [")]
#[case::beside_one_of_ours(&format!("{SERVICE_TEMPLATE}---\na: [\n---\n{}", pool_with("paused: false")))]
fn other_peoples_faults_fail_nothing(#[case] text: &str) {
    let ran = Repository::with(&[("a.yaml", text)]).run("check . --strict");
    assert_eq!((ran.code, ran.stderr.as_str()), (0, ""));
}

#[test]
fn a_file_in_another_encoding_is_ours_only_if_it_names_our_kind() {
    let repository = Repository::with(&[]);
    let write =
        |name: &str, bytes: Vec<u8>| std::fs::write(repository.path().join(name), bytes).unwrap();
    write("latin.yaml", b"a: \xe9".to_vec());
    write("wide.yaml", bad_pool().encode_utf16().flat_map(u16::to_le_bytes).collect());
    assert_eq!(repository.check("."), (1, "pool-max-unavailable-invalid".into()));
    write("latin.yaml", [POOL_TYPE.as_bytes(), b"a: \xe9"].concat());
    assert_eq!(repository.check(".").0, 2);
}

#[test]
fn a_named_file_of_other_kinds_may_be_a_template_but_not_broken() {
    let repository =
        Repository::with(&[("template.yaml", SERVICE_TEMPLATE), ("broken.yaml", "a: [")]);
    let codes = ["template.yaml", "broken.yaml", "broken.yaml --as-found"]
        .map(|args| repository.check(args).0);
    assert_eq!(codes, [0, 2, 0]);
}

#[test]
fn a_named_file_in_one_of_our_groups_must_spell_the_key_kind() {
    let repository =
        Repository::with(&[("a.yaml", "apiVersion: config.openshift.io/v1\nKind: OAuth\n")]);
    assert_eq!(repository.check("a.yaml").0, 2);
}

#[rstest]
#[case::helm(pool_with("{{- if .paused }}\n  paused: true\n  {{- end }}"))]
#[case::jinja(pool_with("paused: true\n{% if a %}"))]
#[case::quoted(pool_with("maxUnavailable: '{{ max }}'"))]
#[case::envsubst(pool_with("maxUnavailable: $MAX"))]
#[case::envsubst_in_a_flow_list(bad_pool().replace("infra]", "${ROLE}]"))]
#[case::base64(config_with(
    "storage: {files: [{path: /a, contents: {source: 'data:;base64,{{ data }}'}}]}"
))]
#[case::whole_unit(config_with("systemd: {units: [{name: a.service, contents: '{{ unit }}'}]}"))]
fn a_template_of_our_kind_is_unchecked_unless_it_is_named(#[case] text: String) {
    let repository = Repository::with(&[("a.yaml", &text)]);
    let found = repository.run("check .");
    assert!(
        found.stdout.contains("Not checked: it has an unrendered template"),
        "{}",
        found.stdout
    );
    assert!(found.stdout.contains("render it first") && found.stdout.contains("Left 1 unchecked."));
    let codes =
        [".", "a.yaml --as-found", ". --strict", "a.yaml"].map(|args| repository.check(args).0);
    assert_eq!(codes, [0, 0, 2, 2]);
}

#[test]
fn a_variable_in_a_data_url_is_a_template_in_a_folder_and_a_fault_when_named() {
    let text =
        config_with("storage: {files: [{path: /a, contents: {source: 'data:;base64,${A}'}}]}");
    let repository = Repository::with(&[("a.yaml", &text)]);
    assert_eq!([".", ". --strict"].map(|args| repository.check(args).0), [0, 2]);
    assert_eq!(repository.check("a.yaml"), (1, "config-invalid".into()));
}

#[rstest]
#[case::unit(
    "systemd: {units: [{name: a.service, contents: \"[Service]\\nExecStart=/a ${B} $C {{d}}\"}]}"
)]
#[case::password("passwd: {users: [{name: core, passwordHash: $y$j9T$abc}]}")]
#[case::dollar_in_a_url("storage: {files: [{path: /a, contents: {source: 'data:,$HOME'}}]}")]
fn free_text_is_no_template(#[case] spec: &str) {
    let ran =
        Repository::with(&[("a.yaml", &config_with(spec))]).run("check . --strict --format json");
    assert_eq!((ran.code, ran.json()["objects"].as_array().unwrap().len()), (0, 1));
}

#[rstest]
#[case::escaped(bad_pool().replace("kind: MachineConfigPool", r#"kind: "Machine\u0043onfigPool""#), 1)]
#[case::aliased(format!("x: &k MachineConfigPool\n{}", bad_pool().replace("kind: MachineConfigPool", "kind: *k")), 1)]
#[case::on_the_next_line(bad_pool().replace("kind: ", "kind:\n  "), 1)]
#[case::far_into_a_file(format!("{}{}", "# padding\n".repeat(6_548), bad_pool()), 1)]
#[case::after_a_line_separator(format!("# a\u{2028}{}", bad_pool()), 1)]
#[case::after_a_long_text_of_hashes(format!("{{a: '{}', apiVersion: kubevirt.io/v1, kind: kubevirt}}", "#".repeat(600)), 2)]
#[case::misspelt(bad_pool().replace("ConfigPool", "ConfigPol"), 2)]
#[case::no_kind(bad_pool().replace("kind: MachineConfigPool\n", ""), 2)]
#[case::shouted(bad_pool().replace("kind:", "KIND:"), 2)]
#[case::broken_beside_a_variable(
    config_with("systemd:\n      units:\n      - contents: |\n          ${A}\n        name: [a"),
    2
)]
fn our_kind_is_found_however_it_is_written(#[case] text: String, #[case] code: i32) {
    assert_eq!(Repository::with(&[("a.yaml", &text)]).check(".").0, code);
}

#[test]
fn files_that_name_no_guarded_kind_are_counted() {
    let repository = Repository::with(&[("a.yaml", "kind: Pod"), ("b.json", "{}"), ("c.txt", "")]);
    assert_eq!(repository.run("check . --format json").json()["skippedFiles"], json!(2));
}

#[rstest]
#[case(
    "pause: true",
    "has no field \"pause\", so the API server drops it. Did you mean \"paused\"?"
)]
#[case("maxUnavaliable: 3", "Did you mean \"maxUnavailable\"?")]
#[case(
    "pinnedImageSets: [{nmae: a}]",
    "spec.pinnedImageSets of a MachineConfigPool has no field \"nmae\""
)]
#[case("replicas: 3", "Its fields are configuration, machineConfigSelector,")]
fn a_misspelt_field_is_named_with_its_nearest(#[case] line: &str, #[case] message: &str) {
    let report =
        Repository::with(&[("a.yaml", &pool_with(line))]).run("check . --format json").json();
    let finding = &report["objects"][0]["findings"][0];
    assert_eq!(
        json!([finding["rule"], finding["level"], finding["line"]]),
        json!(["field-unknown", "warn", 10])
    );
    assert!(finding["message"].as_str().unwrap().contains(message), "{finding}");
}

#[test]
fn a_field_that_a_server_has_stored_is_known() {
    let manifest = pool_with("fromALaterRelease: true");
    let stored = manifest.replace("name: infra", "name: infra, uid: a");
    let repository = Repository::with(&[("new.yaml", &manifest), ("live.yaml", &stored)]);
    let found =
        ["new.yaml", "live.yaml", "new.yaml --old live.yaml"].map(|args| repository.check(args).1);
    assert_eq!(found, ["field-unknown", "", ""]);
}

#[rstest]
#[case::vault("<path:secret/data/pools#max>", "")]
#[case::sops("ENC[AES256_GCM,data:Zg==,type:int]", "")]
#[case::vault_by_annotation("<max>", ", annotations: {avp.kubernetes.io/path: secret/data/pools}")]
fn a_value_from_a_store_of_secrets_is_unknown_and_the_rest_is_judged(
    #[case] value: &str,
    #[case] metadata: &str,
) {
    let pool = pool_with(&format!("maxUnavailable: {value}\n  pause: true"))
        .replace("name: infra", &format!("name: infra{metadata}"));
    assert_eq!(Repository::with(&[("a.yaml", &pool)]).check("a.yaml"), (0, "field-unknown".into()));
}
