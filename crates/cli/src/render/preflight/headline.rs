//! The answer, in words that claim no more than is known.

use statusguard_core::{Level, Rule};
use statusguard_offline::Preflight;
use statusguard_offline::words::counted;

use crate::live::{Refusal, Unread};
use crate::render::printable;

pub struct Headline {
    /// Such as `Not ready to update prod-x7k2p.`
    pub answer: String,
    /// Such as `From 4.18.5 to 4.19.2: 1 blocker, 2 warnings.`
    pub details: Option<String>,
}

impl Headline {
    pub fn of(preflight: &Preflight, unread: &[Unread]) -> Self {
        let cluster = printable(preflight.cluster.as_deref().unwrap_or("the cluster"));
        if preflight.at_level(Level::Deny).next().is_none() && !preflight.errors.is_empty() {
            let answer = format!("Cannot tell whether {cluster} is ready to update.");
            return Self { answer, details: None };
        }
        let answer = if preflight.ready {
            format!("Ready to update {cluster}{}.", reservation(preflight, unread))
        } else {
            format!("Not ready to update {cluster}.")
        };
        Self { answer, details: Some(details(preflight)) }
    }
}

fn has(preflight: &Preflight, rule: Rule) -> bool {
    preflight.findings.iter().any(|found| found.finding.rule == rule)
}

fn reservation(preflight: &Preflight, unread: &[Unread]) -> &'static str {
    // These were waived or lowered, or the cluster is updated by image.
    let refusals = [Rule::UpdateBlocked, Rule::UpdateUnlisted, Rule::OperatorNotUpgradeable];
    // A cluster has nothing to hide of a kind that it does not serve.
    let is_served = |kind: &&str| {
        !unread.iter().any(|it| it.listing.kind == *kind && it.refusal == Refusal::NotServed)
    };
    if refusals.into_iter().any(|rule| has(preflight, rule)) {
        ", once it is accepted"
    } else if preflight.not_checked.iter().any(is_served) {
        ", as far as checked"
    } else {
        ""
    }
}

fn details(preflight: &Preflight) -> String {
    // In the middle of an update, the cluster has yet to reach its version.
    let from = preflight.version.as_deref().filter(|_| !has(preflight, Rule::UpdateInProgress));
    let from_and_to = match (from.map(printable), preflight.to.as_deref().map(printable)) {
        (Some(from), Some(to)) => format!("From {from} to {to}"),
        (Some(from), None) => format!("From {from} to any version"),
        (None, Some(to)) => format!("To {to}"),
        (None, None) => "To any version".to_owned(),
    };
    let blockers = || preflight.at_level(Level::Deny);
    let effects = blockers().filter(|found| found.caused_by.is_some()).count();
    let mut counts = match blockers().count() - effects {
        0 => "no blocker".to_owned(),
        causes => counted(causes, "blocker"),
    };
    if effects > 0 {
        counts += &format!(" with {}", counted(effects, "effect"));
    }
    match preflight.at_level(Level::Warn).count() {
        0 => format!("{from_and_to}: {counts}."),
        warnings => format!("{from_and_to}: {counts}, {}.", counted(warnings, "warning")),
    }
}
