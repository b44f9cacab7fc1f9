//! What a request does to its object.

use super::Writer;
use crate::request::{Request, RequestError};

/// What a request does to its object.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    /// It creates it.
    Create,
    /// It updates the main resource.
    Update,
    /// It updates `/status`.
    UpdateStatus,
    /// It deletes it.
    Delete,
    /// Nothing: this is an object as it is stored, from the audit scanner or from a dump.
    Audit,
}

impl Action {
    /// `None` for a request that no rule judges.
    pub(crate) fn of(
        request: &Request<'_>,
        writer: Option<&Writer<'_>>,
    ) -> Result<Option<Self>, RequestError> {
        let subresource =
            request.subresource.as_optional_str().ok_or(RequestError::Missing("subResource"))?;
        // The audit scanner sends each stored object as a CREATE with no username.
        let is_scanner = writer.is_some_and(|writer| writer.name.is_empty());
        Ok(match (request.operation.as_str().as_deref(), &*subresource) {
            (Some("CREATE"), "") if is_scanner => Some(Self::Audit),
            (Some("CREATE"), "") => Some(Self::Create),
            (Some("UPDATE"), "") => Some(Self::Update),
            (Some("UPDATE"), "status") => Some(Self::UpdateStatus),
            (Some("DELETE"), "") => Some(Self::Delete),
            (Some("CREATE" | "UPDATE" | "DELETE" | "CONNECT"), _) => None,
            _ => return Err(RequestError::Missing("operation")),
        })
    }

    pub(crate) fn is_update(self) -> bool {
        matches!(self, Self::Update | Self::UpdateStatus)
    }
}
