//! The guarded kinds. Everything that differs between them is in one table.

pub(crate) mod accounts;
pub(crate) mod row;
mod table;

use std::fmt;

use row::{Policy, Scope, StatusAt, Values};
pub use table::Kind;

impl Kind {
    /// The guarded kind with this name. `Node` is the machine, and not [`Self::NodeConfig`].
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|kind| kind.name() == name)
    }

    /// The name of every guarded kind, each once.
    pub fn names() -> impl Iterator<Item = &'static str> {
        let is_first = |kind: &&Self| Self::named(kind.name()) == Some(**kind);
        Self::ALL.iter().filter(is_first).map(|kind| kind.name())
    }

    /// The API group, which is `""` for a Node.
    pub const fn group(self) -> &'static str {
        self.row().group
    }

    /// The resource's name in URLs and RBAC rules.
    pub const fn plural(self) -> &'static str {
        self.row().plural
    }

    /// Whether its objects live in namespaces.
    pub const fn is_namespaced(self) -> bool {
        matches!(self.row().scope, Scope::Namespaced)
    }

    /// Whether status is written through `/status`. An instance's goes through the main resource.
    pub const fn has_status_subresource(self) -> bool {
        matches!(self.row().status, StatusAt::Subresource)
    }

    /// Whether its spec can hold secrets, so that reports must not quote it.
    pub const fn has_secret_spec(self) -> bool {
        matches!(self.row().spec, Values::Secret)
    }

    /// Whether the kind is one of KubeVirt's.
    pub const fn is_kubevirt(self) -> bool {
        matches!(self.row().policy, Policy::KubeVirt)
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
