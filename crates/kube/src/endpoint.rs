//! Sends one write. `kube::Api` would hide the two things that show what was kept: the fields
//! that the caller's type lacks, and the server's warnings.

use kube::api::{Patch, PatchParams, PostParams};
use kube::client::Body;
use kube::core::{Request, Status};
use kube::{Api, Resource};
use serde_json::Value;

use crate::{Route, WriteError};

/// The objects of one `Api`, and how to write them.
#[derive(Clone, Debug)]
pub(crate) struct Endpoint<K: Resource> {
    pub api: Api<K>,
    pub params: PostParams,
}

/// What the server answered to a write that it accepted.
pub(crate) struct Answer {
    pub stored: Value,
    warnings: Vec<String>,
}

impl Answer {
    /// Whether the server said that its schema lacks this field, as it does since Kubernetes 1.25.
    pub fn calls_unknown(&self, path: &str) -> bool {
        let mark = format!(r#"unknown field \"{path}\""#);
        self.warnings.iter().any(|warning| warning.contains(&mark))
    }
}

impl<K: Resource + Clone> Endpoint<K> {
    pub fn new(api: Api<K>) -> Self {
        Self { api, params: PostParams::default() }
    }

    pub async fn put(
        &self,
        route: Route,
        name: &str,
        object: &Value,
    ) -> Result<Answer, WriteError> {
        let (url, body) = (Request::new(self.api.resource_url()), object.to_string().into_bytes());
        let (operation, request) = match route {
            Route::Main => ("replace", url.replace(name, &self.params, body)),
            Route::Status => {
                ("replace_status", url.replace_subresource("status", name, &self.params, body))
            }
        };
        self.send(operation, request).await.map_err(WriteError::Request)
    }

    pub fn patch_params(&self) -> PatchParams {
        let PostParams { dry_run, field_manager } = self.params.clone();
        PatchParams { dry_run, field_manager, ..PatchParams::default() }
    }

    pub async fn patch(
        &self,
        route: Route,
        name: &str,
        params: &PatchParams,
        patch: &Patch<&Value>,
    ) -> Result<Answer, WriteError> {
        let url = Request::new(self.api.resource_url());
        let (operation, request) = match route {
            Route::Main => ("patch", url.patch(name, params, patch)),
            Route::Status => ("patch_status", url.patch_subresource("status", name, params, patch)),
        };
        self.send(operation, request).await.map_err(WriteError::Request)
    }

    async fn send(
        &self,
        operation: &'static str,
        request: Result<http::Request<Vec<u8>>, kube::core::request::Error>,
    ) -> kube::Result<Answer> {
        let mut request = request.map_err(kube::Error::BuildRequest)?;
        // kube names its tracing span after this.
        request.extensions_mut().insert(operation);
        let client = self.api.clone().into_client();
        let (head, body) = client.send(request.map(Body::from)).await?.into_parts();
        let body = body.collect_bytes().await?;
        if !head.status.is_success() {
            return Err(kube::Error::Api(failure(head.status, &body).boxed()));
        }
        let warnings = head.headers.get_all(http::header::WARNING).iter();
        Ok(Answer {
            stored: serde_json::from_slice(&body).map_err(kube::Error::SerdeError)?,
            warnings: warnings
                .map(|text| String::from_utf8_lossy(text.as_bytes()).into())
                .collect(),
        })
    }
}

/// A route that is not served, or a proxy, answers in plain text.
fn failure(code: http::StatusCode, body: &[u8]) -> Status {
    serde_json::from_slice(body).unwrap_or_else(|_| {
        let reason = code.canonical_reason().unwrap_or_default();
        Status::failure(String::from_utf8_lossy(body).trim(), reason).with_code(code.as_u16())
    })
}

pub(crate) fn name(object: &impl Resource) -> Result<&str, WriteError> {
    object.meta().name.as_deref().ok_or(WriteError::MissingMetadata("name"))
}

pub(crate) fn resource_version(object: &impl Resource) -> Result<&str, WriteError> {
    object.meta().resource_version.as_deref().ok_or(WriteError::MissingMetadata("resourceVersion"))
}
