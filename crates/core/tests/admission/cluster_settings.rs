//! The FeatureGate, and the configs inside a PerformanceProfile.

use rstest::rstest;
use serde_json::{Value, json};
use statusguard_testkit::{Write, merged};

use crate::assert_finds;

const IRREVERSIBLE: &str = "change-irreversible";

pub fn gate(set: &str, approval: Option<&str>) -> Value {
    json!({
        "apiVersion": "config.openshift.io/v1",
        "kind": "FeatureGate",
        "metadata": {"name": "cluster", "annotations": {"statusguard/approved": approval}},
        "spec": {"featureSet": set},
    })
}

#[rstest]
#[case::turned_on(gate("", None), gate("TechPreviewNoUpgrade", None), IRREVERSIBLE)]
#[case::custom(gate("OKD", None), gate("CustomNoUpgrade", None), IRREVERSIBLE)]
#[case::an_old_approval(
    gate("", Some("A-1")),
    gate("DevPreviewNoUpgrade", Some("A-1")),
    IRREVERSIBLE
)]
#[case::approved(gate("", None), gate("TechPreviewNoUpgrade", Some("A-1")), "")]
#[case::approved_anew(gate("", Some("A-1")), gate("TechPreviewNoUpgrade", Some("A-2")), "")]
#[case::already_on(gate("CustomNoUpgrade", Some("A-1")), gate("CustomNoUpgrade", None), "")]
#[case::one_that_allows_updates(gate("", None), gate("OKD", None), "")]
fn a_feature_set_that_ends_updates_needs_approval(
    #[case] stored: Value,
    #[case] sent: Value,
    #[case] rules: &str,
) {
    assert_finds(Write::put(stored, sent), rules);
}

#[test]
fn a_feature_set_is_no_finding_in_an_audit_or_on_a_gate_that_nothing_reads() {
    let on = gate("TechPreviewNoUpgrade", None);
    assert_finds(Write::create(on.clone()), IRREVERSIBLE);
    assert_finds(Write::audit(on.clone()), "");
    assert_finds(Write::create(merged(on, json!({"metadata": {"name": "spare"}}))), "");
}

fn profile(settings: &str) -> Value {
    json!({
        "apiVersion": "performance.openshift.io/v2",
        "kind": "PerformanceProfile",
        "metadata": {"name": "fast", "annotations": {"kubeletconfig.experimental": settings}},
        "spec": {"cpu": {"reserved": "0-1", "isolated": "2-7"}},
    })
}

#[rstest]
#[case(r#"{"imageGCHighThresholdPercent": 75}"#, "kubelet-config-fatal")]
#[case(r#"{"allowedUnsafeSysctls": ["vm.swappiness"]}"#, "kubelet-config-fatal")]
#[case(r#"{"maxPods": "500"}"#, "kubelet-config-invalid")]
#[case("maxPods: 500", "kubelet-config-invalid")]
#[case(r#"{"systemReserved": {"memory": "11Gi"}, "allowedUnsafeSysctls": ["net.*"]}"#, "")]
#[case(r#"{"cpuManagerPolicyOptions": {"full-pcpus-only": "false"}}"#, "")]
#[case(r#"{"memoryManagerPolicy": "Static", "topologyManagerPolicy": "replaced"}"#, "")]
fn a_profiles_settings_are_judged_with_what_its_operator_adds(
    #[case] settings: &str,
    #[case] rules: &str,
) {
    assert_finds(Write::create(profile(settings)), rules);
    assert_finds(Write::put(profile("{}"), profile(settings)), rules);
    assert_finds(
        Write::patch(profile(settings), json!({"spec": {"cpu": {"isolated": "2-5"}}})),
        "",
    );
}

#[test]
fn a_profiles_kernel_arguments_are_judged_once() {
    let arguments = |list: &[&str]| json!({"spec": {"additionalKernelArgs": list}});
    let off = merged(profile("{}"), arguments(&["ipv6.disable=1"]));
    assert_finds(Write::create(off.clone()), "~config-breaks-node");
    assert_finds(Write::patch(off, arguments(&["quiet", "ipv6.disable=1"])), "");
}
