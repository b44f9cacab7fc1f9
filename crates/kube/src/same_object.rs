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

/// The caller of a patch does not expect a conflict, so it outlasts a larger crowd than an update.
const ATTEMPTS: usize = 20;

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
            let replaced = stored(target).await.err().filter(|error| error.code() == CONFLICT);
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
    let mut backoff = Backoff::between(ATTEMPTS);
    loop {
        let latest = match version.take() {
            Some(version) => version.into(),
            None => stored(target).await?["metadata"]["resourceVersion"].take(),
        };
        match target.patch(Route::Status, params, &only_at(patch, &latest)).await {
            Err(error) if is_stale(&error) && backoff.allows_another().await => {}
            result => return result,
        }
    }
}

/// The stored object, or a 409 if that is a namesake. The right to patch a status is enough for a
/// patch, and a dry run of an empty one answers with the object too.
async fn stored(target: &Target) -> Result<Value, WriteError> {
    match target.fetch().await {
        Err(error) if error.code() == FORBIDDEN => {
            let params = target.patch_params().dry_run();
            let answer = target.patch(Route::Status, &params, &Patch::Merge(json!({}))).await?;
            target.unless_namesake(answer.stored)
        }
        fetched => fetched,
    }
}

fn only_at(patch: &Patch<Value>, version: &Value) -> Patch<Value> {
    let mut guarded = patch.clone();
    if let Patch::Merge(body) | Patch::Apply(body) = &mut guarded {
        json_patch::merge(body, &json!({"metadata": {"resourceVersion": version}}));
    }
    guarded
}

fn is_stale(error: &WriteError) -> bool {
    error.code() == CONFLICT && !error.status().is_some_and(is_manager_conflict)
}
