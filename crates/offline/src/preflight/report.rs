//! What a preflight returns. Its JSON form is that of `statusguard preflight --format json`.

use std::fmt;

use serde::Serialize;
use statusguard_core::{Finding, Level};

use crate::{Diagnostic, InputError, JudgedAs, ObjectReport, Report, Subject, Unjudged};

/// Whether an update would start now, and finish.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Preflight {
    /// Whether nothing blocks an update, and all input could be read.
    pub ready: bool,
    /// The cluster's infrastructure name, or else its id.
    pub cluster: Option<String>,
    /// The cluster's version, `status.desired.version`.
    pub version: Option<String>,
    /// The version that was asked about.
    pub to: Option<String>,
    /// The blockers in the order of repair, and then the warnings.
    pub findings: Vec<PreflightFinding>,
    /// What is worth knowing before an update, and breaks no rule.
    pub notes: Vec<String>,
    /// The kinds that were not checked, or only in part.
    pub not_checked: Vec<&'static str>,
    /// What was not judged, or only in part, with the reason and what would settle it.
    pub unjudged: Vec<Unjudged>,
    /// What could not be read.
    #[cfg_attr(feature = "typescript", ts(skip))]
    pub errors: Vec<InputError>,
}

impl Preflight {
    /// The findings of one level. Those of [`Level::Deny`] are the blockers.
    pub fn at_level(&self, level: Level) -> impl Iterator<Item = &PreflightFinding> {
        self.findings.iter().filter(move |found| found.finding.level == level)
    }

    /// Records input that could not be read, ahead of the faults that may follow from it.
    pub fn add_errors(&mut self, errors: Vec<InputError>) {
        self.ready &= errors.is_empty();
        self.errors.splice(..0, errors);
    }

    /// The findings as a check's report, with an entry for each, for the formats of a check.
    pub fn to_report(&self) -> Report {
        let entry = |found: &PreflightFinding| {
            let PreflightFinding { finding, kind, name, namespace, file, line, .. } = found.clone();
            let subject =
                Subject { kind: kind.to_owned(), name, namespace, within: None, file, line };
            ObjectReport {
                subject: subject.clone(),
                judged_as: JudgedAs::Stored,
                allowed: finding.level != Level::Deny,
                findings: vec![Diagnostic::new(finding, subject)],
            }
        };
        let (objects, errors) = (self.findings.iter().map(entry).collect(), self.errors.clone());
        Report { allowed: self.ready, objects, errors, ..Report::default() }
    }
}

/// A finding, and the object that it is about.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct PreflightFinding {
    /// The finding.
    #[serde(flatten)]
    pub finding: Finding,
    /// The object's kind.
    #[cfg_attr(
        feature = "typescript",
        ts(type = "Kind | \"APIRequestCount\" | \"Pod\" | \"PodDisruptionBudget\" | \"Alert\"")
    )]
    pub kind: &'static str,
    /// Its name.
    pub name: String,
    /// Its namespace, if it has one.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "typescript", ts(optional))]
    pub namespace: Option<String>,
    /// When the trouble began, if the cluster records that.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "typescript", ts(optional))]
    pub since: Option<String>,
    /// The next step, with which the message ends.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "typescript", ts(optional))]
    pub remedy: Option<String>,
    /// Every node, pod or operator of which the message names a few.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[cfg_attr(feature = "typescript", ts(as = "Option<_>", optional))]
    pub affected: Vec<String>,
    /// Whether a waiver made this blocker a warning.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    #[cfg_attr(feature = "typescript", ts(as = "Option<_>", optional))]
    pub waived: bool,
    /// If this blocker only repeats another: that one's index among the findings.
    #[serde(rename = "causedBy", skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "typescript", ts(optional))]
    pub caused_by: Option<usize>,
    /// `remedy` in its parts.
    #[serde(skip)]
    pub next: NextStep,
    /// The file that the object is in.
    pub file: String,
    /// The line of the field, or of the nearest parent that the file has.
    pub line: usize,
}

/// What to do, and the command for it. It displays as the two on one line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NextStep {
    pub advice: String,
    pub command: Option<String>,
}

impl NextStep {
    pub(super) fn advice(advice: impl Into<String>) -> Self {
        Self { advice: advice.into(), command: None }
    }

    pub(super) fn command(purpose: impl Into<String>, command: impl Into<String>) -> Self {
        Self { advice: purpose.into() + ":", command: Some(command.into()) }
    }
}

impl fmt::Display for NextStep {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.command {
            Some(command) => write!(f, "{} {command}", self.advice),
            None => f.write_str(&self.advice),
        }
    }
}
