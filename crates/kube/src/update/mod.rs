//! The loop behind both writers' `update_status`.

mod change;
mod filled;

use kube::Resource;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

pub(crate) use self::change::Change;
use self::filled::may_have_filled_fields;
use crate::backoff::{ATTEMPTS, Backoff};
use crate::endpoint::{Endpoint, Target};
use crate::error::CONFLICT;
use crate::{WithStatus, WriteError};

/// Gives the stored object, and what the last run of `edit` returned.
pub(crate) async fn update<K, Source, T, Written>(
    endpoint: &Endpoint<K>,
    object: &K,
    mut edit: impl FnMut(&K, &mut K::Status) -> T,
    write: impl Fn(K, Change) -> Written,
) -> Result<(K, T), WriteError>
where
    K: Resource + Clone + Serialize + DeserializeOwned + WithStatus<Source>,
    Written: Future<Output = Result<K, WriteError>>,
{
    let target = endpoint.target(object)?;
    let copy = target.copy_of(object)?;
    let (mut current, mut stored) = if may_have_filled_fields::<K>(&copy) {
        fetch(&target).await?
    } else {
        (object.clone(), copy)
    };
    let mut backoff = Backoff::between(ATTEMPTS);
    loop {
        let mut edited = current.clone();
        let output = edit(&current, edited.status_or_default());
        let change = Change::new(&stored, &target.copy_of(&current)?, &target.body_of(&edited)?);
        if change.is_empty() {
            return Ok((current, output));
        }
        let error = match write(current, change).await {
            Ok(written) => return Ok((written, output)),
            Err(error) => error,
        };
        if !is_worth_a_retry(&error) || !backoff.allows_another().await {
            return Err(error);
        }
        (current, stored) = fetch(&target).await?;
    }
}

/// The stored object, through the caller's type and as it is.
async fn fetch<K: DeserializeOwned>(target: &Target) -> Result<(K, Value), WriteError> {
    let stored = target.fetch().await?;
    let typed = K::deserialize(&stored).map_err(|error| target.name.unfit_for_type(error))?;
    Ok((typed, stored))
}

fn is_worth_a_retry(error: &WriteError) -> bool {
    error.code() == CONFLICT || matches!(error, WriteError::RouteChanged { .. })
}
