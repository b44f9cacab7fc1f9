//! Stands in for a cluster when a test answers lookups.

use serde_json::{Value, json};

/// The object of a kind with this name.
pub fn get<'o>(objects: &'o [Value], kind: &str, name: &str) -> Option<&'o Value> {
    objects.iter().find(|object| object["kind"] == kind && object["metadata"]["name"] == name)
}

/// The objects of a kind as a list, leaving out those that lack `label`, if one is given.
pub fn list(objects: &[Value], kind: &str, label: Option<&str>) -> Value {
    let has_label =
        |object: &Value| label.is_none_or(|key| object["metadata"]["labels"][key].is_string());
    json!({"items": Vec::from_iter(objects.iter().filter(|o| o["kind"] == kind && has_label(o)))})
}
