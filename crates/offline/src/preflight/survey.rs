//! Gathers what the checks find, at the levels that the settings and the waivers give.

use statusguard_core::{Finding, Level, Rule, Settings, Softening};

use super::order::{self, FindingId, Found};
use super::trouble::{Subject, Trouble};
use super::{NextStep, Preflight, PreflightFinding, PreflightOptions, Waiver};
use crate::error::quoted;
use crate::{Dump, InputError};

pub(super) struct Survey<'a> {
    pub dump: &'a Dump,
    pub settings: &'a Settings,
    pub result: Preflight,
    pub options: &'a PreflightOptions,
    unmatched_waivers: Vec<&'a Waiver>,
    found: Vec<Found>,
}

impl<'a> Survey<'a> {
    pub fn new(dump: &'a Dump, settings: &'a Settings, options: &'a PreflightOptions) -> Self {
        let (result, unmatched_waivers) = (Preflight::default(), options.waivers.iter().collect());
        Self { dump, settings, result, options, unmatched_waivers, found: Vec::new() }
    }

    /// Returns the finding's id if it is a blocker, for a later one to repeat.
    pub fn report(&mut self, trouble: Trouble<'_>) -> Option<FindingId> {
        let Trouble { rule, subject, path, problem, next, ceiling, .. } = trouble;
        let worded =
            |problem| self.settings.finding(rule, path.clone(), problem, Some(next.to_string()));
        let mut finding = worded(problem)?;
        let is_covered = self.options.waivers.iter().any(|waiver| waiver.covers(rule, &subject));
        let waived = is_covered && ceiling == Level::Deny && finding.level == Level::Deny;
        if waived {
            finding = worded(format!("This blocker was waived. {}", finding.problem()))?;
        }
        if waived || ceiling == Level::Warn {
            (finding.level, finding.softened) = (Level::Warn, None);
        }
        self.unmatched_waivers.retain(|waiver| !waiver.covers(rule, &subject));
        let is_blocker = finding.level == Level::Deny;
        let finding = PreflightFinding {
            kind: subject.kind,
            name: subject.name.to_owned(),
            namespace: subject.namespace.map(str::to_owned),
            since: trouble.since.map(str::to_owned),
            remedy: Some(next.to_string()),
            affected: trouble.affected,
            waived,
            caused_by: None,
            file: subject.file.to_owned(),
            line: subject.line_at(&path),
            finding,
            next,
        };
        let cause = trouble.cause.filter(|_| is_blocker);
        let cause = cause.map(|cause| self.found[cause.0].cause.unwrap_or(cause));
        self.found.push(Found { finding, stage: trouble.stage, cause });
        is_blocker.then(|| FindingId(self.found.len() - 1))
    }

    /// What an admission rule found under these settings, in its own words and at its own level.
    pub fn adopted<'t>(&self, subject: impl Into<Subject<'t>>, finding: &Finding) -> Trouble<'t> {
        let is_excused =
            finding.level != Level::Deny && finding.softened != Some(Softening::WarnMode);
        Trouble {
            path: finding.steps().to_vec(),
            next: NextStep::advice(finding.remedy()),
            ceiling: if is_excused { Level::Warn } else { Level::Deny },
            ..Trouble::new(finding.rule, subject, "", finding.problem().to_owned())
        }
    }

    /// The first blocker so far that `is_wanted` accepts.
    pub fn blocker(&self, is_wanted: impl Fn(&PreflightFinding) -> bool) -> Option<FindingId> {
        let mut found = self.found.iter();
        found.position(|found| found.is_blocker() && is_wanted(&found.finding)).map(FindingId)
    }

    pub fn blocker_of(&self, rule: Rule) -> Option<FindingId> {
        self.blocker(|found| found.finding.rule == rule)
    }

    pub fn has_found(&self, rule: Rule) -> bool {
        self.found.iter().any(|found| found.finding.finding.rule == rule)
    }

    pub fn note(&mut self, note: String) {
        self.result.notes.push(note);
    }

    pub fn fail(&mut self, errors: impl IntoIterator<Item = InputError>) {
        self.result.errors.extend(errors);
    }

    pub fn finish(self) -> Preflight {
        let Self { mut result, unmatched_waivers, found, .. } = self;
        result.notes.extend(unmatched_waivers.iter().map(|waiver| {
            format!("The waiver {} matches no finding.", quoted(&waiver.to_string()))
        }));
        result.ready = result.errors.is_empty() && !found.iter().any(Found::is_blocker);
        result.findings = order::for_repair(found);
        result
    }
}
