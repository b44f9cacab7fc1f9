//! What it means when a client leaves a field out.

use super::{Json, Object};

/// What a key means that the stored object has and the client did not send.
#[derive(Clone, Copy)]
pub enum Omitted<'d> {
    /// Old clients leave out the fields that they do not know.
    AsksNothing,
    IsRemoved,
    /// It asks nothing, but the server may have put a default in its place.
    IsFilledIn(&'d dyn Defaults),
}

/// What the server fills into one part of an object before admission.
pub trait Defaults {
    /// Whether `sent` could have its value for `key` although the client asked for no change.
    fn explains(&self, key: &str, stored: Json<'_>, sent: &Object<'_>) -> bool;

    fn under(&self, key: &str) -> Option<&dyn Defaults>;

    fn in_items(&self) -> Option<&dyn Defaults>;
}

impl<'d> Omitted<'d> {
    pub fn is_removed(self) -> bool {
        matches!(self, Self::IsRemoved)
    }

    pub fn under(self, key: &str) -> Self {
        self.descend(|defaults| defaults.under(key))
    }

    pub(super) fn in_items(self) -> Self {
        self.descend(Defaults::in_items)
    }

    pub(super) fn explains(self, key: &str, stored: Json<'_>, sent: &Object<'_>) -> bool {
        matches!(self, Self::IsFilledIn(defaults) if defaults.explains(key, stored, sent))
    }

    fn descend(self, step: impl FnOnce(&'d dyn Defaults) -> Option<&'d dyn Defaults>) -> Self {
        match self {
            Self::IsFilledIn(defaults) => {
                step(defaults).map_or(Self::AsksNothing, Self::IsFilledIn)
            }
            other => other,
        }
    }
}
