//! Finds the parts of one JSON value that another does not hold. What the other adds is no loss.

use serde_json::Value;

use super::spelling::{Origin, mean_the_same};

/// A value that was sent, and is not stored.
pub(super) struct Loss {
    pub path: String,
    /// Nothing is stored there, rather than something else.
    pub is_absent: bool,
    /// What was sent is `0`, `false`, empty, or an object of only those.
    pub is_zero: bool,
}

impl Loss {
    pub fn is_omitted_zero(&self) -> bool {
        self.is_absent && self.is_zero
    }
}

/// `path` is where both values stand. A `null` asks for nothing, since a default may fill it.
pub(super) fn losses(path: &str, sent: &Value, stored: &Value, origin: Origin) -> Vec<Loss> {
    match (sent, stored) {
        (Value::Null, _) => Vec::new(),
        (Value::Object(members), Value::Object(_)) => {
            let dot = if path.is_empty() { "" } else { "." };
            let of_member =
                |(key, sent)| losses(&format!("{path}{dot}{key}"), sent, &stored[key], origin);
            members.iter().flat_map(of_member).collect()
        }
        (Value::Array(sent), Value::Array(stored)) => (0..sent.len())
            .flat_map(|index| item_losses(path, sent, index, stored, origin))
            .collect(),
        _ if mean_the_same(sent, stored, origin) => Vec::new(),
        _ => {
            vec![Loss {
                path: path.to_owned(),
                is_absent: stored.is_null(),
                is_zero: is_zero(sent),
            }]
        }
    }
}

/// An item may stand anywhere: a webhook can add others, and an apply merges lists.
fn item_losses(
    path: &str,
    sent: &[Value],
    index: usize,
    stored: &[Value],
    origin: Origin,
) -> Vec<Loss> {
    if sent[index].is_null() {
        return Vec::new();
    }
    let weight = |losses: &[Loss]| losses.iter().filter(|loss| !loss.is_omitted_zero()).count();
    let mut closest: Option<Vec<Loss>> = None;
    // Its own place comes first, as it nearly always matches.
    for place in (index..stored.len()).chain(0..index.min(stored.len())) {
        let found = losses(&format!("{path}[{place}]"), &sent[index], &stored[place], origin);
        if weight(&found) == 0 {
            return found;
        }
        if closest.as_ref().is_none_or(|closest| weight(&found) < weight(closest)) {
            closest = Some(found);
        }
    }
    let whole = || vec![Loss { path: format!("{path}[{index}]"), is_absent: true, is_zero: false }];
    closest.filter(|_| stored.len() >= sent.len()).unwrap_or_else(whole)
}

fn is_zero(value: &Value) -> bool {
    match value {
        Value::Null => true,
        Value::Bool(value) => !value,
        Value::Number(number) => number.as_f64() == Some(0.0),
        Value::String(text) => text.is_empty(),
        Value::Array(items) => items.is_empty(),
        Value::Object(members) => members.values().all(is_zero),
    }
}
