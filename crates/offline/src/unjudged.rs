//! What a command could not judge. Every report lists it in this one form.

use std::fmt;

use serde::Serialize;

use crate::DumpKind;
use crate::cluster::Coverage;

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
}

impl Unjudged {
    pub(crate) fn new(subject: impl Into<String>, reason: impl Into<String>) -> Self {
        let (subject, reason) = (subject.into(), reason.into());
        Self { subject, reason, remedy: None, command: None, file: None, line: None }
    }

    /// A kind of which the dump shows too little. `None` if it shows all of it.
    pub(crate) fn of_kind(kind: DumpKind, coverage: Coverage) -> Option<Self> {
        let unjudged = Self::new(kind.name, coverage.shortfall()?);
        Some(unjudged.settled_by_output_of(kind.dump_command()))
    }

    pub(crate) fn settled_by(self, remedy: impl Into<String>) -> Self {
        Self { remedy: Some(remedy.into()), ..self }
    }

    pub(crate) fn settled_by_output_of(self, command: String) -> Self {
        let unjudged = self.settled_by(format!("Add the output of {command}."));
        Self { command: Some(command), ..unjudged }
    }

    pub(crate) fn at(self, file: &str, line: Option<usize>) -> Self {
        Self { file: Some(file.to_owned()), line, ..self }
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
