//! A patch of an object's status.

use json_patch::jsonptr::{Pointer, PointerBuf};
use json_patch::{AddOperation, PatchOperation, ReplaceOperation};
use kube::api::Patch;
use serde_json::{Value, json};

use crate::nulls::status_of;
use crate::{WriteError, operations};

/// A patch that changes only `status`. Its paths start at the object's root.
///
/// For server-side apply, see [`StrictWriter::apply`](crate::StrictWriter::apply).
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum StatusPatch {
    /// A JSON merge patch, such as `{"status": {"ready": true}}`. Outside `status` it may only
    /// repeat what the object has, such as its name or, as a precondition, its resource version.
    /// A `null` removes a field, even in a list, so it cannot write one that the schema requires.
    Merge(Value),
    /// A JSON patch. Outside `/status` it may only `test`, `copy` from, or repeat the object's
    /// resource version.
    Json(json_patch::Patch),
}

impl StatusPatch {
    /// The patch that replaces the status with this one.
    pub(crate) fn whole(status: Value) -> Self {
        if status.is_null() {
            return Self::Merge(json!({"status": null}));
        }
        let add = AddOperation { path: PointerBuf::from_tokens(["status"]), value: status };
        Self::Json(json_patch::Patch(vec![PatchOperation::Add(add)]))
    }

    /// Judges by the paths, since the caller's copy may be stale or lack the fields.
    pub(crate) fn refuse_outside_status(&self, object: &Value) -> Result<(), WriteError> {
        let stays_inside = match self {
            Self::Merge(patch) => patch.as_object().is_some_and(|sections| {
                let mut others = sections.iter().filter(|(key, _)| *key != "status");
                others.all(|(key, section)| repeats(section, object.get(key)))
            }),
            Self::Json(patch) => patch.iter().all(|operation| {
                operations::changed_paths(operation).into_iter().all(is_in_status)
                    || is_precondition(operation, object)
            }),
        };
        if stays_inside { Ok(()) } else { Err(WriteError::OutsideStatus) }
    }

    /// The patched object. `None` if the patch does not apply, which is for the server to judge.
    pub(crate) fn applied_to(&self, object: &Value) -> Option<Value> {
        let mut patched = object.clone();
        match self {
            Self::Merge(patch) => json_patch::merge(&mut patched, patch),
            Self::Json(patch) => json_patch::patch(&mut patched, patch).ok()?,
        }
        Some(patched)
    }

    pub(crate) fn changes_nothing_in(&self, object: &Value) -> bool {
        self.applied_to(object).is_some_and(|patched| status_of(&patched) == status_of(object))
    }

    /// The parts of a status that the patch must have left in `stored`.
    pub(crate) fn sent_statuses(&self, object: &Value, stored: &Value) -> Vec<Value> {
        match self {
            Self::Merge(patch) => vec![patch["status"].clone()],
            Self::Json(patch) => operations::sent_statuses(patch, object, stored),
        }
    }

    /// The same patch, which the server answers with 409 unless it holds this resource version.
    pub(crate) fn only_at(&self, resource_version: &str) -> Self {
        let mut guarded = self.clone();
        match &mut guarded {
            Self::Merge(patch) => {
                json_patch::merge(
                    patch,
                    &json!({"metadata": {"resourceVersion": resource_version}}),
                );
            }
            Self::Json(patch) => patch.0.push(PatchOperation::Add(AddOperation {
                path: PointerBuf::from_tokens(["metadata", "resourceVersion"]),
                value: resource_version.into(),
            })),
        }
        guarded
    }

    pub(crate) fn to_kube(&self) -> Patch<Value> {
        match self {
            Self::Merge(patch) => Patch::Merge(patch.clone()),
            Self::Json(patch) => Patch::Json(patch.clone()),
        }
    }
}

fn is_in_status(path: &Pointer) -> bool {
    path.first().is_some_and(|token| token.decoded() == "status")
}

fn is_precondition(operation: &PatchOperation, object: &Value) -> bool {
    let (PatchOperation::Add(AddOperation { path, value })
    | PatchOperation::Replace(ReplaceOperation { path, value })) = operation
    else {
        return false;
    };
    path.as_str() == "/metadata/resourceVersion" && *value == object["metadata"]["resourceVersion"]
}

/// Whether this part of a merge patch only says what the caller's copy says.
fn repeats(patch: &Value, copy: Option<&Value>) -> bool {
    match (patch, copy) {
        (Value::Object(members), Some(Value::Object(copy))) => {
            members.iter().all(|(key, member)| repeats(member, copy.get(key)))
        }
        _ => Some(patch) == copy,
    }
}
