//! Compares the metadata that a writer can set: labels, annotations, finalizers and owners.

use std::borrow::Cow;

use super::manifest::LAST_APPLIED;
use crate::json::{Comparison, Json, Keys, Object, Omitted, Type};
use crate::request::document::Document;

/// `omitted` is what a missing entry means: a label, an annotation, a finalizer or an owner.
pub(super) fn compare<'a>(
    stored: &Document<'a>,
    sent: &Document<'a>,
    keys: &[&'static str],
    omitted: Omitted<'_>,
) -> Comparison<'a> {
    let fields = keys.iter().map(|&key| {
        let (stored, sent) = (stored.metadata.get(key), sent.metadata.get(key));
        match key {
            _ if stored.is_identical(sent) => Comparison::Same,
            _ if !omitted.is_removed() && only_omits(stored, sent) => Comparison::Same,
            "labels" => labels(&Object::split(stored), &Object::split(sent), omitted),
            "annotations" => {
                // Server-side apply rewrites this one by itself.
                let compared = |json: Json<'a>| Object::split(json).without(LAST_APPLIED);
                labels(&compared(stored), &compared(sent), omitted)
            }
            _ => Comparison::of(stored, sent, Omitted::AsksNothing),
        }
        .within_key(key)
    });
    Comparison::first(fields).within_key("metadata")
}

fn labels<'a>(stored: &Object<'a>, sent: &Object<'a>, omitted: Omitted<'_>) -> Comparison<'a> {
    Comparison::of_objects(stored, sent, omitted, Keys::Labels)
}

/// Whether `sent` is nothing, or the stored list with some entries left out.
fn only_omits(stored: Json<'_>, sent: Json<'_>) -> bool {
    // Each entry is read once. Comparing it in full with every candidate would be quadratic.
    let mut remaining = stored.items().map(|kept| (identity(kept), kept));
    match sent.type_of() {
        Type::List => sent.items().all(|entry| {
            let wanted = identity(entry);
            let kept = remaining.find(|(identity, _)| *identity == wanted);
            kept.is_some_and(|(_, kept)| {
                Comparison::of(kept, entry, Omitted::AsksNothing).is_same()
            })
        }),
        Type::Object => false,
        _ => sent.is_zero(),
    }
}

/// What the API server merges these lists by: a finalizer's text, and an owner's uid.
fn identity(entry: Json<'_>) -> Option<Cow<'_, str>> {
    entry.as_str().or_else(|| entry.pick(["uid"])[0].as_str())
}
