//! Counts that no set of nodes could give. Each clause runs when one of its own inputs changes.

use std::fmt;

use crate::catalogue::finding::Fault;
use crate::json::Path;
use crate::judging::inspection::Inspection;
use crate::pool::Counts;
use crate::request::ConditionViews;

const MACHINES: &str = "machineCount";
const UPDATED: &str = "updatedMachineCount";
const READY: &str = "readyMachineCount";
const UNAVAILABLE: &str = "unavailableMachineCount";
const DEGRADED: &str = "degradedMachineCount";

/// The sent counts, read once for the rules that need them.
pub(super) struct SentCounts([Count; 5]);

#[derive(Clone, Copy)]
struct Count {
    key: &'static str,
    /// `None` if it cannot be read.
    value: Option<i64>,
    changed: bool,
}

impl SentCounts {
    pub fn read(write: &Inspection<'_>) -> Self {
        Self([MACHINES, UPDATED, READY, UNAVAILABLE, DEGRADED].map(|key| count(write, key)))
    }

    /// `None` if they say that the pool is fully updated, or cannot be read.
    pub fn unfinished(&self) -> Option<Progress> {
        let [machines, updated, ready, unavailable, _] = self.0.map(|count| count.value);
        let (machines, updated, ready, unavailable) = (machines?, updated?, ready?, unavailable?);
        let counts = Counts { machines, updated, ready, unavailable, degraded: 0 };
        (!counts.is_fully_updated()).then_some(Progress(counts))
    }

    /// Whether a count changes that decides if the pool is fully updated.
    fn have_moved(&self) -> bool {
        let [progress @ .., _degraded] = &self.0;
        progress.iter().any(|count| count.changed)
    }
}

/// Displays how far an update has come.
pub(super) struct Progress(Counts);

impl fmt::Display for Progress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Counts { machines, updated, ready, unavailable, .. } = self.0;
        write!(
            f,
            "{updated} of {machines} nodes updated, {ready} ready and {unavailable} unavailable"
        )
    }
}

pub(super) fn impossible(&SentCounts(counts): &SentCounts) -> Option<Fault> {
    let [machines, _, ready, unavailable, _] = counts;
    let out_of_range = counts.into_iter().find_map(|count| out_of_range(count, machines));
    let (key, problem) = out_of_range.or_else(|| overlap(ready, unavailable, machines))?;
    Some(Fault::new(Path::from("status").key(key), problem))
}

fn count(write: &Inspection<'_>, key: &'static str) -> Count {
    let sent = write.sent.status.get(key);
    let changed = write.change(write.stored.status.get(key), sent).is_some();
    let value = if changed {
        write.read.integer(sent)
    } else {
        sent.as_integer().or_else(|| sent.is_zero().then_some(0))
    };
    Count { key, value, changed }
}

fn out_of_range(count: Count, machines: Count) -> Option<(&'static str, String)> {
    let (key, value) = (count.key, count.value?);
    if count.changed && value < 0 {
        return Some((key, format!("status.{key} is {value}, below zero")));
    }
    let total = machines.value.filter(|total| value > *total)?;
    (count.changed || machines.changed)
        .then(|| (key, format!("status.{key} is {value}, above {MACHINES} ({total})")))
}

/// No node is both ready and unavailable.
fn overlap(ready: Count, unavailable: Count, machines: Count) -> Option<(&'static str, String)> {
    let changed = ready.changed || unavailable.changed || machines.changed;
    let (up, down, total) = (ready.value?, unavailable.value?, machines.value?);
    (changed && up.saturating_add(down) > total).then(|| {
        let sum = format!("status.{READY} ({up}) plus {UNAVAILABLE} ({down})");
        (READY, format!("{sum} is above {MACHINES} ({total})"))
    })
}

pub(super) fn updated_too_early(write: &Inspection<'_>, counts: &SentCounts) -> Option<Fault> {
    let progress = counts.unfinished()?;
    let is_updated = |conditions: &ConditionViews<'_>| conditions.find("Updated", "True").is_some();
    let is_newly_claimed =
        || write.status_change("conditions").is_some() && !is_updated(&write.stored_conditions());
    (is_updated(write.sent_conditions()) && (counts.have_moved() || is_newly_claimed())).then(
        || {
            Fault::new(
                "status.conditions",
                format!("status.conditions has Updated=True with {progress}"),
            )
        },
    )
}
