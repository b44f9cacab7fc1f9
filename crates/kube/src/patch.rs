//! A patch of an object's status.

use json_patch::jsonptr::PointerBuf;
use json_patch::{AddOperation, PatchOperation};
use kube::api::Patch;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::WriteError;

/// A patch that changes only `status`. Its paths start at the object's root.
///
/// Server-side apply is not offered: its effect cannot be worked out from the caller's copy, which
/// is how a dropped write is told from one that changed nothing.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum StatusPatch {
    /// A JSON merge patch, such as `{"status": {"ready": true}}`.
    Merge(Value),
    /// A JSON patch.
    Json(json_patch::Patch),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Effect {
    Nothing,
    /// Also a JSON patch that does not apply, which is left for the server to refuse.
    Something,
    /// Only a part of the status that the caller's type does not show.
    Unmodelled,
}

impl StatusPatch {
    /// What the patch does to the caller's copy.
    pub(crate) fn effect_on<K: Serialize + DeserializeOwned>(
        &self,
        object: &K,
    ) -> Result<Effect, WriteError> {
        let mut before = serde_json::to_value(object).map_err(WriteError::Serialize)?;
        let mut after = before.clone();
        match self {
            Self::Merge(patch) => json_patch::merge(&mut after, patch),
            Self::Json(patch) if json_patch::patch(&mut after, patch).is_ok() => {}
            Self::Json(_) => return Ok(Effect::Something),
        }
        let shown = K::deserialize(&after).ok().map(|typed| status_of(&typed)).transpose()?;
        let (old, new) = (take_status(&mut before), take_status(&mut after));
        if before != after {
            Err(WriteError::OutsideStatus)
        } else if old == new {
            Ok(Effect::Nothing)
        } else {
            Ok(if shown == Some(old) { Effect::Unmodelled } else { Effect::Something })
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

    pub(crate) fn to_kube(&self) -> Patch<&Value> {
        match self {
            Self::Merge(patch) => Patch::Merge(patch),
            Self::Json(patch) => Patch::Json(patch.clone()),
        }
    }
}

pub(crate) fn status_of(object: &impl Serialize) -> Result<Value, WriteError> {
    Ok(take_status(&mut serde_json::to_value(object).map_err(WriteError::Serialize)?))
}

/// Without its nulls, which the server prunes. `0` and `false` still differ from absent.
fn take_status(object: &mut Value) -> Value {
    let mut status = object.as_object_mut().and_then(|o| o.remove("status")).unwrap_or_default();
    prune_nulls(&mut status);
    status
}

fn prune_nulls(value: &mut Value) {
    match value {
        Value::Object(members) => {
            members.retain(|_, member| !member.is_null());
            members.values_mut().for_each(prune_nulls);
        }
        Value::Array(items) => items.iter_mut().for_each(prune_nulls),
        _ => {}
    }
}
