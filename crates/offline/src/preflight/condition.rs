//! An object's conditions, read one at a time so that a faulty one hides no other.

use super::words;
use crate::dump::Live;
use crate::read::Tree;

#[derive(Clone, Copy)]
pub(super) struct Condition<'a> {
    tree: &'a Tree,
    pub index: usize,
}

impl<'a> Condition<'a> {
    pub fn of(live: &'a Live, type_: &str) -> Option<Self> {
        let conditions = live.manifest.tree.get(&["status", "conditions"])?.items();
        let (index, tree) =
            conditions.iter().enumerate().find(|(_, tree)| tree.text(&["type"]) == Some(type_))?;
        Some(Self { tree, index })
    }

    pub fn with_status(live: &'a Live, type_: &str, status: &str) -> Option<Self> {
        Self::of(live, type_).filter(|condition| condition.status() == status)
    }

    fn field(self, key: &str) -> &'a str {
        self.tree.text(&[key]).unwrap_or_default()
    }

    pub fn status(self) -> &'a str {
        self.field("status")
    }

    pub fn reason(self) -> &'a str {
        self.field("reason")
    }

    pub fn message(self) -> &'a str {
        self.field("message")
    }

    pub fn since(self) -> Option<&'a str> {
        self.tree.text(&["lastTransitionTime"])
    }

    /// Such as `Degraded=True`.
    pub fn brief(self) -> String {
        format!("{}={}", self.field("type"), words::name(self.status()))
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
