//! The accounts that controllers run as, from their projects' manifests.

/// Some user names. The install's `matchConditions` say the same in CEL, generated from these.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Account {
    /// Exactly this user.
    User(&'static str),
    /// Every user whose name begins with this.
    UsersFrom(&'static str),
    /// The service accounts that have one of these names, in one of these namespaces.
    Named { namespaces: &'static [&'static str], names: &'static [&'static str] },
    /// Every service account of these namespaces.
    Namespaces(&'static [&'static str]),
    /// The service accounts that have one of these names, in any namespace.
    NamedAnywhere(&'static [&'static str]),
}

use Account::{Named, NamedAnywhere, Namespaces, User, UsersFrom};

const MACHINE_CONFIG: &str = "openshift-machine-config-operator";
const VERSION: &str = "openshift-cluster-version";
const NODE_TUNING: &str = "openshift-cluster-node-tuning-operator";
const COMPLIANCE: &str = "openshift-compliance";
const NETWORK: &str = "openshift-network-operator";
const CONFIG: &str = "openshift-config-operator";
const SRIOV: &str = "openshift-sriov-network-operator";

pub(super) const MACHINE_CONFIG_OPERATOR: Account = Named {
    namespaces: &[MACHINE_CONFIG],
    names: &[
        "machine-config-controller",
        "machine-config-daemon",
        "machine-config-operator",
        "machine-os-builder",
    ],
};
pub(super) const VERSION_OPERATOR: Account =
    Named { namespaces: &[VERSION], names: &["cluster-version-operator", "default"] };
pub(super) const NODE_TUNING_OPERATOR: Account =
    Named { namespaces: &[NODE_TUNING], names: &["cluster-node-tuning-operator"] };
pub(super) const COMPLIANCE_OPERATOR: Account =
    Named { namespaces: &[COMPLIANCE], names: &["compliance-operator"] };
pub(super) const NETWORK_OPERATOR: Account =
    Named { namespaces: &[NETWORK], names: &["cluster-network-operator"] };
pub(super) const CONFIG_OPERATOR: Account =
    Named { namespaces: &[CONFIG], names: &["openshift-config-operator"] };
/// The version operator runs as this user during installation and on hosted control planes.
pub(super) const INSTALLER: Account = User("system:admin");
pub(super) const HOSTED_CLUSTER_CONFIG: Account = User("system:hosted-cluster-config");
pub(super) const KUBELETS: Account = UsersFrom("system:node:");
pub(super) const NODE_CONTROLLERS: Account =
    Named { namespaces: &["kube-system"], names: &["node-controller", "cloud-node-controller"] };
/// It updates an object too, to take away an owner or a finalizer.
pub(super) const GARBAGE_COLLECTOR: Account =
    Named { namespaces: &["kube-system"], names: &["generic-garbage-collector"] };

/// These may delete any kind.
pub const DELETERS: &[Account] =
    &[GARBAGE_COLLECTOR, Named { namespaces: &["kube-system"], names: &["namespace-controller"] }];

/// A release may rename an account, or add one.
pub(super) const BESIDE_VERSION_OPERATOR: Account = Namespaces(&[VERSION]);
pub(super) const BESIDE_MACHINE_CONFIG_OPERATOR: Account = Namespaces(&[MACHINE_CONFIG]);
/// It chooses no release itself, and starts the update that an UpgradeConfig has scheduled.
pub(super) const UPGRADE_OPERATOR: Account = Namespaces(&["openshift-managed-upgrade-operator"]);
pub(super) const SRIOV_OPERATOR: Account = Namespaces(&[SRIOV]);
/// Where the operators that configure nodes run, optional ones included.
pub(super) const NODE_OPERATORS: Account = Namespaces(&[
    MACHINE_CONFIG,
    VERSION,
    NODE_TUNING,
    COMPLIANCE,
    NETWORK,
    CONFIG,
    "kubevirt-hyperconverged",
    "numaresources",
    "openshift-azure-operator",
    "openshift-cnv",
    "openshift-kmm",
    "openshift-numaresources",
    "openshift-sandboxed-containers-operator",
    SRIOV,
]);
/// Such operators, which can be installed in any namespace.
pub(super) const ADDED_NODE_OPERATORS: Account = NamedAnywhere(&[
    "compliance-operator",
    "kmm-operator-controller",
    "node-observability-operator-controller-manager",
]);
/// Where the controllers that label nodes run. `kube-system` has accounts that people use too.
pub(super) const NODE_LABELLERS: Account = Namespaces(&[
    "kube-system",
    "node-feature-discovery",
    "openshift-cloud-controller-manager",
    "openshift-cluster-api",
    "openshift-machine-api",
    "openshift-nfd",
]);
pub(super) const OPENSHIFT_NAMESPACES: Account = UsersFrom("system:serviceaccount:openshift-");

const KUBEVIRT_NAMESPACES: &[&str] = &["kubevirt", "kubevirt-hyperconverged", "openshift-cnv"];
const KUBEVIRT_NAMES: &[&str] = &[
    "kubevirt-apiserver",
    "kubevirt-controller",
    "kubevirt-handler",
    "kubevirt-operator",
    "kubevirt-synchronization-controller",
    "hyperconverged-cluster-operator",
];
pub(super) const KUBEVIRT: &[Account] = &[
    Named { namespaces: KUBEVIRT_NAMESPACES, names: KUBEVIRT_NAMES },
    Named { namespaces: &["harvester-system"], names: KUBEVIRT_NAMES },
];
/// KubeVirt can be installed in any namespace.
pub(super) const POSSIBLY_KUBEVIRT: &[Account] =
    &[Namespaces(KUBEVIRT_NAMESPACES), NamedAnywhere(KUBEVIRT_NAMES)];

/// Where the operators of [`RELEASE_OPERATORS`] run. The version operator creates their objects.
pub(super) const RELEASE_OPERATOR_NAMESPACES: Account = Namespaces(&[
    "openshift-apiserver-operator",
    "openshift-authentication-operator",
    "openshift-cloud-controller-manager-operator",
    "openshift-cloud-credential-operator",
    "openshift-cluster-api",
    "openshift-cluster-api-operator",
    "openshift-cluster-machine-approver",
    NODE_TUNING,
    "openshift-cluster-olm-operator",
    "openshift-cluster-samples-operator",
    "openshift-cluster-storage-operator",
    VERSION,
    CONFIG,
    "openshift-console-operator",
    "openshift-controller-manager-operator",
    "openshift-dns-operator",
    "openshift-etcd-operator",
    "openshift-image-registry",
    "openshift-ingress-operator",
    "openshift-insights",
    "openshift-kube-apiserver-operator",
    "openshift-kube-controller-manager-operator",
    "openshift-kube-scheduler-operator",
    "openshift-kube-storage-version-migrator-operator",
    "openshift-machine-api",
    MACHINE_CONFIG,
    "openshift-marketplace",
    "openshift-monitoring",
    NETWORK,
    "openshift-operator-lifecycle-manager",
    "openshift-service-ca-operator",
]);

/// The ClusterOperators that come with a release. Any service account may run one of another name.
pub const RELEASE_OPERATORS: &[&str] = &[
    "authentication",
    "baremetal",
    "cloud-controller-manager",
    "cloud-credential",
    "cluster-api",
    "cluster-autoscaler",
    "config-operator",
    "console",
    "control-plane-machine-set",
    "csi-snapshot-controller",
    "dns",
    "etcd",
    "image-registry",
    "ingress",
    "insights",
    "kube-apiserver",
    "kube-controller-manager",
    "kube-scheduler",
    "kube-storage-version-migrator",
    "machine-api",
    "machine-approver",
    "machine-config",
    "marketplace",
    "monitoring",
    "network",
    "node-tuning",
    "olm",
    "openshift-apiserver",
    "openshift-controller-manager",
    "openshift-samples",
    "operator-lifecycle-manager",
    "operator-lifecycle-manager-catalog",
    "operator-lifecycle-manager-packageserver",
    "service-ca",
    "storage",
];
