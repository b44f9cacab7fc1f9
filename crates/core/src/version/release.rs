//! What identifies a release, and when `status.desired` may move to one.

use std::borrow::Cow;
use std::fmt;

use crate::json::same_bytes;
use crate::wording::text::Quoted;

/// A release as any part of a ClusterVersion names it. Either field may be empty.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ReleaseId<'a> {
    pub version: Cow<'a, str>,
    pub image: Cow<'a, str>,
}

impl ReleaseId<'_> {
    pub fn is_empty(&self) -> bool {
        self.version.is_empty() && self.image.is_empty()
    }

    /// Images decide, because one version can have several, one for each architecture.
    pub fn is_same(&self, other: &ReleaseId<'_>) -> bool {
        if !self.image.is_empty() && !other.image.is_empty() {
            same_bytes(self.image.as_bytes(), other.image.as_bytes())
        } else {
            self.version == other.version && (!self.version.is_empty() || self.image == other.image)
        }
    }
}

impl fmt::Display for ReleaseId<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Quoted(if self.version.is_empty() { &self.image } else { &self.version }).fmt(f)
    }
}

/// An entry of `status.history`, as far as the rules read it.
#[derive(Clone, Debug)]
pub struct PastRelease<'a> {
    pub release: ReleaseId<'a>,
    pub is_completed: bool,
    pub started: Cow<'a, str>,
}

pub const PRECONDITION_FAILED: &str = "UpgradePreconditionCheckFailed";

pub fn newest_completed<'h, 'a>(history: &'h [PastRelease<'a>]) -> Option<&'h ReleaseId<'a>> {
    history
        .iter()
        .find(|past_release| past_release.is_completed)
        .map(|past_release| &past_release.release)
}

/// Whether a condition says that the operator refuses the requested update.
pub fn is_refusal(type_: &str, status: &str, reason: &str) -> bool {
    matches!(
        (type_, status, reason),
        ("ReleaseAccepted", "False", _) | ("Failing", "True", PRECONDITION_FAILED)
    )
}

/// Why `status.desired` may not move to a release.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Obstacle {
    NotInHistory,
    Refused,
}

/// `refused` is the release that the spec requests, if the status refuses it.
pub fn obstacle_to_desired(
    to: &ReleaseId<'_>,
    history: &[PastRelease<'_>],
    refused: Option<&ReleaseId<'_>>,
) -> Option<Obstacle> {
    if !history.iter().any(|past_release| past_release.release.is_same(to)) {
        return Some(Obstacle::NotInHistory);
    }
    let is_reached = newest_completed(history).is_some_and(|reached| reached.is_same(to));
    (!is_reached && refused.is_some_and(|refused| refused.is_same(to))).then_some(Obstacle::Refused)
}
