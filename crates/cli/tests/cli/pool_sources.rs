//! KubeletConfigs and ContainerRuntimeConfigs in `check`: whole, as fragments, and embedded.

use rstest::rstest;
use serde_json::{Value, json};
use statusguard_testkit::cases::Outcome;
use statusguard_testkit::merged;
use statusguard_testkit::registries::{digest_set, entry};
use statusguard_testkit::sources::{self, kubelet_config};

use crate::repository::Repository;

const FATAL: &str = "kubelet-config-fatal";

/// It is fatal beside the default low threshold, and sound beside a lower one.
fn high_threshold() -> Value {
    kubelet_config("gc", "worker", json!({"imageGCHighThresholdPercent": 75}))
}

fn negative_pods() -> Value {
    kubelet_config("pods", "worker", json!({"maxPods": -1}))
}

fn nameless(object: Value) -> Value {
    merged(object, json!({"metadata": null, "spec": {"machineConfigPoolSelector": null}}))
}

fn in_template(object: Value) -> Value {
    json!({"apiVersion": "template.openshift.io/v1", "kind": "Template", "objects": [object]})
}

fn in_policy(compliance: &str, object: Value) -> Value {
    json!({
        "apiVersion": "policy.open-cluster-management.io/v1",
        "kind": "ConfigurationPolicy",
        "spec": {
            "remediationAction": "enforce",
            "object-templates": [{"complianceType": compliance, "objectDefinition": object}],
        },
    })
}

fn with_high_threshold(settings: Value) -> Value {
    merged(high_threshold(), json!({"spec": {"kubeletConfig": settings}}))
}

#[test]
fn each_recorded_source_is_denied_by_the_rule_for_what_became_of_it() {
    let recorded = sources::recorded();
    let named =
        recorded.iter().map(|it| merged(it.object.clone(), json!({"metadata": {"name": it.case}})));
    let list = json!({"apiVersion": "v1", "kind": "List", "items": Value::from_iter(named)});
    let report = Repository::with(&[("all.json", &list.to_string())])
        .run("check all.json --format json")
        .json();
    let objects = report["objects"].as_array().unwrap();
    assert_eq!(objects.len(), recorded.len());
    for (object, recorded) in objects.iter().zip(&recorded) {
        let expected = Outcome::listed(recorded.rule_on_every_release()).deny;
        assert_eq!(Outcome::of_verdict(object).deny, expected, "{}", recorded.case);
    }
}

#[rstest]
#[case::whole(high_threshold(), FATAL)]
#[case::nameless(nameless(high_threshold()), "")]
#[case::nameless_and_wrong_by_itself(nameless(negative_pods()), FATAL)]
#[case::template(in_template(high_threshold()), FATAL)]
#[case::partner_filled_in(in_template(with_high_threshold(json!({"imageGCLowThresholdPercent": "${{LOW}}"}))), "")]
#[case::amount_filled_in(in_template(kubelet_config("a", "worker", json!({"systemReserved": {"memory": "${GB}Gi"}}))), "")]
#[case::musthave(in_policy("musthave", high_threshold()), "")]
#[case::musthave_and_wrong_by_itself(in_policy("musthave", negative_pods()), FATAL)]
#[case::mustonlyhave(in_policy("mustonlyhave", high_threshold()), FATAL)]
fn a_default_counts_only_against_a_whole_object(#[case] manifest: Value, #[case] rules: &str) {
    let repository = Repository::with(&[("a.json", &manifest.to_string())]);
    assert_eq!(repository.check("a.json"), (i32::from(!rules.is_empty()), rules.to_owned()));
}

#[test]
fn a_patch_may_replace_a_map() {
    let thresholds = json!({"evictionHard": {"$patch": "replace", "memory.available": "1Gi"}});
    let repository = Repository::with(&[
        ("kustomization.yaml", "patches: [{path: a.json}]"),
        ("a.json", &kubelet_config("a", "worker", thresholds).to_string()),
    ]);
    assert_eq!(repository.check("."), (0, String::new()));
}

#[test]
fn a_directive_makes_a_patch_even_with_no_kustomization_in_sight() {
    let labels = json!({"matchLabels": {"$patch": "replace"}});
    let patch = merged(high_threshold(), json!({"spec": {"machineConfigPoolSelector": labels}}));
    let repository = Repository::with(&[("patch.json", &patch.to_string())]);
    assert_eq!(repository.check("patch.json"), (0, String::new()));
}

#[test]
fn a_blank_to_fill_in_is_left_unchecked() {
    let set = digest_set("apps", [entry("quay.io/apps", &["<mirror.example:8443>/apps"])]);
    let ran = Repository::with(&[("set.json", &set.to_string())]).run("check . --format json");
    assert_eq!((ran.code, ran.json()["unchecked"].as_array().unwrap().len()), (0, 1));
}
