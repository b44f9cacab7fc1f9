//! Asks kube's discovery for the plural and the scope of a kind.

use kube::Client;
use kube::client::Body;
use kube::core::GroupVersionKind;
use kube::discovery::{ApiGroup, ApiResource, Discovery, Scope, pinned_kind, verbs};
use kube::error::DiscoveryError;
use statusguard_offline::Refusal;

use super::connection::Connection;
use super::failure::Failure;
use super::listing::{Listing, encoded};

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
        Err(error) => Err(failure_of(error, &format!("the kinds in {}", wanted.api_version()))),
    }
}

/// Every kind that can be listed in the wanted groups, each in its most stable version.
pub(super) async fn listings(
    connection: &Connection,
    is_wanted: &dyn Fn(&str) -> bool,
) -> Result<Vec<Listing>, Failure> {
    let client = client_over(connection.clone());
    let served = client.list_api_groups().await.map_err(|error| failure_of(error, "its groups"))?;
    let names = served.groups.iter().map(|group| &*group.name).chain([""]);
    let wanted = Vec::from_iter(names.filter(|name| is_wanted(name)));
    let found = Discovery::new(client).filter(&wanted).run().await;
    let found = found.map_err(|error| failure_of(error, "its kinds"))?;
    let resources = found.groups().flat_map(ApiGroup::resources_by_stability);
    let listable =
        resources.filter(|(_, capabilities)| capabilities.supports_operation(verbs::LIST));
    let listings = listable.map(|(ApiResource { group, version, kind, plural, .. }, _)| Listing {
        group,
        version,
        kind,
        plural,
        ..Listing::default()
    });
    Ok(listings.collect())
}

fn failure_of(error: kube::Error, asked_for: &str) -> Failure {
    match error {
        kube::Error::Service(cause) => match cause.downcast() {
            Ok(failure) => *failure,
            Err(cause) => Failure::of_client(kube::Error::Service(cause)),
        },
        _ => Failure::Other(format!("is no Kubernetes API server: it has no list of {asked_for}")),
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
