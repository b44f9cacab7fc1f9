//! Finds an update of the cluster in its ClusterVersion, and the pools that it has reached.

use statusguard::pool::MachineConfigPool;
use statusguard_core::release::RENDERED_BY;

use super::ClusterUpdate;
use crate::Dump;
use crate::cluster::{CONFIG, Condition, POOL};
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

/// The release that rendered a pool's target.
pub(super) fn release_of<'a>(dump: &'a Dump, pool: &MachineConfigPool) -> Option<&'a str> {
    dump.named(CONFIG, pool.target()?)?.manifest.tree.text(&[
        "metadata",
        "annotations",
        RENDERED_BY,
    ])
}

impl ClusterUpdate {
    /// Whether a pool whose nodes are all at its target is known to have this update.
    pub(super) fn has_reached(&self, dump: &Dump, pool: &MachineConfigPool) -> bool {
        // The timestamps of one API server sort as text.
        let has_moved_since = || {
            let updated = Condition::with_status(dump.named(POOL, pool.name())?, "Updated", "True");
            Some(updated?.since()? > self.since.as_deref()?)
        };
        let has_release = self.to.is_some() && release_of(dump, pool) == self.to.as_deref();
        // A move to another image of one version, as to more architectures, keeps the release's name.
        self.from.is_none()
            || (has_release && (self.from != self.to || has_moved_since() == Some(true)))
    }
}
