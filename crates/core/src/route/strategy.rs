//! What the API server does to each half of a write, for a kind that has `/status`.

use crate::json::Omitted;

pub(super) const ALL_METADATA: &[&str] =
    &["labels", "annotations", "finalizers", "ownerReferences"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Fate {
    Kept,
    Dropped,
}

/// Every kind drops a status that is sent to the main resource, so that has no field here.
#[derive(Clone, Copy)]
pub(super) struct Strategy<'d> {
    pub status_on_create: Fate,
    pub spec_via_status: Fate,
    /// Top-level sections other than metadata, spec and status.
    pub others_via_status: Fate,
    pub metadata_dropped_via_status: &'static [&'static str],
    /// What became of the fields that the client left out, from the top of the object.
    pub omitted: Omitted<'d>,
}

impl Strategy<'_> {
    /// The kinds of the table have no other sections.
    pub const GUARDED: Self = Self { others_via_status: Fate::Kept, ..Self::CUSTOM };

    pub const CUSTOM: Self = Self {
        status_on_create: Fate::Dropped,
        spec_via_status: Fate::Dropped,
        others_via_status: Fate::Dropped,
        metadata_dropped_via_status: ALL_METADATA,
        omitted: Omitted::AsksNothing,
    };

    pub fn keeps_metadata_via_status(&self) -> bool {
        self.metadata_dropped_via_status.len() < ALL_METADATA.len()
    }
}
