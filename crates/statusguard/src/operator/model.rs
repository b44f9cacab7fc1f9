//! The typed ClusterOperator.

use serde::{Deserialize, Serialize};

use crate::Unmodelled;
use crate::condition::Conditions;
use crate::resource::{null_as_default, resource};

resource! {
    /// An operator's report on itself. [`super::Operator`] computes its status.
    ClusterOperator("config.openshift.io/v1", "clusteroperators", ClusterResourceScope) {
        spec: Unmodelled,
        status: OperatorStatus,
    }
}

/// What an operator reports.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct OperatorStatus {
    /// `Available`, `Progressing`, `Degraded` and others.
    #[serde(skip_serializing_if = "Conditions::is_empty")]
    pub conditions: Conditions,
    /// The versions that it has finished rolling out.
    #[serde(deserialize_with = "null_as_default", skip_serializing_if = "Vec::is_empty")]
    pub versions: Vec<OperandVersion>,
    /// What to collect when debugging it.
    #[serde(deserialize_with = "null_as_default", skip_serializing_if = "Vec::is_empty")]
    pub related_objects: Vec<RelatedObject>,
    /// Any other fields, and the free-form `extension`.
    #[serde(flatten)]
    pub unmodelled: Unmodelled,
}

/// The version of the operator, or of something that it manages.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct OperandVersion {
    /// `operator` for the operator itself.
    pub name: String,
    /// Its version.
    pub version: String,
    /// Any other fields.
    #[serde(flatten)]
    pub unmodelled: Unmodelled,
}

/// An object that belongs to the operator.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct RelatedObject {
    /// Its API group.
    pub group: String,
    /// Its plural resource name.
    pub resource: String,
    /// Its name.
    pub name: String,
    /// Any other fields, such as `namespace`.
    #[serde(flatten)]
    pub unmodelled: Unmodelled,
}
