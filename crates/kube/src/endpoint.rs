//! Sends one request. `kube::Api` would hide the two things that show what was kept: the fields
//! that the caller's type lacks, and those that the server's schema lacks.

use kube::api::{Patch, PatchParams, PostParams};
use kube::client::Body;
use kube::core::{Request, Status};
use kube::{Api, Client, Resource};
use serde::Serialize;
use serde_json::Value;

use crate::failure::{ObjectName, Step};
use crate::json::{refuse_non_finite, to_json};
use crate::{Route, WriteError};

/// What stands before the list of unknown fields, when the server refuses a write for them.
const STRICT_REFUSAL: &str = "strict decoding error: ";

type Built = Result<http::Request<Vec<u8>>, kube::core::request::Error>;

/// The objects of one `Api`, and how to write them.
#[derive(Clone, Debug)]
pub(crate) struct Endpoint<K: Resource> {
    pub api: Api<K>,
    pub params: PostParams,
}

/// One object on the server, as the caller's copy names it.
pub(crate) struct Target {
    client: Client,
    url: Request,
    params: PostParams,
    pub name: ObjectName,
    pub uid: Option<String>,
    pub resource_version: Option<String>,
}

/// What the server answered to a write that it accepted.
pub(crate) struct Answer {
    pub stored: Value,
    pub object: ObjectName,
    pub route: Route,
    unknown_fields: String,
}

impl Answer {
    /// Whether the server said that its schema lacks this field, as it does since Kubernetes 1.25.
    pub fn calls_unknown(&self, path: &str) -> bool {
        self.unknown_fields.contains(&format!(r#"unknown field "{path}""#))
    }
}

impl<K: Resource + Clone> Endpoint<K> {
    pub fn new(api: Api<K>) -> Self {
        Self { api, params: PostParams::default() }
    }

    /// The object's own namespace comes before that of the `Api`.
    pub fn target(&self, object: &K) -> Result<Target, WriteError> {
        let given = |text: &Option<String>| text.clone().filter(|text| !text.is_empty());
        let metadata = object.meta();
        let name = given(&metadata.name).ok_or(WriteError::MissingMetadata("name"))?;
        let namespace = given(&metadata.namespace).or(self.api.namespace().map(str::to_owned));
        // `Api::constrain` does this, but only for types that are known to be namespaced.
        let scope = |name: Option<&str>| name.map_or(String::new(), |n| format!("/namespaces/{n}"));
        let (prefix, plural) = self.api.resource_url().rsplit_once('/').unwrap_or_default();
        let group_version = prefix.strip_suffix(&scope(self.api.namespace())).unwrap_or(prefix);
        Ok(Target {
            client: self.api.clone().into_client(),
            url: Request::new(format!("{group_version}{}/{plural}", scope(namespace.as_deref()))),
            params: self.params.clone(),
            name: ObjectName { plural: plural.to_owned(), namespace, name },
            uid: given(&metadata.uid),
            resource_version: given(&metadata.resource_version),
        })
    }
}

impl Target {
    /// The JSON form of a copy that is only compared.
    pub fn copy_of(&self, object: &impl Serialize) -> Result<Value, WriteError> {
        to_json(object).map_err(|error| self.name.without_json(error))
    }

    /// The JSON form of an object that is sent.
    pub fn body_of(&self, object: &impl Serialize) -> Result<Value, WriteError> {
        refuse_non_finite(object).map_err(|error| self.name.without_json(error))?;
        self.copy_of(object)
    }

    pub fn required_version(&self) -> Result<&str, WriteError> {
        self.resource_version.as_deref().ok_or(WriteError::MissingMetadata("resourceVersion"))
    }

    /// It is a 409 if `stored` is another object, which was created under the same name.
    pub fn unless_namesake(&self, stored: Value) -> Result<Value, WriteError> {
        let uids = self.uid.as_deref().zip(stored["metadata"]["uid"].as_str());
        let is_namesake = uids.is_some_and(|(ours, its)| ours != its);
        if is_namesake { Err(self.name.replaced()) } else { Ok(stored) }
    }

    /// The stored object. It is a 409 if that is a namesake.
    pub async fn fetch(&self) -> Result<Value, WriteError> {
        let request = self.url.get(&self.name.name, &Default::default());
        let fetched = async { self.send("get", request.map_err(kube::Error::BuildRequest)?).await };
        self.unless_namesake(fetched.await.map_err(|error| self.name.failed(Step::Read, error))?)
    }

    pub async fn put_status(&self, object: &Value) -> Result<Answer, WriteError> {
        let body = object.to_string().into_bytes();
        let request = self.url.replace_subresource("status", &self.name.name, &self.params, body);
        let answer = self.write(Route::Status, "replace_status", request).await;
        answer.map_err(|error| self.name.failed(Step::PutStatus, error))
    }

    pub fn patch_params(&self) -> PatchParams {
        let PostParams { dry_run, field_manager } = self.params.clone();
        PatchParams { dry_run, field_manager, ..PatchParams::default() }
    }

    pub async fn patch(
        &self,
        route: Route,
        params: &PatchParams,
        patch: &Patch<Value>,
    ) -> Result<Answer, WriteError> {
        let (url, name) = (&self.url, &self.name.name);
        let (operation, request) = match route {
            Route::Main => ("patch", url.patch(name, params, patch)),
            Route::Status => ("patch_status", url.patch_subresource("status", name, params, patch)),
        };
        let answer = self.write(route, operation, request).await;
        answer.map_err(|error| self.name.failed(Step::Patch(route), error))
    }

    /// By default the server names each unknown field in a header of its own, and hyper drops an
    /// answer that has over 100 headers. A strict write is refused with the same names in its body,
    /// and stores nothing, so it is safe to send it again.
    async fn write(
        &self,
        route: Route,
        operation: &'static str,
        request: Built,
    ) -> kube::Result<Answer> {
        let request = request.map_err(kube::Error::BuildRequest)?;
        let mut sent = self.send(operation, with_validation(&request, "Strict")?).await;
        let mut unknown_fields = String::new();
        if let Err(kube::Error::Api(status)) = &sent
            && matches!(status.code, 400 | 422)
            && let Some((_, fields)) = status.message.rsplit_once(STRICT_REFUSAL)
        {
            unknown_fields = fields.to_owned();
            sent = self.send(operation, with_validation(&request, "Ignore")?).await;
        }
        Ok(Answer { stored: sent?, object: self.name.clone(), route, unknown_fields })
    }

    async fn send(
        &self,
        operation: &'static str,
        mut request: http::Request<Vec<u8>>,
    ) -> kube::Result<Value> {
        // kube names its tracing span after this.
        request.extensions_mut().insert(operation);
        let (head, body) = self.client.send(request.map(Body::from)).await?.into_parts();
        let body = body.collect_bytes().await?;
        if !head.status.is_success() {
            return Err(kube::Error::Api(failure(head.status, &body).boxed()));
        }
        serde_json::from_slice(&body).map_err(kube::Error::SerdeError)
    }
}

/// kube has no such parameter for a PUT. Its URL for a write always has a query.
fn with_validation(
    request: &http::Request<Vec<u8>>,
    directive: &str,
) -> kube::Result<http::Request<Vec<u8>>> {
    let uri = http::Uri::try_from(format!("{}&fieldValidation={directive}", request.uri()));
    let mut request = request.clone();
    *request.uri_mut() = uri.map_err(|error| kube::Error::HttpError(error.into()))?;
    Ok(request)
}

/// A route that is not served, or a proxy, answers with no `Status`.
fn failure(code: http::StatusCode, body: &[u8]) -> Status {
    let status = serde_json::from_slice::<Status>(body).ok().filter(|status| status.code != 0);
    status.unwrap_or_else(|| {
        let reason = code.canonical_reason().unwrap_or_default();
        Status::failure(String::from_utf8_lossy(body).trim(), reason).with_code(code.as_u16())
    })
}
