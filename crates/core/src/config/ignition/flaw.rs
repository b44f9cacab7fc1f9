//! What is wrong in a config, and where. The path is built outwards, as the walk returns.

use std::borrow::Cow;

use super::{Record, Value};
use crate::Release;
use crate::json::{Path, Step};
use crate::release::{Fact, Holds};
use crate::wording::path::Dotted;

/// It bounds the work that a config of nothing but flaws can cause.
const MAX_FLAWS: usize = 64;

#[derive(Clone)]
pub(crate) struct Flaw<'a> {
    /// From the leaf to a field of `spec`.
    steps: Vec<Step<'a>>,
    /// The innermost thing around it that has a name.
    pub title: Option<String>,
    field: Cow<'a, str>,
    /// The value at fault. It is compared, and never shown.
    value: Option<Value<'a>>,
    /// The rest of a sentence that begins with the path.
    pub problem: String,
    pub remedy: String,
    /// It is no flaw on a release of which this is true.
    taken_if: Option<Fact>,
}

impl<'a> Flaw<'a> {
    /// From the object's root.
    pub fn path(&self) -> Path<'a> {
        let path = self.steps.iter().cloned().fold(Path::default(), Path::within);
        path.within(Step::Key("spec".into()))
    }

    pub fn describe(&self) -> String {
        match &self.title {
            Some(title) => format!("{} ({title}) {}", Dotted(&self.path()), self.problem),
            None => format!("{} {}", Dotted(&self.path()), self.problem),
        }
    }

    /// The fields that lead to it from `spec.config`.
    pub fn fields(&self) -> Vec<&str> {
        let keys = self.steps.iter().rev().skip(1);
        keys.map_while(|step| if let Step::Key(key) = step { Some(&**key) } else { None }).collect()
    }

    /// An unknown release refuses only what every release does.
    pub fn is_refused_on(&self, release: Option<Release>) -> bool {
        self.taken_if.is_none_or(|fact| fact.on(release) == Holds::No)
    }

    /// Whether both are about one entry of a list, whatever is wrong with it.
    pub fn has_subject_of(&self, other: &Self) -> bool {
        self.value.is_some() && self.value == other.value && self.title == other.title
    }

    /// An edit elsewhere may move a flaw, or rename what is around it.
    fn is_like(&self, other: &Self) -> bool {
        self.field == other.field && self.problem == other.problem && self.value == other.value
    }
}

#[derive(Clone, Default)]
pub(crate) struct Flaws<'a>(Vec<Flaw<'a>>);

/// Stands before the flaws that are found after it is taken.
#[derive(Clone, Copy, Default)]
pub(crate) struct Mark(usize);

impl<'a> Flaws<'a> {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn is_full(&self) -> bool {
        self.0.len() >= MAX_FLAWS
    }

    pub fn iter(&self) -> impl Iterator<Item = &Flaw<'a>> {
        self.0.iter()
    }

    /// Those that `earlier` did not have. If it has more than are kept, none is known to be new.
    pub fn new_since(&self, earlier: &Self) -> Vec<&Flaw<'a>> {
        let mut unmatched: Vec<_> = earlier.iter().collect();
        let is_new = |flaw: &&Flaw<'a>| {
            let same = unmatched.iter().position(|old| old.is_like(flaw));
            same.map(|index| unmatched.swap_remove(index)).is_none()
        };
        if earlier.is_full() { Vec::new() } else { self.iter().filter(is_new).collect() }
    }

    /// An empty `field` stands for the object itself.
    pub fn add(&mut self, field: &'a str, value: Option<&Value<'a>>, problem: &str, remedy: &str) {
        self.add_at(field.into(), value, problem, remedy);
    }

    #[cold]
    pub fn add_at(
        &mut self,
        field: Cow<'a, str>,
        value: Option<&Value<'a>>,
        problem: &str,
        remedy: &str,
    ) {
        if self.is_full() {
            return;
        }
        let steps = if field.is_empty() { Vec::new() } else { vec![Step::Key(field.clone())] };
        let value = value.filter(|v| !matches!(v, Value::List(_) | Value::Record(_))).cloned();
        let (problem, remedy) = (problem.to_owned(), remedy.to_owned());
        self.0.push(Flaw { steps, title: None, field, value, problem, remedy, taken_if: None });
    }

    /// A flaw of the value that `fields` lead to, in an entry of the list that `list` leads to.
    #[cold]
    pub fn add_in(
        &mut self,
        list: &[&'static str],
        (index, entry): (usize, &Record<'a>),
        fields: &[&'static str],
        problem: &str,
        remedy: &str,
    ) {
        let (start, (field, parents)) = (self.mark(), fields.split_last().unwrap_or((&"", &[])));
        self.add(field, entry.at(fields), problem, remedy);
        parents.iter().rev().for_each(|name| self.within_field(start, name));
        self.within_entry(start, index, Some(entry));
        list.iter().rev().for_each(|name| self.within_field(start, name));
    }

    /// A flaw of an item of a list of texts.
    pub fn add_item(
        &mut self,
        list: &'static str,
        index: usize,
        value: Option<&Value<'a>>,
        problem: &str,
        remedy: &str,
    ) {
        let start = self.mark();
        self.add("", value, problem, remedy);
        self.within_entry(start, index, None);
        self.within_field(start, list);
    }

    pub fn mark(&self) -> Mark {
        Mark(self.0.len())
    }

    /// Makes them flaws only on the releases of which `fact` is not true.
    pub fn taken_if(&mut self, since: Mark, fact: Fact) {
        self.0.iter_mut().skip(since.0).for_each(|flaw| flaw.taken_if = Some(fact));
    }

    #[inline(always)]
    pub fn within_field(&mut self, since: Mark, name: &'static str) {
        if since.0 < self.0.len() {
            self.within(since, Step::Key(name.into()), None);
        }
    }

    #[inline(always)]
    pub fn within_entry(&mut self, since: Mark, index: usize, entry: Option<&Record<'a>>) {
        if since.0 < self.0.len() {
            self.within(since, Step::Index(index), entry);
        }
    }

    #[cold]
    fn within(&mut self, since: Mark, step: Step<'a>, entry: Option<&Record<'a>>) {
        for flaw in self.0.iter_mut().skip(since.0) {
            flaw.steps.push(step.clone());
            flaw.title = flaw.title.take().or_else(|| entry?.title());
        }
    }

    /// Makes each flaw one of the whole list that it is in. Once configs are merged, a position in a
    /// list is no position in any of them.
    pub fn without_positions(mut self) -> Self {
        for flaw in &mut self.0 {
            let is_index = |step: &Step<'_>| matches!(step, Step::Index(_));
            let inner = flaw.steps.iter().rposition(is_index).map_or(0, |index| index + 1);
            flaw.steps.drain(..inner);
            if inner > 0 && !flaw.field.is_empty() {
                flaw.problem = format!("is refused once merged: {} {}", flaw.field, flaw.problem);
                flaw.value = flaw.title.clone().map(|title| Value::Text(title.into()));
            }
        }
        self
    }

    /// Puts the flaws of an Ignition config where a MachineConfig's spec holds it.
    pub fn within_config(mut self) -> Self {
        self.within_field(Mark::default(), "config");
        self
    }
}
