use proptest::prelude::*;
use proptest::sample::Index;
use serde_json::json;
use statusguard_core::{Reads, review_payload};
use statusguard_testkit::arbitrary::{self, pointers, seeded};
use statusguard_testkit::scenes;

use crate::cluster::FakeCluster;
use crate::{assert_within_limits, outcome};

#[test]
fn every_scene_gets_its_exact_rule_sets() {
    let mut text = String::new();
    for scene in scenes::all() {
        let (case, cluster) = (scene.case, FakeCluster::of(scene.cluster));
        let verdict = review_payload(case.payload().to_string().as_bytes(), Some(&cluster));
        assert_eq!(outcome(&verdict), case.expected, "{}: {verdict:#?}", case.name);
        assert_within_limits(&verdict);
        for finding in verdict.findings {
            text +=
                &format!("{} ({} at {})\n  {finding}\n", case.name, finding.level, finding.path);
        }
    }
    insta::assert_snapshot!(text);
}

#[test]
fn without_the_setting_nothing_is_looked_up() {
    for scene in scenes::all() {
        let (mut payload, cluster) = (scene.case.payload(), FakeCluster::of(scene.cluster));
        payload["settings"]["lookups"].take();
        let payload = payload.to_string().into_bytes();
        let verdict = review_payload(&payload, Some(&cluster));
        assert_eq!(cluster.calls.take(), [""; 0], "{}", scene.case.name);
        assert_eq!(verdict, review_payload(&payload, None));
        assert!(verdict.findings.iter().all(|f| f.rule.info().reads == Reads::Request));
    }
}

#[test]
fn no_value_in_a_request_or_in_a_looked_up_object_breaks_a_review() {
    let scenes = scenes::all();
    proptest!(seeded(600), |(scene: Index, field: Index, value in arbitrary::json())| {
        let scene = scene.get(&scenes);
        let mut whole = json!([scene.case.payload(), scene.cluster]);
        let pointer = field.get(&pointers(&whole)).clone();
        *whole.pointer_mut(&pointer).unwrap() = value;
        let objects = whole[1].as_array().into_iter().flatten().cloned();
        let verdict = review_payload(whole[0].to_string().as_bytes(), Some(&FakeCluster::of(objects)));
        assert_within_limits(&verdict);
    });
}
