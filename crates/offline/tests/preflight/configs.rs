//! The stored configs and their sources, now and under the target.

use rstest::rstest;
use serde_json::{Value, json};
use statusguard_testkit::configs::{config, ignition};
use statusguard_testkit::merged;

use crate::{pool, preflight, rules, version_at, with_spec};

fn plain(name: &str) -> Value {
    config(name, "worker", ignition(json!({})))
}

fn decimal_mode(role: &str) -> Value {
    let file = json!({"path": "/etc/a", "mode": 644, "contents": {"source": "data:,on"}});
    config(
        "60-a",
        role,
        json!({"config": {"ignition": {"version": "3.2.0"}, "storage": {"files": [file]}}}),
    )
}

fn stamped(config: Value) -> Value {
    let annotations =
        json!({"machineconfiguration.openshift.io/generated-by-controller-version": "aaaa"});
    merged(config, json!({"metadata": {"annotations": annotations}}))
}

fn rendered(config: Value) -> Value {
    merged(config, json!({"metadata": {"name": "rendered-worker-0", "labels": null}}))
}

fn pinned(config: Value) -> Value {
    with_spec(config, json!({"osImageURL": format!("registry.example/os@sha256:{:064x}", 1)}))
}

fn with_extension(name: &str) -> Value {
    with_spec(plain("60-a"), json!({"extensions": [name]}))
}

#[rstest]
#[case::decimal_mode_stays(decimal_mode("worker"), "4.21.1", "4.22.1", "~config-mode-masked")]
#[case::decimal_mode_is_refused(
    decimal_mode("worker"),
    "4.22.1",
    "4.23.1",
    "update-breaks-config ~config-mode-masked"
)]
#[case::and_in_5_0(
    decimal_mode("worker"),
    "4.22.1",
    "5.0.1",
    "update-breaks-config ~config-mode-masked"
)]
#[case::no_pool_selects_it(
    decimal_mode("unused"),
    "4.22.1",
    "4.23.1",
    "~config-mode-masked ~update-breaks-config"
)]
#[case::extension_goes(with_extension("wasm"), "4.21.1", "4.22.1", "update-breaks-config")]
#[case::extension_stays(with_extension("usbguard"), "4.21.1", "4.22.1", "")]
#[case::refused_already(with_spec(plain("60-a"), json!({"kernelType": "rt"})), "4.21.1", "4.22.1", "config-invalid")]
#[case::a_copy(stamped(plain("99-own-kubelet")), "4.18.5", "4.18.9", "update-breaks-config")]
#[case::the_operators_own(pinned(stamped(plain("00-worker"))), "4.18.5", "4.19.2", "")]
#[case::generated_with_no_owner(
    stamped(plain("97-worker-generated-kubelet")),
    "4.18.5",
    "4.19.2",
    ""
)]
#[case::rendered(pinned(stamped(plain("rendered-worker-0"))), "4.18.5", "4.19.2", "")]
#[case::rendered_from_a_decimal_mode(rendered(decimal_mode("worker")), "4.22.1", "4.23.1", "")]
#[case::pinned_image(pinned(plain("60-os")), "4.18.5", "4.19.2", "~config-pins-image")]
fn a_config(#[case] config: Value, #[case] from: &str, #[case] to: &str, #[case] expected: &str) {
    assert_eq!(rules(&preflight(&[version_at(from, &[to]), config], Some(to))), expected);
}

#[test]
fn a_target_outside_the_table_is_not_judged() {
    let found = preflight(&[version_at("5.8.0", &["5.9.0"])], Some("5.9.0"));
    assert!(found.unjudged.iter().any(|gap| gap.subject.contains("5.9.0")), "{:?}", found.unjudged);
}

#[rstest]
#[case::still_selected(&["large"], "")]
#[case::left_behind(&["gone"], "update-breaks-config")]
#[case::swept_by_another_source(&["gone", "large"], "~update-breaks-config")]
fn a_generated_config_needs_its_source(#[case] selected: &[&str], #[case] expected: &str) {
    let sources = selected.iter().enumerate().map(|(number, size)| {
        let spec = json!({"machineConfigPoolSelector": {"matchLabels": {"size": size}}, "kubeletConfig": {"maxPods": 400}});
        json!({"apiVersion": "machineconfiguration.openshift.io/v1", "kind": "KubeletConfig", "metadata": {"name": format!("pods-{number}")}, "spec": spec})
    });
    let owned =
        json!({"metadata": {"ownerReferences": [{"kind": "KubeletConfig", "name": "pods-0"}]}});
    let generated = merged(stamped(plain("99-worker-generated-kubelet")), owned);
    let large = merged(pool("worker"), json!({"metadata": {"labels": {"size": "large"}}}));
    assert_eq!(
        rules(&preflight(&Vec::from_iter(sources.chain([generated, large])), None)),
        expected
    );
}

#[rstest]
#[case("Success", "")]
#[case("Failure", "update-breaks-config")]
fn a_source_that_the_operator_has_refused_holds_its_pool(
    #[case] said: &str,
    #[case] expected: &str,
) {
    let selector =
        json!({"matchLabels": {"pools.operator.machineconfiguration.openshift.io/worker": ""}});
    let source = json!({
        "apiVersion": "machineconfiguration.openshift.io/v1",
        "kind": "KubeletConfig",
        "metadata": {"name": "pods", "generation": 2},
        "spec": {"machineConfigPoolSelector": selector, "kubeletConfig": {"maxPods": 400}},
        "status": {"observedGeneration": 2, "conditions": [{"type": said, "status": "True"}]},
    });
    assert_eq!(rules(&preflight(&[source], None)), expected);
}
