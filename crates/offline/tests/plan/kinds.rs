//! The table of kinds that reboot nodes by ways of their own.

use rstest::rstest;
use serde_json::{Value, json};

use crate::cluster::{Cluster, change_to};
use crate::{between, reboots, summary, unjudged};

/// `kind` is `GROUP/KIND`.
fn object(kind: &str, name: &str, spec: Value) -> Value {
    let (group, kind) = kind.split_once('/').unwrap();
    json!({"apiVersion": format!("{group}.openshift.io/v1"), "kind": kind, "metadata": {"name": name}, "spec": spec})
}

#[rstest]
#[case("config/ClusterVersion", "version", json!({"desiredUpdate": {"version": "4.18.9"}}), Some(true))]
#[case("config/ClusterVersion", "version", json!({"channel": "fast-4.18"}), Some(false))]
#[case("config/Proxy", "cluster", json!({"noProxy": ".example"}), Some(true))]
#[case("config/Proxy", "cluster", json!({"trustedCA": {"name": "ca"}}), Some(false))]
#[case("config/APIServer", "cluster", json!({"tlsSecurityProfile": {"type": "Modern", "modern": {}}}), Some(true))]
#[case("config/APIServer", "cluster", json!({"tlsSecurityProfile": {"type": "Intermediate", "intermediate": {}}}), Some(false))]
#[case("config/APIServer", "cluster", json!({"audit": {"profile": "AllRequestBodies"}}), Some(false))]
#[case("config/FeatureGate", "cluster", json!({"featureSet": "TechPreviewNoUpgrade"}), Some(true))]
#[case("config/Node", "cluster", json!({"cgroupMode": "v1"}), Some(true))]
#[case("config/Node", "cluster", json!({"workerLatencyProfile": "LowUpdateSlowReaction"}), Some(true))]
#[case("config/Proxy", "cluster", json!({"httpProxy": "${PROXY}"}), None)]
#[case("config/Ingress", "cluster", json!({"domain": "apps.example"}), Some(false))]
#[case("performance/PerformanceProfile", "a", json!({"cpu": {"isolated": "2-7"}, "nodeSelector": {"node-role.kubernetes.io/rt": ""}}), Some(true))]
#[case("sriovnetwork/SriovNetworkNodePolicy", "a", json!({"numVfs": 8}), None)]
#[case("kataconfiguration/KataConfig", "a", json!({"logLevel": "debug"}), None)]
#[case("tuned/Tuned", "a", json!({"recommend": [{"machineConfigLabels": {"a": "b"}}]}), None)]
#[case("tuned/Tuned", "a", json!({"recommend": [{"match": [{"label": "a"}]}]}), Some(false))]
#[case("compliance/ComplianceRemediation", "a", json!({"apply": true}), None)]
#[case("operator/Network", "cluster", json!({"defaultNetwork": {"ovnKubernetesConfig": {"mtu": 9000}}}), None)]
#[case("operator/Network", "cluster", json!({"defaultNetwork": {"ovnKubernetesConfig": {"ipsecConfig": {}}}}), None)]
#[case("operator/Network", "cluster", json!({"additionalNetworks": [{"name": "a"}]}), Some(false))]
#[case("machineconfiguration/MachineConfigPool", "worker", json!({"osImageStream": {"name": "rhel-10"}}), None)]
#[case("machineconfiguration/SomethingNew", "a", json!({"a": 1}), None)]
fn an_edit_of_the_spec(
    #[case] kind: &str,
    #[case] name: &str,
    #[case] spec: Value,
    #[case] answer: Option<bool>,
) {
    let (old, new) = ([object(kind, name, json!({}))], [object(kind, name, spec)]);
    let plan = between(&old, &new).plan(None, &[]);
    assert_eq!(reboots(&plan), answer, "{} {}", summary(&plan), unjudged(&plan));
    assert_eq!(
        reboots(&Cluster::at_rest().sync(&old, &new)).is_some(),
        answer.is_some() && !kind.ends_with("Profile")
    );
    assert_eq!(reboots(&between(&new, &new).plan(None, &[])), Some(false));
}

#[test]
fn an_object_whose_earlier_state_nothing_shows_cannot_be_told() {
    let proxy = [object("config/Proxy", "cluster", json!({"noProxy": ".example"}))];
    assert_eq!(reboots(&between(&[], &proxy).plan(None, &[])), None);
    assert_eq!(reboots(&Cluster::at_rest().apply(&proxy)), None);
    assert_eq!(reboots(&Cluster::at_rest().with(proxy[0].clone()).apply(&proxy)), Some(false));
}

#[test]
fn an_update_to_where_the_cluster_is_reboots_nothing() {
    let mut live = object("config/ClusterVersion", "version", json!({}));
    live["status"] = json!({"desired": {"version": "4.18.9"}});
    let cluster = Cluster::at_rest().with(live);
    let ask = |to| {
        cluster.apply(&[object(
            "config/ClusterVersion",
            "version",
            json!({"desiredUpdate": {"version": to}}),
        )])
    };
    assert_eq!(reboots(&ask("4.18.9")), Some(false));
    assert!(
        summary(&ask("4.18.10"))
            .starts_with("This change reboots every node, for the update to 4.18.10.")
    );
}

#[test]
fn a_performance_profile_reboots_the_pool_that_it_selects() {
    let profile = |cpus| {
        let spec = json!({"cpu": {"isolated": cpus}, "nodeSelector": {"node-role.kubernetes.io/infra": ""}});
        [object("performance/PerformanceProfile", "a", spec)]
    };
    let plan = Cluster::at_rest().sync(&profile("2-3"), &profile("2-7"));
    assert_eq!((change_to(&plan, "infra").rebooting, change_to(&plan, "worker").rebooting), (1, 0));
}
