//! Compares the two halves of a write: the status, and everything else.

use super::strategy::{ALL_METADATA, Fate, StatusDefault, Strategy};
use super::{Action, metadata};
use crate::inspection::Inspection;
use crate::json::{Comparison, Keys, Object, Omitted};

/// These lose no field by accident, so one that they leave out was removed on purpose.
const BY_HAND: [&str; 2] = ["kubectl-patch", "kubectl-edit"];

pub(super) fn status_asked<'a>(write: &Inspection<'a>, strategy: &Strategy) -> Comparison<'a> {
    let (stored, sent) = (&write.stored.status, &write.sent.status);
    match filled_in_status_key(sent, strategy) {
        Some(key) => {
            asked(write, strategy, &stored.clone().without(key), &sent.clone().without(key))
        }
        None => asked(write, strategy, stored, sent),
    }
    .within_key("status")
}

pub(super) fn status_changed<'a>(write: &Inspection<'a>) -> Comparison<'a> {
    changed(&write.stored.status, &write.sent.status).within_key("status")
}

pub(super) fn spec_asked<'a>(write: &Inspection<'a>, strategy: &Strategy) -> Comparison<'a> {
    match strategy.spec_via_status {
        Fate::Kept => Comparison::Same,
        Fate::Dropped => {
            asked(write, strategy, &write.stored.spec, &write.sent.spec).within_key("spec")
        }
    }
}

pub(super) fn others_asked<'a>(write: &Inspection<'a>, strategy: &Strategy) -> Comparison<'a> {
    match strategy.others_via_status {
        Fate::Kept => Comparison::Same,
        Fate::Dropped => {
            asked(write, strategy, &write.stored.other_sections(), &write.sent.other_sections())
        }
    }
}

pub(super) fn metadata_asked<'a>(write: &Inspection<'a>, strategy: &Strategy) -> Comparison<'a> {
    let omitted = if is_full_copy(write) { Omitted::IsRemoved } else { Omitted::AsksNothing };
    metadata::compare(write.stored, write.sent, strategy.metadata_dropped_via_status, omitted)
}

/// Whether the write really changes the half that the API server keeps.
pub(crate) fn changes_kept_half(write: &Inspection<'_>) -> bool {
    let (stored, sent) = (write.stored, write.sent);
    if write.action == Action::UpdateStatus {
        return !status_changed(write).is_same();
    }
    let changes_others = || !changed(&stored.other_sections(), &sent.other_sections()).is_same();
    !changed(&stored.spec, &sent.spec).is_same()
        || !metadata::compare(stored, sent, ALL_METADATA, Omitted::IsRemoved).is_same()
        || (write.kind.is_listed() && changes_others())
}

fn changed<'a>(stored: &Object<'a>, sent: &Object<'a>) -> Comparison<'a> {
    Comparison::of_objects(stored, sent, Omitted::IsRemoved, Keys::Fields)
}

/// What a section asks for.
fn asked<'a>(
    write: &Inspection<'a>,
    strategy: &Strategy,
    stored: &Object<'a>,
    sent: &Object<'a>,
) -> Comparison<'a> {
    if stored.json().is_identical(sent.json()) {
        return Comparison::Same;
    }
    let is_by_hand = BY_HAND.contains(&&*write.option("fieldManager"));
    let omitted = match &strategy.filled_in {
        _ if is_by_hand => Omitted::IsRemoved,
        Some(filled_in) if !is_full_copy(write) => Omitted::IsFilledIn(filled_in.fields),
        _ => Omitted::AsksNothing,
    };
    // Typed clients send all zeros when they mean nothing, and people delete the other half
    // while they edit one. Only a write that does nothing else can mean it.
    let means_nothing = || sent.is_zero() && (!is_by_hand || changes_kept_half(write));
    match Comparison::of_objects(stored, sent, omitted, Keys::Fields) {
        Comparison::Differs(_) if means_nothing() => Comparison::Same,
        outcome => outcome,
    }
}

/// A PUT built from a manifest has no creationTimestamp, and removes nothing by omission.
fn is_full_copy(write: &Inspection<'_>) -> bool {
    write.action.is_update() && !write.sent.metadata.get("creationTimestamp").is_zero()
}

/// The key of a sent status whose value is the server's default.
fn filled_in_status_key(sent: &Object<'_>, strategy: &Strategy) -> Option<&'static str> {
    match strategy.filled_in.as_ref()?.status.as_ref()? {
        StatusDefault::Phase(phase) => (sent.get("phase").as_str()? == *phase).then_some("phase"),
        StatusDefault::AllocatableFromCapacity => {
            let (capacity, allocatable) = (sent.get("capacity"), sent.get("allocatable"));
            let is_copy = Comparison::of(capacity, allocatable, Omitted::IsRemoved).is_same();
            is_copy.then_some("allocatable")
        }
    }
}
