//! A finding with the object that it is about. Every command reports findings in this one form.

use serde::Serialize;
use statusguard_core::Finding;

use crate::read::Manifest;

/// A finding, its subject, and where that stands.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Diagnostic {
    /// The rule, its level, the field, the problem and the remedy.
    #[serde(flatten)]
    pub finding: Finding,
    /// The object.
    #[serde(flatten)]
    pub subject: Subject,
    /// That line's text, cut short. Empty if it may hold a secret, or another object's text.
    pub source: String,
    /// The next step, with which the message ends.
    pub remedy: String,
    /// The command with which the remedy ends, if there is one.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "typescript", ts(optional))]
    pub command: Option<String>,
    /// When the trouble began, if the cluster records that.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "typescript", ts(optional))]
    pub since: Option<String>,
    /// Every node, pod or operator of which the message names a few.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[cfg_attr(feature = "typescript", ts(as = "Option<_>", optional))]
    pub affected: Vec<String>,
    /// Whether a waiver made this blocker a warning.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    #[cfg_attr(feature = "typescript", ts(as = "Option<_>", optional))]
    pub waived: bool,
    /// If this blocker only repeats another: that one's index among the findings.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "typescript", ts(optional))]
    pub caused_by: Option<usize>,
}

/// An object, and where it stands.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Subject {
    /// Its kind.
    pub kind: String,
    /// Its name.
    pub name: String,
    /// Its namespace, if it has one.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "typescript", ts(optional))]
    pub namespace: Option<String>,
    /// The kind and name of the Template, policy or other object that it is embedded in.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "typescript", ts(optional))]
    pub within: Option<String>,
    /// The file that it is in.
    pub file: String,
    /// Its line, from 1. In a finding, that of the field, or of the nearest parent that the file has.
    pub line: usize,
}

impl Diagnostic {
    pub fn new(finding: Finding, subject: Subject) -> Self {
        Self {
            remedy: finding.remedy().to_owned(),
            finding,
            subject,
            source: String::new(),
            command: None,
            since: None,
            affected: Vec::new(),
            waived: false,
            caused_by: None,
        }
    }

    /// A finding in an object of this file, at the line of its field.
    pub(crate) fn in_object(finding: Finding, manifest: &Manifest, file: &str) -> Self {
        let line = manifest.tree.line_at(finding.steps());
        Self::new(finding, Subject { line, ..Subject::of(manifest, file) })
    }
}

impl Subject {
    pub(crate) fn of(manifest: &Manifest, file: &str) -> Self {
        Self {
            kind: manifest.kind().to_owned(),
            name: manifest.name().to_owned(),
            namespace: manifest.namespace().map(str::to_owned),
            within: None,
            file: file.to_owned(),
            line: manifest.tree.line,
        }
    }
}
