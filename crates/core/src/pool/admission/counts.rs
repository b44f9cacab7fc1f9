//! Counts that no set of nodes could give. Each clause runs when one of its own inputs changes.

use crate::Rule;
use crate::condition::ConditionViews;
use crate::document::Document;
use crate::inspection::Inspection;
use crate::pool::Counts;

const MACHINES: &str = "machineCount";
const UPDATED: &str = "updatedMachineCount";
const READY: &str = "readyMachineCount";
const UNAVAILABLE: &str = "unavailableMachineCount";
const DEGRADED: &str = "degradedMachineCount";

/// The counts that decide whether the pool is fully updated.
pub(super) fn read<'a>(write: &mut Inspection<'a>, pool: &Document<'a>) -> Option<Counts> {
    let [machines, updated, ready, unavailable] =
        [MACHINES, UPDATED, READY, UNAVAILABLE].map(|key| write.integer(pool.status.get(key)));
    Some(Counts {
        machines: machines?,
        updated: updated?,
        ready: ready?,
        unavailable: unavailable?,
        // Only a count that is read can be unreadable, and this one decides nothing.
        degraded: pool.status.get(DEGRADED).as_integer().unwrap_or_default(),
    })
}

pub(super) fn progress(counts: &Counts) -> String {
    let Counts { machines, updated, ready, unavailable, .. } = counts;
    format!("{updated} of {machines} nodes updated, {ready} ready and {unavailable} unavailable")
}

#[derive(Clone, Copy)]
struct Count {
    key: &'static str,
    /// `None` if it cannot be read.
    value: Option<i64>,
    changed: bool,
}

pub(super) fn inspect(write: &mut Inspection<'_>) {
    let changes = [MACHINES, UPDATED, READY, UNAVAILABLE, DEGRADED]
        .map(|key| (key, write.status_change(key)));
    let counts = changes.map(|(key, change)| {
        let value = write.sent.status.get(key);
        let value = match change {
            Some(_) => write.integer(value),
            None => value.as_integer().or(value.is_zero().then_some(0)),
        };
        Count { key, value, changed: change.is_some() }
    });
    let [machines, updated, ready, unavailable, _] = counts;
    let impossible = counts.into_iter().find_map(|count| out_of_range(count, machines));
    if let Some((key, problem)) = impossible.or_else(|| overlap(ready, unavailable, machines)) {
        write.report(Rule::PoolStatusCounts, &format!("status.{key}"), problem);
    }
    let progressed = [machines, updated, ready, unavailable].iter().any(|count| count.changed);
    if progressed {
        updated_too_early(write, |_| true);
    } else {
        write.if_status_changes("conditions", |write| {
            updated_too_early(write, |write| {
                ConditionViews::of(write, write.stored).find("Updated", "True").is_none()
            });
        });
    }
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

fn updated_too_early(write: &mut Inspection<'_>, is_new: fn(&mut Inspection<'_>) -> bool) {
    if let Some(counts) = read(write, write.sent).filter(|counts| !counts.is_fully_updated())
        && ConditionViews::sent(write).find("Updated", "True").is_some()
        && is_new(write)
    {
        let problem = format!("status.conditions has Updated=True with {}", progress(&counts));
        write.report(Rule::PoolStatusCounts, "status.conditions", problem);
    }
}
