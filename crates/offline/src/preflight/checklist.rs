//! Gathers what the checks find, and puts it in the order of repair: causes first, each followed by
//! what only repeats it.

use statusguard_core::{Finding, Level, Rule, Settings, Softening};

use super::{Answer, Preflight, PreflightOptions, Waiver};
use crate::cluster::Live;
use crate::draft::Draft;
use crate::error::quoted;
use crate::{Diagnostic, Dump};

/// A finding's place in the order in which they were found.
pub(super) type FindingId = usize;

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
    fn of(kind: &str) -> Self {
        match kind {
            "MachineConfigPool" | "Node" => Self::Pool,
            "ClusterOperator" | "Alert" => Self::Operator,
            "APIRequestCount" => Self::Ahead,
            "ClusterVersion" => Self::Version,
            _ => Self::Config,
        }
    }
}

pub(super) struct Checklist<'a> {
    pub dump: &'a Dump,
    pub settings: &'a Settings,
    pub result: Preflight,
    pub options: &'a PreflightOptions,
    unmatched_waivers: Vec<&'a Waiver>,
    /// Until they are sorted, `caused_by` is a [`FindingId`]. A cause itself repeats nothing.
    found: Vec<(Stage, Diagnostic)>,
}

fn is_blocker(found: &Diagnostic) -> bool {
    found.finding.level == Level::Deny
}

impl<'a> Checklist<'a> {
    pub fn new(dump: &'a Dump, settings: &'a Settings, options: &'a PreflightOptions) -> Self {
        let (result, unmatched_waivers) = (Preflight::default(), options.waivers.iter().collect());
        Self { dump, settings, result, options, unmatched_waivers, found: Vec::new() }
    }

    /// Returns the finding's id if it is a blocker, for a later one to repeat.
    pub fn report(&mut self, draft: Draft<'_>) -> Option<FindingId> {
        self.report_at(Stage::of(&draft.subject.kind), draft)
    }

    pub fn report_at(&mut self, stage: Stage, mut draft: Draft<'_>) -> Option<FindingId> {
        let mut found = draft.graded(self.settings)?;
        let covers = |waiver: &Waiver| waiver.covers(draft.rule, &draft.subject);
        self.unmatched_waivers.retain(|waiver| !covers(waiver));
        if is_blocker(&found) && self.options.waivers.iter().any(covers) {
            draft.problem.insert_str(0, "This blocker was waived. ");
            found = Diagnostic { waived: true, ..draft.only_warning().graded(self.settings)? };
        } else if let Some(cause) = draft.cause.filter(|_| is_blocker(&found)) {
            found.caused_by = self.found[cause].1.caused_by.or(Some(cause));
        }
        let id = is_blocker(&found).then_some(self.found.len());
        self.found.push((stage, found));
        id
    }

    /// Reports what an admission rule found under these settings, in its own words.
    pub fn adopt(&mut self, live: &Live, finding: &Finding) {
        let draft = Draft::new(finding.rule, live, "", finding.problem().to_owned());
        let draft = draft.at(finding.steps()).advise(finding.remedy());
        let is_excused =
            finding.level != Level::Deny && finding.softened != Some(Softening::WarnMode);
        self.report(if is_excused { draft.only_warning() } else { draft });
    }

    /// The first blocker so far that `is_wanted` accepts.
    pub fn blocker(&self, is_wanted: impl Fn(&Diagnostic) -> bool) -> Option<FindingId> {
        self.found.iter().position(|(_, found)| is_blocker(found) && is_wanted(found))
    }

    pub fn blocker_of(&self, rule: Rule) -> Option<FindingId> {
        self.blocker(|found| found.finding.rule == rule)
    }

    pub fn has_found(&self, rule: Rule) -> bool {
        self.found.iter().any(|(_, found)| found.finding.rule == rule)
    }

    /// Whether a rule that blocks by default has found something in this object.
    pub fn has_explained(&self, Live { manifest, .. }: &Live) -> bool {
        self.found.iter().any(|(_, Diagnostic { finding, subject, .. })| {
            (&*subject.kind, &*subject.name) == (manifest.kind(), manifest.name())
                && finding.rule.info().default_level == Level::Deny
        })
    }

    pub fn note(&mut self, note: String) {
        self.result.notes.push(note);
    }

    pub fn finish(self) -> Preflight {
        let Self { mut result, unmatched_waivers, found, .. } = self;
        result.notes.extend(unmatched_waivers.iter().map(|waiver| {
            format!("The waiver {} matches no finding.", quoted(&waiver.to_string()))
        }));
        result.answer = if found.iter().any(|(_, found)| is_blocker(found)) {
            Answer::NotReady
        } else if result.errors.is_empty() && result.missing.is_empty() {
            Answer::Ready
        } else {
            Answer::CannotTell
        };
        result.ready = result.answer == Answer::Ready;
        result.findings = in_order_of_repair(found);
        result
    }
}

/// The blockers and then the warnings.
fn in_order_of_repair(found: Vec<(Stage, Diagnostic)>) -> Vec<Diagnostic> {
    let (stages, found): (Vec<_>, Vec<_>) = found.into_iter().unzip();
    let mut found = Vec::from_iter(found.into_iter().enumerate());
    // The sort is stable, so a cause stays ahead of its effects.
    found.sort_by_key(|(id, found)| {
        let root = found.caused_by.unwrap_or(*id);
        (!is_blocker(found), stages[root], root)
    });
    let mut last_cause = 0;
    let placed = found.into_iter().enumerate().map(|(place, (_, found))| {
        if found.caused_by.is_none() {
            last_cause = place;
        }
        Diagnostic { caused_by: found.caused_by.map(|_| last_cause), ..found }
    });
    placed.collect()
}
