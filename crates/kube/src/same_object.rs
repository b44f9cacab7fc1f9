//! Keeps a patch of `/status` from landing on a new object that has the old one's name.
//!
//! A custom resource's `/status` ignores a `uid` in a merge patch or an apply. It does check a
//! resource version, and no two objects share one.

use json_patch::jsonptr::PointerBuf;
use json_patch::{PatchOperation, TestOperation};
use kube::api::{Patch, PatchParams};
use serde_json::{Value, json};

use crate::backoff::Backoff;
use crate::endpoint::{Answer, Target};
use crate::error::{CONFLICT, FORBIDDEN, UNPROCESSABLE};
use crate::failure::is_manager_conflict;
use crate::{Route, WriteError};

/// A patch must get through any crowd, so the attempt after these has no precondition.
const GUARDED_ATTEMPTS: usize = 5;

pub(crate) async fn patch_status(
    target: &Target,
    params: &PatchParams,
    patch: Patch<Value>,
) -> Result<Answer, WriteError> {
    match (&target.uid, &patch) {
        (Some(uid), Patch::Json(operations)) => after_test(target, params, uid, operations).await,
        (Some(_), Patch::Merge(body) | Patch::Apply(body))
            if body["metadata"]["resourceVersion"].is_null() =>
        {
            at_latest_version(target, params, &patch).await
        }
        _ => target.patch(Route::Status, params, &patch).await,
    }
}

async fn after_test(
    target: &Target,
    params: &PatchParams,
    uid: &str,
    operations: &json_patch::Patch,
) -> Result<Answer, WriteError> {
    let path = PointerBuf::from_tokens(["metadata", "uid"]);
    let mut tested = operations.clone();
    tested.0.insert(0, PatchOperation::Test(TestOperation { path, value: uid.into() }));
    match target.patch(Route::Status, params, &Patch::Json(tested)).await {
        // The server does not say which operation failed.
        Err(error) if error.code() == UNPROCESSABLE => {
            let replaced = target.fetch().await.err().filter(|error| error.code() == CONFLICT);
            Err(replaced.unwrap_or(error))
        }
        result => result,
    }
}

async fn at_latest_version(
    target: &Target,
    params: &PatchParams,
    patch: &Patch<Value>,
) -> Result<Answer, WriteError> {
    let mut version = target.resource_version.clone();
    let mut backoff = Backoff::between(GUARDED_ATTEMPTS);
    loop {
        if let Some(version) = &version {
            match target.patch(Route::Status, params, &only_at(patch, version)).await {
                Err(error) if is_stale(&error) => {}
                result => return result,
            }
        }
        let stays_guarded = backoff.allows_another().await;
        let stored = match target.fetch().await {
            // The right to patch a status has always been enough.
            Err(error) if error.code() == FORBIDDEN => break,
            fetched => fetched?,
        };
        if !stays_guarded {
            break;
        }
        version = stored["metadata"]["resourceVersion"].as_str().map(str::to_owned);
    }
    let answer = target.patch(Route::Status, params, patch).await?;
    if target.is_namesake(&answer.stored) {
        return Err(target.name.replaced_during_write());
    }
    Ok(answer)
}

fn only_at(patch: &Patch<Value>, version: &str) -> Patch<Value> {
    let mut guarded = patch.clone();
    if let Patch::Merge(body) | Patch::Apply(body) = &mut guarded {
        json_patch::merge(body, &json!({"metadata": {"resourceVersion": version}}));
    }
    guarded
}

fn is_stale(error: &WriteError) -> bool {
    error.code() == CONFLICT && !error.status().is_some_and(is_manager_conflict)
}
