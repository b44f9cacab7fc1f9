//! Builds the request that the API server would send for a write.

use serde_json::{Value, json};
use statusguard_core::Kind;

use super::JudgedAs;
use crate::change::Edit;
use crate::read::Manifest;

pub(super) fn update(edit: &Edit<'_>, old: &Manifest) -> (JudgedAs, Value) {
    let (mut stored, mut sent) = (old.to_value(), edit.result(Some(old)));
    let judged_as = if edit.replaces() { JudgedAs::Replace } else { JudgedAs::Merge };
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

pub(super) fn delete(old: &Manifest) -> Value {
    Value::from_iter([("operation", "DELETE".into()), ("oldObject", old.to_value())])
}

/// Whether it is a ClusterVersion whose only word on the current release is its own request.
fn is_version_in_git(old: &Manifest) -> bool {
    old.guarded_kind() == Some(Kind::ClusterVersion)
        && lists_no_updates(old)
        && old.tree.text(&["spec", "desiredUpdate", "version"]).is_some()
}

/// Whether a ClusterVersion is a manifest with no report of the operator's.
pub(super) fn lists_no_updates(old: &Manifest) -> bool {
    !old.is_stored() && old.tree.get(&["status", "desired"]).is_none()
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
