//! What the API server does to each half of a write, for a kind that has `/status`.

use crate::json::Defaults;

pub(super) const ALL_METADATA: &[&str] =
    &["labels", "annotations", "finalizers", "ownerReferences"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Fate {
    Kept,
    Dropped,
}

/// Every kind drops a status that is sent to the main resource, so that has no field here.
pub(super) struct Strategy {
    pub status_on_create: Fate,
    pub spec_via_status: Fate,
    /// Top-level sections other than metadata, spec and status.
    pub others_via_status: Fate,
    pub metadata_dropped_via_status: &'static [&'static str],
    /// `None` for a custom resource, whose fields the server leaves as they were sent.
    pub filled_in: Option<FilledIn>,
}

/// What the server puts into a built-in kind before admission, though nobody sent it.
pub(super) struct FilledIn {
    /// In any part of an object that was built from scratch.
    pub fields: &'static Defaults,
    pub status: Option<StatusDefault>,
}

pub(super) enum StatusDefault {
    Phase(&'static str),
    AllocatableFromCapacity,
}

impl Strategy {
    /// The kinds of the table have no other sections.
    pub const GUARDED: Self = Self { others_via_status: Fate::Kept, ..Self::CUSTOM };

    pub const CUSTOM: Self = Self {
        status_on_create: Fate::Dropped,
        spec_via_status: Fate::Dropped,
        others_via_status: Fate::Dropped,
        metadata_dropped_via_status: ALL_METADATA,
        filled_in: None,
    };
}
