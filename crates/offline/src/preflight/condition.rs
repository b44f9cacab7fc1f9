//! A condition in words.

use super::words;
pub(super) use crate::cluster::Condition;

impl Condition<'_> {
    /// Such as `Degraded=True`.
    pub fn brief(self) -> String {
        format!("{}={}", self.type_(), words::name(self.status()))
    }

    /// Such as `Degraded=True since 2026-03-02T09:00:00Z (SyncFailed)`.
    pub fn state(self) -> String {
        let state = self.brief() + &words::since(self.since());
        // An operator joins the reasons of its controllers with `::`.
        let reasons: Vec<_> = self.reason().split("::").filter(|part| !part.is_empty()).collect();
        match reasons[..] {
            [] => state,
            _ => format!("{state} ({})", words::few(&reasons)),
        }
    }

    /// The state, and the message if it has one.
    pub fn account(self) -> String {
        match self.message() {
            "" => self.state(),
            message => format!("{}: {}", self.state(), words::quote(message)),
        }
    }
}
