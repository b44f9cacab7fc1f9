//! The typed MachineConfigPool.

use k8s_openapi::api::core::v1::ObjectReference;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;
use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;
use serde::{Deserialize, Serialize};

use crate::Unmodelled;
use crate::condition::Conditions;
use crate::pool::Counts;
use crate::resource::{null_as_default, resource};

resource! {
    /// A group of nodes that share a configuration.
    ///
    /// ```
    /// use statusguard::pool::MachineConfigPool;
    ///
    /// let json = r#"{"metadata": {"name": "infra"}, "spec": {"pinnedImageSets": [{"name": "a"}]}}"#;
    /// let pool: MachineConfigPool = serde_json::from_str(json)?;
    /// assert_eq!(pool.name(), "infra");
    /// assert!(serde_json::to_string(&pool)?.contains("pinnedImageSets"));
    /// # Ok::<(), serde_json::Error>(())
    /// ```
    MachineConfigPool("machineconfiguration.openshift.io/v1", "machineconfigpools", ClusterResourceScope) {
        spec: PoolSpec,
        status: PoolStatus,
    }
}

/// What is asked of a pool.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct PoolSpec {
    /// The target.
    #[serde(deserialize_with = "null_as_default")]
    pub configuration: Configuration,
    /// Which nodes may belong to the pool.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub node_selector: Option<LabelSelector>,
    /// As stored, which may be invalid. [`MachineConfigPool::max_unavailable`] parses it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_unavailable: Option<IntOrString>,
    /// Whether to start no more updates.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub paused: Option<bool>,
    /// Any other fields.
    #[serde(flatten)]
    pub unmodelled: Unmodelled,
}

/// What a pool's controller reports.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct PoolStatus {
    /// The generation of the spec that this status is about.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub observed_generation: Option<i64>,
    /// What every node has reached.
    #[serde(deserialize_with = "null_as_default")]
    pub configuration: Configuration,
    /// The five counts.
    #[serde(flatten)]
    pub counts: Counts,
    /// `Updated`, `Updating`, `Degraded` and others.
    #[serde(skip_serializing_if = "Conditions::is_empty")]
    pub conditions: Conditions,
    /// Any other fields.
    #[serde(flatten)]
    pub unmodelled: Unmodelled,
}

/// A rendered MachineConfig, and those that it was rendered from.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Configuration {
    /// The rendered MachineConfig. Empty until the first render.
    #[serde(deserialize_with = "null_as_default", skip_serializing_if = "String::is_empty")]
    pub name: String,
    /// Its sources.
    #[serde(deserialize_with = "null_as_default", skip_serializing_if = "Vec::is_empty")]
    pub source: Vec<ObjectReference>,
    /// Any other fields.
    #[serde(flatten)]
    pub unmodelled: Unmodelled,
}

impl Configuration {
    /// The configuration with this rendered name, from the MachineConfigs with these names.
    pub fn new(name: impl Into<String>, sources: impl IntoIterator<Item: Into<String>>) -> Self {
        let reference = |name: String| ObjectReference {
            api_version: Some(<MachineConfigPool as k8s_openapi::Resource>::API_VERSION.into()),
            kind: Some("MachineConfig".into()),
            name: Some(name),
            ..ObjectReference::default()
        };
        let source = sources.into_iter().map(|source| reference(source.into())).collect();
        Self { name: name.into(), source, unmodelled: Unmodelled::new() }
    }
}

impl MachineConfigPool {
    /// The name of the configuration that the nodes should reach, once there is one.
    pub fn target(&self) -> Option<&str> {
        Some(self.spec.configuration.name.as_str()).filter(|name| !name.is_empty())
    }

    /// Whether `spec.paused` is true.
    pub fn is_paused(&self) -> bool {
        self.spec.paused == Some(true)
    }
}
