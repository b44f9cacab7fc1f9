//! Turns an edit of a typed status into a patch of the stored one. A patch leaves alone the fields
//! that the caller's type lacks, which a PUT would erase.

use serde_json::{Value, json};

use crate::endpoint::Target;
use crate::json::merge_patch;
use crate::nulls::{RequiredNulls, status_of, without_nulls};
use crate::{StatusPatch, WriteError};

/// One run of the caller's closure.
pub(crate) struct Change {
    /// The status on the server, without its nulls.
    stored: Value,
    /// The status as the caller's type showed it.
    before: Value,
    after: Value,
}

impl Change {
    /// Each argument is a whole object.
    pub fn new(stored: &Value, before: &Value, after: &Value) -> Self {
        let (before, after) = (before["status"].clone(), after["status"].clone());
        Self { stored: status_of(stored), before, after }
    }

    pub fn is_empty(&self) -> bool {
        let wanted = self.wanted();
        wanted == self.stored || (self.stored.is_null() && wanted == json!({}))
    }

    /// Sends the change through `send`, on condition that the target is current.
    pub async fn write<T, Sent>(
        &self,
        target: &Target,
        send: impl Fn(StatusPatch) -> Sent,
    ) -> Result<T, WriteError>
    where
        Sent: Future<Output = Result<T, WriteError>>,
    {
        let version = target.required_version()?;
        let difference = json!({"status": merge_patch(&self.stored, &self.wanted())});
        let refusal = match send(StatusPatch::Merge(difference).only_at(version)).await {
            Err(error) => error,
            done => return done,
        };
        let Some(required) = RequiredNulls::asked_for(&refusal, &self.after) else {
            return Err(refusal);
        };
        // A merge patch cannot carry a null, not even in a list.
        let stored = target.fetch().await?;
        let [before, after] = [&self.before, &self.after].map(|s| required.without_others(s));
        let whole = StatusPatch::whole(edited(&stored["status"], &before, &after));
        send(whole.only_at(version)).await
    }

    fn wanted(&self) -> Value {
        edited(&self.stored, &without_nulls(&self.before), &without_nulls(&self.after))
    }
}

/// `stored` with the edit from `before` to `after`, and with whatever else of `after` it lacks.
fn edited(stored: &Value, before: &Value, after: &Value) -> Value {
    match (stored, after) {
        (Value::Object(members), Value::Object(wanted)) => {
            let mut members = members.clone();
            members.retain(|key, _| before.get(key).is_none() || wanted.contains_key(key));
            for (key, after) in wanted {
                members.insert(key.clone(), edited(&stored[key], &before[key], after));
            }
            members.into()
        }
        _ if before != after || stored.is_null() => after.clone(),
        (Value::Array(items), Value::Array(same)) if items.len() == same.len() => {
            items.iter().zip(same).map(|(stored, same)| edited(stored, same, same)).collect()
        }
        _ => stored.clone(),
    }
}
