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

pub(crate) const NOT_FOUND: Option<u16> = Some(404);

pub(crate) fn code(error: &kube::Error) -> Option<u16> {
    match error {
        kube::Error::Api(status) => Some(status.code),
        _ => None,
    }
}
