//! What a rule found in a cluster's state, before the settings give it a level.

use statusguard_core::{Level, PathStep, Rule, Settings};

use crate::cluster::{Condition, Live};
use crate::read::Tree;
use crate::{Diagnostic, Subject};

pub(crate) struct Draft<'a> {
    pub rule: Rule,
    pub subject: Subject,
    /// The subject, if it was kept whole, so that each field has its line.
    tree: Option<&'a Tree>,
    path: Vec<PathStep>,
    pub problem: String,
    advice: String,
    command: Option<String>,
    since: Option<&'a str>,
    affected: Vec<String>,
    /// The highest level that it may be given.
    pub ceiling: Level,
    /// The blocker that this one only repeats, by the order in which they were found.
    pub cause: Option<usize>,
}

impl<'a> Draft<'a> {
    /// `path` is keys with dots between them.
    pub fn new(rule: Rule, live: &'a Live, path: &str, problem: String) -> Self {
        let subject = Subject::of(&live.manifest, &live.file);
        Self { tree: Some(&live.manifest.tree), ..Self::about(rule, subject, path, problem) }
    }

    /// The same for a pod or an alert, of which only a line is known.
    pub fn about(rule: Rule, subject: Subject, path: &str, problem: String) -> Self {
        Self {
            rule,
            subject,
            tree: None,
            path: steps(path),
            problem,
            advice: rule.info().remedy.to_owned(),
            command: None,
            since: None,
            affected: Vec::new(),
            ceiling: Level::Deny,
            cause: None,
        }
    }

    pub fn at(self, path: &[PathStep]) -> Self {
        Self { path: path.to_vec(), ..self }
    }

    /// The same, at the condition's place and time.
    pub fn shown_by(self, condition: Option<Condition<'a>>) -> Self {
        let Some(condition) = condition else { return self };
        let mut path = steps("status.conditions");
        path.push(PathStep::Index(condition.index));
        Self { path, since: condition.since(), ..self }
    }

    pub fn since(self, since: Option<&'a str>) -> Self {
        Self { since, ..self }
    }

    /// The same, with better advice than the catalogue's.
    pub fn advise(self, advice: impl Into<String>) -> Self {
        Self { advice: advice.into(), command: None, ..self }
    }

    /// The same, with a command to run. `purpose` leads up to it, and has no full stop.
    pub fn next(self, purpose: impl Into<String>, command: impl Into<String>) -> Self {
        Self { advice: purpose.into() + ":", command: Some(command.into()), ..self }
    }

    pub fn affecting<'n>(self, names: impl IntoIterator<Item = &'n str>) -> Self {
        Self { affected: names.into_iter().map(str::to_owned).collect(), ..self }
    }

    pub fn only_warning(self) -> Self {
        Self { ceiling: Level::Warn, ..self }
    }

    pub fn repeating(self, cause: Option<usize>) -> Self {
        Self { cause, ..self }
    }

    /// `None` if its rule is off.
    pub fn graded(&self, settings: &Settings) -> Option<Diagnostic> {
        let remedy = match &self.command {
            Some(command) => format!("{} {command}", self.advice),
            None => self.advice.clone(),
        };
        let (path, problem) = (self.path.clone(), self.problem.clone());
        let mut finding = settings.finding(self.rule, path, problem, Some(remedy))?;
        if self.ceiling == Level::Warn {
            (finding.level, finding.softened) = (Level::Warn, None);
        }
        let line = self.tree.map_or(self.subject.line, |tree| tree.line_at(&self.path));
        Some(Diagnostic {
            command: self.command.clone(),
            since: self.since.map(str::to_owned),
            affected: self.affected.clone(),
            ..Diagnostic::new(finding, Subject { line, ..self.subject.clone() })
        })
    }
}

fn steps(path: &str) -> Vec<PathStep> {
    path.split('.').map(|key| PathStep::Key(key.to_owned())).collect()
}
