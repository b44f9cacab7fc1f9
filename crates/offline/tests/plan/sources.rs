//! Plans of the kinds that generate configs.

use std::collections::BTreeMap;

use rstest::rstest;
use serde_json::{Value, json};
use statusguard_offline::{Disruption, Plan, Update};
use statusguard_testkit::registries::{
    closed_entry, digest_set, entry, image_config, legacy_set, tag_set,
};
use statusguard_testkit::scenes::{self, Scene};
use statusguard_testkit::sources::{kubelet_config, runtime_config};

use crate::cluster::{Cluster, change_to};
use crate::{between, reboots, remarks, unjudged, warnings};

fn plan_of(Scene { case, cluster, .. }: &Scene, update: Update) -> Plan {
    let (request, cluster) = (&case.review["request"], Cluster(cluster.clone()));
    match request["operation"].as_str() {
        Some("DELETE") => cluster.plan(update, &[], &[request["oldObject"].clone()]),
        _ => cluster.plan(update, &[request["object"].clone()], &[]),
    }
}

#[rstest]
fn each_scene_ends_as_it_did(#[values(Update::Merge, Update::Replace)] update: Update) {
    for scene in scenes::of_sources() {
        let (name, plan) = (&scene.case.name, plan_of(&scene, update));
        assert_eq!((&*plan.errors, &*plan.unjudged), (&[][..], &[][..]), "{name}");
        let changes = plan.pools.iter().map(|pool| (&pool.name, pool.change.as_ref().unwrap()));
        let moved = changes.filter(|(_, change)| change.retargeted != Some(false));
        let planned =
            BTreeMap::from_iter(moved.map(|(pool, it)| (pool, json!([it.disruption, it.drains]))));
        let pools = scene.outcome["retargeted"].as_object().unwrap();
        let measured =
            pools.iter().map(|(pool, it)| (pool, json!([it["disruption"], it["drains"]])));
        assert_eq!(planned, BTreeMap::from_iter(measured), "{name}");

        let is_fatal = pools.values().any(|pool| pool["kubeletStarts"] == false);
        assert_eq!(remarks(&plan).contains("[kubelet-config-fatal]"), is_fatal, "{name}");
    }
}

#[rstest]
#[case("kubelet-cannot-start", "[kubelet-config-fatal]")]
#[case("kubelet-hidden-one-edited", "[kubelet-config-overridden]")]
#[case("kubelet-refused", "[kubelet-config-invalid]")]
#[case("kubelet-selects-by-role", "[config-unselected]")]
#[case("kubelet-for-a-pool-named-unlike-its-role", "[config-unselected]")]
#[case("kubelet-second-for-a-pool", "[kubelet-config-overridden]")]
#[case("runtime-refused", "[runtime-config-invalid]")]
#[case("mirror-added-while-frozen", "No registry setting reaches a node until this is mended")]
fn it_says_what_would_go_wrong(#[case] scene: &str, #[case] warning: &str) {
    let said = remarks(&plan_of(&scenes::named(scene), Update::Merge));
    assert!(said.contains(warning), "{said}");
}

fn pods(name: &str, count: usize) -> Value {
    kubelet_config(name, "worker", json!({"maxPods": count}))
}

#[rstest]
#[case::added(vec![], vec![pods("a", 300)], Some(true))]
#[case::edited(vec![pods("a", 300)], vec![pods("a", 400)], Some(true))]
#[case::removed(vec![pods("a", 300)], vec![], Some(true))]
#[case::renamed(vec![pods("a", 300)], vec![pods("b", 300)], Some(false))]
#[case::one_of_two_edited(vec![pods("a", 300), pods("b", 500)], vec![pods("a", 400), pods("b", 500)], Some(true))]
#[case::respelt(vec![pods("a", 300)], vec![kubelet_config("a", "worker", json!({"MaxPods": 300}))], Some(false))]
#[case::refused(vec![], vec![kubelet_config("a", "worker", json!({"maxPods": "many"}))], Some(false))]
#[case::a_refused_one_removed(vec![kubelet_config("a", "worker", json!({"maxPods": "many"}))], vec![], None)]
#[case::a_key_that_may_be_new(vec![pods("a", 300)], vec![kubelet_config("a", "worker", json!({"maxPods": 300, "warp": 9}))], None)]
#[case::for_a_pool_that_git_lacks(vec![], vec![kubelet_config("a", "gpu", json!({"maxPods": 300}))], Some(true))]
#[case::the_runtime(vec![], vec![runtime_config("a", "master", json!({"logLevel": "debug"}))], Some(true))]
#[case::searching(vec![image_config(json!({}))], vec![image_config(json!({"containerRuntimeSearchRegistries": ["a.example"]}))], Some(true))]
fn from_git_alone(#[case] old: Vec<Value>, #[case] new: Vec<Value>, #[case] answer: Option<bool>) {
    let plan = between(&old, &new).plan(None, &[]);
    assert_eq!(reboots(&plan), answer, "{} {}", warnings(&plan), unjudged(&plan));
}

#[rstest]
#[case::unseen(None, None)]
#[case::none(Some("Default"), Some(false))]
#[case::set(Some("LowUpdateSlowReaction"), Some(true))]
fn a_custom_pool_that_repeats_the_workers_settings_loses_their_latency_profile(
    #[case] profile: Option<&str>,
    #[case] answer: Option<bool>,
) {
    let node = profile.map(|profile| {
        let (metadata, spec) = (json!({"name": "cluster"}), json!({"workerLatencyProfile": profile}));
        json!({"apiVersion": "config.openshift.io/v1", "kind": "Node", "metadata": metadata, "spec": spec})
    });
    let old = Vec::from_iter(node.into_iter().chain([pods("a", 300)]));
    let new = [&old[..], &[kubelet_config("b", "gpu", json!({"maxPods": 300}))]].concat();
    let plan = between(&old, &new).plan(None, &[]);
    assert_eq!(reboots(&plan), answer, "{} {}", warnings(&plan), unjudged(&plan));
}

fn mirrors(locations: &[&str]) -> Value {
    digest_set("apps", [entry("apps.example", locations)])
}

#[rstest]
#[case::added(mirrors(&["a.example"]), mirrors(&["a.example", "b.example"]), false)]
#[case::reordered(mirrors(&["a.example", "b.example"]), mirrors(&["b.example", "a.example"]), false)]
#[case::removed(mirrors(&["a.example", "b.example"]), mirrors(&["a.example"]), true)]
#[case::closed(mirrors(&["a.example"]), digest_set("apps", [closed_entry("apps.example", &["a.example"])]), true)]
#[case::by_tag(tag_set("apps", json!([])), tag_set("apps", [entry("apps.example", &["a.example"])]), true)]
#[case::allowed(image_config(json!({})), image_config(json!({"allowedRegistries": ["quay.io"]})), false)]
#[case::blocked(image_config(json!({})), image_config(json!({"blockedRegistries": ["a.example"]})), true)]
fn registries_reload_and_may_drain(#[case] old: Value, #[case] new: Value, #[case] drains: bool) {
    let plan = between(&[old], &[new]).plan(None, &[]);
    for change in ["master", "worker"].map(|pool| change_to(&plan, pool)) {
        assert_eq!((change.disruption, change.drains), (Some(Disruption::Reload), Some(drains)));
    }
    assert_eq!(reboots(&plan), Some(false));
}

#[test]
fn a_migration_from_the_older_kind_moves_nothing() {
    let old = legacy_set("apps", [entry("apps.example", &["a.example"])]);
    assert_eq!(between(&[old], &[mirrors(&["a.example"])]).plan(None, &[]).pools, []);
}

#[test]
fn a_thaw_may_release_anything_that_was_held_back() {
    let frozen = digest_set("apps", [closed_entry("apps.example", &["apps.example"])]);
    let plan = between(&[frozen], &[mirrors(&["a.example"])]).plan(None, &[]);
    assert_eq!(reboots(&plan), None);
    assert!(unjudged(&plan).contains("were frozen"));
}
