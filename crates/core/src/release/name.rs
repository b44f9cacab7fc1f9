//! A release's name, as flags, annotations and the update history spell it.

use std::fmt;
use std::str::FromStr;

use serde::{Serialize, Serializer};

use super::fact::Minor;
use super::table::RELEASES;
use crate::wording::text::Quoted;

/// A minor release of OpenShift or OKD. Its patch number makes no difference to any rule.
///
/// ```
/// use statusguard_core::Release;
///
/// assert_eq!("4.18.5".parse::<Release>()?.to_string(), "4.18");
/// assert!("4.17.0-okd-scos.0".parse::<Release>()?.is_okd());
/// assert!("latest".parse::<Release>().is_err());
/// # Ok::<(), statusguard_core::ReleaseError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Release {
    pub(super) number: Minor,
    is_okd: bool,
}

/// The text names no release.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{quoted} is no release; write one such as 4.18, 4.18.5 or 4.18-okd")]
pub struct ReleaseError {
    quoted: String,
}

impl Release {
    /// The 4 of 4.18.
    pub const fn major(self) -> u32 {
        self.number.0
    }

    /// The 18 of 4.18.
    pub const fn minor(self) -> u32 {
        self.number.1
    }

    /// Whether it is a release of OKD.
    pub const fn is_okd(self) -> bool {
        self.is_okd
    }

    /// Whether statusguard has the facts of it. On any other it denies only what every release refuses.
    pub fn is_known(self) -> bool {
        RELEASES.contains(&self.number)
    }

    /// OpenShift's releases in the table, oldest first.
    pub fn known() -> impl DoubleEndedIterator<Item = Self> {
        RELEASES.iter().map(|&number| Self { number, is_okd: false })
    }

    pub(crate) fn read(text: &str) -> Option<Self> {
        let text = text.strip_prefix('v').unwrap_or(text);
        let (numbers, suffix) = text.split_at(text.find(['-', '+']).unwrap_or(text.len()));
        let mut numbers = numbers.split('.').map(|number| number.parse::<u32>().ok());
        let number = Minor(numbers.next()??, numbers.next()??);
        let is_well_formed = match numbers.next() {
            Some(patch) => patch.is_some() && numbers.next().is_none() && suffix.len() != 1,
            None => matches!(suffix, "" | "-okd"),
        };
        let is_okd = suffix.split(['-', '.']).any(|word| matches!(word, "okd" | "scos"));
        is_well_formed.then_some(Self { number, is_okd })
    }
}

impl FromStr for Release {
    type Err = ReleaseError;

    fn from_str(text: &str) -> Result<Self, ReleaseError> {
        Self::read(text).ok_or_else(|| ReleaseError { quoted: Quoted(text).to_string() })
    }
}

impl fmt::Display for Release {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.number, if self.is_okd { "-okd" } else { "" })
    }
}

impl Serialize for Release {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
