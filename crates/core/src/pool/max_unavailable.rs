//! How many of a pool's nodes may be down at once.

use std::fmt;
use std::str::FromStr;

use crate::wording::text::Quoted;

/// The controller reads a number into 32 bits. With a larger one it cannot decode the pool.
const MAX_NODES: u64 = i32::MAX as u64;

/// A valid `spec.maxUnavailable`.
///
/// ```
/// use statusguard::pool::MaxUnavailable;
///
/// let third: MaxUnavailable = "33%".parse()?;
/// assert_eq!(third.limit(10), 3);
/// assert_eq!(third.limit(2), 1);
/// # Ok::<(), statusguard::pool::InvalidMaxUnavailable>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MaxUnavailable {
    /// This many nodes.
    Nodes(u64),
    /// This share of the pool, rounded down.
    Percent(u64),
}

/// A `maxUnavailable` that the machine-config controller cannot use.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{shown} is neither a number of nodes nor a whole percentage")]
pub struct InvalidMaxUnavailable {
    shown: String,
}

impl Default for MaxUnavailable {
    fn default() -> Self {
        Self::Nodes(1)
    }
}

impl MaxUnavailable {
    /// Reads the field when it is a number.
    pub fn from_integer(nodes: i64) -> Result<Self, InvalidMaxUnavailable> {
        let valid = u64::try_from(nodes).ok().filter(|nodes| *nodes <= MAX_NODES);
        valid.map(Self::Nodes).ok_or_else(|| InvalidMaxUnavailable { shown: nodes.to_string() })
    }

    /// In the field, a string is always a percentage: `"3"` is not 3.
    pub fn from_string(text: &str) -> Result<Self, InvalidMaxUnavailable> {
        let percent = text.strip_suffix('%').and_then(digits).map(Self::Percent);
        percent.ok_or_else(|| InvalidMaxUnavailable { shown: Quoted(text).to_string() })
    }

    /// The valid value nearest to an invalid one, such as 3 for `"3"` and 12% for `"12.5 %"`.
    pub(crate) fn meant_by(text: &str) -> Option<Self> {
        let text = text.trim_ascii().trim_start_matches(['-', '+']);
        let number = text.trim_end_matches([' ', '%']);
        let whole = digits(number.split_once('.').map_or(number, |(whole, _)| whole))?;
        let meant = match whole {
            percent if text.ends_with('%') => Self::Percent(percent),
            nodes @ ..=MAX_NODES => Self::Nodes(nodes),
            _ => Self::Percent(100),
        };
        (!meant.is_zero()).then_some(meant)
    }

    pub(crate) fn is_zero(self) -> bool {
        matches!(self, Self::Nodes(0) | Self::Percent(0))
    }

    /// The limit for a pool of `machines` nodes. It is never 0: the controller raises that to 1.
    pub fn limit(self, machines: u64) -> u64 {
        match self {
            Self::Nodes(nodes) => nodes,
            Self::Percent(percent) => percent.saturating_mul(machines) / 100,
        }
        .max(1)
    }
}

/// Only digits, and no more of them than the controller can parse.
fn digits(text: &str) -> Option<u64> {
    let number: i64 = text.parse().ok().filter(|_| text.bytes().all(|b| b.is_ascii_digit()))?;
    number.try_into().ok()
}

/// Reads `3` or `25%`, as typed on a command line.
impl FromStr for MaxUnavailable {
    type Err = InvalidMaxUnavailable;

    fn from_str(text: &str) -> Result<Self, InvalidMaxUnavailable> {
        digits(text).map_or_else(|| Self::from_string(text), |nodes| Ok(Self::Nodes(nodes)))
    }
}

impl fmt::Display for MaxUnavailable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Nodes(nodes) => write!(f, "{nodes}"),
            Self::Percent(percent) => write!(f, "{percent}%"),
        }
    }
}
