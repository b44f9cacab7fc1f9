//! Every query that a rule makes. Each distinct list costs policy-server a watch for good, so
//! they are few, and none is built from a request.

use crate::Kind;

/// A kind to read, and which of it is needed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Query {
    /// The API group, which is `""` for the core group.
    pub group: &'static str,
    /// The API version within that group.
    pub version: &'static str,
    /// The kind.
    pub kind: &'static str,
    /// The resource's name, as RBAC rules give it.
    pub plural: &'static str,
    /// The dotted paths that the rules read, beside `metadata`. An answer may have more.
    pub fields: &'static [&'static str],
    /// A list has only the objects that carry this label, with any value.
    pub with_label: Option<&'static str>,
}

impl Query {
    /// One query of each kind that the rules read.
    pub const KINDS: &'static [Self] = &[
        POOLS,
        NODES,
        CONFIGS,
        MACHINE_CONFIGURATION,
        CLUSTER_VERSION,
        CRDS,
        KUBELET_CONFIGS,
        RUNTIME_CONFIGS,
        DIGEST_MIRROR_SETS,
        TAG_MIRROR_SETS,
        CONTENT_SOURCE_POLICIES,
        IMAGE,
        NODE_CONFIG,
        INFRASTRUCTURE,
        OS_CONFIGS,
    ];

    /// What the model asks for only when one of the kinds beside it is written.
    pub const ON_WRITES: [(Self, &'static [&'static str]); 4] = [
        (NODE_CONFIG, &["KubeletConfig", "MachineConfigPool", "Node", "PerformanceProfile"]),
        (PROXY, &["ConfigMap", "Network"]),
        (SCAN_SETTINGS, &["ScanSettingBinding", "TailoredProfile"]),
        (SCAN_BINDINGS, &["TailoredProfile"]),
    ];

    const fn of(kind: Kind, fields: &'static [&'static str]) -> Self {
        let (group, version, plural) = (kind.group(), kind.row().version, kind.plural());
        Self { group, version, kind: kind.name(), plural, fields, with_label: None }
    }

    const fn other(
        group: &'static str,
        kind: &'static str,
        plural: &'static str,
        fields: &'static [&'static str],
    ) -> Self {
        Self { group, version: "v1", kind, plural, fields, with_label: None }
    }

    pub(crate) fn is_of_kind(&self, other: &Self) -> bool {
        self.kind == other.kind && self.group == other.group
    }

    /// Whether a sound cluster may not serve the kind, and then has no object of it.
    pub fn is_optional(&self) -> bool {
        OPTIONAL.iter().any(|optional| optional.is_of_kind(self))
    }

    /// The `apiVersion` of its objects.
    pub fn api_version(&self) -> String {
        let slash = if self.group.is_empty() { "" } else { "/" };
        format!("{}{slash}{}", self.group, self.version)
    }
}

/// The label by which pools select configs.
pub const ROLE: &str = "machineconfiguration.openshift.io/role";

pub(crate) const POOLS: Query = Query::of(
    Kind::MachineConfigPool,
    &[
        "spec",
        "status.conditions",
        "status.configuration",
        "status.degradedMachineCount",
        "status.machineCount",
        "status.unavailableMachineCount",
        "status.updatedMachineCount",
    ],
);

pub(crate) const NODES: Query = Query::of(Kind::Node, &["metadata"]);

/// Listed, these are the source configs. The label keeps the many large rendered ones out.
pub(crate) const CONFIGS: Query =
    Query { with_label: Some(ROLE), ..Query::of(Kind::MachineConfig, &["spec"]) };

/// Only to get by name.
pub(crate) const CONFIG_METADATA: Query = Query { fields: &["metadata"], ..CONFIGS };

pub(crate) const KUBELET_CONFIGS: Query = Query::of(Kind::KubeletConfig, &["spec", "status"]);

pub(crate) const RUNTIME_CONFIGS: Query =
    Query::of(Kind::ContainerRuntimeConfig, &["spec", "status"]);

pub(crate) const DIGEST_MIRROR_SETS: Query = Query::of(Kind::ImageDigestMirrorSet, &["spec"]);

pub(crate) const TAG_MIRROR_SETS: Query = Query::of(Kind::ImageTagMirrorSet, &["spec"]);

pub(crate) const CONTENT_SOURCE_POLICIES: Query =
    Query::of(Kind::ImageContentSourcePolicy, &["spec"]);

pub(crate) const MIRROR_SETS: &[Query; 3] =
    &[DIGEST_MIRROR_SETS, TAG_MIRROR_SETS, CONTENT_SOURCE_POLICIES];

/// Only to get by name, and likewise the next two.
pub(crate) const IMAGE: Query = Query::of(Kind::Image, &["spec.registrySources"]);

pub(crate) const NODE_CONFIG: Query = Query::of(Kind::NodeConfig, &["spec"]);

pub(crate) const INFRASTRUCTURE: Query = Query::other(
    "config.openshift.io",
    "Infrastructure",
    "infrastructures",
    &["status.controlPlaneTopology"],
);

pub(crate) const OS_CONFIGS: Query =
    Query::other(POOLS.group, "MachineOSConfig", "machineosconfigs", &["spec.machineConfigPool"]);

pub(crate) const SOURCES: &[Query; 6] = &[
    KUBELET_CONFIGS,
    RUNTIME_CONFIGS,
    DIGEST_MIRROR_SETS,
    TAG_MIRROR_SETS,
    CONTENT_SOURCE_POLICIES,
    IMAGE,
];

/// Older clusters lack some of these, and few answers need any. Their failure gets no warning.
const OPTIONAL: &[Query] =
    &[MACHINE_CONFIGURATION, CLUSTER_VERSION, NODE_CONFIG, INFRASTRUCTURE, OS_CONFIGS];

pub(crate) const MACHINE_CONFIGURATION: Query = Query {
    group: "operator.openshift.io",
    version: "v1",
    kind: "MachineConfiguration",
    plural: "machineconfigurations",
    fields: &[
        "spec.irreconcilableValidationOverrides",
        "spec.nodeDisruptionPolicy",
        "status.nodeDisruptionPolicyStatus",
        "status.observedGeneration",
    ],
    with_label: None,
};

/// Only to get by name.
pub(crate) const CLUSTER_VERSION: Query =
    Query::of(Kind::ClusterVersion, &["status.desired", "status.history"]);

/// Only `plan` asks for these four, for kinds that the policy does not judge.
pub(crate) const PROXY: Query = Query::other("config.openshift.io", "Proxy", "proxies", &["spec"]);

pub(crate) const REQUESTED_UPDATE: Query = Query { fields: &["spec", "status"], ..CLUSTER_VERSION };

pub(crate) const SCAN_SETTINGS: Query = Query {
    version: "v1alpha1",
    ..Query::other(
        "compliance.openshift.io",
        "ScanSetting",
        "scansettings",
        &["autoApplyRemediations", "autoUpdateRemediations"],
    )
};

pub(crate) const SCAN_BINDINGS: Query = Query {
    kind: "ScanSettingBinding",
    plural: "scansettingbindings",
    fields: &["profiles", "settingsRef"],
    ..SCAN_SETTINGS
};

pub(crate) const CRDS: Query = Query {
    group: "apiextensions.k8s.io",
    version: "v1",
    kind: "CustomResourceDefinition",
    plural: "customresourcedefinitions",
    fields: &[
        "spec.versions.name",
        "spec.versions.subresources",
        "spec.versions.schema.openAPIV3Schema.properties.status",
    ],
    with_label: None,
};

/// With the schema of the spec too, which can run to a megabyte.
pub(crate) const WHOLE_CRDS: Query = Query { fields: &["spec.versions"], ..CRDS };
