//! What a command could not judge. Every report lists it in this one form.

use std::fmt;

use serde::Serialize;

use crate::cluster::Coverage;
use crate::manifests::write::Write;
use crate::words::title;
use crate::{DumpKind, InputError};

/// Something that the answer does not cover, and why. It displays as whole sentences.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Unjudged {
    /// A kind, an object or a file.
    pub subject: String,
    /// Why it was not judged, as a clause.
    pub reason: String,
    /// What would settle it, as a sentence.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "typescript", ts(optional))]
    pub remedy: Option<String>,
    /// The command in the remedy, for a line of its own.
    #[serde(skip)]
    pub command: Option<String>,
    /// The file that it is in.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "typescript", ts(optional))]
    pub file: Option<String>,
    /// Its line there, from 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "typescript", ts(optional))]
    pub line: Option<usize>,
    #[serde(skip)]
    pub about: About,
}

/// What sort of thing was not judged.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum About {
    /// A file or an object.
    Input,
    /// A build that fails, or whose tool is missing. No rule has seen what it gives.
    Build,
    /// A kind that a rule needed, and did not get in full.
    Kind,
    /// An object that only some releases take.
    Release,
}

impl Unjudged {
    pub fn new(subject: impl Into<String>, reason: impl Into<String>) -> Self {
        let (subject, reason) = (subject.into(), reason.into());
        Self {
            subject,
            reason,
            remedy: None,
            command: None,
            file: None,
            line: None,
            about: About::Input,
        }
    }

    /// The same as a fault of its file.
    pub fn to_error(&self) -> InputError {
        let file = self.file.as_ref().unwrap_or(&self.subject);
        let problem = match self.reason.strip_prefix("it ") {
            Some(predicate) if *file == self.subject => predicate.to_owned(),
            _ if *file == self.subject => self.reason.clone(),
            _ => format!("has the {}, and {}", self.subject, self.reason),
        };
        let remedy = self.remedy.iter().map(|remedy| format!(". {}", remedy.trim_end_matches('.')));
        InputError {
            line: self.line,
            ..InputError::new(file, problem + &String::from_iter(remedy))
        }
    }

    pub(crate) fn of_write(write: &Write, reason: impl Into<String>) -> Self {
        Self::new(title(&write.manifest), reason)
            .at(&write.origin.name, Some(write.manifest.tree.line))
    }

    /// A kind of which the dump shows too little. `None` if it shows all of it.
    pub(crate) fn of_kind(kind: DumpKind, coverage: Coverage) -> Option<Self> {
        let unjudged = Self { about: About::Kind, ..Self::new(kind.name, coverage.shortfall()?) };
        Some(unjudged.settled_by_output_of(kind.dump_command()))
    }

    pub fn settled_by(self, remedy: impl Into<String>) -> Self {
        Self { remedy: Some(remedy.into()), ..self }
    }

    pub(crate) fn settled_by_output_of(self, command: String) -> Self {
        let unjudged = self.settled_by(format!("Add the output of {command}."));
        Self { command: Some(command), ..unjudged }
    }

    pub fn at(self, file: &str, line: Option<usize>) -> Self {
        Self { file: Some(file.to_owned()), line, ..self }
    }
}

impl From<InputError> for Unjudged {
    fn from(error: InputError) -> Self {
        Self::new(&error.file, format!("it {}", error.message)).at(&error.file, error.line)
    }
}

impl fmt::Display for Unjudged {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.subject)?;
        match (self.file.as_ref().filter(|file| **file != self.subject), self.line) {
            (Some(file), Some(line)) => write!(f, " at {file}:{line}")?,
            (Some(file), None) => write!(f, " in {file}")?,
            (None, Some(line)) => write!(f, ":{line}")?,
            (None, None) => {}
        }
        write!(f, ": {}.", self.reason)?;
        self.remedy.iter().try_for_each(|remedy| write!(f, " {remedy}"))
    }
}
