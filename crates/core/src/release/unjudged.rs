//! Why an allowed write may be no all-clear.

use std::fmt;

/// Why an object could not be judged in full.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Unjudged {
    /// A release outside the table may read its version of Ignition.
    NewerIgnition,
    /// Some releases refuse it, and the release is unknown.
    DependsOnRelease,
    /// It has too many entries to read.
    TooLarge,
    /// A file in it is too large to unpack or to parse.
    LargeFile,
    /// A file in it is in a form that our parser and the node's may read differently.
    OddFile,
    /// A dump has only the digest of a file in it, which could not be judged before either.
    RedactedFile,
}

impl Unjudged {
    pub(crate) const fn reason(self) -> &'static str {
        match self {
            Self::NewerIgnition => "its Ignition version is newer than this program knows",
            Self::DependsOnRelease => "only some releases take it, and the release is unknown",
            Self::TooLarge => "it has too many entries",
            Self::LargeFile => "a file in it is too large to be judged",
            Self::RedactedFile => "the dump has only the digest of a file in it",
            Self::OddFile => "a file in it has syntax that this program cannot judge",
        }
    }
}

impl fmt::Display for Unjudged {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.reason())
    }
}
