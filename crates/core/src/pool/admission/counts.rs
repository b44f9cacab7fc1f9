//! Counts that no set of nodes could give. Each clause runs when one of its own inputs changes.

use crate::condition::ConditionViews;
use crate::finding::Fault;
use crate::inspection::Inspection;
use crate::json::Path;
use crate::pool::Counts;

const MACHINES: &str = "machineCount";
const UPDATED: &str = "updatedMachineCount";
const READY: &str = "readyMachineCount";
const UNAVAILABLE: &str = "unavailableMachineCount";
const DEGRADED: &str = "degradedMachineCount";
/// The counts that decide whether the pool is fully updated.
const PROGRESS: [&str; 4] = [MACHINES, UPDATED, READY, UNAVAILABLE];

#[derive(Clone, Copy)]
struct Count {
    key: &'static str,
    /// `None` if it cannot be read.
    value: Option<i64>,
    changed: bool,
}

pub(super) fn impossible(write: &Inspection<'_>) -> Option<Fault> {
    let counts = [MACHINES, UPDATED, READY, UNAVAILABLE, DEGRADED].map(|key| count(write, key));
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

pub(super) fn updated_too_early(write: &Inspection<'_>) -> Option<Fault> {
    let is_updated = |conditions: &ConditionViews<'_>| conditions.find("Updated", "True").is_some();
    if !is_updated(ConditionViews::sent(write)) {
        return None;
    }
    let is_new = PROGRESS.iter().any(|key| write.status_change(key).is_some())
        || write.status_change("conditions").is_some()
            && !is_updated(&ConditionViews::stored(write));
    if !is_new {
        return None;
    }
    let problem =
        format!("status.conditions has Updated=True with {}", unfinished_progress(write)?);
    Some(Fault::new("status.conditions", problem))
}

/// The sent counts in words, unless they say that the pool is fully updated.
pub(super) fn unfinished_progress(write: &Inspection<'_>) -> Option<String> {
    let [machines, updated, ready, unavailable] =
        PROGRESS.map(|key| write.read.integer(write.sent.status.get(key)));
    let (machines, updated, ready, unavailable) = (machines?, updated?, ready?, unavailable?);
    let counts = Counts { machines, updated, ready, unavailable, degraded: 0 };
    (!counts.is_fully_updated()).then(|| {
        format!(
            "{updated} of {machines} nodes updated, {ready} ready and {unavailable} unavailable"
        )
    })
}
