//! Finds an update of the cluster in its ClusterVersion.

use super::ClusterUpdate;
use crate::Dump;
use crate::cluster::Condition;
use crate::read::Tree;

pub(crate) fn under_way(dump: &Dump) -> Option<ClusterUpdate> {
    let version = dump.of_kind("ClusterVersion").next()?;
    let status = version.manifest.tree.get(&["status"])?;
    let text = |tree: Option<&Tree>, key| tree?.text(&[key]).map(str::to_owned);
    let [progressing, failing] =
        ["Progressing", "Failing"].map(|type_| Condition::with_status(version, type_, "True"));
    let mut history = status.items_at(&["history"]).iter().peekable();
    let unfinished = history.next_if(|entry| entry.text(&["state"]) == Some("Partial"));
    if progressing.is_none() && unfinished.is_none() {
        return None;
    }
    let progressing_since = progressing.and_then(Condition::since).map(str::to_owned);
    let mut messages = [failing, progressing].into_iter().flatten().map(Condition::message);
    Some(ClusterUpdate {
        from: text(history.next(), "version"),
        to: text(unfinished, "version").or(text(status.get(&["desired"]), "version")),
        since: text(unfinished, "startedTime").or(progressing_since),
        failing: failing.is_some(),
        message: messages.find(|message| !message.is_empty()).map(str::to_owned),
    })
}
