//! Tells whether a typed copy may show a field that the server does not have.

use json_patch::jsonptr::PointerBuf;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::kept::as_seen_by;

/// Each field costs one trip through the type. Beyond this many, it is cheaper to ask the server.
const MAX_FIELDS: usize = 100;

/// Whether some field of the status comes back with the same value when it is taken out, as one
/// with `#[serde(default)]` does.
pub(super) fn may_have_filled_fields<K: Serialize + DeserializeOwned>(copy: &Value) -> bool {
    let mut copy = copy.clone();
    json_patch::merge(&mut copy, &json!({"metadata": {"managedFields": null}}));
    let mut fields = Vec::new();
    list_fields(&copy["status"], &PointerBuf::from_tokens(["status"]), &mut fields);
    fields.len() > MAX_FIELDS || fields.iter().any(|field| comes_back::<K>(&copy, field))
}

fn list_fields(value: &Value, path: &PointerBuf, fields: &mut Vec<PointerBuf>) {
    for (key, member) in value.as_object().into_iter().flatten() {
        if !member.is_null() {
            let field = path.with_trailing_token(key.as_str());
            list_fields(member, &field, fields);
            fields.push(field);
        }
    }
    for (index, item) in value.as_array().into_iter().flatten().enumerate() {
        list_fields(item, &path.with_trailing_token(index), fields);
    }
}

fn comes_back<K: Serialize + DeserializeOwned>(copy: &Value, field: &PointerBuf) -> bool {
    let mut without = copy.clone();
    let value = field.delete(&mut without);
    as_seen_by::<K>(&without).is_some_and(|seen| seen.pointer(field.as_str()) == value.as_ref())
}
