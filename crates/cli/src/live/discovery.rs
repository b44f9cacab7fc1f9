//! Asks kube's discovery for the plural and the scope of a kind.

use kube::Client;
use kube::client::Body;
use kube::core::GroupVersionKind;
use kube::discovery::{Scope, pinned_kind, verbs};
use kube::error::DiscoveryError;

use super::connection::Connection;
use super::failure::{Failure, Refusal};
use super::listing::encoded;

/// Where the server lists a kind.
pub(super) struct Resource {
    pub plural: String,
    pub scope: Scope,
}

pub(super) async fn resource(
    connection: &Connection,
    group: &str,
    version: &str,
    kind: &str,
) -> Result<Resource, Failure> {
    // They come from a manifest, and kube puts them into the path as they are.
    let [group, version] = [group, version].map(|part| encoded(part).to_string());
    let wanted = GroupVersionKind::gvk(&group, &version, kind);
    match pinned_kind(&client_over(connection.clone()), &wanted).await {
        Ok((resource, capabilities)) if capabilities.supports_operation(verbs::LIST) => {
            Ok(Resource { plural: resource.plural, scope: capabilities.scope })
        }
        Ok(_) | Err(kube::Error::Discovery(DiscoveryError::MissingKind(_))) => {
            Err(Failure::Refused(Refusal::NotServed))
        }
        Err(kube::Error::Service(cause)) => Err(match cause.downcast() {
            Ok(failure) => *failure,
            Err(cause) => Failure::of_client(kube::Error::Service(cause)),
        }),
        Err(_) => Err(Failure::Other(format!(
            "is no Kubernetes API server: it has no list of the kinds in {}",
            wanted.api_version()
        ))),
    }
}

/// Its requests wait, time out and fail as our own do.
fn client_over(connection: Connection) -> Client {
    let get = tower::service_fn(move |request: http::Request<Body>| {
        let connection = connection.clone();
        async move {
            let text = connection.get(request.uri().path()).await?;
            Ok::<_, Failure>(http::Response::new(Body::from(text.into_bytes())))
        }
    });
    Client::new(get, "default")
}
