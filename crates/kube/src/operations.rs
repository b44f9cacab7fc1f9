//! What the operations of a JSON patch ask for, without applying them.

use json_patch::PatchOperation::{self, Add, Copy, Move, Remove, Replace, Test};
use json_patch::jsonptr::Pointer;
use serde_json::{Value, json};

pub(crate) fn changed_paths(operation: &PatchOperation) -> Vec<&Pointer> {
    match operation {
        Test(_) => Vec::new(),
        Move(moved) => vec![&moved.from, &moved.path],
        Add(_) | Remove(_) | Replace(_) | Copy(_) => vec![operation.path()],
    }
}

/// For each value that the patch writes and does not touch again, a status that holds it alone.
pub(crate) fn sent_statuses(
    patch: &[PatchOperation],
    object: &Value,
    stored: &Value,
) -> Vec<Value> {
    let lasting = patch.iter().enumerate().filter(|(index, operation)| {
        !patch[index + 1..].iter().any(|later| disturbs(later, operation.path()))
    });
    let statuses = lasting.filter_map(|(_, operation)| {
        let value = written(operation, object, stored)?;
        alone_at(operation.path(), value, stored).get_mut("status").map(Value::take)
    });
    statuses.collect()
}

fn written<'a>(
    operation: &'a PatchOperation,
    object: &'a Value,
    stored: &'a Value,
) -> Option<&'a Value> {
    let from = match operation {
        Add(added) => return Some(&added.value),
        Replace(replaced) => return Some(&replaced.value),
        Remove(_) | Test(_) => return None,
        Move(moved) => &moved.from,
        Copy(copied) => &copied.from,
    };
    // The caller's copy may be stale, so any value will do. Only its absence is a loss.
    let path = operation.path();
    let has_arrived = stored.pointer(path.as_str()).is_some() || ends_in_index(path);
    object.pointer(from.as_str()).filter(|_| !has_arrived)
}

/// Whether the `later` operation may overwrite or shift what stands at `path`.
fn disturbs(later: &PatchOperation, path: &Pointer) -> bool {
    changed_paths(later).into_iter().any(|changed| {
        let shifts_a_list = ends_in_index(changed) && !matches!(later, Replace(_));
        let reach = changed.parent().filter(|_| shifts_a_list).unwrap_or(changed);
        // `-` is the end of a list, which any index may be.
        reach.tokens().zip(path.tokens()).all(|(a, b)| a == b || b.is_next())
    })
}

fn ends_in_index(path: &Pointer) -> bool {
    path.last().is_some_and(|token| token.to_index().is_ok())
}

/// A document that has `value` at `path`, and nothing else. `stored` tells an index from a key.
fn alone_at(path: &Pointer, value: &Value, stored: &Value) -> Value {
    let Some((token, rest)) = path.split_front() else {
        return value.clone();
    };
    let key = token.decoded();
    let Some(items) = stored.as_array() else {
        return json!({&*key: alone_at(rest, value, &stored[&*key])});
    };
    let last = items.len().saturating_sub(1);
    let index = key.parse().map_or(last, |index: usize| index.min(last));
    let mut list = vec![Value::Null; index];
    list.push(alone_at(rest, value, &stored[index]));
    list.into()
}
