//! What a preflight returns. Its JSON form is that of `statusguard preflight --format json`.

use serde::Serialize;
use statusguard_core::Level;

use crate::{Diagnostic, InputError, JudgedAs, ObjectReport, Report, Schedule, Unjudged};

/// Whether an update would start now, and finish.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Preflight {
    /// Whether the answer is that it is ready.
    pub ready: bool,
    /// The answer.
    pub answer: Answer,
    /// The cluster's infrastructure name, or else its id.
    pub cluster: Option<String>,
    /// The cluster's version, `status.desired.version`.
    pub version: Option<String>,
    /// The version that was asked about. For a minor, the newest of it that is offered.
    pub to: Option<String>,
    /// The blockers in the order of repair, and then the warnings.
    pub findings: Vec<Diagnostic>,
    /// What is worth knowing before an update, and breaks no rule.
    pub notes: Vec<String>,
    /// The kinds that were not checked, or only in part.
    pub not_checked: Vec<&'static str>,
    /// What was not judged, or only in part, with the reason and what would settle it.
    pub unjudged: Vec<Unjudged>,
    /// The part of `unjudged` without which the cluster cannot be called ready.
    pub missing: Vec<Unjudged>,
    /// The waves and the time, if the input has every pool and node.
    pub schedule: Option<Schedule>,
    /// What could not be read.
    #[cfg_attr(feature = "typescript", ts(skip))]
    pub errors: Vec<InputError>,
}

impl Preflight {
    /// The findings of one level. Those of [`Level::Deny`] are the blockers.
    pub fn at_level(&self, level: Level) -> impl Iterator<Item = &Diagnostic> {
        self.findings.iter().filter(move |found| found.finding.level == level)
    }

    /// The findings as a check's report, with an entry for each, for the formats of a check.
    pub fn to_report(&self) -> Report {
        let entry = |found: &Diagnostic| ObjectReport {
            subject: found.subject.clone(),
            judged_as: JudgedAs::Stored,
            allowed: found.finding.level != Level::Deny,
            findings: vec![found.clone()],
        };
        let missing = self.missing.iter().filter(|_| self.answer == Answer::CannotTell);
        let missing = missing.map(|gap| InputError::new("the input", gap));
        let errors = self.errors.iter().cloned().chain(missing).collect();
        let objects = self.findings.iter().map(entry).collect();
        Report { allowed: self.ready, objects, errors, ..Report::default() }
    }
}

/// What a preflight says of an update.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "PreflightAnswer"))]
#[serde(rename_all = "kebab-case")]
pub enum Answer {
    /// The operators, pools, nodes, budgets and pods were all seen, and nothing blocks it.
    Ready,
    /// Something blocks it.
    NotReady,
    /// Nothing in sight blocks it, but too little is in sight.
    #[default]
    CannotTell,
}
