//! What a review returns.

use std::fmt;

use serde::{Serialize, Serializer};

use crate::text::clipped;
use crate::{Level, Rule};

/// The API server may cut a longer warning.
const WARNING_BYTES: usize = 256;
const DENIAL_BYTES: usize = 768;

/// The answer to one request. It has the same JSON form in every front end.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Verdict {
    /// Whether the write may go through: no finding is a denial.
    pub allowed: bool,
    /// Everything that the rules found.
    pub findings: Vec<Finding>,
}

impl Verdict {
    pub(crate) fn new(findings: Vec<Finding>) -> Self {
        let allowed = findings.iter().all(|finding| finding.level != Level::Deny);
        Self { allowed, findings }
    }

    /// The findings that refuse the write.
    pub fn denials(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(|finding| finding.level == Level::Deny)
    }

    /// The findings that only warn.
    pub fn warnings(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(|finding| finding.level == Level::Warn)
    }
}

/// One thing wrong with a write. It displays as `[rule-id] message`, on one line.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Finding {
    /// The rule that found it.
    pub rule: Rule,
    /// Its level, after any softening.
    pub level: Level,
    /// The field, such as `status.history[0].state`.
    pub path: String,
    /// What is wrong, and what to do instead.
    pub message: String,
    /// Why this is a warning although the rule's level is `deny`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub softened: Option<Softening>,
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "[{}] {}", self.rule, self.message)
    }
}

/// Why a denial became a warning.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Softening {
    /// The writer is in the break-glass group.
    BreakGlass,
    /// The stored object is being deleted.
    BeingDeleted,
    /// The writer is one of the kind's controllers.
    Controller,
    /// A service account sent the dropped half beside a real change to the kept half.
    Automation,
    /// The `mode` setting is `warn`, and nothing else would have softened it.
    WarnMode,
}

impl Softening {
    /// The name in reports and audit annotations.
    pub const fn name(self) -> &'static str {
        match self {
            Self::BreakGlass => "break-glass",
            Self::BeingDeleted => "being-deleted",
            Self::Controller => "controller",
            Self::Automation => "automation",
            Self::WarnMode => "warn-mode",
        }
    }
}

impl Serialize for Softening {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

/// What a rule found, before the settings give it a level.
#[derive(Debug)]
pub(crate) struct Fault {
    pub rule: Rule,
    pub path: String,
    pub problem: String,
    /// Replaces the catalogue's remedy, where the rule knows a better one.
    pub remedy: Option<String>,
}

impl Fault {
    pub fn into_finding(self, level: Level, softened: Option<Softening>) -> Finding {
        let rule = self.rule;
        let remedy = self.remedy.as_deref().unwrap_or(rule.remedy());
        let limit = if level == Level::Deny { DENIAL_BYTES } else { WARNING_BYTES };
        // The problem gives way, so that the remedy is never cut.
        let room = limit.saturating_sub("[] . ".len() + rule.id().len() + remedy.len());
        let problem = clipped(self.problem, room);
        let stop = if problem.ends_with(['.', '?']) { "" } else { "." };
        let message = format!("{problem}{stop} {remedy}");
        Finding { rule, level, path: clipped(self.path, WARNING_BYTES), message, softened }
    }
}
