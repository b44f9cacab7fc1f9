//! The table of kinds that reboot nodes by ways of their own.

use rstest::rstest;
use serde_json::{Value, json};
use statusguard_offline::Plan;
use statusguard_testkit::merged;

use crate::cluster::{Cluster, change_to};
use crate::{between, dump, reboots, summary, unjudged};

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

/// From `GROUP/KIND/NAME` and the rest of the object as YAML.
fn written(id: &str, rest: &str) -> Value {
    let [group, kind, name] = Vec::from_iter(id.split('/'))[..] else { panic!("{id}") };
    let version = format!("{group}/v1");
    let head = json!({"apiVersion": version.trim_start_matches('/'), "kind": kind, "metadata": {"name": name}});
    merged(head, yaml_serde::from_str(&format!("{{{rest}}}")).unwrap())
}

/// The plan from Git of one object, which is absent where its text is `-`.
fn from_git(id: &str, [old, new]: [&str; 2], beside: &[Value], release: &str) -> Plan {
    let [old, new] = [old, new].map(|rest| {
        Vec::from_iter(
            (rest != "-").then(|| written(id, rest)).into_iter().chain(beside.iter().cloned()),
        )
    });
    between(&old, &new).on(release.parse().ok()).plan(None, &[])
}

const REBOOTS: Option<bool> = Some(true);
const QUIET: Option<bool> = Some(false);
const OPEN: Option<bool> = None;

const VERSION: &str = "config.openshift.io/ClusterVersion/version";
const PROXY: &str = "config.openshift.io/Proxy/cluster";
const SERVER: &str = "config.openshift.io/APIServer/cluster";
const GATES: &str = "config.openshift.io/FeatureGate/cluster";
const NODE: &str = "config.openshift.io/Node/cluster";
const NETWORK: &str = "config.openshift.io/Network/cluster";
const PROFILE: &str = "performance.openshift.io/PerformanceProfile/a";
const TUNED: &str = "tuned.openshift.io/Tuned/a";
const SUITE: &str = "compliance.openshift.io/ComplianceSuite/a";
const BINDING: &str = "compliance.openshift.io/ScanSettingBinding/a";
const MACHINES: &str = "machine.openshift.io/MachineSet/a";
const MASTERS: &str = "machine.openshift.io/ControlPlaneMachineSet/cluster";
const HOST: &str = "metal3.io/BareMetalHost/a";
const MAINTENANCE: &str = "nodemaintenance.medik8s.io/NodeMaintenance/a";
const CURATOR: &str = "cluster.open-cluster-management.io/ClusterCurator/a";
const HOSTED: &str = "hypershift.openshift.io/HostedCluster/a";
const ACKS: &str = "/ConfigMap/admin-acks";

#[rstest]
#[case(PROXY, "spec: {noProxy: 'a,b'}", "spec: {noProxy: 'b,a,a,localhost'}", QUIET)]
#[case(PROXY, "spec: {noProxy: 'a,b'}", "spec: {noProxy: 'a,c'}", REBOOTS)]
#[case(PROXY, "spec: {noProxy: a}, status: {noProxy: 'a,b'}", "spec: {noProxy: 'a,b'}", QUIET)]
#[case(PROXY, "spec: {noProxy: a}, status: {noProxy: 'a,b'}", "spec: {noProxy: b}", REBOOTS)]
#[case(
    SERVER,
    "spec: {tlsSecurityProfile: {type: Old}}",
    "spec: {tlsSecurityProfile: {type: Old, custom: {ciphers: [a]}}}",
    QUIET
)]
#[case(
    GATES,
    "spec: {featureSet: CustomNoUpgrade, customNoUpgrade: {enabled: [A, B]}}",
    "spec: {featureSet: CustomNoUpgrade, customNoUpgrade: {enabled: [B, A]}}",
    QUIET
)]
#[case(
    GATES,
    "spec: {featureSet: CustomNoUpgrade, customNoUpgrade: {enabled: [A]}}",
    "spec: {featureSet: CustomNoUpgrade, customNoUpgrade: {enabled: [B, A]}}",
    REBOOTS
)]
#[case(NODE, "spec: {cgroupMode: v2}", "spec: {}", QUIET)]
#[case(NODE, "spec: {cgroupMode: v1}", "spec: {}", REBOOTS)]
#[case(NODE, "spec: {}", "spec: {workerLatencyProfile: Default}", QUIET)]
#[case(NETWORK, "spec: {serviceNetwork: [a]}", "spec: {serviceNetwork: [a, b]}", REBOOTS)]
#[case(NETWORK, "spec: {}", "spec: {serviceNetwork: [a]}", OPEN)]
#[case(NETWORK, "spec: {clusterNetwork: [{cidr: a}]}", "spec: {clusterNetwork: [{cidr: b}]}", OPEN)]
#[case(
    NETWORK,
    "spec: {clusterNetwork: [{cidr: a}]}",
    "spec: {clusterNetwork: [{cidr: a, hostPrefix: 23}]}",
    QUIET
)]
#[case(
    VERSION,
    "spec: {desiredUpdate: {version: 4.19.2}}",
    "spec: {desiredUpdate: {version: 4.19.2, force: true}}",
    OPEN
)]
#[case(
    VERSION,
    "spec: {channel: stable-4.18, desiredUpdate: {version: 4.19.2}}",
    "spec: {channel: stable-4.19, desiredUpdate: {version: 4.19.2}}",
    OPEN
)]
#[case(
    VERSION,
    "spec: {channel: stable-4.18, desiredUpdate: {version: 4.18.2}}",
    "spec: {channel: stable-4.19, desiredUpdate: {version: 4.18.2}}",
    QUIET
)]
#[case(VERSION, "-", "spec: {channel: stable-4.19}", QUIET)]
#[case(ACKS, "-", "data: {ack: 'true'}", OPEN)]
#[case(ACKS, "data: {ack: 'true'}", "-", QUIET)]
#[case(
    TUNED,
    r#"spec: {profile: [{name: a, data: "[bootloader]\ncmdline=a"}]}"#,
    r#"spec: {profile: [{name: a, data: "[bootloader]\ncmdline=b"}]}"#,
    OPEN
)]
#[case(
    TUNED,
    r#"spec: {profile: [{name: a, data: "[variables]\ncpus=1"}]}"#,
    r#"spec: {profile: [{name: a, data: "[variables]\ncpus=2"}]}"#,
    OPEN
)]
#[case(TUNED, "-", r#"spec: {profile: [{name: a, data: "[main]\ninclude=b\n[sysctl]\nc=1"}], recommend: [{profile: a}]}"#, QUIET)]
#[case(
    TUNED,
    r#"spec: {profile: [{data: "[main]\ninclude=${f:a}\n[sysctl]\nc=1"}], recommend: [{machineConfigLabels: {a: b}}]}"#,
    r#"spec: {profile: [{data: "[main]\ninclude=${f:a}\n[sysctl]\nc=2"}], recommend: [{machineConfigLabels: {a: b}}]}"#,
    QUIET
)]
#[case(SUITE, "", "metadata: {annotations: {compliance.openshift.io/remove-outdated: ''}}", OPEN)]
#[case(
    SUITE,
    "metadata: {annotations: {compliance.openshift.io/apply-remediations: ''}}",
    "",
    QUIET
)]
#[case(BINDING, "-", "profiles: [{name: a}], settingsRef: {name: default}", QUIET)]
#[case(BINDING, "-", "profiles: [{name: a}], settingsRef: {name: default-auto-apply}", OPEN)]
#[case(BINDING, "-", "profiles: [{name: a}], settingsRef: {name: unseen}", OPEN)]
#[case(MACHINES, "spec: {replicas: 3}", "spec: {replicas: 2}", OPEN)]
#[case(MACHINES, "spec: {replicas: 3}", "spec: {replicas: 4, template: {a: b}}", QUIET)]
#[case(MACHINES, "spec: {replicas: 3}", "spec: {replicas: '2'}", OPEN)]
#[case(MACHINES, "spec: {replicas: 3}", "-", OPEN)]
#[case(MACHINES, "spec: {replicas: 0}", "-", QUIET)]
#[case(MACHINES, "-", "spec: {replicas: 3}", QUIET)]
#[case("machine.openshift.io/Machine/a", "", "-", OPEN)]
#[case(
    "cluster.x-k8s.io/MachineDeployment/a",
    "spec: {template: {spec: {version: a}}}",
    "spec: {template: {spec: {version: b}}}",
    OPEN
)]
#[case(
    MASTERS,
    "spec: {state: Active, template: {a: b}}",
    "spec: {state: Active, template: {a: c}}",
    OPEN
)]
#[case(
    MASTERS,
    "spec: {state: Active, template: {a: b}}",
    "spec: {state: Inactive, template: {a: c}}",
    QUIET
)]
#[case(HOST, "", "metadata: {annotations: {reboot.metal3.io/mine: ''}}", OPEN)]
#[case(HOST, "metadata: {annotations: {reboot.metal3.io: ''}}", "", QUIET)]
#[case(HOST, "spec: {online: true}", "spec: {online: false}", OPEN)]
#[case(HOST, "spec: {online: false}", "spec: {online: true}", QUIET)]
#[case(HOST, "-", "spec: {online: false}", QUIET)]
#[case(MAINTENANCE, "-", "spec: {nodeName: a}", OPEN)]
#[case(MAINTENANCE, "spec: {nodeName: a}", "-", QUIET)]
#[case("self-node-remediation.medik8s.io/SelfNodeRemediation/a", "-", "", OPEN)]
#[case(CURATOR, "-", "spec: {desiredCuration: upgrade, upgrade: {channel: a}}", QUIET)]
#[case(CURATOR, "spec: {desiredCuration: install}", "spec: {desiredCuration: destroy}", OPEN)]
#[case(
    "lca.openshift.io/ImageBasedUpgrade/upgrade",
    "spec: {stage: Idle}",
    "spec: {stage: Prep}",
    QUIET
)]
#[case(
    "lca.openshift.io/ImageBasedUpgrade/upgrade",
    "spec: {stage: Prep}",
    "spec: {stage: Upgrade}",
    OPEN
)]
#[case(HOSTED, "", "spec: {imageContentSources: [{source: a}]}", OPEN)]
#[case(HOSTED, "", "spec: {configuration: {oauth: {a: b}}}", QUIET)]
#[case("hypershift.openshift.io/NodePool/a", "spec: {replicas: 3}", "spec: {replicas: 2}", OPEN)]
#[case("hypershift.openshift.io/NodePool/a", "spec: {replicas: 2}", "spec: {replicas: 3}", QUIET)]
#[case(
    "/ConfigMap/a",
    "data: {tuning: '{apiVersion: tuned.openshift.io/v1, kind: Tuned}'}",
    "data: {tuning: '{apiVersion: tuned.openshift.io/v1, kind: Tuned, spec: {}}'}",
    OPEN
)]
#[case(
    "/ConfigMap/a",
    "data: {config: a, ca-bundle.crt: a}",
    "data: {config: b, ca-bundle.crt: b}",
    QUIET
)]
fn an_edit_in_git(
    #[case] id: &str,
    #[case] old: &str,
    #[case] new: &str,
    #[case] answer: Option<bool>,
) {
    let plan = from_git(id, [old, new], &[], "");
    assert_eq!(reboots(&plan), answer, "{} {}", summary(&plan), unjudged(&plan));
}

#[rstest]
#[case("", "performance.openshift.io/enable-rps: 'true'", "", REBOOTS)]
#[case("", "performance.openshift.io/enable-rps: 'false'", "", QUIET)]
#[case("", "performance.openshift.io/enable-physical-dev-rps: 'true'", "", QUIET)]
#[case("", "performance.openshift.io/exec-cpu-affinity: disable", "", OPEN)]
#[case(
    r#"kubeletconfig.experimental: '{"a":1}'"#,
    r#"kubeletconfig.experimental: '{ "a": 1 }'"#,
    "",
    QUIET
)]
#[case("", r#"kubeletconfig.experimental: '{"a":1}'"#, "", REBOOTS)]
#[case("", "performance.openshift.io/pause-reconcile: 'true'", "cpu: {isolated: '3'}", QUIET)]
#[case("performance.openshift.io/pause-reconcile: 'true'", "", "", OPEN)]
#[case("performance.openshift.io/pause-reconcile: 'true'", "", "cpu: {isolated: '3'}", REBOOTS)]
#[case("", "", "globallyDisableIrqLoadBalancing: true, workloadHints: {realTime: true}", QUIET)]
#[case("", "", "net: {userLevelNetworking: true}", OPEN)]
#[case("", "", "workloadHints: {realTime: false}", REBOOTS)]
fn an_edit_of_a_performance_profile(
    #[case] old_annotations: &str,
    #[case] new_annotations: &str,
    #[case] new_spec: &str,
    #[case] answer: Option<bool>,
) {
    let [old, new] = [(old_annotations, ""), (new_annotations, new_spec)].map(|(annotations, spec)| {
        format!("metadata: {{annotations: {{{annotations}}}}}, spec: {{nodeSelector: {{node-role.kubernetes.io/worker: ''}}, {spec}}}")
    });
    assert_eq!(reboots(&from_git(PROFILE, [&old, &new], &[], "4.18")), answer);
}

#[rstest]
#[case("4.15", "spec: {}", 3)]
#[case("4.15", "spec: {cgroupMode: v1}", 0)]
#[case("4.16", "spec: {}", 0)]
fn a_new_profile_brings_cgroup_v1_on_old_releases(
    #[case] release: &str,
    #[case] node: &str,
    #[case] workers: usize,
) {
    let profile = written(PROFILE, "spec: {nodeSelector: {node-role.kubernetes.io/infra: ''}}");
    let older = written("performance.openshift.io/PerformanceProfile/older", "");
    let cluster = Cluster::at_rest().with(written(NODE, node)).with(older);
    let plan = between(&[], &[profile]).on(release.parse().ok()).plan(Some(&dump(&cluster.0)), &[]);
    assert_eq!(
        (change_to(&plan, "worker").rebooting, change_to(&plan, "infra").rebooting),
        (workers, 1)
    );
}

#[rstest]
#[case("4.16", OPEN)]
#[case("4.17", REBOOTS)]
fn the_tls_profile_reaches_every_node_from_4_17(
    #[case] release: &str,
    #[case] answer: Option<bool>,
) {
    let edit = ["spec: {}", "spec: {tlsSecurityProfile: {type: Old}}"];
    assert_eq!(reboots(&from_git(SERVER, edit, &[], release)), answer);
}

const POD_NETWORK: [&str; 2] =
    ["spec: {clusterNetwork: [{cidr: a}]}", "spec: {clusterNetwork: [{cidr: b}]}"];
const OWN_SCAN: [&str; 2] = ["-", "profiles: [{name: a}], settingsRef: {name: own}"];
const SETTING: &str = "compliance.openshift.io/ScanSetting/own";

#[rstest]
#[case(NETWORK, POD_NETWORK, PROXY, "spec: {httpsProxy: 'http://a'}", REBOOTS)]
#[case(NETWORK, POD_NETWORK, PROXY, "spec: {trustedCA: {name: a}}", QUIET)]
#[case(BINDING, OWN_SCAN, SETTING, "autoApplyRemediations: true", OPEN)]
#[case(BINDING, OWN_SCAN, SETTING, "roles: [worker]", QUIET)]
#[case("compliance.openshift.io/TailoredProfile/a", ["", "spec: {enableRules: [{name: b}]}"], BINDING, "profiles: [{name: a}], settingsRef: {name: default-auto-apply}", OPEN)]
#[case("compliance.openshift.io/TailoredProfile/a", ["", "spec: {enableRules: [{name: b}]}"], BINDING, "profiles: [{name: a}]", QUIET)]
fn another_object_decides(
    #[case] id: &str,
    #[case] edit: [&str; 2],
    #[case] other: &str,
    #[case] rest: &str,
    #[case] answer: Option<bool>,
) {
    assert_eq!(reboots(&from_git(id, edit, &[written(other, rest)], "")), answer);
}

#[rstest]
#[case("/ConfigMap/user-ca-bundle", ["data: {ca-bundle.crt: a}", "data: {ca-bundle.crt: b}"], REBOOTS)]
#[case("/ConfigMap/user-ca-bundle", ["-", "metadata: {namespace: apps}, data: {ca-bundle.crt: b}"], QUIET)]
#[case("/ConfigMap/own", ["-", "data: {ca-bundle.crt: b}"], OPEN)]
#[case(PROXY, ["", "spec: {trustedCA: {name: own}}"], REBOOTS)]
#[case(PROXY, ["", "spec: {trustedCA: {name: user-ca-bundle}}"], QUIET)]
#[case("/Secret/pull-secret", ["data: {.dockerconfigjson: a}", "data: {.dockerconfigjson: b}"], REBOOTS)]
fn the_disruption_policy_decides_for_certificates_and_the_pull_secret(
    #[case] id: &str,
    #[case] edit: [&str; 2],
    #[case] answer: Option<bool>,
) {
    let files = "[{path: /etc/pki/ca-trust/source/anchors/openshift-config-user-ca-bundle.crt, actions: [{type: Reboot}]},
        {path: /var/lib/kubelet/config.json, actions: [{type: Reboot}]}]";
    let policy = format!("spec: {{nodeDisruptionPolicy: {{files: {files}}}}}");
    let policy = written("operator.openshift.io/MachineConfiguration/cluster", &policy);
    assert_eq!(reboots(&from_git(id, edit, &[policy], "4.18")), answer);
    assert_eq!(reboots(&from_git(id, edit, &[], "4.18")), QUIET);
}

#[rstest]
#[case(VERSION, "spec: {desiredUpdate: {force: true}}", REBOOTS)]
#[case(VERSION, "spec: {channel: stable-4.19}", REBOOTS)]
#[case(VERSION, "spec: {channel: fast-4.18}", QUIET)]
#[case(VERSION, "spec: {upstream: 'https://a.example'}", OPEN)]
#[case(VERSION, "spec: {overrides: []}", OPEN)]
#[case(ACKS, "data: {ack: 'true'}", REBOOTS)]
#[case(ACKS, "data: {ack: 'false'}", QUIET)]
#[case(
    "operator.openshift.io/CloudCredential/cluster",
    "metadata: {annotations: {cloudcredential.openshift.io/upgradeable-to: '4.19'}}",
    OPEN
)]
fn an_edit_can_start_a_refused_update(
    #[case] id: &str,
    #[case] rest: &str,
    #[case] answer: Option<bool>,
) {
    let running = |version: &str| {
        let stored = format!(
            "spec: {{channel: stable-4.18, desiredUpdate: {{version: 4.19.2}}, overrides: [{{unmanaged: true}}]}},
             status: {{desired: {{version: {version}}}, conditions: [{{type: Upgradeable, status: 'False', reason: AdminAckRequired}}]}}"
        );
        reboots(&Cluster::at_rest().with(written(VERSION, &stored)).apply(&[written(id, rest)]))
    };
    assert_eq!((running("4.18.9"), running("4.19.2")), (answer, QUIET));
}

#[test]
fn a_machine_set_that_the_dump_lacks_may_shrink() {
    assert_eq!(
        reboots(&Cluster::at_rest().apply(&[written(MACHINES, "spec: {replicas: 3}")])),
        OPEN
    );
}
