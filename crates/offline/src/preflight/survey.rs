//! Gathers what the checks find, at the levels that the settings give.

use statusguard::{Finding, Level, PathStep, Rule, Settings};

use super::condition::Condition;
use super::{Preflight, PreflightFinding};
use crate::cluster::Live;
use crate::{Dump, DumpKind};

pub(super) struct Survey<'a> {
    pub dump: &'a Dump,
    pub settings: &'a Settings,
    pub result: Preflight,
}

/// What a check found, before the settings give it a level.
pub(super) struct Trouble<'a> {
    rule: Rule,
    object: &'a Live,
    problem: String,
    path: Vec<PathStep>,
    since: Option<&'a str>,
    remedy: Option<String>,
    affected: Vec<String>,
    ceiling: Level,
}

impl<'a> Trouble<'a> {
    pub fn new(rule: Rule, object: &'a Live, path: &str, problem: String) -> Self {
        let (path, affected, ceiling) = (steps(path), Vec::new(), Level::Deny);
        Self { rule, object, problem, path, since: None, remedy: None, affected, ceiling }
    }

    /// The same, at the condition's place and time.
    pub fn shown_by(self, condition: Option<Condition<'a>>) -> Self {
        match condition {
            Some(condition) => {
                let mut path = steps("status.conditions");
                path.push(PathStep::Index(condition.index));
                Self { path, since: condition.since(), ..self }
            }
            None => self,
        }
    }

    pub fn since(self, since: Option<&'a str>) -> Self {
        Self { since, ..self }
    }

    /// The same, with a better next step than the catalogue's.
    pub fn next(self, remedy: impl Into<String>) -> Self {
        Self { remedy: Some(remedy.into()), ..self }
    }

    pub fn affecting<'n>(self, names: impl IntoIterator<Item = &'n str>) -> Self {
        Self { affected: names.into_iter().map(str::to_owned).collect(), ..self }
    }

    /// The same, never more than a warning.
    pub fn mild(self) -> Self {
        Self { ceiling: Level::Warn, ..self }
    }
}

impl Survey<'_> {
    pub fn report(&mut self, trouble: Trouble<'_>) {
        let Trouble { rule, object, problem, path, since, remedy, affected, ceiling } = trouble;
        let remedy = remedy.unwrap_or_else(|| rule.info().remedy.to_owned());
        let Some(mut finding) = self.settings.finding(rule, path, problem, Some(remedy.clone()))
        else {
            return;
        };
        if ceiling == Level::Warn {
            (finding.level, finding.softened) = (Level::Warn, None);
        }
        let (since, remedy) = (since.map(str::to_owned), Some(remedy));
        let found = PreflightFinding { since, remedy, affected, ..about(object, finding) };
        self.result.findings.push(found);
    }

    /// Takes over what an admission rule found.
    pub fn adopt(&mut self, object: &Live, finding: Finding) {
        let usual = finding.rule.info().remedy;
        let remedy = finding.message.ends_with(usual).then(|| usual.to_owned());
        self.result.findings.push(PreflightFinding { remedy, ..about(object, finding) });
    }

    pub fn has_found(&self, rule: Rule) -> bool {
        self.result.findings.iter().any(|found| found.finding.rule == rule)
    }

    pub fn note(&mut self, note: String) {
        self.result.notes.push(note);
    }

    /// Whether the dump has a kind. If it does not, the report says so.
    pub fn needs(&mut self, kind: &'static str) -> bool {
        let is_lacking = self.dump.lacks(kind);
        if is_lacking {
            self.could_not_check(kind);
        }
        !is_lacking
    }

    pub fn could_not_check(&mut self, kind: &'static str) {
        if !self.result.not_checked.contains(&kind) {
            self.result.not_checked.push(kind);
        }
    }
}

fn steps(path: &str) -> Vec<PathStep> {
    path.split('.').map(|key| PathStep::Key(key.to_owned())).collect()
}

fn about(object: &Live, finding: Finding) -> PreflightFinding {
    let manifest = &object.manifest;
    let kind = DumpKind::named(manifest.kind());
    let namespace =
        manifest.metadata("namespace").filter(|_| kind.is_some_and(DumpKind::is_namespaced));
    PreflightFinding {
        kind: kind.map_or("", |kind| kind.name),
        name: manifest.name().to_owned(),
        namespace: namespace.map(str::to_owned),
        since: None,
        remedy: None,
        affected: Vec::new(),
        file: object.file.clone(),
        line: manifest.tree.line_at(finding.steps()),
        finding,
    }
}
