//! A review for callers that may be told the release, and that report what was not judged.

use super::no_request;
use super::pipeline::judge_in;
use crate::lookup::Lookup;
use crate::release::{Release, Unjudged};
use crate::request::{Envelope, RequestError};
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

/// [`crate::review`] in a context.
pub fn review_in(request: &[u8], settings: &Settings, context: Context<'_>) -> Review {
    try_review_in(request, settings, context)
        .unwrap_or_else(|error| Review { verdict: no_request(&error, settings), unjudged: None })
}

/// [`review_in`], for a caller that can report bad input as an error.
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
