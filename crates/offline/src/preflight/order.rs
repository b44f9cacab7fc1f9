//! Puts findings in the order of repair: causes first, each followed by what only repeats it.

use statusguard_core::Level;

use super::PreflightFinding;

/// A finding's place in the order in which they were found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct FindingId(pub usize);

/// Trouble at one stage can cause trouble at a later one, so it is repaired first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Stage {
    Config,
    /// What has already made a node's drain fail.
    FailedDrain,
    Pool,
    Operator,
    /// What does no harm today, and the update would run into.
    Ahead,
    Version,
}

impl Stage {
    pub fn of(kind: &str) -> Self {
        match kind {
            "MachineConfigPool" | "Node" => Self::Pool,
            "ClusterOperator" | "Alert" => Self::Operator,
            "PodDisruptionBudget" | "Pod" | "VirtualMachineInstance" | "APIRequestCount" => {
                Self::Ahead
            }
            "ClusterVersion" => Self::Version,
            _ => Self::Config,
        }
    }
}

pub(super) struct Found {
    pub finding: PreflightFinding,
    pub stage: Stage,
    /// The blocker that it repeats, which was found earlier and itself repeats nothing.
    pub cause: Option<FindingId>,
}

impl Found {
    pub fn is_blocker(&self) -> bool {
        self.finding.finding.level == Level::Deny
    }
}

/// The blockers and then the warnings, with `caused_by` filled in.
pub(super) fn for_repair(found: Vec<Found>) -> Vec<PreflightFinding> {
    let stages = Vec::from_iter(found.iter().map(|found| found.stage));
    let mut found = Vec::from_iter(found.into_iter().enumerate());
    // The sort is stable, so a cause stays ahead of its effects.
    found.sort_by_key(|(id, found)| {
        let root = found.cause.map_or(*id, |cause| cause.0);
        (!found.is_blocker(), stages[root], root)
    });
    let mut last_cause = 0;
    let placed = found.into_iter().enumerate().map(|(place, (_, found))| {
        if found.cause.is_none() {
            last_cause = place;
        }
        PreflightFinding { caused_by: found.cause.map(|_| last_cause), ..found.finding }
    });
    placed.collect()
}
