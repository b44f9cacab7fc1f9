//! Whether an edit of the ClusterVersion's target starts an update.

use serde_json::Value;

use crate::wording::text::clipped;

/// As in `the update to 4.18.9`. `None` if the cluster is there already, or nothing is asked for.
pub(super) fn requested(before: &Value, after: &Value) -> Option<String> {
    let (asked, target) = (&before["spec"]["desiredUpdate"], &after["spec"]["desiredUpdate"]);
    // Git has no status, so what it asked for last stands in.
    let current = before.pointer("/status/desired").unwrap_or(asked);
    let is_multi = |release: &Value| release["architecture"] == "Multi";
    if is_multi(target) && !is_multi(asked) && !is_multi(current) {
        return Some("the move to the multi-architecture release".to_owned());
    }
    let (version, image) = (text(target, "version"), text(target, "image"));
    // The version operator goes by the image if there is one.
    let is_there = match (image, text(current, "image")) {
        (Some(image), Some(running)) if image == running => {
            version.is_none() || text(current, "version").is_none_or(|own| Some(own) == version)
        }
        (Some(_), Some(_)) => false,
        _ => version.is_some() && version == text(current, "version"),
    };
    match version {
        _ if is_there => None,
        Some(version) => Some(format!("the update to {}", clipped(version.to_owned(), 80))),
        None => image.map(|_| "the update to another release image".to_owned()),
    }
}

fn text<'v>(release: &'v Value, key: &str) -> Option<&'v str> {
    release[key].as_str().filter(|text| !text.is_empty())
}
