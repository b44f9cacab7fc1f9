//! The rules on a KubeletConfig or a ContainerRuntimeConfig that look at the cluster.

use rstest::rstest;
use serde_json::{Value, json};
use statusguard_core::lookup::Outage;
use statusguard_testkit::sources::{kubelet_config, numbered, pool_selector, runtime_config};
use statusguard_testkit::{Write, merged, scenes};

use crate::cluster::FakeCluster;
use crate::{assert_within_limits, outcome};

const OVERRIDDEN: &str = "~kubelet-config-overridden";

/// The pools `master`, `worker` and `infra`, which inherits from `worker`, beside these objects.
fn cluster(objects: impl IntoIterator<Item = Value>) -> FakeCluster {
    FakeCluster::of(scenes::named("kubelet-created").cluster.into_iter().chain(objects))
}

fn pods(suffix: &str) -> Value {
    numbered(kubelet_config("pods", "worker", json!({"maxPods": 500})), suffix)
}

fn pids(pool: &str) -> Value {
    kubelet_config("pids", pool, json!({"podPidsLimit": 8192}))
}

fn with_spec(spec: Value) -> impl Fn(&str) -> Value {
    move |name| merged(kubelet_config(name, "worker", json!({})), json!({"spec": spec}))
}

#[test]
fn every_scene_on_these_kinds_gets_its_exact_rule_sets() {
    let mut text = String::new();
    for scene in scenes::of_sources() {
        let (case, payload) = (&scene.case, scene.case.payload());
        let kind = &payload["request"]["kind"]["kind"];
        if kind != "KubeletConfig" && kind != "ContainerRuntimeConfig" {
            continue;
        }
        let lookup = FakeCluster::of(scene.cluster);
        let verdict =
            statusguard_core::review_payload(payload.to_string().as_bytes(), Some(&lookup));
        assert_eq!(outcome(&verdict), case.expected, "{}: {verdict:#?}", case.name);
        assert_within_limits(&verdict);
        verdict
            .findings
            .iter()
            .for_each(|finding| text += &format!("{}\n  {finding}\n", case.name));
    }
    insta::assert_snapshot!(text);
}

#[rstest]
#[case::repeated(json!({"kubeletConfig": {"maxPods": 500}}), json!({"kubeletConfig": {"MaxPods": 250}}), "")]
#[case::only_a_log_level(json!({"kubeletConfig": {"maxPods": 500}}), json!({"logLevel": 4}), OVERRIDDEN)]
#[case::what_the_base_has(json!({"kubeletConfig": {"maxPods": 250}}), json!({"logLevel": 4}), "")]
#[case::files_of_their_own(json!({"logLevel": 4, "kubeletConfig": {"systemReserved": {"cpu": "1"}}}), json!({"kubeletConfig": {"maxPods": 9}}), "")]
#[case::another_resource(json!({"kubeletConfig": {"systemReserved": {"cpu": "1"}}}), json!({"kubeletConfig": {"systemReserved": {"memory": "2Gi"}}}), OVERRIDDEN)]
#[case::sized_automatically(json!({"kubeletConfig": {"systemReserved": {"cpu": "1"}}}), json!({"autoSizingReserved": true}), "")]
#[case::another_signal(json!({"kubeletConfig": {"evictionHard": {"pid.available": "1%"}}}), json!({"kubeletConfig": {"evictionHard": {"nodefs.available": "1%"}}}), OVERRIDDEN)]
#[case::tls_profile(json!({"tlsSecurityProfile": {"type": "Old"}}), json!({"logLevel": 4}), OVERRIDDEN)]
#[case::first_is_refused(json!({"kubeletConfig": {"maxPods": "500"}}), json!({"logLevel": 4}), "")]
#[case::second_is_refused(json!({"kubeletConfig": {"maxPods": 500}}), json!({"logLevel": 11}), "kubelet-config-invalid")]
fn a_second_config_for_a_pool(#[case] first: Value, #[case] second: Value, #[case] rules: &str) {
    let cluster = cluster([numbered(with_spec(first)("first"), "")]);
    cluster.assert_finds(Write::create(with_spec(second)("second")), rules);
}

#[test]
fn a_pool_with_its_own_base_inherits_nothing_to_hide() {
    let objects = scenes::named("kubelet-custom-pool-has-its-own-base").cluster;
    let own_base = FakeCluster::of(objects.into_iter().chain([pods("")]));
    own_base.assert_finds(Write::create(pids("infra")), "");
    cluster([pods("")]).assert_finds(Write::create(pids("infra")), OVERRIDDEN);
    cluster([pods("")]).assert_finds(Write::create(pids("master")), "");
}

#[test]
fn an_edit_is_blamed_only_for_what_it_newly_hides() {
    let set = |settings| json!({"spec": {"kubeletConfig": settings}});
    let hiding = numbered(pids("worker"), "1");
    let repeating = merged(hiding.clone(), set(json!({"maxPods": 500})));
    let around = |stored: &Value| cluster([pods(""), stored.clone()]);
    around(&hiding).assert_finds(Write::patch(hiding.clone(), set(json!({"podsPerCore": 4}))), "");
    around(&repeating).assert_finds(Write::put(repeating.clone(), hiding), OVERRIDDEN);
}

#[test]
fn a_hidden_config_may_gain_what_the_winner_has() {
    let around = cluster([pods(""), numbered(pids("worker"), "1")]);
    let limit =
        |pids| Write::patch(pods(""), json!({"spec": {"kubeletConfig": {"podPidsLimit": pids}}}));
    around.assert_finds(limit(8192), "");
    around.assert_finds(limit(9000), OVERRIDDEN);
}

#[test]
fn a_hidden_config_still_sets_its_own_files_and_its_other_pools() {
    let later = numbered(pids("worker"), "1");
    let log_level = Write::patch(pods(""), json!({"spec": {"logLevel": 4}}));
    cluster([pods(""), later.clone()]).assert_finds(log_level, "");

    let mut built_in = pods("");
    built_in["spec"]["machineConfigPoolSelector"] =
        json!({"matchLabels": {"machineconfiguration.openshift.io/mco-built-in": ""}});
    let edit = Write::patch(built_in.clone(), json!({"spec": {"kubeletConfig": {"maxPods": 9}}}));
    cluster([built_in, later]).assert_finds(edit, "");
}

#[test]
fn an_old_fatal_value_may_not_spread_to_another_pool() {
    let stored = kubelet_config("test", "infra", json!({"maxPods": -1}));
    let selecting = |selector| {
        let mut sent = stored.clone();
        sent["spec"]["machineConfigPoolSelector"] = selector;
        Write::put(stored.clone(), sent)
    };
    cluster([]).assert_finds(selecting(pool_selector("master")), "kubelet-config-fatal");
    cluster([]).assert_finds(selecting(pool_selector("nobody")), "~config-unselected");
}

#[rstest]
#[case(kubelet_config, "kubelet-config-invalid")]
#[case(runtime_config, "runtime-config-invalid")]
fn an_eleventh_name_is_refused(#[case] source: fn(&str, &str, Value) -> Value, #[case] rule: &str) {
    let last = |suffix| numbered(source("last", "worker", json!({})), suffix);
    let create = |pool| Write::create(source("new", pool, json!({})));
    cluster([last("9")]).assert_finds(create("worker"), rule);
    cluster([last("8")]).assert_finds(create("worker"), "");
    cluster([last("9")]).assert_finds(create("master"), "");
    let just_deleted = FakeCluster { cache: Some(cluster([last("9")]).objects), ..cluster([]) };
    just_deleted.assert_finds(create("worker"), "");
}

#[test]
fn a_pool_counts_before_the_cache_shows_it() {
    let write = || Write::create(runtime_config("test", "infra", json!({"logLevel": "info"})));
    let mut stale = cluster([]).objects;
    stale.retain(|object| object["metadata"]["name"] != "infra");
    FakeCluster::of(stale.clone()).assert_finds(write(), "~config-unselected");
    FakeCluster { cache: Some(stale), ..cluster([]) }.assert_finds(write(), "");
}

#[rstest]
#[case("KubeletConfig")]
#[case("MachineConfigPool")]
fn what_cannot_be_seen_hides_nothing_and_excuses_nothing(#[case] kind: &'static str) {
    let blind = FakeCluster { outage: Some((kind, Outage::NotCollected)), ..cluster([pods("9")]) };
    blind.assert_finds(Write::create(pids("worker")), "");
    let fatal = kubelet_config("test", "worker", json!({"maxPods": -1}));
    blind.assert_finds(Write::create(fatal), "kubelet-config-fatal");
}

#[test]
fn a_write_that_leaves_the_spec_alone_makes_no_lookup() {
    let cluster = cluster([pods("")]);
    cluster.assert_finds(Write::patch(pods(""), json!({"metadata": {"finalizers": ["a"]}})), "");
    cluster.assert_finds(Write::delete(pods("")), "");
    assert_eq!(cluster.calls.take(), [""; 0]);
}
