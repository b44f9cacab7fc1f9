//! The columns of the table of facts, and how it is asked.

use std::fmt;

use super::table::RELEASES;
use super::{Fact, Release};

/// Whether a fact is true of a cluster.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Holds {
    /// It is.
    Yes,
    /// It is not.
    No,
    /// It depends on the release, which is unknown. That is no evidence either way.
    Unknown,
}

/// A major and a minor number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Minor(pub(super) u32, pub(super) u32);

/// The releases of OpenShift for which a fact holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Span {
    /// Each of them.
    All,
    /// This one, and the later ones.
    Since(Minor),
    /// This one, and the earlier ones.
    Through(Minor),
    /// None so far.
    Never,
}

/// What OKD makes of a fact.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Okd {
    /// The same as OpenShift's release of its number.
    Alike,
    Always,
}

impl Fact {
    /// Whether it holds on a release.
    pub fn on(self, release: Option<Release>) -> Holds {
        match release.filter(|release| release.is_known()) {
            Some(release) if release.is_okd() && self.okd() == Okd::Always => Holds::Yes,
            Some(release) if self.releases().contains(release.number) => Holds::Yes,
            Some(_) => Holds::No,
            None if self.releases() == Span::All => Holds::Yes,
            None => Holds::Unknown,
        }
    }

    /// Whether it holds on the newest release in the table.
    pub fn on_newest(self) -> bool {
        RELEASES.last().is_some_and(|newest| self.releases().contains(*newest))
    }

    /// Whether it holds on every release of OKD, whatever OpenShift's do.
    pub fn is_always_so_on_okd(self) -> bool {
        self.okd() == Okd::Always
    }
}

impl Span {
    fn contains(self, release: Minor) -> bool {
        match self {
            Self::All => true,
            Self::Since(first) => first <= release,
            Self::Through(last) => release <= last,
            Self::Never => false,
        }
    }

    /// The first release after it.
    pub(crate) fn successor(self) -> Option<Release> {
        Release::known().find(|next| matches!(self, Self::Through(last) if last < next.number))
    }
}

impl fmt::Display for Minor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.0, self.1)
    }
}

impl fmt::Display for Span {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::All => f.write_str("all"),
            Self::Since(first) => write!(f, "from {first}"),
            Self::Through(last) => write!(f, "through {last}"),
            Self::Never => f.write_str("none"),
        }
    }
}

/// Defines `Fact` from its rows. Only `statement` holds the texts, so the policy links none.
macro_rules! facts {
    ($($fact:ident($span:expr, $okd:ident): $statement:literal,)*) => {
        /// Something that is true of some releases.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Fact {
            $(#[doc = $statement] $fact,)*
        }

        impl Fact {
            /// Every fact, in the manual's order.
            pub const ALL: &'static [Self] = &[$(Self::$fact,)*];

            /// The releases for which it holds. It displays as `from 4.19`.
            pub const fn releases(self) -> Span {
                match self { $(Self::$fact => $span,)* }
            }

            pub(super) const fn okd(self) -> Okd {
                match self { $(Self::$fact => Okd::$okd,)* }
            }

            /// The fact as a sentence of Markdown.
            pub const fn statement(self) -> &'static str {
                match self { $(Self::$fact => $statement,)* }
            }
        }
    };
}
pub(super) use facts;
