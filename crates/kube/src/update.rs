//! The loop behind both writers' `update_status`.

use std::fmt::Debug;

use kube::{Api, Resource};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::json;

use crate::endpoint::{name, resource_version};
use crate::error::CONFLICT;
use crate::json::{merge_patch, status_of, to_json};
use crate::{StatusPatch, WriteError};

/// Each conflict means that another writer got through, so only a crowd needs more.
const ATTEMPTS: usize = 10;

pub(crate) async fn update<K, Written>(
    api: &Api<K>,
    object: &K,
    mut change: impl FnMut(&mut K),
    write: impl Fn(K, StatusPatch) -> Written,
) -> Result<K, WriteError>
where
    K: Resource + Clone + Debug + Serialize + DeserializeOwned,
    Written: Future<Output = Result<K, WriteError>>,
{
    let (mut current, mut attempt) = (object.clone(), 1);
    loop {
        let Some(patch) = patch_for(&current, &mut change)? else {
            return Ok(current);
        };
        let error = match write(current, patch).await {
            Err(error) if is_worth_a_retry(&error) && attempt < ATTEMPTS => error,
            result => return result,
        };
        current = api.get(name(object)?).await.map_err(WriteError::Request)?;
        // The status was worked out for an object that is gone, not for its namesake.
        if object.meta().uid.is_some() && current.meta().uid != object.meta().uid {
            return Err(error);
        }
        attempt += 1;
    }
}

/// A patch leaves alone the fields that the caller's type lacks, which a PUT would erase.
fn patch_for<K: Resource + Clone + Serialize>(
    object: &K,
    change: impl FnOnce(&mut K),
) -> Result<Option<StatusPatch>, WriteError> {
    let mut changed = object.clone();
    change(&mut changed);
    let (old, new) = (status_of(&to_json(object)?), status_of(&to_json(&changed)?));
    if old == new || (old.is_null() && new == json!({})) {
        return Ok(None);
    }
    let patch = StatusPatch::Merge(json!({"status": merge_patch(&old, &new)}));
    Ok(Some(patch.only_at(resource_version(object)?)))
}

fn is_worth_a_retry(error: &WriteError) -> bool {
    error.code() == CONFLICT || matches!(error, WriteError::RouteChanged { .. })
}
