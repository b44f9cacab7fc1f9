//! What a review returns.

use std::borrow::Cow;
use std::fmt;

use serde::{Serialize, Serializer};

use crate::json::{Path, PathStep};
use crate::wording::path::Dotted;
use crate::wording::text::clipped;
use crate::{Level, Rule};

/// The API server may cut a longer warning.
const WARNING_BYTES: usize = 256;
const DENIAL_BYTES: usize = 768;

/// The answer to one request. It has the same JSON form in every front end.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Verdict {
    /// Whether the write may go through: no finding is a denial.
    pub allowed: bool,
    /// Everything that the rules found.
    pub findings: Vec<Finding>,
    /// The reason with which the write approves its own change.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "typescript", ts(optional))]
    pub approval: Option<String>,
}

impl Verdict {
    pub(crate) fn new(findings: Vec<Finding>) -> Self {
        let allowed = findings.iter().all(|finding| finding.level != Level::Deny);
        Self { allowed, findings, approval: None }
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
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Finding {
    /// The rule that found it.
    #[cfg_attr(feature = "typescript", ts(type = "string"))]
    pub rule: Rule,
    /// Its level, after any softening.
    #[cfg_attr(feature = "typescript", ts(type = "Exclude<Level, \"off\">"))]
    pub level: Level,
    /// The field, such as `status.history[0].state`.
    pub path: String,
    /// What is wrong, and what to do instead.
    pub message: String,
    /// Why this is a warning although the rule's level is `deny`.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "typescript", ts(optional))]
    pub softened: Option<Softening>,
    #[serde(skip)]
    steps: Vec<PathStep>,
    /// Where the remedy begins in `message`.
    #[serde(skip)]
    remedy_start: usize,
    #[serde(skip)]
    assumes_whole_object: bool,
}

impl Finding {
    /// The keys and indexes that lead to the field. Unlike `path`, they are never cut short.
    pub fn steps(&self) -> &[PathStep] {
        &self.steps
    }

    /// Whether a field that the object lacks could undo it. It is then no evidence against a fragment.
    pub fn assumes_whole_object(&self) -> bool {
        self.assumes_whole_object
    }

    /// The part of the message that says what is wrong.
    pub fn problem(&self) -> &str {
        self.message.get(..self.remedy_start).unwrap_or(&self.message).trim_end_matches(' ')
    }

    /// The part of the message that says what to do instead.
    pub fn remedy(&self) -> &str {
        self.message.get(self.remedy_start..).unwrap_or_default()
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "[{}] {}", self.rule, self.message)
    }
}

/// Why a denial became a warning.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename_all = "kebab-case"))]
pub enum Softening {
    /// The writer is in the break-glass group.
    BreakGlass,
    /// The stored object is being deleted.
    BeingDeleted,
    /// The writer is one of the kind's controllers.
    Controller,
    /// A service account wrote it, and a denial would cost its real change or fail its sync.
    Automation,
    /// The `mode` setting is `warn`, and nothing else would have softened it.
    WarnMode,
    /// The status came along in an exported manifest, beside a real edit.
    Exported,
    /// The write has a new `statusguard/approved` annotation.
    Approved,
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
            Self::Exported => "exported",
            Self::Approved => "approved",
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
    pub path: Path<'static>,
    problem: String,
    /// Replaces the catalogue's remedy, where the rule knows a better one.
    remedy: Option<Cow<'static, str>>,
    pub weight: Weight,
    assumes_whole_object: bool,
}

/// Whether a fault counts for less than its rule's level.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Weight {
    Full,
    /// A lookup showed it, though its rule also runs without. A dry run may lack its companions.
    RestsOnOtherObjects,
    /// A second write may undo it, and that one would be refused too if it came first.
    FirstOfSeveralWrites,
    /// It is worth telling, and no reason to refuse the write.
    OnlyWarns,
}

impl Fault {
    pub fn new<'p>(path: impl Into<Path<'p>>, problem: impl Into<String>) -> Self {
        Self {
            path: path.into().into_owned(),
            problem: problem.into(),
            remedy: None,
            weight: Weight::Full,
            assumes_whole_object: false,
        }
    }

    pub fn with_remedy(self, remedy: impl Into<Cow<'static, str>>) -> Self {
        Self { remedy: Some(remedy.into()), ..self }
    }

    pub fn has_own_remedy(&self) -> bool {
        self.remedy.is_some()
    }

    pub fn resting_on_other_objects(self) -> Self {
        Self { weight: Weight::RestsOnOtherObjects, ..self }
    }

    pub fn assuming_whole_object(self) -> Self {
        Self { assumes_whole_object: true, ..self }
    }

    pub fn first_of_several_writes(self) -> Self {
        Self { weight: Weight::FirstOfSeveralWrites, ..self }
    }

    pub fn only_warning(self) -> Self {
        Self { weight: Weight::OnlyWarns, ..self }
    }

    /// Adds to the end of the problem.
    pub fn continued(mut self, text: &str) -> Self {
        self.problem.push_str(text);
        self
    }

    /// The problem gives way to the API server's limits, so that the remedy is never cut.
    pub fn into_finding(self, rule: Rule, level: Level, softened: Option<Softening>) -> Finding {
        let limit = if level == Level::Deny { DENIAL_BYTES } else { WARNING_BYTES };
        let room = limit.saturating_sub("[] . ".len() + rule.id().len() + self.remedy(rule).len());
        Self { problem: clipped(self.problem, room), ..self }
            .into_whole_finding(rule, level, softened)
    }

    pub fn into_whole_finding(
        self,
        rule: Rule,
        level: Level,
        softened: Option<Softening>,
    ) -> Finding {
        let stop = if self.problem.ends_with(['.', '?']) { "" } else { "." };
        let message = [&self.problem, stop, " ", self.remedy(rule)].concat();
        let remedy_start = message.len() - self.remedy(rule).len();
        let path = clipped(Dotted(&self.path).with_room(0), WARNING_BYTES);
        Finding {
            rule,
            level,
            path,
            message,
            softened,
            steps: self.path.into_steps(),
            remedy_start,
            assumes_whole_object: self.assumes_whole_object,
        }
    }

    fn remedy(&self, rule: Rule) -> &str {
        self.remedy.as_deref().unwrap_or(rule.remedy())
    }
}
