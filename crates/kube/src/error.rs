//! Why a status was not written.

/// Why a status was not written.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum WriteError {
    /// The request failed. [`WriteError::code`] has the server's answer, if there was one.
    #[error("the status write failed")]
    Request(#[source] kube::Error),
    /// `/status` was not there, and then the main resource dropped or refused the status. The CRD
    /// is changing, so a retry will succeed.
    #[error("the CRD's status subresource changed during the write; retry")]
    #[non_exhaustive]
    RouteChanged {
        /// The 404 from `/status`.
        source: kube::Error,
    },
    /// The object lacks this field of its metadata, so it was not read from the server.
    #[error("the object has no metadata.{0}")]
    MissingMetadata(&'static str),
    /// The patch changes more than `status`, and `/status` would drop the rest.
    #[error("the patch changes more than the status; send the rest to the main resource")]
    OutsideStatus,
    /// The object has no JSON form.
    #[error("the object cannot be serialized")]
    Serialize(#[source] serde_json::Error),
    /// The server accepted the write and stored a part of it. A retry will lose the same part.
    #[error("{}", not_kept(status, beside_status))]
    #[non_exhaustive]
    NotKept {
        /// The paths, such as `status.conditions[0].reason`, that were pruned or given another
        /// value. The usual cause is a CRD that is older than the program.
        status: Vec<String>,
        /// The paths, such as `metadata.labels.team`, of the changes that `/status` dropped.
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
        match self {
            Self::Request(error) => code(error),
            _ => None,
        }
    }
}

fn not_kept(status: &[String], beside_status: &[String]) -> String {
    let causes = [
        (status, "the CRD's schema may be out of date, or a webhook changed the status"),
        (beside_status, "/status drops that, so send it to the main resource"),
    ];
    let parts = causes.iter().filter(|(paths, _)| !paths.is_empty());
    let parts =
        parts.map(|(paths, cause)| format!("the server did not keep {}: {cause}", listed(paths)));
    Vec::from_iter(parts).join("; and ")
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

pub(crate) const NOT_FOUND: Option<u16> = Some(404);
pub(crate) const CONFLICT: Option<u16> = Some(409);

pub(crate) fn code(error: &kube::Error) -> Option<u16> {
    match error {
        kube::Error::Api(status) => Some(status.code),
        _ => None,
    }
}
