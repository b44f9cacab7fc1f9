//! Who is a controller, who may be one, and who is not.

use rstest::rstest;
use serde_json::{Value, json};
use statusguard_core::Kind;
use statusguard_testkit::fixtures::{GITOPS, of_kind, operator};
use statusguard_testkit::{Write, merged, scenes};

use crate::cluster::FakeCluster;
use crate::{assert_finds, verdict};

const KNOWN: &str = "";
const POSSIBLE: &str = "~status-writer";
const STRANGER: &str = "status-writer";

fn account(namespace_and_name: &str) -> String {
    format!("system:serviceaccount:{namespace_and_name}")
}

fn report(object: Value) -> Write {
    Write::patch(object, json!({"status": {"observedGeneration": 9}})).on_status()
}

fn named(kind: Kind, spec: Value) -> Value {
    json!({
        "apiVersion": format!("{}/{}", kind.group(), kind.row().version),
        "kind": kind.name(),
        "metadata": {"name": "cluster"},
        "spec": spec,
    })
}

#[rstest]
#[case("MachineConfigPool", "openshift-machine-config-operator:machine-config-controller", KNOWN)]
#[case("MachineConfigPool", "openshift-machine-config-operator:renamed", POSSIBLE)]
#[case(
    "MachineConfigPool",
    "openshift-machine-config-operator-x:machine-config-controller",
    STRANGER
)]
#[case("MachineConfigPool", "openshift-cluster-version:default", STRANGER)]
#[case("ClusterVersion", "openshift-cluster-version:cluster-version-operator", KNOWN)]
#[case("ClusterVersion", "openshift-cluster-version:renamed", POSSIBLE)]
#[case("ClusterVersion", "openshift-gitops:application-controller", STRANGER)]
#[case("ClusterOperator", "openshift-machine-config-operator:machine-config-operator", KNOWN)]
#[case("ClusterOperator", "openshift-cluster-api-operator:capi-operator", KNOWN)]
#[case("ClusterOperator", "openshift-moved-here:operator", POSSIBLE)]
#[case("ClusterOperator", "shop:pipeline", STRANGER)]
#[case("ClusterOperator", "kube-system:admin-user", STRANGER)]
#[case("VirtualMachine", "kubevirt:kubevirt-controller", KNOWN)]
#[case("VirtualMachine", "openshift-cnv:kubevirt-apiserver", KNOWN)]
#[case("VirtualMachine", "harvester-system:kubevirt-handler", KNOWN)]
#[case("VirtualMachine", "kubevirt:renamed", POSSIBLE)]
#[case("VirtualMachine", "my-virtualization:kubevirt-handler", POSSIBLE)]
#[case("VirtualMachine", "shop:kubevirt-ci", STRANGER)]
#[case("VirtualMachine", "shop:kubevirt-handler-2", STRANGER)]
#[case("VirtualMachine", "kubevirt-x:default", STRANGER)]
fn which_accounts_may_write_status(#[case] kind: &str, #[case] name: &str, #[case] rules: &str) {
    let write = report(of_kind(kind)).by(&account(name));
    assert_finds(write.clone(), rules);
    assert_finds(write.enforced(), rules);
}

#[rstest]
#[case("MachineConfigPool", "system:admin", STRANGER)]
#[case("ClusterVersion", "system:admin", KNOWN)]
#[case("ClusterVersion", "system:hosted-cluster-config", STRANGER)]
#[case("ClusterOperator", "system:hosted-cluster-config", KNOWN)]
#[case("ClusterOperator", "system:admin", KNOWN)]
#[case("ClusterOperator", "system:serviceaccount", STRANGER)]
#[case("VirtualMachine", "kubevirt-controller", STRANGER)]
#[case("VirtualMachine", "system:admin", STRANGER)]
fn which_users_may_write_status(#[case] kind: &str, #[case] user: &str, #[case] rules: &str) {
    assert_finds(report(of_kind(kind)).by(user).enforced(), rules);
}

#[test]
fn any_service_account_may_run_an_operator_that_is_not_openshifts() {
    let write = report(merged(operator(), json!({"metadata": {"name": "shop"}})));
    assert_finds(write.clone().by(&account("shop:pipeline")), POSSIBLE);
    assert_finds(write, STRANGER);
}

#[test]
fn the_warning_says_how_to_confirm_a_controller_and_that_ends_it() {
    let user = account("my-virtualization:kubevirt-handler");
    let write = Write::patch(of_kind("VirtualMachineInstance"), json!({"status": {"phase": "A"}}));
    let write = write.by(&user);
    assert!(verdict(&write).findings[0].remedy().contains("controllers setting"));
    assert_finds(write.under(json!({"controllers": [{"user": user}]})), "");
}

#[rstest]
#[case("kube-system:admin-user", "kubelet-config-fatal")]
#[case("openshift-gitops:application-controller", "kubelet-config-fatal")]
#[case(
    "openshift-cluster-node-tuning-operator:cluster-node-tuning-operator",
    "~kubelet-config-fatal"
)]
#[case("openshift-numaresources:operator", "~kubelet-config-fatal")]
fn who_may_write_a_fatal_kubelet_config(#[case] name: &str, #[case] rules: &str) {
    let spec = json!({
        "machineConfigPoolSelector": {"matchLabels": {"a": ""}},
        "kubeletConfig": {"evictionSoft": {"memory.available": "1Gi"}},
    });
    assert_finds(Write::create(named(Kind::KubeletConfig, spec)).by(&account(name)), rules);
}

#[rstest]
fn the_clusters_own_settings_get_no_finding_and_no_lookup_for_a_status(
    #[values(
        Kind::Proxy,
        Kind::APIServer,
        Kind::FeatureGate,
        Kind::NodeConfig,
        Kind::PerformanceProfile
    )]
    kind: Kind,
) {
    assert_eq!(Kind::find(kind.group(), kind.name()), Some(kind));
    let cluster = FakeCluster::of(scenes::cluster_on("4.18.5"));
    let object = merged(named(kind, json!({})), json!({"status": {"observedGeneration": 1}}));
    let label = json!({"metadata": {"labels": {"node-role.kubernetes.io/infra": ""}}});
    cluster.assert_finds(report(object.clone()).by(GITOPS), "");
    cluster.assert_finds(Write::audit(object.clone()), "");
    assert_finds(Write::patch(object, label), "");
    assert_eq!(cluster.calls.take(), [""; 0]);
}
