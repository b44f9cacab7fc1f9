//! What was sent where, and by whom.

mod admission;
mod halves;
mod writer;

pub(crate) use admission::inspect;
pub(crate) use halves::changes_kept_half;
pub(crate) use writer::{Role, Writer};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Route {
    Create,
    /// An update of the main resource.
    Main,
    /// An update of `/status`.
    Status,
    /// No write: an object as it is stored, from the audit scanner or from a dump.
    Stored,
}

impl Route {
    pub fn is_update(self) -> bool {
        matches!(self, Self::Main | Self::Status)
    }
}
