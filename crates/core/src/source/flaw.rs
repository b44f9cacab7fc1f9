//! What is wrong with a KubeletConfig or a ContainerRuntimeConfig, before a rule words it.

use std::borrow::Cow;

use crate::catalogue::finding::Fault;
use crate::json::{Json, Path, PathStep, Step};
use crate::nearest;
use crate::release::{Fact, Holds};
use crate::wording::path::Dotted;
use crate::wording::text::{Quoted, Shown};

/// Finding a flaw's path reads the whole section, so their number is bounded.
const MAX_FLAWS: usize = 64;
/// For each rule. More would bury the first, and overflow the API server's room for warnings.
pub(super) const MAX_FAULTS: usize = 3;
/// Enough for a problem and its harm.
const SENTENCE_BYTES: usize = 192;
/// Ends the sentence about a flaw that the operator finds.
pub(super) const REFUSED: &str = ", so the operator would refuse it and stop rendering its pools";

pub(super) struct Flaw {
    path: Path<'static>,
    /// What follows the path in a sentence.
    problem: String,
    remedy: Cow<'static, str>,
    /// It is a flaw only on the releases for which these give their answer.
    releases: Vec<(Fact, Holds)>,
    rests_on_a_default: bool,
}

/// The flaws that do one kind of harm, in one section of a spec.
pub(super) struct Flaws<'a> {
    section: &'static str,
    json: Json<'a>,
    found: Vec<Flaw>,
}

impl Flaw {
    pub fn new(path: Path<'_>, problem: String, remedy: Cow<'static, str>) -> Self {
        let path = path.into_owned();
        Self { path, problem, remedy, releases: Vec::new(), rests_on_a_default: false }
    }

    pub fn only_where(&mut self, fact: Fact, answer: Holds) -> &mut Self {
        self.releases.push((fact, answer));
        self
    }

    /// It would be no flaw if the object had a field that it lacks.
    pub fn resting_on_a_default(&mut self, rests: bool) -> &mut Self {
        self.rests_on_a_default = rests;
        self
    }

    pub fn rests_on_a_default(&self) -> bool {
        self.rests_on_a_default
    }

    /// The field of a section with no name that it is in.
    pub fn first_key(&self) -> &str {
        self.path.first_key()
    }

    /// `holds` is asked only about what the flaw depends on, since the answer may cost a lookup.
    pub fn applies(&self, holds: &dyn Fn(Fact) -> Holds) -> bool {
        self.releases.iter().all(|(fact, answer)| holds(*fact) == *answer)
    }

    pub fn describe(&self) -> String {
        let release = if self.releases.is_empty() { "" } else { " on this release" };
        Dotted(&self.path).with_room(SENTENCE_BYTES) + " " + &self.problem + release
    }

    pub fn fault_at(&self, path: Path<'_>, problem: String) -> Fault {
        let fault = Fault::new(path, problem).with_remedy(self.remedy.clone());
        let fault = if self.releases.is_empty() { fault } else { fault.resting_on_other_objects() };
        if self.rests_on_a_default { fault.assuming_whole_object() } else { fault }
    }

    /// An entry that only moves in its list is the same.
    fn is_same(&self, other: &Self) -> bool {
        let keys = |flaw: &Self| {
            let steps = flaw.path.clone().into_steps().into_iter();
            steps.filter(|step| matches!(step, PathStep::Key(_)))
        };
        self.problem == other.problem && keys(self).eq(keys(other))
    }
}

impl<'a> Flaws<'a> {
    /// `json` is the value at the dotted path `section`.
    pub fn in_section(section: &'static str, json: Json<'a>) -> Self {
        Self { section, json, found: Vec::new() }
    }

    /// Notes that `value`, which is in the section, "is VALUE, `clause`".
    pub fn add(
        &mut self,
        value: Json<'_>,
        clause: &str,
        remedy: impl Into<Cow<'static, str>>,
    ) -> &mut Flaw {
        self.note(value, format!("is {}, {clause}", Shown(value)), remedy.into())
    }

    /// [`Self::add`] for a problem that does not show the value.
    pub fn note(&mut self, at: Json<'_>, problem: String, remedy: Cow<'static, str>) -> &mut Flaw {
        let inner = if self.is_full() { None } else { Path::between(self.json, at) };
        self.push(Flaw::new(path_within(self.section, inner), problem, remedy))
    }

    pub fn push(&mut self, flaw: Flaw) -> &mut Flaw {
        self.found.truncate(MAX_FLAWS);
        self.found.push_mut(flaw)
    }

    pub fn len(&self) -> usize {
        self.found.len()
    }

    pub fn is_empty(&self) -> bool {
        self.found.is_empty()
    }

    pub fn is_full(&self) -> bool {
        self.found.len() >= MAX_FLAWS
    }

    /// Those that were found after the first `count`.
    pub fn since(&mut self, count: usize) -> &mut [Flaw] {
        self.found.get_mut(count..).unwrap_or_default()
    }

    pub fn iter(&self) -> impl Iterator<Item = &Flaw> {
        self.found.iter().take(MAX_FLAWS)
    }

    /// The first few that apply, and that `old` certainly lacks.
    pub fn new_since(&self, old: Option<&Flaws<'_>>, holds: &dyn Fn(Fact) -> Holds) -> Vec<&Flaw> {
        let is_old = |flaw: &Flaw| {
            old.is_some_and(|old| old.is_full() || old.iter().any(|old| old.is_same(flaw)))
        };
        self.iter().filter(|flaw| !is_old(flaw) && flaw.applies(holds)).take(MAX_FAULTS).collect()
    }
}

/// The path of a value that is at `inner` in the dotted `section`.
pub(super) fn path_within<'p>(section: &'static str, inner: Option<Path<'p>>) -> Path<'p> {
    let parents = section.rsplit_terminator('.').map(|key| Step::Key(key.into()));
    parents.fold(inner.unwrap_or_default(), Path::within)
}

/// `harm` ends the sentence that tells each flaw.
pub(super) fn faults(flaws: &[&Flaw], harm: &str) -> Vec<Fault> {
    flaws.iter().map(|flaw| flaw.fault_at(flaw.path.clone(), flaw.describe() + harm)).collect()
}

/// The remedy that names the one right value.
pub(super) fn write(value: &str) -> Cow<'static, str> {
    format!("Write {}.", Quoted(value)).into()
}

/// The remedy for a text that is none of `values`.
pub(super) fn choose(text: &str, values: &[&str]) -> Cow<'static, str> {
    // Eviction signals end alike, so one that begins differently is another word.
    let initial = |word: &str| word.bytes().next().map(|byte| byte.to_ascii_lowercase());
    let mut alike = values.iter().copied().filter(|value| initial(value) == initial(text));
    let near = alike.clone();
    match alike.find(|value| value.eq_ignore_ascii_case(text)).or_else(|| nearest(text, near)) {
        Some(value) => write(value),
        None => format!("Write one of {}.", values.join(", ")).into(),
    }
}
