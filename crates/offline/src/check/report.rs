//! What a check returns. Its JSON form is that of `statusguard check --format json`.

use serde::Serialize;

use crate::{About, Diagnostic, InputError, Subject, Unjudged};

/// The outcome of checking some files.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Report {
    /// Whether every object is allowed, and every file could be read.
    pub allowed: bool,
    /// Each object of a guarded kind.
    pub objects: Vec<ObjectReport>,
    /// How many objects and documents of other kinds were passed over.
    pub skipped: usize,
    /// What could not be read.
    #[cfg_attr(feature = "typescript", ts(skip))]
    pub errors: Vec<InputError>,
    /// How many files name no guarded kind, and so were not parsed.
    pub skipped_files: usize,
    /// How many objects are only named, or only forbidden or looked at by a policy.
    pub not_writes: usize,
    /// What holds a guarded kind and could not be judged, such as a template.
    pub unchecked: Vec<InputError>,
    /// The kinds that a rule needed and the live objects lack. That rule found nothing.
    pub not_checked: Vec<String>,
    /// What the user asked to leave out.
    pub ignored: Ignored,
    /// Everything that was not judged, each with its reason: what `unchecked` and `not_checked`
    /// list, and the objects that only some releases take, if the release is unknown.
    pub unjudged: Vec<Unjudged>,
}

/// How much the user asked to leave out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Ignored {
    /// Files and folders that a pattern excludes. A folder counts as one.
    pub paths: usize,
    /// Findings that a comment silences.
    pub findings: usize,
}

impl Default for Report {
    fn default() -> Self {
        Self {
            allowed: true,
            objects: Vec::new(),
            skipped: 0,
            errors: Vec::new(),
            skipped_files: 0,
            not_writes: 0,
            unchecked: Vec::new(),
            not_checked: Vec::new(),
            ignored: Ignored::default(),
            unjudged: Vec::new(),
        }
    }
}

impl Report {
    pub(super) fn add(&mut self, object: ObjectReport) {
        self.allowed &= object.allowed;
        self.objects.push(object);
    }

    /// Records something that was not judged, once.
    pub fn add_unjudged(&mut self, part: Unjudged) {
        match part.about {
            About::Kind if self.not_checked.contains(&part.subject) => return,
            About::Kind => {
                self.not_checked.push(part.subject.clone());
                self.not_checked.sort();
            }
            About::Input | About::Build => self.unchecked.push(part.to_error()),
            About::Release => {}
        }
        self.unjudged.push(part);
    }

    /// Records what went wrong before the check, ahead of the faults that may follow from it.
    pub fn add_errors(&mut self, errors: Vec<InputError>) {
        self.allowed &= errors.is_empty();
        self.errors.splice(..0, errors);
    }

    /// Records input that could not be read.
    pub fn add_error(&mut self, error: InputError) {
        self.allowed = false;
        self.errors.push(error);
    }
}

/// The verdict on one object.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct ObjectReport {
    /// The object.
    #[serde(flatten)]
    pub subject: Subject,
    /// Which request stood for it.
    pub judged_as: JudgedAs,
    /// Whether it passes.
    pub allowed: bool,
    /// What the rules found.
    pub findings: Vec<Diagnostic>,
}

/// Which request stood for an object.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub enum JudgedAs {
    /// The stored-object check, because it has a `uid` or a `resourceVersion`.
    Stored,
    /// A CREATE.
    Create,
    /// A CREATE, because the live objects have no partner for it.
    Unpaired,
    /// An update, merged over the live object.
    Merge,
    /// An update that replaces the live object.
    Replace,
    /// A DELETE, because the change removes it.
    Delete,
}
