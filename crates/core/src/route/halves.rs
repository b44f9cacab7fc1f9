//! Compares the two halves of a write: the status, and everything else.

use super::metadata;
use super::strategy::{ALL_METADATA, Fate, Strategy};
use crate::json::{Comparison, Keys, Object, Omitted};
use crate::judging::inspection::Inspection;
use crate::request::Action;

/// These lose no field by accident, so one that they leave out was removed on purpose.
const BY_HAND: [&str; 2] = ["kubectl-patch", "kubectl-edit"];

pub(super) fn status_asked<'a>(write: &Inspection<'a>, strategy: &Strategy<'_>) -> Comparison<'a> {
    let unsent = strategy.omitted.under("status");
    match asked(write, unsent, &write.stored.status, &write.sent.status) {
        Comparison::Differs(_) if is_empty_status_defaulted(write) => Comparison::Same,
        outcome => outcome.within_key("status"),
    }
}

/// Whether the status is what the kind's own CRD makes of `status: {}`.
fn is_empty_status_defaulted(write: &Inspection<'_>) -> bool {
    let status = &write.sent.status;
    write.kind.guarded.and_then(|kind| kind.row().status_default).is_some_and(|(key, text)| {
        status.get(key).as_str().as_deref() == Some(text)
            && status.clone().without(key).is_zero()
            && !is_by_hand(write)
    })
}

fn is_by_hand(write: &Inspection<'_>) -> bool {
    BY_HAND.contains(&&*write.option("fieldManager"))
}

pub(super) fn status_changed<'a>(write: &Inspection<'a>) -> Comparison<'a> {
    changed(&write.stored.status, &write.sent.status).within_key("status")
}

pub(super) fn spec_asked<'a>(write: &Inspection<'a>, strategy: &Strategy<'_>) -> Comparison<'a> {
    match strategy.spec_via_status {
        Fate::Kept => Comparison::Same,
        Fate::Dropped => {
            let unsent = strategy.omitted.under("spec");
            asked(write, unsent, &write.stored.spec, &write.sent.spec).within_key("spec")
        }
    }
}

pub(super) fn others_asked<'a>(write: &Inspection<'a>, strategy: &Strategy<'_>) -> Comparison<'a> {
    match strategy.others_via_status {
        Fate::Kept => Comparison::Same,
        Fate::Dropped => {
            let (stored, sent) = (write.stored.other_sections(), write.sent.other_sections());
            asked(write, strategy.omitted, &stored, &sent)
        }
    }
}

pub(super) fn metadata_asked<'a>(
    write: &Inspection<'a>,
    strategy: &Strategy<'_>,
) -> Comparison<'a> {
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

/// What a section asks for. `unsent` is what became of the fields that the client left out.
fn asked<'a>(
    write: &Inspection<'a>,
    unsent: Omitted<'_>,
    stored: &Object<'a>,
    sent: &Object<'a>,
) -> Comparison<'a> {
    if stored.json().is_identical(sent.json()) {
        return Comparison::Same;
    }
    let is_by_hand = is_by_hand(write);
    let omitted = if is_by_hand { Omitted::IsRemoved } else { unsent };
    let is_blank = || {
        let has_only_defaults =
            || Comparison::of_objects(&Object::default(), sent, unsent, Keys::Fields).is_same();
        sent.is_zero() || (matches!(unsent, Omitted::IsFilledIn(_)) && has_only_defaults())
    };
    // Typed clients send all zeros when they mean nothing, and people delete the other half
    // while they edit one. Only a write that does nothing else can mean it.
    let means_nothing = || is_blank() && (!is_by_hand || changes_kept_half(write));
    match Comparison::of_objects(stored, sent, omitted, Keys::Fields) {
        Comparison::Differs(_) if means_nothing() => Comparison::Same,
        outcome => outcome,
    }
}

/// A PUT built from a manifest has no creationTimestamp, and removes nothing by omission.
pub(super) fn is_full_copy(write: &Inspection<'_>) -> bool {
    write.action.is_update() && !write.sent.metadata.get("creationTimestamp").is_zero()
}
