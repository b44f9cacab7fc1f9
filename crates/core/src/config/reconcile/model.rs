//! The typed MachineConfig.

use std::fmt;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
use serde::{Deserialize, Serialize};

use super::{ConfigError, Merged};
use crate::Release;
use crate::config::generated::is_generated_name;
use crate::config::{GENERATED_BY, is_rendered};
use crate::lookup::query::ROLE;

type Unmodelled = serde_json::Map<String, serde_json::Value>;

fn null_as_default<'de, D: serde::Deserializer<'de>>(spec: D) -> Result<ConfigSpec, D::Error> {
    Option::deserialize(spec).map(Option::unwrap_or_default)
}

/// Files, units and kernel settings for the nodes of each pool that selects it.
///
/// ```
/// use statusguard_core::config::MachineConfig;
///
/// let config: MachineConfig = serde_json::from_str(r#"{"spec": {"kernelType": "rt"}}"#)?;
/// assert!(config.validate().is_err());
/// # Ok::<(), serde_json::Error>(())
/// ```
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct MachineConfig {
    api_version: String,
    kind: String,
    /// The standard metadata.
    pub metadata: ObjectMeta,
    /// What is asked for.
    #[serde(deserialize_with = "null_as_default")]
    pub spec: ConfigSpec,
    /// Any other top-level fields.
    #[serde(flatten)]
    pub unmodelled: Unmodelled,
}

/// What a config asks of a node. Its `Debug` leaves out `config`, which holds secrets.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct ConfigSpec {
    /// The Ignition config.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub config: Option<serde_json::Value>,
    /// They are added to those of the other configs.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kernel_arguments: Option<Vec<String>>,
    /// `default`, `realtime` or `64k-pages`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kernel_type: Option<String>,
    /// The optional packages to install.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub extensions: Option<Vec<String>>,
    /// Whether FIPS mode is on.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fips: Option<bool>,
    /// The operating system's image.
    #[serde(rename = "osImageURL", skip_serializing_if = "Option::is_none")]
    pub os_image_url: Option<String>,
    /// The image that extensions come from.
    #[serde(rename = "baseOSExtensionsContainerImage", skip_serializing_if = "Option::is_none")]
    pub extensions_image: Option<String>,
    /// Any other fields.
    #[serde(flatten)]
    pub unmodelled: Unmodelled,
}

impl MachineConfig {
    /// An empty config with this name.
    pub fn new(name: impl Into<String>) -> Self {
        let mut config = Self::default();
        config.metadata.name = Some(name.into());
        config
    }

    /// `metadata.name`, or the empty string.
    pub fn name(&self) -> &str {
        self.metadata.name.as_deref().unwrap_or_default()
    }

    /// Whether a pool rendered it: a pool owns it, or its name begins with `rendered-`.
    pub fn is_rendered(&self) -> bool {
        let owners = self.metadata.owner_references.iter().flatten();
        is_rendered(self.name(), owners.map(|owner| &owner.kind))
    }

    /// Whether some release takes it, whatever else a pool selects. The error gives the first flaw.
    pub fn validate(&self) -> Result<(), ConfigError> {
        self.validate_on(None)
    }

    /// [`Self::validate`] for one release. With none, or an unknown one, it is the same.
    pub fn validate_on(&self, release: Option<Release>) -> Result<(), ConfigError> {
        Merged::on(release, [self]).map(drop)
    }

    /// Whether it is a user's config that names a controller as its generator. Its pools stop
    /// rendering under any other build of that controller.
    pub fn is_copy_of_generated(&self) -> bool {
        self.is_annotated(GENERATED_BY) && !self.is_rendered() && !is_generated_name(self.name())
    }

    pub(super) fn label(&self, key: &str) -> Option<&str> {
        self.metadata.labels.as_ref()?.get(key).map(String::as_str)
    }

    pub(super) fn role(&self) -> Option<&str> {
        self.label(ROLE)
    }

    pub(super) fn is_annotated(&self, key: &str) -> bool {
        let value = self.metadata.annotations.as_ref().and_then(|all| all.get(key));
        value.is_some_and(|value| !value.is_empty())
    }
}

impl Default for MachineConfig {
    fn default() -> Self {
        Self {
            api_version: <Self as k8s_openapi::Resource>::API_VERSION.to_owned(),
            kind: <Self as k8s_openapi::Resource>::KIND.to_owned(),
            metadata: ObjectMeta::default(),
            spec: ConfigSpec::default(),
            unmodelled: Unmodelled::new(),
        }
    }
}

/// The annotations are left out too: kubectl copies the whole config into one.
impl fmt::Debug for MachineConfig {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut config = f.debug_struct("MachineConfig");
        config.field("name", &self.name()).field("spec", &self.spec).finish_non_exhaustive()
    }
}

impl fmt::Debug for ConfigSpec {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ConfigSpec")
            .field("kernel_arguments", &self.kernel_arguments)
            .field("kernel_type", &self.kernel_type)
            .field("extensions", &self.extensions)
            .field("fips", &self.fips)
            .field("os_image_url", &self.os_image_url)
            .field("extensions_image", &self.extensions_image)
            .finish_non_exhaustive()
    }
}

impl k8s_openapi::Resource for MachineConfig {
    const API_VERSION: &'static str = "machineconfiguration.openshift.io/v1";
    const GROUP: &'static str = "machineconfiguration.openshift.io";
    const KIND: &'static str = "MachineConfig";
    const VERSION: &'static str = "v1";
    const URL_PATH_SEGMENT: &'static str = "machineconfigs";
    type Scope = k8s_openapi::ClusterResourceScope;
}

impl k8s_openapi::Metadata for MachineConfig {
    type Ty = ObjectMeta;

    fn metadata(&self) -> &ObjectMeta {
        &self.metadata
    }

    fn metadata_mut(&mut self) -> &mut ObjectMeta {
        &mut self.metadata
    }
}
