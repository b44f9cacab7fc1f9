//! Finds an update of the cluster in its ClusterVersion.

use super::ClusterUpdate;
use crate::Dump;
use crate::read::Tree;

pub(crate) fn under_way(dump: &Dump) -> Option<ClusterUpdate> {
    let status = dump.of_kind("ClusterVersion").next()?.manifest.tree.get(&["status"])?;
    let list = |key| status.get(&[key]).map(Tree::items).unwrap_or_default();
    let text = |tree: Option<&Tree>, key| tree?.text(&[key]).map(str::to_owned);
    let if_true = |type_| {
        let condition = list("conditions").iter().find(|c| c.text(&["type"]) == Some(type_));
        condition.filter(|condition| condition.text(&["status"]) == Some("True"))
    };
    let (progressing, failing) = (if_true("Progressing"), if_true("Failing"));
    let mut history = list("history").iter().peekable();
    let unfinished = history.next_if(|entry| entry.text(&["state"]) == Some("Partial"));
    progressing.or(unfinished)?;
    Some(ClusterUpdate {
        from: text(history.next(), "version"),
        to: text(unfinished, "version").or(text(status.get(&["desired"]), "version")),
        since: text(unfinished, "startedTime").or(text(progressing, "lastTransitionTime")),
        failing: failing.is_some(),
        message: text(failing, "message").or(text(progressing, "message")),
    })
}
