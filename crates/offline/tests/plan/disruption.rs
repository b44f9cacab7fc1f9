//! What a node goes through, by the node disruption policy.

use rstest::rstest;
use serde_json::{Value, json};
use statusguard_offline::Disruption::{self, None as Nothing, Reboot, Reload, Restart};
use statusguard_offline::PoolChange;
use statusguard_testkit::configs::{config, ignition};

use crate::cluster::{Cluster, change_to, files, patch, ssh_key};

const PULL_SECRET: &str = "/var/lib/kubelet/config.json";
const POLICY: &str = "/etc/containers/policy.json";
const USER_CA: &str = "/etc/pki/ca-trust/source/anchors/openshift-config-user-ca-bundle.crt";

fn unit(name: &str) -> Value {
    ignition(json!({"systemd": {"units": [{"name": name, "mask": true}]}}))
}

fn adding(cluster: Cluster, spec: Value) -> PoolChange {
    change_to(&cluster.apply(&[config("60-new", "worker", spec)]), "worker").clone()
}

fn configured(fields: Value) -> Cluster {
    let mut configuration = patch("MachineConfiguration", "cluster", fields);
    configuration["apiVersion"] = "operator.openshift.io/v1".into();
    Cluster::at_rest().with(configuration)
}

#[rstest]
#[case(ssh_key("k"), Nothing)]
#[case(files(&[PULL_SECRET]), Nothing)]
#[case(files(&["/etc/nmstate/openshift/a.yml"]), Nothing)]
#[case(files(&["/etc/containers/registries.conf"]), Reload)]
#[case(files(&["/etc/containers/registries.d/deep/a.yaml"]), Reload)]
#[case(files(&[USER_CA, POLICY]), Restart)]
#[case::no_folder_of_the_policy(files(&["/etc/containers/registries.conf.d/a.conf"]), Reboot)]
#[case(unit("chronyd.service"), Reboot)]
#[case(json!({"kernelArguments": ["nosmt"]}), Reboot)]
#[case(json!({"kernelType": "realtime"}), Reboot)]
#[case(json!({"extensions": ["usbguard"]}), Reboot)]
#[case(json!({"osImageURL": "os:mine"}), Reboot)]
fn by_default(#[case] spec: Value, #[case] disruption: Disruption) {
    let change = adding(Cluster::at_rest(), spec);
    assert_eq!((change.retargeted, change.disruption), (Some(true), Some(disruption)));
    assert_eq!((change.affected, change.rebooting), (3, if disruption == Reboot { 3 } else { 0 }));
}

#[test]
fn only_the_worst_edits_are_the_cause() {
    let change = adding(Cluster::at_rest(), files(&[PULL_SECRET, "/var/z", POLICY]));
    assert_eq!(change.because, ["file /var/z, from 60-new"]);
    let each = Vec::from_iter(change.edits.iter().map(|edit| edit.disruption));
    assert_eq!((each, change.actions.len()), (vec![Reboot, Reload, Nothing], 0));
}

#[rstest]
#[case::its_own_folder(files(&["/etc/app/a"]), Restart, &["drain", "restart app.service"])]
#[case::the_longest_path_wins(files(&["/etc/app/quiet/a"]), Nothing, &[])]
#[case::a_default_replaced(files(&[PULL_SECRET]), Reboot, &[])]
#[case::a_default_kept(files(&[POLICY]), Reload, &["reload crio.service"])]
#[case(unit("app.service"), Reload, &["reload systemd"])]
#[case(unit("other.service"), Reboot, &[])]
#[case(ssh_key("k"), Reload, &["reload sshd.service"])]
fn by_the_clusters_own_policy(
    #[case] spec: Value,
    #[case] disruption: Disruption,
    #[case] actions: &[&str],
) {
    let restart = json!({"type": "Restart", "restart": {"serviceName": "app.service"}});
    let policy = json!({
        "files": [
            {"path": "/etc/app/quiet", "actions": [{"type": "None"}]},
            {"path": "/etc/app/", "actions": [{"type": "Drain"}, restart]},
            {"path": PULL_SECRET, "actions": [{"type": "Reboot"}]},
        ],
        "units": [{"name": "app.service", "actions": [{"type": "DaemonReload"}]}],
        "sshkey": {"actions": [{"type": "Reload", "reload": {"serviceName": "sshd.service"}}]},
    });
    let change = adding(configured(json!({"spec": {"nodeDisruptionPolicy": policy}})), spec);
    assert_eq!((change.disruption, json!(change.actions)), (Some(disruption), json!(actions)));
}

#[rstest]
#[case::current(2, Reboot)]
#[case::stale(1, Reload)]
fn the_published_policy_has_the_releases_own_defaults(
    #[case] observed: u32,
    #[case] disruption: Disruption,
) {
    let policies = json!({"files": [{"path": PULL_SECRET, "actions": [{"type": "None"}]}]});
    let cluster = configured(json!({
        "metadata": {"generation": 2},
        "status": {"observedGeneration": observed, "nodeDisruptionPolicyStatus": {"clusterPolicies": policies}},
    }));
    assert_eq!(adding(cluster, files(&[POLICY])).disruption, Some(disruption));
}

#[test]
fn a_pool_built_as_an_image_is_not_said_to_be_spared() {
    let spec = json!({"spec": {"machineConfigPool": {"name": "worker"}}});
    let built = || Cluster::at_rest().with(patch("MachineOSConfig", "worker", spec.clone()));
    assert_eq!(adding(built(), ssh_key("k")).disruption, None);
    assert_eq!(adding(built(), files(&["/etc/a"])).disruption, Some(Reboot));
}

#[test]
fn a_disk_that_the_cluster_allows_renders() {
    let disk = || ignition(json!({"storage": {"disks": [{"device": "/dev/sdb"}]}}));
    let overrides = json!({"spec": {"irreconcilableValidationOverrides": {"storage": ["Disks"]}}});
    assert!(adding(Cluster::at_rest(), disk()).render_fails);
    assert_eq!(adding(configured(overrides), disk()).retargeted, Some(true));
}
