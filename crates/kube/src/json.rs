//! Objects as JSON.

use serde::Serialize;
use serde::ser::Error as _;
use serde_json::Value;
use serde_value::Value as Serialized;

/// By way of text, as kube sends it. `to_value` would widen `0.1_f32` to `0.10000000149011612`.
pub(crate) fn to_json(object: &impl Serialize) -> serde_json::Result<Value> {
    serde_json::from_slice(&serde_json::to_vec(object)?)
}

/// serde_json writes a NaN or an infinity as `null`, which would silently remove the field.
pub(crate) fn refuse_non_finite(object: &impl Serialize) -> serde_json::Result<()> {
    match serde_value::to_value(object).ok().as_ref().and_then(non_finite_path) {
        Some(path) => Err(serde_json::Error::custom(format_args!(
            "{} is NaN or infinite",
            path.trim_start_matches('.').escape_debug()
        ))),
        None => Ok(()),
    }
}

fn non_finite_path(value: &Serialized) -> Option<String> {
    match value {
        Serialized::F32(number) if !number.is_finite() => Some(String::new()),
        Serialized::F64(number) if !number.is_finite() => Some(String::new()),
        Serialized::Option(Some(inner)) | Serialized::Newtype(inner) => non_finite_path(inner),
        Serialized::Seq(items) => items
            .iter()
            .enumerate()
            .find_map(|(index, item)| non_finite_path(item).map(|rest| format!("[{index}]{rest}"))),
        Serialized::Map(members) => members.iter().find_map(|(key, member)| {
            let rest = non_finite_path(member)?;
            Some(format!(".{}{rest}", to_json(key).ok()?.to_string().trim_matches('"')))
        }),
        _ => None,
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
