//! An object's conditions, read one at a time so that a faulty one hides no other.

use crate::cluster::Live;
use crate::read::Tree;
use crate::words::{few, name, quote, since};

#[derive(Clone, Copy)]
pub(crate) struct Condition<'a> {
    tree: &'a Tree,
    pub index: usize,
}

impl<'a> Condition<'a> {
    pub fn of(live: &'a Live, type_: &str) -> Option<Self> {
        Self::among(live.manifest.tree.items_at(&["status", "conditions"]), type_)
    }

    pub fn among(conditions: &'a [Tree], type_: &str) -> Option<Self> {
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

    pub fn type_(self) -> &'a str {
        self.field("type")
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
        format!("{}={}", self.type_(), name(self.status()))
    }

    /// Such as `Degraded=True since 2026-03-02T09:00:00Z (SyncFailed): "no route"`.
    pub fn account(self) -> String {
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
