//! Sends a status to the main resource, and works out whether that route keeps it.

use kube::Resource;
use kube::api::PatchParams;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use statusguard::Rule;

use crate::endpoint::{Answer, Target};
use crate::kept::{as_seen_by, confirmed, lost_beside_status, lost_status};
use crate::nulls::status_of;
use crate::{Route, StatusPatch, WriteError};

const OBSERVED_GENERATION: &str = "observedGeneration";

/// What became of a status that was meant for the main resource.
pub(crate) enum OnMain<K> {
    /// The route keeps a status. The write may still have lost a part of this one.
    Took(Result<K, WriteError>),
    /// Pruning, a default or a webhook would explain the answer, and so would a dropped status.
    /// This is the result if the CRD has no `/status`.
    Unclear(Result<K, WriteError>),
    DidNotTake,
    /// There was nothing to send, and so nothing to learn about the route. This is what is stored.
    Unneeded(K),
}

/// A PUT would store the whole object, and so erase what the caller's type lacks.
pub(crate) async fn replace<K>(target: &Target, object: &K) -> Result<OnMain<K>, WriteError>
where
    K: Resource + Clone + Serialize + DeserializeOwned,
{
    let (sent, version) = (target.body_of(object)?, target.required_version()?);
    let stored = target.fetch().await?;
    if stored["metadata"]["resourceVersion"] != version {
        return Err(target.name.stale_on_main());
    }
    let beside_status = lost_beside_status::<K>(&sent, &stored);
    let copy = as_seen_by::<K>(&stored).unwrap_or(stored);
    write(target, object, &copy, &StatusPatch::whole(sent["status"].clone()), beside_status).await
}

pub(crate) async fn patch<K>(
    target: &Target,
    object: &K,
    patch: &StatusPatch,
) -> Result<OnMain<K>, WriteError>
where
    K: Resource + Clone + Serialize + DeserializeOwned,
{
    let copy = target.copy_of(object)?;
    patch.refuse_outside_status(&copy)?;
    // The copy cannot show that the object is gone, or that it lacks a field which serde filled in.
    if patch.changes_nothing_in(&copy) {
        let stored = target.fetch().await?;
        if patch.changes_nothing_in(&stored) {
            let stored = K::deserialize(&stored).map_err(|error| target.name.unfit_for_type(error));
            return stored.map(OnMain::Unneeded);
        }
    }
    write(target, object, &copy, patch, Vec::new()).await
}

/// `copy` is the stored object, as the caller's type shows it.
async fn write<K>(
    target: &Target,
    object: &K,
    copy: &Value,
    patch: &StatusPatch,
    beside_status: Vec<String>,
) -> Result<OnMain<K>, WriteError>
where
    K: Resource + Clone + Serialize + DeserializeOwned,
{
    let Some((answer, lost)) = unless_denied(send(target, copy, patch).await)? else {
        return Ok(OnMain::DidNotTake);
    };
    let (old, patched) = (status_of(copy), patch.applied_to(copy));
    let is_unchanged = |object| status_seen_by::<K>(object).is_some_and(|status| status == old);
    let shows_the_patch = if patched.as_ref().is_some_and(is_unchanged) {
        // The caller's type cannot show it.
        lost.is_empty()
    } else {
        !is_unchanged(&answer.stored)
    };
    // A new version alone may be a mutating webhook's change elsewhere.
    let is_new_version =
        answer.stored["metadata"]["resourceVersion"].as_str() != target.resource_version.as_deref();
    // Without `/status`, a change of the status is a new generation.
    let generations = object.meta().generation.zip(generation_of(&answer.stored));
    let has_changed = generations.map_or(is_new_version, |(old, new)| old != new);
    Ok(if shows_the_patch && is_new_version {
        OnMain::Took(confirmed(answer, lost, beside_status))
    } else if has_changed || lost.iter().all(|path| answer.calls_unknown(path)) {
        OnMain::Unclear(confirmed(answer, lost, beside_status))
    } else {
        OnMain::DidNotTake
    })
}

/// Gives the answer, and the paths that were lost. A status that has observed the object's
/// generation is stored as having observed the one that this write brings about.
async fn send(
    target: &Target,
    copy: &Value,
    patch: &StatusPatch,
) -> Result<(Answer, Vec<String>), WriteError> {
    let version = target.required_version()?;
    let attempt = |patch: StatusPatch, params: PatchParams| async move {
        let answer = target.patch(Route::Main, &params, &patch.only_at(version).to_kube()).await?;
        let lost = lost_status(&patch.sent_statuses(copy, &answer.stored), &answer);
        Ok::<_, WriteError>((answer, lost))
    };
    let may_observe = |generation: &i64| {
        let patched = patch.applied_to(copy);
        patched.is_none_or(|it| observing_next(&it["status"], *generation) != it["status"])
    };
    let Some(generation) = generation_of(copy).filter(may_observe) else {
        return attempt(patch.clone(), target.patch_params()).await;
    };
    // Only the server knows whether a change is left once it has pruned and defaulted. If none is,
    // a higher number would itself be one, and the controller would never come to rest.
    let (mut answer, mut lost) = attempt(patch.clone(), target.patch_params().dry_run()).await?;
    if generation_of(&answer.stored) != Some(generation) {
        let whole = StatusPatch::whole(observing_next(&answer.stored["status"], generation));
        let (written, also_lost) = attempt(whole, target.patch_params()).await?;
        answer.stored = written.stored;
        lost.extend(also_lost);
    }
    Ok((answer, lost))
}

fn observing_next(status: &Value, generation: i64) -> Value {
    let raise = |holder: &mut Value| {
        if holder[OBSERVED_GENERATION] == generation {
            holder[OBSERVED_GENERATION] = generation.saturating_add(1).into();
        }
    };
    let mut status = status.clone();
    raise(&mut status);
    status
        .get_mut("conditions")
        .and_then(Value::as_array_mut)
        .into_iter()
        .flatten()
        .for_each(raise);
    status
}

fn generation_of(object: &Value) -> Option<i64> {
    object["metadata"]["generation"].as_i64()
}

fn status_seen_by<K: Serialize + DeserializeOwned>(object: &Value) -> Option<Value> {
    as_seen_by::<K>(object).as_ref().map(status_of)
}

/// The policy refuses the write that the server would have dropped.
fn unless_denied<T>(sent: Result<T, WriteError>) -> Result<Option<T>, WriteError> {
    let mark = format!("[{}] ", Rule::StatusViaMain);
    match sent {
        Err(WriteError::Request(kube::Error::Api(status)))
            if status.code == 400 && status.message.contains(&mark) =>
        {
            Ok(None)
        }
        sent => sent.map(Some),
    }
}
