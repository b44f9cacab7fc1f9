//! `manifests`. The end-to-end tests compare it with Kustomize, and apply it.

use rstest::rstest;
use serde_json::{Value, json};
use statusguard_core::Settings;
use statusguard_testkit::{markdown, parse_yaml};
use tempfile::NamedTempFile;

use crate::{run, statusguard};

const MODULE: &str = "--module registry.example:5000/statusguard:v1";
const ALL: &str = "--policies openshift,configs,lookups,kubevirt,other-kinds";

fn printed(args: &str, settings: &str) -> String {
    let mut command = statusguard(&format!("manifests {MODULE} --settings - {args}"));
    let ran = run(command.write_stdin(settings));
    assert_eq!((ran.code, ran.stderr.as_str()), (0, ""));
    ran.stdout
}

fn specs(text: &str, kind: &str) -> Vec<Value> {
    let objects = parse_yaml(text).into_iter().filter(|object| object["kind"] == kind);
    let specs = Vec::from_iter(objects.map(|object| object["spec"].clone()));
    assert!(!specs.is_empty(), "{text}");
    specs
}

fn policies(args: &str, settings: &str) -> Vec<Value> {
    specs(&printed(args, settings), "ClusterAdmissionPolicy")
}

fn file_with(text: &str) -> NamedTempFile {
    let file = NamedTempFile::new().unwrap();
    std::fs::write(&file, text).unwrap();
    file
}

#[rstest]
#[case("", "{}", "warn")]
#[case("--mode enforce", "{}", "enforce")]
#[case("", "mode: enforce", "enforce")]
#[case("--mode warn", "mode: enforce", "warn")]
fn it_warns_unless_told_otherwise(#[case] args: &str, #[case] settings: &str, #[case] mode: &str) {
    for policy in policies(&format!("{ALL} {args}"), settings) {
        assert_eq!(policy["settings"]["mode"], mode);
        assert_eq!(policy["module"], "registry://registry.example:5000/statusguard:v1");
    }
}

#[rstest]
fn labels_tell_the_version_and_each_policys_mode(#[values("warn", "enforce")] mode: &str) {
    for object in parse_yaml(&printed(&format!("{ALL} --mode {mode}"), "{}")) {
        let labels = &object["metadata"]["labels"];
        assert_eq!(labels["app.kubernetes.io/version"], env!("CARGO_PKG_VERSION"));
        assert_eq!(labels["statusguard/mode"] == mode, object["kind"] == "ClusterAdmissionPolicy");
    }
}

#[test]
fn the_server_is_the_release_whose_charts_the_manual_pins() {
    let server = specs(&printed("", "{}"), "PolicyServer").remove(0);
    assert_eq!(server["image"], "ghcr.io/kubewarden/policy-server:v1.35.0");
    let blocks = markdown::blocks("docs/install.md".as_ref());
    let helm = &blocks.iter().find(|block| block.text.starts_with("helm")).unwrap().text;
    for chart in ["kubewarden-crds --version 1.27.0", "kubewarden-controller --version 5.13.0"] {
        assert!(helm.contains(chart), "{helm}");
    }
}

#[test]
fn a_policy_that_is_left_out_takes_its_rights_with_it() {
    let objects = parse_yaml(&printed("--policies configs", "{}"));
    let kinds = Vec::from_iter(objects.iter().map(|object| &object["kind"]));
    assert_eq!(kinds, ["ServiceAccount", "PolicyServer", "ClusterAdmissionPolicy"]);
}

#[test]
fn the_namespace_is_said_once() {
    let text = printed(&format!("{ALL} --namespace guard"), "{}");
    assert!(text.contains("namespace: guard\n") && text.contains("|guard|"));
    let is_stray = |line: &&str| {
        line.split(['.', '/']).any(|part| part.contains("kubewarden") && part != "kubewarden")
    };
    assert_eq!(Vec::from_iter(text.lines().filter(is_stray)), [""; 0]);
}

#[test]
fn each_policy_gets_the_settings_and_keeps_its_share_of_the_rules() {
    let settings = "
        lookups: true
        rules: {pool-quorum: deny, pool-in-use: warn}
        breakGlassGroup: \"o'brien\"
        otherKinds: [{group: example.com, kind: Widget}]
        controllers: [{user: a, kinds: [Widget]}]";
    for policy in policies(ALL, settings) {
        let own = &policy["settings"];
        assert_eq!(Settings::from_json(&own.to_string()).err(), None);
        assert_eq!(own["controllers"][0]["user"], "a");
        assert_eq!(own["lookups"] == true, policy["contextAwareResources"].is_array());
        let spared = policy["matchConditions"][0]["expression"].as_str().unwrap();
        assert!(spared.contains(r#"!("o'brien" in "#), "{spared}");
    }
    let levels = |policy: &str| {
        let rules =
            policies(&format!("--policies {policy}"), settings)[0]["settings"]["rules"].take();
        [rules["pool-quorum"].clone(), rules["pool-in-use"].clone()]
    };
    assert_eq!(levels("openshift"), ["deny", "warn"]);
    assert_eq!(levels("lookups"), ["off", "warn"]);
}

#[test]
fn groups_are_added_once_and_those_of_virtual_resources_never() {
    let groups = |added: &str| {
        let args = format!("--policies other-kinds --api-groups {added}");
        policies(&args, "{}")[0]["rules"][0]["apiGroups"].take()
    };
    let mut expected = groups("apps");
    expected.as_array_mut().unwrap().push(json!("example.com"));
    assert_eq!(groups("example.com,authorization.openshift.io,example.com"), expected);
    assert_eq!(groups("example.com,*"), json!(["*"]));
}

#[test]
fn the_server_gets_the_registrys_certificates_and_no_key() {
    let block =
        |name: &str, body: &str| format!("-----BEGIN {name}-----\n{body}\n-----END {name}-----\n");
    let certificates = ["QUJD", "REVG"].map(|body| block("CERTIFICATE", body));
    let bundle = format!("# ours\n{}{}", block("PRIVATE KEY", "S0VZ"), certificates.concat());
    let file = file_with(&bundle.replace('\n', "\r\n"));
    let path = file.path().display();
    let text =
        printed(&format!("--registry-ca {path} --pull-secret pull --server-image a/b:1"), "{}");
    let server = specs(&text, "PolicyServer").remove(0);
    assert_eq!(server["sourceAuthorities"], json!({"registry.example:5000": certificates}));
    assert_eq!([&server["imagePullSecret"], &server["image"]], ["pull", "a/b:1"]);
    assert!(!text.contains("S0VZ"));
}

#[rstest]
#[case("", "--module")]
#[case("--module annotated-policy.wasm", "expected a host and a path")]
#[case("--module ./annotated-policy.wasm", "expected a host and a path")]
#[case("--module oci://a.example/b", "registry://")]
#[case("--module a.example/b --namespace Kube.warden", "lower-case")]
#[case("--module a.example/b --policies pools", "possible values")]
#[case("--module a.example/b --api-groups example.com", "needs other-kinds")]
#[case("--module a.example/b --policies other-kinds --api-groups apps/v1", "no version")]
#[case("--module a.example/b --registry-ca LICENSE", "LICENSE: has no line -----BEGIN")]
#[case("--module a.example/b --registry-ca missing.pem", "missing.pem: ")]
#[case("--module file:///a.wasm --registry-ca LICENSE", "a module in a file")]
#[case("--module a.example/b --settings examples/chrony.yaml", "unknown key")]
fn bad_input_prints_nothing_to_apply(#[case] args: &str, #[case] cause: &str) {
    let ran = run(&mut statusguard(&format!("manifests {args}")));
    ran.assert_failed_with(cause);
    assert_eq!(ran.stdout, "");
}

#[test]
fn a_certificate_that_is_cut_short_is_refused() {
    let file = file_with("-----BEGIN CERTIFICATE-----\nQUJD\n");
    let mut command = statusguard(&format!("manifests {MODULE} --registry-ca"));
    run(command.arg(file.path())).assert_failed_with("cut short");
}
