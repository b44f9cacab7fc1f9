//! Whether an edit starts an update: a new one, or one that the cluster has stored and refused.

use serde_json::Value;

use super::row::Effect::{Nothing, RebootsEveryNode};
use super::row::{Edit, Effect, field, items, text};
use super::settings::NAMESPACE;
use crate::lookup::query;
use crate::model::Unknown;
use crate::model::forecast::{MOVE_TO_MULTI, UPDATE_TO};
use crate::wording::text::clipped;

pub(super) const UPGRADEABLE_TO: &str =
    "/metadata/annotations/cloudcredential.openshift.io/upgradeable-to";

pub(super) fn of_target(edit: &Edit<'_, '_>) -> Effect {
    let [asked, target] = [edit.before, edit.after].map(|it| &it["spec"]["desiredUpdate"]);
    // Git has no status, so what it asked for last stands in.
    let running = edit.before.pointer("/status/desired").unwrap_or(asked);
    let unless = if running.is_null() { " (unless the cluster already runs it)" } else { "" };
    move_to(target, running, asked).map_or(Nothing, |update| RebootsEveryNode(update + unless))
}

pub(super) fn of_terms(edit: &Edit<'_, '_>) -> Effect {
    let (old, new) = (&edit.before["spec"], &edit.after["spec"]);
    let (asked, target) = (&old["desiredUpdate"], &new["desiredUpdate"]);
    let running = edit.before.pointer("/status/desired");
    if ["version", "image", "architecture"]
        .iter()
        .any(|key| text(&asked[key]) != text(&target[key]))
    {
        return Nothing;
    }
    let Some(update) = move_to(target, running.unwrap_or(&Value::Null), asked) else {
        return Nothing;
    };
    let is_forced = target["force"] == true && asked["force"] != true;
    let unmanaged = |spec: &Value| items(&spec["overrides"]).any(|it| it["unmanaged"] == true);
    let is_unblocked = unmanaged(old) && !unmanaged(new);
    // Only a version with no image must be on offer, and a channel offers nothing past its own minor.
    let is_unlisted = text(&target["image"]).is_empty()
        && !items(&edit.before["status"]["availableUpdates"])
            .any(|it| it["version"] == target["version"]);
    let may_offer = |spec: &Value| {
        let channel = text(&spec["channel"]);
        let reach = minor(channel.rsplit('-').next().unwrap_or_default());
        !channel.is_empty()
            && reach.is_none_or(|reach| Some(reach) >= minor(text(&target["version"])))
    };
    let is_offered_anew = is_unlisted && may_offer(new) && old["channel"] != new["channel"];
    match running {
        Some(_) if is_forced || is_offered_anew => starts(&update),
        Some(_) if is_unblocked || (is_unlisted && old["upstream"] != new["upstream"]) => {
            may_start(&update)
        }
        None if is_forced || is_unblocked || (is_offered_anew && !may_offer(old)) => {
            unseen_status()
        }
        _ => Nothing,
    }
}

pub(super) fn of_acknowledgements(edit: &Edit<'_, '_>) -> Effect {
    let mut given = edit.after["data"].as_object().into_iter().flatten();
    let is_new =
        |(gate, word): (&String, &Value)| word == "true" && edit.before["data"][gate] != *word;
    if edit.is_in(NAMESPACE) && given.any(is_new) { lifts(edit, "AdminAck") } else { Nothing }
}

pub(super) fn of_credentials(edit: &Edit<'_, '_>) -> Effect {
    if field(edit.after, UPGRADEABLE_TO).is_null() {
        Nothing
    } else {
        lifts(edit, "MissingUpgradeableAnnotation")
    }
}

/// What comes of lifting the refusal that the ClusterVersion's conditions give this reason for.
fn lifts(edit: &Edit<'_, '_>, reason: &str) -> Effect {
    let version = edit.other(&query::REQUESTED_UPDATE, "version").unwrap_or_default();
    let Some(running) = version.pointer("/status/desired") else {
        return unseen_status();
    };
    let target = &version["spec"]["desiredUpdate"];
    let names_it = |condition: &Value| {
        ["type", "reason", "message"].iter().any(|key| text(&condition[key]).contains(reason))
    };
    match move_to(target, running, target) {
        None => Nothing,
        Some(update) if items(&version["status"]["conditions"]).any(names_it) => starts(&update),
        Some(update) => may_start(&update),
    }
}

fn starts(update: &str) -> Effect {
    RebootsEveryNode(format!("{update}, which the cluster has stored and refused"))
}

fn may_start(update: &str) -> Effect {
    let reason = format!("it may start {update}, which the cluster has stored and refused");
    Effect::Unknown(
        Unknown::because(reason)
            .settled_by("See what holds that update, with statusguard preflight."),
    )
}

fn unseen_status() -> Effect {
    let reason = "it can start an update that the cluster has stored and refused, and the input does not show whether there is one";
    Effect::Unknown(Unknown::lacking(query::REQUESTED_UPDATE.kind, reason))
}

/// As in `the update to 4.18.9`. `None` if the cluster is there already, or nothing is asked for.
fn move_to(target: &Value, current: &Value, asked_before: &Value) -> Option<String> {
    let is_multi = |release: &Value| release["architecture"] == "Multi";
    if is_multi(target) && !is_multi(asked_before) && !is_multi(current) {
        return Some(MOVE_TO_MULTI.to_owned());
    }
    let [version, image] = ["version", "image"].map(|key| text(&target[key]));
    let [own_version, own_image] = ["version", "image"].map(|key| text(&current[key]));
    // The version operator goes by the image if there is one.
    let is_there = if image.is_empty() || own_image.is_empty() {
        !version.is_empty() && version == own_version
    } else {
        image == own_image
            && (version.is_empty() || own_version.is_empty() || version == own_version)
    };
    match (version, image) {
        _ if is_there => None,
        ("", "") => None,
        ("", _) => Some(format!("{UPDATE_TO} another release image")),
        _ => Some(format!("{UPDATE_TO} {}", clipped(version.to_owned(), 80))),
    }
}

fn minor(version: &str) -> Option<(u32, u32)> {
    let mut numbers = version.split('.').map(str::parse);
    numbers.next()?.ok().zip(numbers.next()?.ok())
}

/// A curation that names only a channel changes no node.
pub(super) fn curates_nodes(curator: &Value) -> bool {
    match text(&curator["spec"]["desiredCuration"]) {
        "upgrade" => !text(&curator["spec"]["upgrade"]["desiredUpdate"]).is_empty(),
        curation => ["destroy", "scale"].contains(&curation),
    }
}
