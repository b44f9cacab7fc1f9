//! Why a status was not written.

use kube::core::Status;

use crate::Route;
use crate::failure::text_of;

/// Why a status was not written. Its text says what to do. If a request was sent, it also names the
/// object and the route.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum WriteError {
    /// The request failed. [`WriteError::code`] has the server's answer, if there was one.
    /// An object that was deleted and created again gives a 409.
    #[error("{}", text_of(.0))]
    Request(#[source] kube::Error),
    /// `/status` was not there, and then the main resource dropped or refused the status. The CRD
    /// is changing, so a retry will succeed.
    #[error(
        "cannot write the status of {object} through /status or the main resource: \
         the CRD's status subresource changed during the write; retry"
    )]
    #[non_exhaustive]
    RouteChanged {
        /// The object, such as `virtualmachines "apps/db"`.
        object: String,
        /// The 404 from `/status`.
        source: kube::Error,
    },
    /// The object lacks this field of its metadata, so it was not read from the server.
    #[error("the object has no metadata.{0}; pass one that was read from the server")]
    MissingMetadata(&'static str),
    /// The patch changes more than `status`, and `/status` would drop the rest.
    #[error("the patch changes more than the status; send the rest to the main resource")]
    OutsideStatus,
    /// The object has no JSON form, as when it holds a NaN. Nothing was sent.
    #[error("{0}")]
    Serialize(#[source] serde_json::Error),
    /// The server accepted the write and stored a part of it. A retry will lose the same part.
    #[error("{}", not_kept(object, *route, status, beside_status))]
    #[non_exhaustive]
    NotKept {
        /// The object, such as `virtualmachines "apps/db"`.
        object: String,
        /// Where the write went.
        route: Route,
        /// The paths, such as `status.conditions[0].reason`, that were pruned or given another
        /// value. The usual cause is a CRD that is older than the program.
        status: Vec<String>,
        /// The paths, such as `metadata.labels.team`, of the changes outside the status.
        beside_status: Vec<String>,
    },
    /// A server-side apply needs [`with_field_manager`](crate::StrictWriter::with_field_manager).
    #[error(
        "a server-side apply needs a field manager; give the writer one with with_field_manager"
    )]
    NoFieldManager,
}

impl WriteError {
    /// The HTTP status that the server answered with, such as 404 or 409.
    pub fn code(&self) -> Option<u16> {
        self.status().map(|status| status.code)
    }

    pub(crate) fn status(&self) -> Option<&Status> {
        match self {
            Self::Request(kube::Error::Api(status)) => Some(status),
            _ => None,
        }
    }
}

fn not_kept(object: &str, route: Route, status: &[String], beside_status: &[String]) -> String {
    let causes = [
        (status, "update the CRD if its schema is out of date, or else look for a webhook"),
        (beside_status, "that is no part of the status, so write it by itself"),
    ];
    let parts = causes.iter().filter(|(paths, _)| !paths.is_empty());
    let parts =
        parts.map(|(paths, cause)| format!("the server did not keep {}: {cause}", listed(paths)));
    let parts = Vec::from_iter(parts).join("; and ");
    format!("{object} was written through {}, but {parts}", route.name())
}

fn listed(paths: &[String]) -> String {
    const NAMED: usize = 5;
    let named =
        Vec::from_iter(paths.iter().take(NAMED).map(|path| path.escape_debug().to_string()));
    match paths.len().saturating_sub(NAMED) {
        0 => named.join(", "),
        more => format!("{} and {more} more", named.join(", ")),
    }
}

pub(crate) const FORBIDDEN: Option<u16> = Some(403);
pub(crate) const NOT_FOUND: Option<u16> = Some(404);
pub(crate) const CONFLICT: Option<u16> = Some(409);
pub(crate) const UNPROCESSABLE: Option<u16> = Some(422);

pub(crate) fn code(error: &kube::Error) -> Option<u16> {
    match error {
        kube::Error::Api(status) => Some(status.code),
        _ => None,
    }
}
