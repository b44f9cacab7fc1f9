//! A review for callers that may be told the release, and that report what was not judged.

use std::fmt;

use super::Release;
use crate::lookup::Lookup;
use crate::pipeline::judge_in;
use crate::request::{Envelope, RequestError};
use crate::review::no_request;
use crate::{Settings, Verdict};

/// What is known beside the request.
#[derive(Clone, Copy, Default)]
pub struct Context<'a> {
    /// It turns on the rules that read other objects.
    pub lookup: Option<&'a dyn Lookup>,
    /// With none, the release is looked up if a verdict depends on it.
    pub release: Option<Release>,
}

/// A verdict, and what it leaves open.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Review {
    /// The verdict.
    pub verdict: Verdict,
    /// Why an allowed write is no all-clear.
    pub unjudged: Option<Unjudged>,
}

/// Why an object could not be judged in full.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Unjudged {
    /// A release outside the table may read its version of Ignition.
    NewerIgnition,
    /// Some releases refuse it, and the release is unknown.
    DependsOnRelease,
    /// It has too many entries to read.
    TooLarge,
}

impl Unjudged {
    pub(crate) const fn reason(self) -> &'static str {
        match self {
            Self::NewerIgnition => "its Ignition version is newer than this program knows",
            Self::DependsOnRelease => "only some releases take it, and the release is unknown",
            Self::TooLarge => "it has too many entries",
        }
    }
}

impl fmt::Display for Unjudged {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.reason())
    }
}

/// [`crate::review`] in a context.
pub fn review_in(request: &[u8], settings: &Settings, context: Context<'_>) -> Review {
    try_review_in(request, settings, context)
        .unwrap_or_else(|error| Review { verdict: no_request(&error, settings), unjudged: None })
}

/// [`crate::try_review`] in a context.
///
/// # Errors
/// The bytes are not an admission request.
pub fn try_review_in(
    request: &[u8],
    settings: &Settings,
    context: Context<'_>,
) -> Result<Review, RequestError> {
    judge_in(&Envelope::parse(request)?.request, settings, context)
}
