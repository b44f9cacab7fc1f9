//! What a rule is. The rules themselves are listed in the catalogue.

use std::fmt;
use std::str::FromStr;

use serde::{Serialize, Serializer};

use crate::catalogue::Rule;
use crate::wording::spelling::nearest;
use crate::wording::text::Quoted;

/// What a finding does to the write.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub enum Level {
    /// The write is refused.
    Deny,
    /// The write goes through, and the writer sees the message.
    Warn,
    /// The rule reports nothing. No finding has this level.
    Off,
}

impl Level {
    /// The level as settings spell it.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Deny => "deny",
            Self::Warn => "warn",
            Self::Off => "off",
        }
    }
}

impl fmt::Display for Level {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// What a rule reads, and so where it runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "kebab-case")]
pub enum Reads {
    /// One request. It runs everywhere.
    Request,
    /// A request and other objects. It runs only with lookups.
    OtherObjects,
    /// A manifest, before the API server prunes it. It runs only in `statusguard check`.
    Manifest,
    /// A whole cluster. It runs only in `statusguard preflight`.
    Dump,
}

/// A rule's entry in the catalogue, for people to read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct RuleInfo {
    /// The stable id.
    pub id: &'static str,
    /// The level when the settings give none.
    pub default_level: Level,
    /// The objects that it judges.
    pub applies_to: &'static str,
    /// What it finds.
    pub summary: &'static str,
    /// Why that is harmful.
    pub reason: &'static str,
    /// A shell command that raises it.
    pub example: &'static str,
    /// What to do instead.
    pub remedy: &'static str,
    /// What it reads, and so where it runs.
    pub reads: Reads,
}

/// No rule has this id.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("unknown rule {quoted}; {}", hint(*.nearest))]
pub struct UnknownRule {
    quoted: String,
    nearest: Option<&'static str>,
}

fn hint(nearest: Option<&str>) -> String {
    nearest.map_or("statusguard explain lists them".into(), |id| format!("did you mean \"{id}\"?"))
}

impl FromStr for Rule {
    type Err = UnknownRule;

    fn from_str(id: &str) -> Result<Self, UnknownRule> {
        let rules = Self::ALL.iter().copied();
        rules.clone().find(|rule| rule.id() == id).ok_or_else(|| UnknownRule {
            quoted: Quoted(id).to_string(),
            nearest: nearest(id, rules.map(Self::id)),
        })
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.id())
    }
}

impl Serialize for Rule {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.id())
    }
}

/// Defines `Rule` from its entries. Only `info` holds the long texts, so the policy links none.
macro_rules! catalogue {
    ($($applies_to:literal {$(
        $rule:ident($id:literal, $level:ident, $reads:ident) {
            summary: $summary:literal,
            reason: $reason:literal,
            example: $example:literal,
            remedy: $remedy:literal,
        }
    )*})*) => {
        /// A rule.
        ///
        /// ```
        /// use statusguard::{Level, Rule};
        ///
        /// let rule: Rule = "pool-quorum".parse()?;
        /// assert_eq!(rule.default_level(), Level::Warn);
        /// # Ok::<(), statusguard::UnknownRule>(())
        /// ```
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Rule {
            $($(#[doc = $summary] $rule,)*)*
        }

        impl Rule {
            /// Every rule, in the manual's order.
            pub const ALL: &'static [Self] = &[$($(Self::$rule,)*)*];

            /// The id that messages, settings and audit annotations use.
            pub const fn id(self) -> &'static str {
                match self { $($(Self::$rule => $id,)*)* }
            }

            /// The level when the settings give none.
            pub const fn default_level(self) -> Level {
                match self { $($(Self::$rule => Level::$level,)*)* }
            }

            pub(crate) const fn reads(self) -> Reads {
                match self { $($(Self::$rule => Reads::$reads,)*)* }
            }

            pub(crate) const fn remedy(self) -> &'static str {
                match self { $($(Self::$rule => $remedy,)*)* }
            }

            /// The rule's documentation.
            pub const fn info(self) -> RuleInfo {
                let (applies_to, summary, reason, example) = match self {
                    $($(Self::$rule => ($applies_to, $summary, $reason, $example),)*)*
                };
                let (id, default_level, remedy) = (self.id(), self.default_level(), self.remedy());
                let reads = self.reads();
                RuleInfo { id, default_level, applies_to, summary, reason, example, remedy, reads }
            }
        }
    };
}
pub(crate) use catalogue;
