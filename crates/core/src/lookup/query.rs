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
    ];

    const fn of(kind: Kind, fields: &'static [&'static str]) -> Self {
        let (group, version, plural) = (kind.group(), kind.row().version, kind.plural());
        Self { group, version, kind: kind.name(), plural, fields, with_label: None }
    }

    /// The `apiVersion` of its objects.
    pub fn api_version(&self) -> String {
        let slash = if self.group.is_empty() { "" } else { "/" };
        format!("{}{slash}{}", self.group, self.version)
    }
}

pub(crate) const ROLE: &str = "machineconfiguration.openshift.io/role";

pub(crate) const POOLS: Query = Query::of(
    Kind::MachineConfigPool,
    &[
        "spec",
        "status.conditions",
        "status.configuration",
        "status.machineCount",
        "status.updatedMachineCount",
    ],
);

pub(crate) const NODES: Query = Query::of(Kind::Node, &["metadata"]);

/// Listed, these are the source configs. The label keeps the many large rendered ones out.
pub(crate) const CONFIGS: Query =
    Query { with_label: Some(ROLE), ..Query::of(Kind::MachineConfig, &["spec"]) };

/// Only to get by name.
pub(crate) const CONFIG_METADATA: Query = Query { fields: &["metadata"], ..CONFIGS };

pub(crate) const KUBELET_CONFIGS: Query = Query::of(Kind::KubeletConfig, &["spec"]);

pub(crate) const RUNTIME_CONFIGS: Query = Query::of(Kind::ContainerRuntimeConfig, &["spec"]);

pub(crate) const DIGEST_MIRROR_SETS: Query = Query::of(Kind::ImageDigestMirrorSet, &["spec"]);

pub(crate) const TAG_MIRROR_SETS: Query = Query::of(Kind::ImageTagMirrorSet, &["spec"]);

pub(crate) const CONTENT_SOURCE_POLICIES: Query =
    Query::of(Kind::ImageContentSourcePolicy, &["spec"]);

pub(crate) const MIRROR_SETS: &[Query; 3] =
    &[DIGEST_MIRROR_SETS, TAG_MIRROR_SETS, CONTENT_SOURCE_POLICIES];

pub(crate) const MACHINE_CONFIGURATION: Query = Query {
    group: "operator.openshift.io",
    version: "v1",
    kind: "MachineConfiguration",
    plural: "machineconfigurations",
    fields: &["spec.irreconcilableValidationOverrides"],
    with_label: None,
};

/// Only to get by name.
pub(crate) const CLUSTER_VERSION: Query =
    Query::of(Kind::ClusterVersion, &["status.desired", "status.history"]);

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
