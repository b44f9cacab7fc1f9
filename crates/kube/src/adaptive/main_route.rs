//! Sends a status to the main resource, and works out whether that route keeps it.

use kube::Resource;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use statusguard::Rule;

use crate::endpoint::{Answer, Target};
use crate::kept::{as_seen_by, confirmed, lost_status};
use crate::nulls::status_of;
use crate::{Route, StatusPatch, WriteError};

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

pub(crate) async fn put<K>(target: &Target, object: &K) -> Result<OnMain<K>, WriteError>
where
    K: Resource + Clone + Serialize + DeserializeOwned,
{
    let sent = target.body_of(object)?;
    let Some(answer) = unless_denied(target.put(Route::Main, &sent).await)? else {
        return Ok(OnMain::DidNotTake);
    };
    let status = status_of(&sent);
    let took = status_seen_by::<K>(&answer.stored).as_ref() == Some(&status);
    let lost = lost_status(&[status], &answer);
    Ok(if took {
        OnMain::Took(confirmed(answer, lost, Vec::new()))
    } else {
        unclear_or_dropped(object, answer, lost)
    })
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
    let (old, patched) = (status_of(&copy), patch.applied_to(&copy));
    let guarded = patch.only_at(target.required_version()?).to_kube();
    let sent = target.patch(Route::Main, &target.patch_params(), &guarded).await;
    let Some(answer) = unless_denied(sent)? else {
        return Ok(OnMain::DidNotTake);
    };
    let lost = lost_status(&patch.sent_statuses(&copy, &answer.stored), &answer);
    let is_unchanged = |object| status_seen_by::<K>(object).is_some_and(|status| status == old);
    let shows_the_patch = if patched.as_ref().is_some_and(is_unchanged) {
        // The caller's type cannot show it.
        lost.is_empty()
    } else {
        !is_unchanged(&answer.stored)
    };
    // A new version alone may be a mutating webhook's change elsewhere.
    let took = shows_the_patch && is_new_version(object, &answer);
    Ok(if took {
        OnMain::Took(confirmed(answer, lost, Vec::new()))
    } else {
        unclear_or_dropped(object, answer, lost)
    })
}

fn unclear_or_dropped<K>(object: &K, answer: Answer, lost: Vec<String>) -> OnMain<K>
where
    K: Resource + DeserializeOwned,
{
    let is_explained = lost.iter().all(|path| answer.calls_unknown(path));
    // Without `/status`, a change of the status is a new generation.
    let generations =
        object.meta().generation.zip(answer.stored["metadata"]["generation"].as_i64());
    let has_changed = generations.map_or(is_new_version(object, &answer), |(old, new)| old != new);
    if is_explained || has_changed {
        OnMain::Unclear(confirmed(answer, lost, Vec::new()))
    } else {
        OnMain::DidNotTake
    }
}

fn status_seen_by<K: Serialize + DeserializeOwned>(object: &Value) -> Option<Value> {
    as_seen_by::<K>(object).as_ref().map(status_of)
}

fn is_new_version(object: &impl Resource, answer: &Answer) -> bool {
    answer.stored["metadata"]["resourceVersion"].as_str()
        != object.meta().resource_version.as_deref()
}

/// The policy refuses the write that the server would have dropped.
fn unless_denied(sent: Result<Answer, WriteError>) -> Result<Option<Answer>, WriteError> {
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
