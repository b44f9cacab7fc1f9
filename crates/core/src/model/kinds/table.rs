//! What an edit means for the nodes, for each kind that the model does not follow in full. An edit of
//! any other kind, or of any other field, reboots nothing. `docs/reboots.md` lists these rows.

use super::row::Effect::{Disrupts, Nothing, OperatorDecides, Rewrites};
use super::row::Objects::{Any, Holding, Named, Where};
use super::row::{Edit, Effect, IfUnseen, Objects, Row};
use super::{compliance, machines, settings, tuning, update};

pub(super) const MACHINES: &str = "machineconfiguration.openshift.io";
const CONFIG: &str = "config.openshift.io";
const COMPLIANCE: &str = "compliance.openshift.io";
const OPERATOR: &str = "operator.openshift.io";
const SRIOV: &str = "sriovnetwork.openshift.io";
const MACHINE_API: &str = "machine.openshift.io";
const CLUSTER_API: &str = "cluster.x-k8s.io";
const HOSTED: &str = "hypershift.openshift.io";
const OBSERVABILITY: &str = "nodeobservability.olm.openshift.io";
const PROFILE: (&str, &str) = ("performance.openshift.io", "PerformanceProfile");

const CLUSTER: Objects = Named("cluster");
const SPEC: &[&str] = &["/spec"];
const SRIOV_POOL: &[&str] = &["/spec/rdmaMode", "/spec/ovsHardwareOffloadConfig"];

const fn row(
    (group, kind): (&'static str, &'static str),
    objects: Objects,
    fields: &'static [&'static str],
    subject: &'static str,
    answer: fn(&Edit<'_, '_>) -> Effect,
) -> Row {
    Row { group, kind, objects, fields, subject, answer, if_unseen: IfUnseen::CannotTell }
}

#[rustfmt::skip]
pub(super) const ROWS: &[Row] = &[
    // Updates.
    row((CONFIG, "ClusterVersion"), Named("version"),
        &["/spec/desiredUpdate/version", "/spec/desiredUpdate/image", "/spec/desiredUpdate/architecture"],
        "the cluster's update", update::of_target).new_if_not_in_commit(),
    row((CONFIG, "ClusterVersion"), Named("version"), &["/spec/desiredUpdate/force", "/spec/channel", "/spec/upstream", "/spec/overrides"],
        "the terms of the cluster's update", update::of_terms).taken_as_new(),
    row(("", "ConfigMap"), Named("admin-acks"), &["/data"], "the acknowledgements for an update", update::of_acknowledgements).taken_as_new(),
    row((OPERATOR, "CloudCredential"), CLUSTER, &[update::UPGRADEABLE_TO], "the acknowledgements for an update", update::of_credentials).taken_as_new(),
    row(("cluster.open-cluster-management.io", "ClusterCurator"), Where(update::curates_nodes),
        &["/spec/desiredCuration", "/spec/upgrade/desiredUpdate", "/spec/upgrade/intermediateUpdate", "/spec/upgrade/upgradeType"],
        "what is done to a managed cluster", unless_withdrawn).taken_as_new(),
    row(("upgrade.managed.openshift.io", "UpgradeConfig"), Any, &["/spec/desired", "/spec/upgradeAt"],
        "a scheduled update", unless_withdrawn).taken_as_new(),
    row(("ran.openshift.io", "ClusterGroupUpgrade"), Where(|it| it["spec"]["enable"] != false), SPEC,
        "the rollout of policies to a group of clusters", unless_withdrawn).taken_as_new(),
    row(("lca.openshift.io", "ImageBasedUpgrade"), Where(|it| it["spec"]["stage"] == "Upgrade" || it["spec"]["stage"] == "Rollback"),
        &["/spec/stage"], "the stage of an image-based update", unless_withdrawn).taken_as_new(),
    row(("lcm.openshift.io", "ImageBasedGroupUpgrade"), Any, SPEC, "an image-based update of a group of clusters", unless_withdrawn).taken_as_new(),

    // The cluster's settings, which the machine-config operator writes into its templates.
    row((CONFIG, "Proxy"), CLUSTER, &["/spec/httpProxy", "/spec/httpsProxy", "/spec/noProxy"], "the proxy's addresses", settings::proxy),
    row((CONFIG, "Proxy"), CLUSTER, &["/spec/trustedCA/name"], "the trusted certificates", settings::trusted_ca).taken_as_new(),
    row(("", "ConfigMap"), Holding("ca-bundle.crt", |_| true), &["/data/ca-bundle.crt"], "the trusted certificates", settings::ca_bundle).taken_as_new(),
    row(("", "Secret"), Named("pull-secret"), &["/data/.dockerconfigjson", "/stringData/.dockerconfigjson"], "the pull secret",
        |edit| if edit.is_in(settings::NAMESPACE) { Rewrites("/var/lib/kubelet/config.json") } else { Nothing }).taken_as_new(),
    row((CONFIG, "APIServer"), CLUSTER, &["/spec/tlsSecurityProfile"], "the TLS profile", settings::tls_profile),
    row((CONFIG, "FeatureGate"), CLUSTER, SPEC, "the feature gates", settings::feature_gates),
    row((CONFIG, "Node"), CLUSTER, &["/spec/cgroupMode"], "the cgroup mode", settings::cgroup_mode),
    row((CONFIG, "Node"), CLUSTER, &["/spec/workerLatencyProfile"], "the worker latency profile", settings::latency_profile),
    row((CONFIG, "Network"), CLUSTER, &["/spec/serviceNetwork"], "the service networks", settings::service_networks),
    row((CONFIG, "Network"), CLUSTER, &["/spec/clusterNetwork"], "the pods' networks", settings::pod_networks),
    row((CONFIG, "Network"), CLUSTER, &["/spec/networkType"], "the network's type", |_| OperatorDecides),
    row((OPERATOR, "Network"), CLUSTER,
        &["/spec/defaultNetwork/ovnKubernetesConfig/mtu", "/spec/defaultNetwork/ovnKubernetesConfig/ipsecConfig",
          "/spec/defaultNetwork/openshiftSDNConfig/mtu", "/spec/migration"],
        "the network's MTU, IPsec or migration", |_| OperatorDecides),
    row((CONFIG, "DNS"), Any, &["/spec/baseDomain"], "the cluster's domain", |_| OperatorDecides).harmless_if_new(),
    row((CONFIG, "Infrastructure"), CLUSTER, &["/spec/cloudConfig", "/spec/platformSpec"], "the platform's settings", |_| OperatorDecides),
    row(("", "ConfigMap"), Named("cloud-provider-config"), &["/data"], "the cloud provider's settings", |_| OperatorDecides),
    row((CONFIG, "ClusterImagePolicy"), Any, SPEC, "the nodes' signature policy", |_| OperatorDecides),
    row((CONFIG, "ImagePolicy"), Any, SPEC, "the nodes' signature policy", |_| OperatorDecides),
    row((CONFIG, "CRIOCredentialProviderConfig"), Any, SPEC, "the nodes' credential providers", |_| OperatorDecides),
    row((MACHINES, "MachineConfigPool"), Where(|pool| !pool["spec"]["osImageStream"].is_null()), &["/spec/osImageStream"],
        "the pool's stream of OS images", |_| OperatorDecides),

    // Operators that write MachineConfigs, or that reboot nodes themselves.
    row(PROFILE, Any, &["/spec", "/metadata/annotations/kubeletconfig.experimental", "/metadata/annotations/performance.openshift.io"],
        "the performance profile", tuning::performance_profile),
    row(PROFILE, Where(tuning::asks_for_cgroup_v1), &[], "the cgroup mode", tuning::cgroup_mode).taken_as_new(),
    row(("tuned.openshift.io", "Tuned"), Where(tuning::may_set_kernel_arguments), SPEC,
        "a tuning profile that can set kernel arguments", tuning::tuned).taken_as_new(),
    row((SRIOV, "SriovNetworkNodePolicy"), Any, SPEC, "the settings of network cards", |_| OperatorDecides),
    row((SRIOV, "SriovNetworkPoolConfig"), Where(|pool| SRIOV_POOL.iter().any(|field| pool.pointer(field).is_some())), SRIOV_POOL,
        "the settings of network cards", |_| OperatorDecides),
    row((SRIOV, "SriovOperatorConfig"), Named("default"), &["/spec/configurationMode"], "how network cards are configured",
        |edit| edit.if_changed(|it| it["spec"]["configurationMode"] == "systemd", || OperatorDecides)),
    row(("sriovfec.intel.com", "SriovFecClusterConfig"), Any, SPEC, "the settings of accelerators", |_| OperatorDecides),
    row(("sriovvrb.intel.com", "SriovVrbClusterConfig"), Any, SPEC, "the settings of accelerators", |_| OperatorDecides),
    row(("kataconfiguration.openshift.io", "KataConfig"), Any, SPEC, "the runtime of sandboxed containers", |_| OperatorDecides),
    row(("nodetopology.openshift.io", "NUMAResourcesOperator"), Any, &["/spec/nodeGroups"],
        "the nodes that export their topology", |_| OperatorDecides),
    row(("kmm.sigs.x-k8s.io", "BootModuleConfig"), Any, SPEC, "a kernel module that is loaded at boot", |_| OperatorDecides),
    row((OBSERVABILITY, "NodeObservability"), Where(|it| it["spec"]["type"] != "scripting"), SPEC,
        "the profiling of the container runtime", |_| OperatorDecides),
    row((OBSERVABILITY, "NodeObservabilityMachineConfig"), Any, SPEC, "the profiling of the container runtime", |_| OperatorDecides),
    row((COMPLIANCE, "ComplianceRemediation"), Where(|it| it["spec"]["apply"] == true), SPEC, "a compliance remediation", |_| OperatorDecides),
    row((COMPLIANCE, "ComplianceSuite"), Where(compliance::suite_applies), &["/spec", compliance::APPLY, compliance::UPDATE],
        compliance::SUBJECT, unless_withdrawn),
    row((COMPLIANCE, "ScanSetting"), Where(compliance::setting_applies), &["/roles", "/autoApplyRemediations", "/autoUpdateRemediations"],
        compliance::SUBJECT, unless_withdrawn),
    row((COMPLIANCE, "ScanSettingBinding"), Any, &["/profiles", "/settingsRef/name"], compliance::SUBJECT, compliance::binding).taken_as_new(),
    row((COMPLIANCE, "TailoredProfile"), Any, &["/spec/extends", "/spec/enableRules", "/spec/disableRules", "/spec/setValues"],
        "the rules of a scan", compliance::tailored_profile).harmless_if_new(),
    row(("ran.openshift.io", "PolicyGenTemplate"), Any, SPEC, "policies that are generated from other files", |_| OperatorDecides),

    // Machines, and their maintenance.
    row((MACHINE_API, "MachineSet"), Any, &["/spec/replicas"], "the number of machines", machines::set).harmless_if_new(),
    row((CLUSTER_API, "MachineSet"), Any, &["/spec/replicas"], "the number of machines", machines::set).harmless_if_new(),
    row(("hive.openshift.io", "MachinePool"), Any, &["/spec/replicas"], "the number of machines", machines::set).harmless_if_new(),
    row((CLUSTER_API, "MachineDeployment"), Any, &["/spec/replicas", "/spec/template/spec"], "the machines", machines::deployment).harmless_if_new(),
    row((MACHINE_API, "Machine"), Any, &[], "a machine", machines::machine).harmless_if_new(),
    row((CLUSTER_API, "Machine"), Any, &[], "a machine", machines::machine).harmless_if_new(),
    row((MACHINE_API, "ControlPlaneMachineSet"), Where(machines::replaces_masters), &["/spec/template"],
        "the machines of the control plane", unless_withdrawn),
    row(("metal3.io", "BareMetalHost"), Any, &["/spec/online", "/spec/image/url"], "a host's power or image", machines::host).harmless_if_new(),
    row(("metal3.io", "BareMetalHost"), Where(machines::is_told_to_reboot), &[machines::REBOOT], "a host's power",
        |edit| if edit.counts_afterwards() { Disrupts("reboots a host, or powers it off") } else { Nothing }).taken_as_new(),
    row(("hive.openshift.io", "ClusterDeployment"), Where(|it| it["spec"]["powerState"] == "Hibernating"), &[],
        "a cluster's power", unless_withdrawn).taken_as_new(),
    row(("nodemaintenance.medik8s.io", "NodeMaintenance"), Any, &["/spec/nodeName"], "a node's maintenance", machines::maintenance).taken_as_new(),
    row(("nodemaintenance.kubevirt.io", "NodeMaintenance"), Any, &["/spec/nodeName"], "a node's maintenance", machines::maintenance).taken_as_new(),
    row(("self-node-remediation.medik8s.io", "SelfNodeRemediation"), Any, &[], "a node's remediation", machines::remediation).taken_as_new(),
    row(("fence-agents-remediation.medik8s.io", "FenceAgentsRemediation"), Any, &[], "a node's remediation", machines::remediation).taken_as_new(),
    row(("machine-deletion-remediation.medik8s.io", "MachineDeletionRemediation"), Any, &[], "a node's remediation", machines::remediation).taken_as_new(),

    // Hosted clusters.
    row((HOSTED, "NodePool"), Any, &["/spec/release", "/spec/config", "/spec/tuningConfig", "/spec/platform", "/spec/pausedUntil"],
        "the nodes of a hosted cluster", |_| OperatorDecides),
    row((HOSTED, "NodePool"), Any, &["/spec/replicas"], "the number of machines", machines::set).harmless_if_new(),
    row((HOSTED, "HostedCluster"), Any,
        &["/spec/release", "/spec/pullSecret", "/spec/sshKey", "/spec/additionalTrustBundle", "/spec/imageContentSources", "/spec/pausedUntil",
          "/spec/configuration/proxy", "/spec/configuration/image", "/spec/configuration/featureGate",
          "/spec/configuration/apiServer/tlsSecurityProfile"],
        "the nodes of a hosted cluster", |_| OperatorDecides).harmless_if_new(),
    row(("", "ConfigMap"), Holding("config", machines::is_node_config), &["/data/config"], "a config of a hosted cluster's nodes", |_| OperatorDecides).harmless_if_new(),
    row(("", "ConfigMap"), Holding("tuning", machines::is_node_config), &["/data/tuning"], "a config of a hosted cluster's nodes", |_| OperatorDecides).harmless_if_new(),
];

/// For each kind of the machine-config operator's that the model does not follow.
pub(super) const OPERATORS_OWN: Row =
    row((MACHINES, ""), Any, SPEC, "an object of the machine-config operator's", |_| {
        OperatorDecides
    });

/// Those that a folder is searched for, and that `--live` can be asked for by name.
pub(super) const OPERATORS_OTHER_KINDS: [&str; 5] = [
    "ControllerConfig",
    "InternalReleaseImage",
    "MachineOSConfig",
    "OSImageStream",
    "PinnedImageSet",
];

/// For an order, whose removal undoes nothing.
fn unless_withdrawn(edit: &Edit<'_, '_>) -> Effect {
    if edit.counts_afterwards() { OperatorDecides } else { Nothing }
}
