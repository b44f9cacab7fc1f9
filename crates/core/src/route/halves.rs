//! Compares the two halves of a write: the status, and everything else.

use super::Route;
use crate::document::Document;
use crate::inspection::Inspection;
use crate::json::{Comparison, Json, Keys, Object, Omitted, Type};

/// Server-side apply rewrites this by itself, so it says nothing of what the writer wants.
const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";
const METADATA: [&str; 4] = ["labels", "annotations", "finalizers", "ownerReferences"];

/// What a section asks for. Typed clients send all zeros when they mean nothing.
fn asked<'a>(stored: &Object<'a>, sent: &Object<'a>) -> Comparison<'a> {
    match Comparison::of_objects(stored, sent, Omitted::AsksNothing, Keys::Fields) {
        Comparison::Differs(_) if sent.is_zero() => Comparison::Same,
        outcome => outcome,
    }
}

fn changed<'a>(stored: &Object<'a>, sent: &Object<'a>) -> Comparison<'a> {
    Comparison::of_objects(stored, sent, Omitted::IsRemoved, Keys::Fields)
}

pub(super) fn status_asked<'a>(write: &Inspection<'a>) -> Comparison<'a> {
    asked(&write.stored.status, &write.sent.status).within_key("status")
}

pub(super) fn status_changed<'a>(write: &Inspection<'a>) -> Comparison<'a> {
    changed(&write.stored.status, &write.sent.status).within_key("status")
}

pub(super) fn spec_asked<'a>(write: &Inspection<'a>) -> Comparison<'a> {
    asked(&write.stored.spec, &write.sent.spec).within_key("spec")
}

pub(super) fn metadata_asked<'a>(write: &Inspection<'a>) -> Comparison<'a> {
    // A PUT built from a manifest has no creationTimestamp, and removes nothing by omission.
    let is_full_copy = !write.sent.metadata.get("creationTimestamp").is_zero();
    let omitted = if is_full_copy { Omitted::IsRemoved } else { Omitted::AsksNothing };
    metadata(write.stored, write.sent, omitted)
}

/// Whether the write really changes the half that the API server keeps.
pub(crate) fn changes_kept_half(write: &Inspection<'_>) -> bool {
    if write.route == Route::Status {
        return !status_changed(write).is_same();
    }
    !changed(&write.stored.spec, &write.sent.spec).is_same()
        || !metadata(write.stored, write.sent, Omitted::IsRemoved).is_same()
}

/// `omitted` is what a missing entry means: a label, an annotation, a finalizer or an owner.
fn metadata<'a>(stored: &Document<'a>, sent: &Document<'a>, omitted: Omitted) -> Comparison<'a> {
    let fields = METADATA.into_iter().map(|key| {
        let (stored, sent) = (stored.metadata.get(key), sent.metadata.get(key));
        match key {
            _ if stored.is_identical(sent) => Comparison::Same,
            _ if omitted == Omitted::AsksNothing && only_omits(stored, sent) => Comparison::Same,
            "labels" => labels(&Object::split(stored), &Object::split(sent), omitted),
            "annotations" => {
                let compared = |json: Json<'a>| Object::split(json).without(LAST_APPLIED);
                labels(&compared(stored), &compared(sent), omitted)
            }
            _ => Comparison::of(stored, sent, Omitted::AsksNothing),
        }
        .within_key(key)
    });
    Comparison::first(fields).within_key("metadata")
}

fn labels<'a>(stored: &Object<'a>, sent: &Object<'a>, omitted: Omitted) -> Comparison<'a> {
    Comparison::of_objects(stored, sent, omitted, Keys::Labels)
}

/// Whether `sent` is nothing, or the stored list with some entries left out.
fn only_omits(stored: Json<'_>, sent: Json<'_>) -> bool {
    let mut remaining = stored.items();
    match sent.type_of() {
        Type::List => sent.items().all(|entry| {
            remaining.any(|kept| Comparison::of(kept, entry, Omitted::AsksNothing).is_same())
        }),
        Type::Object => false,
        _ => sent.is_zero(),
    }
}
