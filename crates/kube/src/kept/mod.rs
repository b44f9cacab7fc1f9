//! Holds what the server stored against what was sent.

mod compare;
mod spelling;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

use self::compare::{Loss, losses};
use self::spelling::Origin;
use crate::WriteError;
use crate::endpoint::Answer;
use crate::json::to_json;

/// The paths of the `sent` statuses that the stored one lacks, or has another value at.
pub(crate) fn lost_status(sent: &[Value], answer: &Answer) -> Vec<String> {
    let origin = Origin::of(&answer.stored);
    let all = sent.iter().flat_map(|sent| losses("status", sent, &answer.stored["status"], origin));
    // Go leaves zeros out, in built-in kinds and in webhooks. Only the server can call that a loss.
    paths(all.filter(|loss| !loss.is_omitted_zero() || answer.calls_unknown(&loss.path)))
}

/// The paths outside the status at which the `sent` object differs from the stored one.
pub(crate) fn lost_beside_status<K>(sent: &Value, stored: &Value) -> Vec<String>
where
    K: Serialize + DeserializeOwned,
{
    let origin = Origin::of(stored);
    // Seen through the caller's type, both sides lack the same fields and get the same defaults.
    let Some(stored) = as_seen_by::<K>(stored) else {
        return Vec::new();
    };
    let is_full_copy = !sent["metadata"]["creationTimestamp"].is_null();
    let (sent, stored) = (beside_status(sent), beside_status(&stored));
    let mut all = losses("", &sent, &stored, origin);
    if is_full_copy {
        // A value that both have was compared above, in the direction that Go respells it.
        let removed = losses("", &stored, &sent, origin).into_iter().filter(|loss| loss.is_absent);
        all.extend(removed);
    } else {
        // An object that was built to carry a status has zeros and gaps that mean nothing.
        all.retain(|loss| !loss.is_zero);
    }
    paths(all.into_iter().filter(is_real_beside_status))
}

/// The same for a merge patch, which asks only for what it names.
pub(crate) fn lost_from_patch(patch: &Value, answer: &Answer) -> Vec<String> {
    let all = losses(
        "",
        &beside_status(patch),
        &beside_status(&answer.stored),
        Origin::of(&answer.stored),
    );
    paths(all.into_iter().filter(|loss| !loss.is_absent))
}

/// The stored object, if nothing was lost.
pub(crate) fn confirmed<K: DeserializeOwned>(
    answer: Answer,
    status: Vec<String>,
    beside_status: Vec<String>,
) -> Result<K, WriteError> {
    if !status.is_empty() || !beside_status.is_empty() {
        let (object, route) = (answer.object.to_string(), answer.route);
        return Err(WriteError::NotKept { object, route, status, beside_status });
    }
    serde_json::from_value(answer.stored).map_err(|error| answer.object.unfit_for_type(error))
}

/// The object after a trip through the caller's type, if that type can read it.
pub(crate) fn as_seen_by<K: Serialize + DeserializeOwned>(object: &Value) -> Option<Value> {
    to_json(&K::deserialize(object).ok()?).ok()
}

/// What a client can change, but for the status.
fn beside_status(object: &Value) -> Value {
    let mut rest = object.as_object().cloned().unwrap_or_default();
    rest.retain(|key, _| !["apiVersion", "kind", "metadata", "status"].contains(&key.as_str()));
    let metadata = &object["metadata"];
    let map = |key| metadata[key].as_object().cloned().unwrap_or_else(Map::new);
    let metadata = json!({
        "labels": map("labels"),
        "annotations": map("annotations"),
        "finalizers": metadata["finalizers"],
        "ownerReferences": metadata["ownerReferences"],
    });
    rest.insert("metadata".to_owned(), metadata);
    rest.into()
}

/// A label or an annotation is there even if its value is empty.
fn is_real_beside_status(loss: &Loss) -> bool {
    let is_entry_of = |map| loss.path.starts_with(map);
    !loss.is_omitted_zero()
        || is_entry_of("metadata.labels.")
        || is_entry_of("metadata.annotations.")
}

fn paths(losses: impl Iterator<Item = Loss>) -> Vec<String> {
    let mut paths = Vec::from_iter(losses.map(|loss| loss.path));
    paths.sort();
    paths.dedup();
    paths
}
