//! Puts a cluster's names and conditions into messages, where they stay text.

use super::message::quote;
use crate::cluster::Condition;
use crate::error::quoted;
use crate::words::listed_by;

fn is_plain(text: &str) -> bool {
    let is_inner = |c: char| c.is_ascii_alphanumeric() || "-._:+".contains(c);
    text.len() <= 253
        && text.starts_with(|c: char| c.is_ascii_alphanumeric())
        && text.chars().all(is_inner)
}

/// A name as it is, or quoted if no cluster would have it.
pub(super) fn name(text: &str) -> String {
    if is_plain(text) { text.to_owned() } else { quoted(text) }
}

/// The first few names, and how many more there are.
pub(super) fn few(names: &[&str]) -> String {
    listed_by(names, |text| name(text))
}

/// A name for a command that the reader may paste into a shell.
pub(super) fn argument(text: &str) -> &str {
    if is_plain(text) { text } else { "NAME" }
}

pub(super) fn since(time: Option<&str>) -> String {
    time.map(|time| format!(" since {}", name(time))).unwrap_or_default()
}

impl Condition<'_> {
    /// Such as `Degraded=True`.
    pub(super) fn brief(self) -> String {
        format!("{}={}", self.type_(), name(self.status()))
    }

    /// Such as `Degraded=True since 2026-03-02T09:00:00Z (SyncFailed): "no route"`.
    pub(super) fn account(self) -> String {
        let mut account = self.brief() + &since(self.since());
        // An operator joins the reasons of its controllers with `::`.
        let reasons = Vec::from_iter(self.reason().split("::").filter(|part| !part.is_empty()));
        if !reasons.is_empty() {
            account += &format!(" ({})", few(&reasons));
        }
        if !self.message().is_empty() {
            account += &format!(": {}", quote(self.message()));
        }
        account
    }
}
