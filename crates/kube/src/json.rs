//! Objects as JSON.

use serde::Serialize;
use serde_json::Value;

use crate::WriteError;

pub(crate) fn to_json(object: &impl Serialize) -> Result<Value, WriteError> {
    serde_json::to_value(object).map_err(WriteError::Serialize)
}

/// The status without its nulls, which the server prunes. `0` and `false` still differ from absent.
pub(crate) fn status_of(object: &Value) -> Value {
    let mut status = object["status"].clone();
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

/// The merge patch that turns `old` into `new`, neither of which has nulls.
pub(crate) fn merge_patch(old: &Value, new: &Value) -> Value {
    let (Some(old_members), Some(new_members)) = (old.as_object(), new.as_object()) else {
        return new.clone();
    };
    let keys = old_members.keys().chain(new_members.keys());
    let changed = keys.filter(|key| old[key] != new[key]);
    changed.map(|key| (key, merge_patch(&old[key], &new[key]))).collect()
}
