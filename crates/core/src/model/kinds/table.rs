//! What an edit means for the nodes, for each kind that is not planned in full. An edit of any
//! other kind, or of any other field, reboots nothing. `docs/reboots.md` lists these rows.

use serde_json::Value;

pub(super) const MACHINES: &str = "machineconfiguration.openshift.io";

pub struct Row {
    pub group: &'static str,
    pub kind: &'static str,
    pub(super) objects: Objects,
    /// The fields that decide, as JSON pointers.
    pub(super) fields: &'static [&'static str],
    pub(super) answer: Answer,
    /// What those fields are to a reader. Their values may be secret.
    pub(super) subject: &'static str,
}

/// Which objects of a kind count.
#[derive(Clone, Copy)]
pub(super) enum Objects {
    /// Every cluster has this one, so its absence from Git means its defaults.
    Named(&'static str),
    Any,
    Where(fn(&Value) -> bool),
}

#[derive(Clone, Copy)]
pub(super) enum Answer {
    /// Every node reboots, unless the cluster is at that release already.
    Update,
    RebootsEveryNode,
    RebootsWorker,
    RebootsSelectedPool,
    CannotTell,
}

const fn row(
    (group, kind): (&'static str, &'static str),
    objects: Objects,
    fields: &'static [&'static str],
    answer: Answer,
    subject: &'static str,
) -> Row {
    Row { group, kind, objects, fields, answer, subject }
}

const CONFIG: &str = "config.openshift.io";
const SRIOV: &str = "sriovnetwork.openshift.io";
const COMPLIANCE: &str = "compliance.openshift.io";
const SPEC: &[&str] = &["/spec"];
const CLUSTER: Objects = Objects::Named("cluster");

use self::Answer::{CannotTell, RebootsEveryNode, RebootsSelectedPool, RebootsWorker, Update};
use self::Objects::{Any, Named, Where};

#[rustfmt::skip]
pub(super) const ROWS: &[Row] = &[
    row((CONFIG, "ClusterVersion"), Named("version"),
        &["/spec/desiredUpdate/version", "/spec/desiredUpdate/image", "/spec/desiredUpdate/architecture"],
        Update, "the cluster's update"),
    row((CONFIG, "Proxy"), CLUSTER, &["/spec/httpProxy", "/spec/httpsProxy", "/spec/noProxy"],
        RebootsEveryNode, "the proxy's addresses"),
    row((CONFIG, "APIServer"), CLUSTER, &["/spec/tlsSecurityProfile"],
        RebootsEveryNode, "the TLS profile"),
    row((CONFIG, "FeatureGate"), CLUSTER, SPEC, RebootsEveryNode, "the feature gates"),
    row((CONFIG, "Node"), CLUSTER, &["/spec/cgroupMode"], RebootsEveryNode, "the cgroup mode"),
    row((CONFIG, "Node"), CLUSTER, &["/spec/workerLatencyProfile"],
        RebootsWorker, "the worker latency profile"),
    row(("performance.openshift.io", "PerformanceProfile"), Any,
        &["/spec", "/metadata/annotations/kubeletconfig.experimental"],
        RebootsSelectedPool, "the performance profile"),

    row((SRIOV, "SriovNetworkNodePolicy"), Any, SPEC, CannotTell, "the settings of network cards"),
    row((SRIOV, "SriovNetworkPoolConfig"), Where(|pool| has_any(pool, SRIOV_POOL)), SRIOV_POOL,
        CannotTell, "the settings of network cards"),
    row((SRIOV, "SriovOperatorConfig"), Named("default"), &["/spec/configurationMode"],
        CannotTell, "how network cards are configured"),
    row(("kataconfiguration.openshift.io", "KataConfig"), Any, SPEC,
        CannotTell, "the runtime of sandboxed containers"),
    row(("tuned.openshift.io", "Tuned"), Where(writes_configs), SPEC,
        CannotTell, "a tuning profile that can set kernel arguments"),
    row(("nodetopology.openshift.io", "NUMAResourcesOperator"), Any, &["/spec/nodeGroups"],
        CannotTell, "the nodes that export their topology"),
    row((COMPLIANCE, "ComplianceRemediation"), Where(|remedy| remedy["spec"]["apply"] == true), SPEC,
        CannotTell, "a compliance remediation"),
    row((COMPLIANCE, "ComplianceSuite"), Where(applies_remediations), SPEC,
        CannotTell, "a scan that applies its remediations"),
    row((COMPLIANCE, "ScanSetting"), Where(applies_remediations), &["/roles", "/autoUpdateRemediations"],
        CannotTell, "a scan that applies its remediations"),
    row((COMPLIANCE, "ScanSettingBinding"), Where(applies_remediations), &["/profiles"],
        CannotTell, "a scan that applies its remediations"),
    row(("operator.openshift.io", "Network"), CLUSTER,
        &["/spec/defaultNetwork/ovnKubernetesConfig/mtu", "/spec/defaultNetwork/ovnKubernetesConfig/ipsecConfig",
          "/spec/defaultNetwork/openshiftSDNConfig/mtu", "/spec/migration"],
        CannotTell, "the network's MTU, IPsec or migration"),
    row((CONFIG, "Network"), CLUSTER, &["/spec/networkType"], CannotTell, "the network's type"),
    row((CONFIG, "Infrastructure"), CLUSTER, &["/spec/cloudConfig", "/spec/platformSpec"],
        CannotTell, "the platform's settings"),
    row(("", "ConfigMap"), Named("cloud-provider-config"), &["/data"],
        CannotTell, "the cloud provider's settings"),
    row((CONFIG, "ClusterImagePolicy"), Any, SPEC, CannotTell, "the nodes' signature policy"),
    row((CONFIG, "ImagePolicy"), Any, SPEC, CannotTell, "the nodes' signature policy"),
    row((CONFIG, "CRIOCredentialProviderConfig"), Any, SPEC, CannotTell, "the nodes' credential providers"),
    row((MACHINES, "MachineConfigPool"), Where(|pool| has_any(pool, IMAGE_STREAM)), IMAGE_STREAM,
        CannotTell, "the pool's stream of OS images"),
    row(("hypershift.openshift.io", "NodePool"), Any,
        &["/spec/release", "/spec/config", "/spec/tuningConfig", "/spec/platform"],
        CannotTell, "the nodes of a hosted cluster"),
    row(("ran.openshift.io", "PolicyGenTemplate"), Any, SPEC,
        CannotTell, "policies that are generated from other files"),
];

/// For each kind of the machine-config operator's that is not planned.
pub(super) const OPERATORS_OWN: Row =
    row((MACHINES, ""), Any, SPEC, CannotTell, "an object of the machine-config operator's");

/// Those that a folder is searched for, and that `--live` can be asked for by name.
pub(super) const OPERATORS_OTHER_KINDS: [&str; 5] = [
    "ControllerConfig",
    "InternalReleaseImage",
    "MachineOSConfig",
    "OSImageStream",
    "PinnedImageSet",
];

/// Values that mean the same as leaving the field out.
pub(super) const DEFAULTS: [(&str, &str); 3] = [
    ("/spec/tlsSecurityProfile", r#"{"type":"Intermediate"}"#),
    ("/spec/workerLatencyProfile", r#""Default""#),
    ("/spec/configurationMode", r#""daemon""#),
];

const SRIOV_POOL: &[&str] = &["/spec/rdmaMode", "/spec/ovsHardwareOffloadConfig"];
const IMAGE_STREAM: &[&str] = &["/spec/osImageStream"];

fn has_any(object: &Value, fields: &[&str]) -> bool {
    fields.iter().any(|field| object.pointer(field).is_some())
}

fn writes_configs(tuned: &Value) -> bool {
    let mut recommended = tuned["spec"]["recommend"].as_array().into_iter().flatten();
    recommended.any(|profile| profile["machineConfigLabels"].is_object())
}

fn applies_remediations(scan: &Value) -> bool {
    scan["autoApplyRemediations"] == true
        || scan["spec"]["autoApplyRemediations"] == true
        || scan["settingsRef"]["name"] == "default-auto-apply"
}
