//! Configs that the operator takes, and that a node fails on.

use std::io::Write as _;

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::Compression;
use flate2::write::GzEncoder;
use proptest::prelude::*;
use rstest::rstest;
use serde_json::{Value, json};
use statusguard_core::Settings;
use statusguard_core::in_context::{Context, Review, review_in};
use statusguard_core::release::Unjudged;
use statusguard_testkit::cases::Outcome;
use statusguard_testkit::configs::{config, file, files, ignition};
use statusguard_testkit::{Write, merged, scenes};

use crate::cluster::FakeCluster;
use crate::{assert_finds, outcome, verdict};

const FATAL: &str = "config-fatal";
const BREAKS: &str = "~config-breaks-node";
const KUBELET: &str = "/etc/kubernetes/kubelet.conf";
const CRIO: &str = "/etc/crio/crio.conf.d/90-site";
const REGISTRIES: &str = "/etc/containers/registries.conf";
const MORE_REGISTRIES: &str = "/etc/containers/registries.conf.d/90-site.conf";
const POLICY: &str = "/etc/containers/policy.json";

fn worker(spec: Value) -> Value {
    config("99-zz-site", "worker", spec)
}

fn encoded(path: &str, bytes: impl AsRef<[u8]>) -> Value {
    let source = format!("data:;base64,{}", BASE64_STANDARD.encode(bytes));
    json!({"path": path, "contents": {"source": source}})
}

fn gzip(text: &str) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(text.as_bytes()).unwrap();
    encoder.finish().unwrap()
}

fn compressed(path: &str, bytes: impl AsRef<[u8]>) -> Value {
    merged(encoded(path, bytes), json!({"contents": {"compression": "gzip"}}))
}

fn with(file: Value) -> Value {
    worker(files(json!([file])))
}

fn kubelet(settings: &str) -> String {
    format!("kind: KubeletConfiguration\napiVersion: kubelet.config.k8s.io/v1beta1\n{settings}")
}

fn review(config: Value, release: Option<&str>) -> Review {
    let context = Context { release: release.map(|it| it.parse().unwrap()), lookup: None };
    review_in(Write::create(config).request.to_string().as_bytes(), &Settings::default(), context)
}

#[rstest]
#[case::empty(json!({"path": "/etc/a", "contents": {"source": ""}}), "is empty")]
#[case::remote(json!({"path": "/etc/a", "contents": {"source": "https://u:SECRET@a.example"}}), "is an address")]
#[case::plain(compressed("/etc/a", "SECRET"), "is not compressed")]
#[case::cut_short(compressed("/etc/a", &gzip("SECRET")[..14]), "cut short")]
#[case::with_a_tail(compressed("/etc/a", [gzip("a"), b"SECRET".to_vec()].concat()), "damaged")]
#[case::compressed_and_no_toml(compressed(CRIO, gzip("SECRET")), "is not TOML")]
#[case::a_folder(file("/etc/containers", ""), "is a folder")]
fn a_file_that_the_daemon_cannot_write(#[case] file: Value, #[case] says: &str) {
    assert_says(with(file), says);
}

#[rstest]
#[case(KUBELET, "", "lacks the kind")]
#[case(KUBELET, "SECRET\n", "lacks the kind")]
#[case(KUBELET, "maxPods: 300\n", "lacks the kind")]
#[case(KUBELET, &kubelet("a: b: SECRET\n"), "is not YAML, at its line 3")]
#[case(KUBELET, &kubelet("a: [SECRET\n"), "is not YAML")]
#[case(KUBELET, &kubelet("a: b\n c: SECRET\n"), "is not YAML")]
#[case(KUBELET, &kubelet("a:\n  b: c\n d: SECRET\n"), "is not YAML")]
#[case(KUBELET, &kubelet("a:\n\tb: SECRET\n"), "is not YAML")]
#[case(KUBELET, &kubelet("SECRET\na: b\n"), "is not YAML")]
#[case(KUBELET, "{\"kind\": \"KubeletConfiguration\"", "is not YAML")]
#[case(KUBELET, &kubelet("maxPods: SECRET\n"), "for maxPods")]
#[case(KUBELET, &kubelet("maxPods: \"300\"\n"), "for maxPods")]
#[case(KUBELET, &kubelet("kubeReserved: {cpu: 1}\n"), "for kubeReserved")]
#[case(KUBELET, &kubelet("evictionHard: {SECRET: 1Gi}\n"), "for evictionHard")]
#[case(KUBELET, &kubelet("imageGCHighThresholdPercent: 75\n"), "for imageGCHigh")]
#[case(CRIO, "[crio.runtime]\npids_limit: SECRET\n", "is not TOML, at its line 2")]
#[case(CRIO, "[crio.runtime]\npids_limit = \"SECRET\"\n", "pids_limit that is not a whole number")]
#[case(CRIO, "[crio.runtime]\na = 1\n[crio.runtime]\n", "repeats")]
#[case(CRIO, "a = 1\na = 2\n", "repeats")]
#[case("/etc/containers/storage.conf", "[storage\n", "is not TOML")]
#[case(REGISTRIES, "[registry]\nlocation = \"SECRET\"\n", "double brackets")]
#[case(REGISTRIES, "[[registry]]\nlocation = \"https://SECRET\"\n", "https://")]
#[case(REGISTRIES, "[[registry]]\nprefix = \"SECRET\"\n", "no location")]
#[case(REGISTRIES, "unqualified-search-registries = [\"a/SECRET\"]\n", "to search")]
#[case(
    REGISTRIES,
    "[registries.block]\nregistries = [\"a\"]\n[[registry]]\nlocation = \"b\"",
    "mixes"
)]
#[case(MORE_REGISTRIES, "[registries.search]\nregistries = [\"a\"]\n", "old format")]
#[case(POLICY, "{\"default\": [{\"type\": \"reject\"},]}", "is not JSON")]
#[case(POLICY, "{}", "no default")]
#[case(POLICY, "{\"default\": []}", "no requirement")]
#[case(POLICY, "{\"default\": [{\"type\": \"SECRET\"}]}", "no known type")]
#[case(POLICY, "{\"default\": [{\"type\": \"reject\"}], \"SECRET\": {}}", "a key other")]
fn a_file_that_a_node_cannot_parse(#[case] path: &str, #[case] text: &str, #[case] says: &str) {
    assert_says(with(encoded(path, text)), says);
}

#[track_caller]
fn assert_says(config: Value, says: &str) {
    let verdict = verdict(&Write::create(config));
    assert_eq!(outcome(&verdict), Outcome::listed(FATAL));
    let told = format!("{verdict:?}");
    assert!(told.contains(says) && !told.contains("SECRET"), "{told}");
}

#[rstest]
#[case(KUBELET, &kubelet("cgroupDriver: systemd\nclusterDNS:\n- 172.30.0.10\nfeatureGates: {A: true}\n"))]
#[case(KUBELET, &kubelet("serializeImagePulls: no\nreservedSystemCPUs: 0-1\nfailSwapOn: false\n"))]
#[case(KUBELET, &kubelet("MaxPods: ignored\nenableSystemLogHandler: false\nsystemReserved: {cpu: x}\n"))]
#[case(KUBELET, &format!("\u{feff}---\r\n{}---\r\n[", kubelet("maxPods: 1\r\n")))]
#[case(
    KUBELET,
    "{\n\t\"kind\": \"KubeletConfiguration\",\n\t\"apiVersion\": \"kubelet.config.k8s.io/v1beta1\"}"
)]
#[case(KUBELET, &kubelet("clusterDNS: [\na\n]\nevictionHard: {\nmemory.available: 1Gi}\n"))]
#[case(CRIO, "")]
#[case(CRIO, "\u{feff}[crio.runtime.workloads.a]\r\nresources = { \"cpushares\" = 0 }\r\n")]
#[case(REGISTRIES, "[registries.search]\nregistries = ['a.example']\n")]
#[case(REGISTRIES, "[[registry]]\nprefix = '*.a.example'\n[[registry.mirror]]\nlocation = 'b'\n")]
#[case(
    POLICY,
    r#"{"default": [{"type": "reject"}], "transports": {"a": {"": [{"type": "reject"}]}}}"#
)]
#[case("/etc/containers/registries.conf.d/README", "no TOML")]
#[case("/etc/kubernetes/kubelet.conf.old", "no YAML: [")]
fn a_file_that_a_node_reads(#[case] path: &str, #[case] text: &str) {
    for file in [encoded(path, text), compressed(path, gzip(text))] {
        let Review { verdict, unjudged } = review(with(file), None);
        assert_eq!((verdict.findings, unjudged), (Vec::new(), None));
    }
}

#[rstest]
#[case(encoded(KUBELET, kubelet("cgroupRoot: \"/\"# the root\n")), Unjudged::OddFile)]
#[case(encoded(KUBELET, kubelet("a: &a 1\nmaxPods: *a\n")), Unjudged::OddFile)]
#[case(encoded(KUBELET, kubelet("maxPods: 1_000\n")), Unjudged::OddFile)]
#[case(encoded(CRIO, "a = [1]\na = [2]\n"), Unjudged::OddFile)]
#[case(encoded(CRIO, "x".repeat(100_000)), Unjudged::LargeFile)]
#[case(compressed("/etc/a", gzip(&"a".repeat(1 << 20)).repeat(1000)), Unjudged::LargeFile)]
fn what_is_not_certain_is_left_unjudged(#[case] file: Value, #[case] why: Unjudged) {
    let Review { verdict, unjudged } = review(with(file), None);
    assert_eq!((verdict.findings, unjudged), (Vec::new(), Some(why)));
}

proptest! {
    #[test]
    fn no_text_upsets_a_parser(text in r#"(\PC|[\n\t \[\]{}:=,'"|>&*!#.-]|a){0,40}"#) {
        for path in [KUBELET, CRIO, REGISTRIES, POLICY] {
            let found = outcome(&verdict(&Write::create(with(encoded(path, &text)))));
            prop_assert!(found == Outcome::listed("") || found == Outcome::listed(FATAL));
        }
    }
}

#[rstest]
#[case(&["/etc/a", "/etc/a/b/c"], FATAL)]
#[case(&["/etc/a/b", "/etc/a-b/c", "/etc/a"], FATAL)]
#[case(&["/etc/a", "/etc/a.d/b", "/etc/ab/c"], "")]
fn no_file_is_below_another(#[case] paths: &[&str], #[case] rules: &str) {
    let config = worker(files(paths.iter().map(|path| file(path, "")).collect()));
    assert_finds(Write::create(config), rules);
}

#[rstest]
#[case::a_folder("/etc/site", FATAL)]
#[case::below_a_file("/etc/site/tool/a.conf", FATAL)]
#[case::the_same_file("/etc/site/tool", "")]
#[case::beside_it("/etc/site/other", "")]
fn the_files_of_a_pools_other_configs_count(#[case] path: &str, #[case] rules: &str) {
    let mut objects = scenes::cluster_on("4.18.5");
    for object in &mut objects {
        if object["metadata"]["name"].as_str().unwrap().starts_with("rendered-") {
            object["spec"] = files(json!([file("/etc/site/tool", "")]));
        }
    }
    let cluster = FakeCluster::of(objects);
    let fatal = |write| cluster.verdict(&write).denials().any(|it| it.rule.id() == FATAL);
    assert_eq!(fatal(Write::create(with(file(path, "")))), rules == FATAL);
    let repair = Write::put(with(file("/etc/site/tool", "")), with(file(path, "")));
    assert!(!fatal(repair));
}

#[rstest]
#[case("/usr/bin/a", "master", None, FATAL)]
#[case("/lib64/a", "arbiter", Some("4.18"), FATAL)]
#[case("/sbin/a", "infra", Some("4.19"), FATAL)]
#[case("/bin/a", "worker", Some("4.18"), BREAKS)]
#[case("/lib/udev/a", "worker", None, BREAKS)]
#[case("/data/a", "master", Some("4.19"), BREAKS)]
#[case("/usr/local/bin/a", "master", Some("4.19"), "")]
#[case("/opt/a", "master", Some("4.19"), "")]
fn a_read_only_path_is_fatal_on_coreos(
    #[case] path: &str,
    #[case] role: &str,
    #[case] release: Option<&str>,
    #[case] rules: &str,
) {
    let config = config("60-a", role, files(json!([file(path, "")])));
    assert_eq!(outcome(&review(config, release).verdict), Outcome::listed(rules));
}

#[rstest]
#[case(json!({"name": "kubelet.service", "mask": true}), FATAL)]
#[case(json!({"name": "crio.service", "mask": true}), FATAL)]
#[case(json!({"name": "kubelet.service", "contents": "[Service]\nEnvironment=A=b\n"}), FATAL)]
#[case(json!({"name": "crio.service", "contents": "[Service]\nExecStart=/bin/true\n"}), FATAL)]
#[case(json!({"name": "crio.service", "dropins": [{"name": "a.conf", "contents": "[Service]\nExecStart=\n"}]}), FATAL)]
#[case(json!({"name": "kubelet.service", "enabled": false}), BREAKS)]
#[case(json!({"name": "crio.service", "enabled": false, "contents": ""}), "")]
#[case(json!({"name": "chronyd.service", "mask": true}), "")]
#[case(json!({"name": "kubelet.service", "contents": "[Service]\nExecStart = \\\n /usr/bin/kubelet\n"}), "")]
#[case(json!({"name": "kubelet.service", "contents": "[Unit]\n", "dropins": [
    {"name": "b.conf", "contents": "[Service]\nExecStart=/usr/bin/kubelet\n"},
    {"name": "a.conf", "contents": "[Service]\nExecStart=\n"}]}), "")]
fn the_kubelet_and_the_runtime_must_start(#[case] unit: Value, #[case] rules: &str) {
    assert_finds(Write::create(worker(ignition(json!({"systemd": {"units": [unit]}})))), rules);
}

#[rstest]
#[case("4.20", "")]
#[case("4.21", FATAL)]
fn a_kubelets_drop_in_counts_where_it_is_read(#[case] release: &str, #[case] rules: &str) {
    let drop_in = |text| with(encoded("/etc/openshift/kubelet.conf.d/a.conf", kubelet(text)));
    let found = |text| outcome(&review(drop_in(text), Some(release)).verdict);
    assert_eq!(found("maxPods: -1"), Outcome::listed(rules));
    assert_eq!(found("imageGCHighThresholdPercent: 75"), Outcome::listed(""));
}

#[test]
fn an_old_fault_blocks_only_a_write_that_brings_it_to_more_nodes() {
    let spec = files(json!([encoded(CRIO, "[")]));
    let (broken, parked) = (worker(spec.clone()), config("99-zz-site", "parked", spec));
    let edit = json!({"spec": {"kernelArguments": ["quiet"]}});
    assert_finds(Write::patch(broken.clone(), edit), "");
    assert_finds(Write::put(broken.clone(), with(encoded(CRIO, ""))), "");
    assert_finds(Write::put(broken.clone(), parked.clone()), "");
    assert_finds(Write::delete(broken.clone()), "");
    assert_finds(Write::put(parked, broken), FATAL);
}

#[rstest]
#[case(json!({"extensions": ["usbgaurd"]}), None, BREAKS)]
#[case(json!({"extensions": ["usbgaurd"]}), Some("4.18-okd"), BREAKS)]
#[case(json!({"extensions": ["usbgaurd"]}), Some("4.18"), "config-invalid")]
#[case(json!({"extensions": ["nasm", "kernel-debug", "usbguard"]}), None, "")]
#[case(json!({"osImageURL": "a.example/os@sha256:0123"}), None, BREAKS)]
#[case(json!({"kernelArguments": "nosmt"}), None, "config-invalid")]
#[case(json!({"kernelArguments": [{"nosmt": true}]}), None, "config-invalid")]
#[case(json!({"fips": "true"}), None, "config-invalid")]
fn the_fields_beside_the_config(
    #[case] spec: Value,
    #[case] release: Option<&str>,
    #[case] rules: &str,
) {
    assert_eq!(outcome(&review(worker(spec), release).verdict), Outcome::listed(rules));
}
