//! Builds the request that the API server would send for a write.

use serde_json::{Value, json};
use statusguard::Kind;

use super::{JudgedAs, Update};
use crate::change::is_from_cluster;
use crate::manifests::write::{Extent, Write};
use crate::read::Manifest;

/// The object that a write would leave, were nothing dropped.
pub(super) fn applied(write: &Write, old: &Manifest, update: Update) -> (JudgedAs, Value) {
    let manifest = write.to_value();
    if update == Update::Replace && write.extent == Extent::Whole {
        return (JudgedAs::Replace, manifest);
    }
    let mut merged = old.to_value();
    // What an earlier commit had inside a field, and this one has not, a sync takes away.
    if !is_from_cluster(old)
        && let (Some(Value::Object(spec)), Some(Value::Object(new))) =
            (merged.get_mut("spec"), manifest.get("spec"))
    {
        spec.retain(|key, _| !new.contains_key(key));
    }
    json_patch::merge(&mut merged, &manifest);
    (JudgedAs::Merge, merged)
}

pub(super) fn update(write: &Write, old: &Manifest, update: Update) -> (JudgedAs, Value) {
    let ((judged_as, mut sent), mut stored) = (applied(write, old, update), old.to_value());
    // An exported manifest's old version would make the write stale, and so pass unjudged.
    json_patch::merge(&mut sent, &json!({"metadata": {"resourceVersion": null}}));
    if is_version_in_git(old) {
        let status = json!({"status": implied_status(&stored, &sent)});
        json_patch::merge(&mut stored, &status);
        json_patch::merge(&mut sent, &status);
    }
    (
        judged_as,
        Value::from_iter([("operation", "UPDATE".into()), ("object", sent), ("oldObject", stored)]),
    )
}

pub(super) fn create(object: Value) -> Value {
    Value::from_iter([("operation", "CREATE".into()), ("object", object)])
}

/// Whether it is a ClusterVersion whose only word on the current release is its own request.
pub(super) fn is_version_in_git(old: &Manifest) -> bool {
    old.guarded_kind() == Some(Kind::ClusterVersion)
        && !old.is_stored()
        && old.tree.get(&["status", "desired"]).is_none()
        && old.tree.text(&["spec", "desiredUpdate", "version"]).is_some()
}

/// The cluster is taken to run what the old manifest asked for. Git does not show the history, so
/// the new version may be the previous one, to which the rules allow a return within a minor.
fn implied_status(old: &Value, new: &Value) -> Value {
    let (current, target) = (&old["spec"]["desiredUpdate"], &new["spec"]["desiredUpdate"]);
    json!({
        "desired": {"version": current["version"], "image": current["image"].as_str()},
        "history": [
            {"version": current["version"], "state": "Completed"},
            {"version": target["version"].as_str(), "state": "Completed"},
        ],
    })
}

/// With the groups that impersonation adds.
pub(super) fn user_info(user: &str, groups: &[String]) -> Value {
    let mut groups = groups.to_vec();
    let account = user.strip_prefix("system:serviceaccount:").and_then(|rest| rest.split_once(':'));
    if let Some((namespace, _)) = account {
        groups.extend([
            "system:serviceaccounts".into(),
            format!("system:serviceaccounts:{namespace}"),
        ]);
    }
    groups.push("system:authenticated".into());
    json!({"username": user, "groups": groups})
}
