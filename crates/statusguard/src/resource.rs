//! What the typed objects have in common.

use serde::{Deserialize, Deserializer};

/// The fields that a type does not model, kept so that a read and a write lose nothing.
pub type Unmodelled = serde_json::Map<String, serde_json::Value>;

/// Go writes an empty list or struct as `null`.
pub(crate) fn null_as_default<'de, D, T>(deserializer: D) -> Result<T, D::Error>
where
    D: Deserializer<'de>,
    T: Deserialize<'de> + Default,
{
    Option::deserialize(deserializer).map(Option::unwrap_or_default)
}

/// Defines the object of a [`crate::Kind`]. k8s-openapi's traits make it work with `kube::Api`.
macro_rules! resource {
    (
        $(#[$doc:meta])*
        $kind:ident($api_version:literal, $plural:literal, $scope:ident) {
            spec: $spec:ty,
            status: $status:ty $(,)?
        }
    ) => {
        $(#[$doc])*
        #[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
        #[serde(default, rename_all = "camelCase")]
        pub struct $kind {
            api_version: String,
            kind: String,
            /// The standard metadata.
            pub metadata: k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta,
            /// What is asked for.
            #[serde(deserialize_with = "crate::resource::null_as_default")]
            pub spec: $spec,
            /// What the controller reports.
            #[serde(skip_serializing_if = "Option::is_none")]
            pub status: Option<$status>,
            /// Any other top-level fields.
            #[serde(flatten)]
            pub unmodelled: crate::Unmodelled,
        }

        impl $kind {
            /// An empty object with this name.
            pub fn new(name: impl Into<String>) -> Self {
                let mut object = Self::default();
                object.metadata.name = Some(name.into());
                object
            }

            /// `metadata.name`, or the empty string.
            pub fn name(&self) -> &str {
                self.metadata.name.as_deref().unwrap_or_default()
            }
        }

        impl Default for $kind {
            fn default() -> Self {
                Self {
                    api_version: $api_version.to_owned(),
                    kind: crate::Kind::$kind.name().to_owned(),
                    metadata: Default::default(),
                    spec: Default::default(),
                    status: None,
                    unmodelled: Default::default(),
                }
            }
        }

        impl k8s_openapi::Resource for $kind {
            const API_VERSION: &'static str = $api_version;
            const GROUP: &'static str = crate::Kind::$kind.group();
            const KIND: &'static str = crate::Kind::$kind.name();
            const VERSION: &'static str = "v1";
            const URL_PATH_SEGMENT: &'static str = $plural;
            type Scope = k8s_openapi::$scope;
        }

        impl k8s_openapi::Metadata for $kind {
            type Ty = k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;

            fn metadata(&self) -> &Self::Ty {
                &self.metadata
            }

            fn metadata_mut(&mut self) -> &mut Self::Ty {
                &mut self.metadata
            }
        }
    };
}
pub(crate) use resource;
