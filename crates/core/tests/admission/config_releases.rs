//! What only some releases refuse, and how the release is found.

use rstest::rstest;
use serde_json::{Value, json};
use statusguard_core::in_context::{Context, review_in};
use statusguard_core::lookup::Outage;
use statusguard_core::release::{Fact, Holds, Unjudged, find};
use statusguard_core::{Release, Settings};
use statusguard_testkit::cases::Outcome;
use statusguard_testkit::configs::{self, Answer, ROLE, config, file, files, ignition};
use statusguard_testkit::fixtures::{GITOPS, version, visit};
use statusguard_testkit::{Write, merged, scenes};

use crate::cluster::FakeCluster;
use crate::{assert_finds, outcome, verdict};

const INVALID: &str = "config-invalid";
const MASKED: &str = "~config-mode-masked";
const GENERATED_BY: &str = "machineconfiguration.openshift.io/generated-by-controller-version";

fn on(release: &str) -> FakeCluster {
    FakeCluster::of(scenes::cluster_on(release))
}

fn worker(spec: Value) -> Value {
    config("60-test", "worker", spec)
}

fn at(version: &str, spec: Value) -> Value {
    merged(spec, json!({"config": {"ignition": {"version": version}}}))
}

fn mode(version: &str, mode: u32) -> Value {
    at(version, files(json!([merged(file("/etc/a", "on"), json!({"mode": mode}))])))
}

fn extension(name: &str) -> Value {
    json!({"extensions": [name]})
}

#[rstest]
#[case("4.18", "4.18", true)]
#[case("v4.18.5", "4.18", true)]
#[case("4.19.0-rc.2", "4.19", true)]
#[case("4.20.0-0.nightly-2025-07-01-051543", "4.20", true)]
#[case("4.15.0-0.okd-2024-03-10-010116", "4.15-okd", true)]
#[case("4.17.0-okd-scos.0", "4.17-okd", true)]
#[case("4.18-okd", "4.18-okd", true)]
#[case("4.13.9", "4.13", false)]
#[case("4.24", "4.24", false)]
#[case("6.0.0", "6.0", false)]
fn a_release_is_read_from(#[case] text: &str, #[case] shown: &str, #[case] is_known: bool) {
    let release: Release = text.parse().unwrap();
    assert_eq!((&*release.to_string(), release.is_known()), (shown, is_known));
    assert_eq!(shown.parse(), Ok(release));
}

#[rstest]
fn other_text_is_no_release(
    #[values(
        "",
        "4",
        "4.",
        "4.x",
        "4.18.x",
        "4.18.5.1",
        "4.18-eus",
        "4.18.5-",
        "stable-4.18",
        "4.99999999999"
    )]
    text: &str,
) {
    let error = text.parse::<Release>().unwrap_err().to_string();
    assert!(error.starts_with(&format!("{text:?} is no release")), "{error}");
}

#[test]
fn an_unknown_release_has_only_the_facts_that_all_have() {
    for fact in Fact::ALL {
        let on_all = Release::known().all(|release| fact.on(Some(release)) == Holds::Yes);
        let expected = if on_all { Holds::Yes } else { Holds::Unknown };
        assert_eq!([fact.on(None), fact.on("6.0".parse().ok())], [expected; 2], "{fact:?}");
        assert_eq!(fact.on("4.23".parse().ok()), fact.on("5.0".parse().ok()), "{fact:?}");
    }
}

#[test]
fn each_recorded_config_gets_the_answer_of_each_release() {
    for recorded in configs::recorded() {
        for (release, answer) in &recorded.releases {
            let verdict =
                on(&format!("{release}.1")).verdict(&Write::create(recorded.object.clone()));
            let expected = Outcome::listed(recorded.denial(*answer)).deny;
            assert_eq!(outcome(&verdict).deny, expected, "{} on {release}", recorded.case);
        }
    }
}

#[test]
fn a_config_that_all_releases_judge_alike_does_not_look_the_release_up() {
    let mut compared = 0;
    for recorded in configs::recorded() {
        let is_alike = recorded.releases.values().all(|a| *a == recorded.with_no_release());
        if !is_alike {
            continue;
        }
        let cluster = on("");
        // A name with no ending may be another config's folder, which costs a lookup.
        let object = recorded.object.to_string().replace(r#""/etc/"#, r#""/etc/sysctl.d/"#);
        cluster.verdict(&Write::create(serde_json::from_str(&object).unwrap()));
        let mut calls = cluster.calls.take();
        calls.retain(|call| call != "list MachineConfigPool");
        let is_merged = calls.iter().any(|call| call == "list MachineConfig");
        assert!(is_merged || calls.is_empty(), "{}: {calls:?}", recorded.case);
        assert!(is_merged || recorded.operator != Answer::Irreconcilable);
        let is_new = |call: &&String| call.contains("ClusterVersion") || call.contains("Node");
        assert_eq!(calls.iter().find(is_new), None, "{}", recorded.case);
        compared += 1;
    }
    assert!(compared > 90, "{compared}");
}

#[rstest]
#[case("4.18.5", at("3.5.0", ignition(json!({}))), INVALID)]
#[case("4.19.0", at("3.5.0", ignition(json!({}))), "")]
#[case("5.1.0", at("3.6.0", ignition(json!({}))), INVALID)]
#[case("6.0.0", at("3.6.0", ignition(json!({}))), "")]
#[case("4.13.0", at("3.5.0", ignition(json!({}))), "")]
#[case("4.22.0", mode("3.3.0", 644), MASKED)]
#[case("4.23.0", mode("3.3.0", 644), INVALID)]
#[case("", mode("3.0.0", 0o4755), MASKED)]
#[case("4.18.5", mode("3.4.0", 644), INVALID)]
#[case("4.18.5", mode("3.2.0", 0o777), "")]
#[case("4.22.0", at("3.2.0", ignition(json!({"storage": {"directories": [{"path": "/a", "mode": 755}]}}))), "config-irreconcilable ~config-mode-masked")]
#[case("4.23.0", at("3.2.0", ignition(json!({"storage": {"directories": [{"path": "/a", "mode": 755}]}}))), "config-irreconcilable")]
#[case("4.14.1", json!({"kernelType": "64k-pages"}), INVALID)]
#[case("4.15.0", json!({"kernelType": "64k-pages"}), "")]
#[case("4.21.0", extension("wasm"), "")]
#[case("4.22.0", extension("wasm"), INVALID)]
#[case("4.17.0", extension("sysstat"), INVALID)]
#[case("4.17.0-okd-scos.0", extension("htop"), "")]
#[case("4.17.0-okd-scos.0", at("3.5.0", ignition(json!({}))), INVALID)]
fn a_new_config_is_judged_for(#[case] release: &str, #[case] spec: Value, #[case] rules: &str) {
    on(release).assert_finds(Write::create(worker(spec)), rules);
}

#[rstest]
#[case("4.18.5", mode("3.2.0", 644), "gives 0204 through 4.22, and 4.23 refuses it. Write 0644")]
#[case("4.18.5", mode("3.2.0", 0o4755), "gives 0755 through 4.22")]
#[case(
    "4.18.5",
    extension("usb-guard"),
    "on 4.18, so each pool that selects this config would stop. Did you mean usbguard?"
)]
#[case("4.22.1", extension("wasm"), "it exists through 4.21")]
#[case("4.18.5", at("3.5.0", ignition(json!({}))), "3.5 is read from 4.19")]
fn a_message_names_the_releases(#[case] release: &str, #[case] spec: Value, #[case] words: &str) {
    let findings = on(release).verdict(&Write::create(worker(spec))).findings;
    assert!(matches!(&findings[..], [only] if only.message.contains(words)), "{findings:#?}");
}

#[test]
fn what_was_stored_before_an_update_blocks_no_edit_and_costs_no_lookup() {
    let (cluster, stored) = (on("4.23.0"), worker(mode("3.2.0", 644)));
    cluster.assert_finds(
        Write::patch(stored.clone(), json!({"spec": {"kernelArguments": ["a"]}})),
        "",
    );
    cluster.assert_finds(Write::put(stored.clone(), worker(mode("3.2.0", 420))), "");
    assert_eq!(cluster.calls.take(), [""; 0]);
    cluster.assert_finds(Write::put(stored.clone(), worker(mode("3.2.0", 755))), INVALID);
    cluster.assert_finds(
        Write::patch(stored, json!({"metadata": {"labels": {ROLE: "master"}}})),
        INVALID,
    );
}

fn history(entries: &[(&str, &str)]) -> Value {
    let history = Value::from_iter(entries.iter().map(|(version, state)| visit(version, state)));
    merged(version(), json!({"status": {"history": history}}))
}

fn found(cluster: &FakeCluster, pool: &str) -> String {
    find(cluster, Some(pool)).map(|release| release.to_string()).unwrap_or_default()
}

#[test]
fn the_pools_target_comes_before_the_newest_completed_update() {
    let updating =
        || history(&[("4.20.1", "Partial"), ("4.19.2", "Completed"), ("4.17.1", "Completed")]);
    assert_eq!(found(&on("4.18.5").with(updating()), "infra"), "4.18");
    assert_eq!(found(&on("4.18.5").with(updating()), "not-rendered-yet"), "4.18");
    assert_eq!(found(&on("").with(updating()), "infra"), "4.19");
    assert_eq!(found(&on("6.0.0").with(updating()), "infra"), "6.0");
    assert_eq!(found(&on("").with(history(&[("4.18.5", "Partial")])), "infra"), "");
}

#[test]
fn a_pool_that_was_left_behind_does_not_speak_for_the_others() {
    let cluster = on("4.19.2");
    let behind = cluster.target_of("infra");
    let annotations = json!({"machineconfiguration.openshift.io/release-image-version": "4.18.5"});
    let cluster = cluster.patched(&behind, json!({"metadata": {"annotations": annotations}}));
    let create = |role| Write::create(config("60-test", role, at("3.5.0", ignition(json!({})))));
    cluster.assert_finds(create("worker"), "");
    cluster.assert_finds(create("infra"), INVALID);
}

#[test]
fn a_history_that_cannot_be_read_leaves_the_release_unknown() {
    let write = Write::create(worker(at("3.5.0", ignition(json!({})))));
    let mut cluster = on("").with(version());
    cluster.assert_finds(write.clone(), INVALID);
    cluster.outage = Some(("ClusterVersion", Outage::Failed));
    cluster.assert_finds(write, "");
}

#[rstest]
#[case(None, mode("3.4.0", 420), "", None)]
#[case(None, mode("3.5.0", 420), "", Some(Unjudged::DependsOnRelease))]
#[case(None, mode("3.6.0", 420), "", Some(Unjudged::NewerIgnition))]
#[case(Some("6.0"), mode("3.6.0", 420), "", Some(Unjudged::NewerIgnition))]
#[case(Some("5.1"), mode("3.6.0", 420), INVALID, None)]
#[case(Some("4.19"), mode("3.5.0", 420), "", None)]
#[case(Some("5.0"), mode("3.2.0", 644), INVALID, None)]
fn a_review_owns_up_to_what_it_left_open(
    #[case] release: Option<&str>,
    #[case] spec: Value,
    #[case] rules: &str,
    #[case] unjudged: Option<Unjudged>,
) {
    let request = Write::create(worker(spec)).review().to_string();
    let release = release.map(|release| release.parse().unwrap());
    // A given release wins over the cluster's.
    let cluster = on(if release.is_some() { "4.18.5" } else { "" });
    for context in [Context { lookup: None, release }, Context { lookup: Some(&cluster), release }]
    {
        let review = review_in(request.as_bytes(), &Settings::default(), context);
        assert_eq!((outcome(&review.verdict), review.unjudged), (Outcome::listed(rules), unjudged));
    }
}

#[rstest]
#[case("4.14.1", "")]
#[case("4.15.0", "config-irreconcilable")]
#[case("", "")]
fn the_release_decides_whose_config_wins(#[case] release: &str, #[case] rules: &str) {
    // A link cannot be added, but a later file of its path replaces it.
    let cluster =
        on(release).with(config("70-file", "worker", files(json!([file("/etc/a", "on")]))));
    let link = ignition(json!({"storage": {"links": [{"path": "/etc/a", "target": "/etc/b"}]}}));
    cluster.assert_finds(Write::create(config("50-link", "infra", link)), rules);
}

fn generated_by(name: &str, build: &str) -> Value {
    let annotations = json!({"metadata": {"annotations": {GENERATED_BY: build}}});
    merged(config(name, "worker", json!({})), annotations)
}

#[rstest]
#[case("60-chrony", "older", INVALID)]
#[case("99-worker-generated-kubelet-copy", "older", INVALID)]
#[case("60-worker-generated-registries", "older", INVALID)]
#[case("01-infra-kubelet", "older", INVALID)]
#[case("60-chrony", "was-not-built-properly", "")]
#[case("60-chrony", "", "")]
#[case("01-worker-kubelet", "older", "")]
#[case("99-worker-generated-kubelet-2", "older", "")]
#[case("00-override-worker-generated-crio-default-ulimits", "older", "")]
fn only_the_operators_own_configs_may_name_another_controller(
    #[case] name: &str,
    #[case] build: &str,
    #[case] rules: &str,
) {
    let write = Write::create(generated_by(name, build));
    on("4.18.5").assert_finds(write.clone(), rules);
    assert_finds(write, "");
}

#[rstest]
#[case("00-worker", "newer", "")]
#[case("00-worker", "", INVALID)]
#[case("60-chrony", "was-not-built-properly", INVALID)]
fn in_an_update_the_operators_own_configs_may_be_ahead_of_the_targets(
    #[case] name: &str,
    #[case] build: &str,
    #[case] rules: &str,
) {
    let ahead = merged(generated_by(name, build), json!({"spec": mode("3.5.0", 420)}));
    on("4.18.5").assert_finds(Write::create(ahead), rules);
}

#[test]
fn naming_another_controller_is_blamed_once() {
    let (cluster, plain, copy) =
        (on("4.18.5"), worker(json!({})), generated_by("60-test", "older"));
    cluster.assert_finds(Write::put(plain.clone(), copy.clone()), INVALID);
    cluster
        .assert_finds(Write::patch(copy.clone(), json!({"metadata": {"labels": {"a": "b"}}})), "");
    cluster.assert_finds(Write::put(copy.clone(), plain), "");
    let dry_run = Write::create(copy).by(GITOPS).with(json!({"dryRun": true}));
    cluster.assert_finds(dry_run, "~config-invalid");
}

#[rstest]
#[case(json!({"kernelArguments": ["quiet", "ipv6.disable=1"]}), Some("spec.kernelArguments[1]"))]
#[case(json!({"kernelArguments": ["quiet ipv6.disable=1"]}), Some("spec.kernelArguments[0]"))]
#[case(json!({"kernelArguments": ["ipv6.disable=0", "ipv6.disable_ipv6=1"]}), None)]
#[case(files(json!([file("/usr/bin/tool", "")])), Some("spec.config.storage.files[0].path"))]
#[case(files(json!([file("/usr/locale", "")])), Some("spec.config.storage.files[0].path"))]
#[case(files(json!([file("/usr/local/bin/tool", ""), file("/var/usr/a", "")])), None)]
fn what_breaks_a_node_is_told_once(#[case] spec: Value, #[case] path: Option<&str>) {
    let write = Write::create(worker(spec.clone()));
    assert_finds(write.clone(), path.map_or("", |_| "~config-breaks-node"));
    assert_eq!(verdict(&write).findings.first().map(|finding| &*finding.path), path);
    assert_finds(Write::patch(worker(spec.clone()), json!({"spec": {"fips": true}})), "");
    assert_finds(Write::audit(config("rendered-worker-a", "none", spec)), "");
}
