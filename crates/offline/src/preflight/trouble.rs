//! What a check found, before the settings and the waivers give it a level.

use statusguard_core::{Level, PathStep, Rule};

use super::NextStep;
use super::order::{FindingId, Stage};
use crate::DumpKind;
use crate::cluster::{Condition, Live};
use crate::read::Tree;

/// What a finding is about: an object of the dump, or an alert.
#[derive(Clone, Copy)]
pub(super) struct Subject<'a> {
    pub kind: &'static str,
    pub namespace: Option<&'a str>,
    pub name: &'a str,
    pub file: &'a str,
    pub place: Place<'a>,
}

/// Where in its file a subject is.
#[derive(Clone, Copy)]
pub(super) enum Place<'a> {
    /// The whole object was kept, so each field has its line.
    Tree(&'a Tree),
    Line(usize),
}

impl Subject<'_> {
    pub fn line_at(&self, path: &[PathStep]) -> usize {
        match self.place {
            Place::Tree(tree) => tree.line_at(path),
            Place::Line(line) => line,
        }
    }
}

impl<'a> From<&'a Live> for Subject<'a> {
    fn from(Live { file, manifest }: &'a Live) -> Self {
        let kind = DumpKind::find(manifest.group(), manifest.kind());
        let is_namespaced = kind.is_some_and(DumpKind::is_namespaced);
        Self {
            kind: kind.map_or("", |kind| kind.name),
            namespace: manifest.metadata("namespace").filter(|_| is_namespaced),
            name: manifest.name(),
            file,
            place: Place::Tree(&manifest.tree),
        }
    }
}

pub(super) struct Trouble<'a> {
    pub rule: Rule,
    pub subject: Subject<'a>,
    pub path: Vec<PathStep>,
    pub problem: String,
    pub next: NextStep,
    pub since: Option<&'a str>,
    pub affected: Vec<String>,
    /// The highest level that it may be given.
    pub ceiling: Level,
    pub stage: Stage,
    /// The finding that this one only repeats.
    pub cause: Option<FindingId>,
}

impl<'a> Trouble<'a> {
    /// `path` is keys with dots between them.
    pub fn new(rule: Rule, subject: impl Into<Subject<'a>>, path: &str, problem: String) -> Self {
        let subject = subject.into();
        Self {
            rule,
            subject,
            path: steps(path),
            problem,
            next: NextStep::advice(rule.info().remedy),
            since: None,
            affected: Vec::new(),
            ceiling: Level::Deny,
            stage: Stage::of(subject.kind),
            cause: None,
        }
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
        Self { next: NextStep::advice(advice), ..self }
    }

    /// The same, with a command to run. `purpose` leads up to it, and has no full stop.
    pub fn next(self, purpose: impl Into<String>, command: impl Into<String>) -> Self {
        Self { next: NextStep::command(purpose, command), ..self }
    }

    pub fn affecting<'n>(self, names: impl IntoIterator<Item = &'n str>) -> Self {
        Self { affected: names.into_iter().map(str::to_owned).collect(), ..self }
    }

    /// The same, never more than a warning.
    pub fn only_warning(self) -> Self {
        Self { ceiling: Level::Warn, ..self }
    }

    pub fn at_stage(self, stage: Stage) -> Self {
        Self { stage, ..self }
    }

    pub fn repeating(self, cause: Option<FindingId>) -> Self {
        Self { cause, ..self }
    }
}

fn steps(path: &str) -> Vec<PathStep> {
    path.split('.').map(|key| PathStep::Key(key.to_owned())).collect()
}
