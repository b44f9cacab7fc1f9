//! The typed ClusterVersion.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use serde::{Deserialize, Serialize};

use crate::Unmodelled;
use crate::condition::Conditions;
use crate::resource::{null_as_default, resource};
use statusguard_core::release::COMPLETED;
use statusguard_core::version::release::ReleaseId;

resource! {
    /// The cluster's requested and running release. [`super::VersionSync`] computes its status.
    ClusterVersion("config.openshift.io/v1", "clusterversions", ClusterResourceScope) {
        spec: VersionSpec,
        status: VersionStatus,
    }
}

/// What is asked of the version operator.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct VersionSpec {
    /// The requested release. `force` and the like are among its unmodelled fields.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub desired_update: Option<Release>,
    /// Any other fields.
    #[serde(flatten)]
    pub unmodelled: Unmodelled,
}

/// What the version operator reports.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct VersionStatus {
    /// The release that the running operator reconciles towards.
    #[serde(deserialize_with = "null_as_default")]
    pub desired: Release,
    /// The releases that were tried, newest first.
    #[serde(deserialize_with = "null_as_default", skip_serializing_if = "Vec::is_empty")]
    pub history: Vec<HistoryEntry>,
    /// The generation of the spec that this status is about.
    pub observed_generation: i64,
    /// `Failing`, `Progressing` and others.
    #[serde(skip_serializing_if = "Conditions::is_empty")]
    pub conditions: Conditions,
    /// Any other fields.
    #[serde(flatten)]
    pub unmodelled: Unmodelled,
}

/// A release. Either its version or its image may be unknown.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Release {
    /// Its semantic version.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub version: Option<String>,
    /// Its payload image.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub image: Option<String>,
    /// Any other fields.
    #[serde(flatten)]
    pub unmodelled: Unmodelled,
}

impl Release {
    /// A release. Pass `""` for what is unknown.
    pub fn new(version: impl Into<String>, image: impl Into<String>) -> Self {
        Self { version: Some(version.into()), image: Some(image.into()), ..Self::default() }
    }

    /// The version, or the empty string.
    pub fn version(&self) -> &str {
        self.version.as_deref().unwrap_or_default()
    }

    /// The image, or the empty string.
    pub fn image(&self) -> &str {
        self.image.as_deref().unwrap_or_default()
    }

    /// Whether the images are the same, or the versions where one has no image.
    ///
    /// ```
    /// use statusguard::version::Release;
    ///
    /// let single = Release::new("4.18.5", "release@sha256:aa");
    /// assert!(single.is_same(&Release::new("4.18.5", "")));
    /// assert!(!single.is_same(&Release::new("4.18.5", "release@sha256:bb")));
    /// ```
    pub fn is_same(&self, other: &Self) -> bool {
        self.id().is_same(&other.id())
    }

    pub(super) fn id(&self) -> ReleaseId<'_> {
        ReleaseId { version: self.version().into(), image: self.image().into() }
    }
}

/// One release that the cluster tried.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct HistoryEntry {
    /// `Completed` or `Partial`.
    pub state: String,
    /// When it was first tried.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub started_time: Option<Time>,
    /// When it was completed or left. The schema requires the field, even as `null`.
    pub completion_time: Option<Time>,
    /// Whether its signature was verified.
    pub verified: bool,
    /// The release. The entry's other fields are among its unmodelled ones.
    #[serde(flatten)]
    pub release: Release,
}

impl HistoryEntry {
    /// Whether the whole release was applied.
    pub fn is_completed(&self) -> bool {
        self.state == COMPLETED
    }
}

/// Whether a release's signature was checked.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Verification {
    /// It was checked, and is good.
    Verified,
    /// It was not checked, as in a forced update.
    #[default]
    Unverified,
}
