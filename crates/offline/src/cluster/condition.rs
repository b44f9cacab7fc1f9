//! An object's conditions, read one at a time so that a faulty one hides no other.

use crate::cluster::Live;
use crate::read::Tree;

#[derive(Clone, Copy)]
pub(crate) struct Condition<'a> {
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
}
