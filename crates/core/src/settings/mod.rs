//! The policy's settings.

mod build;
mod other_kinds;
mod parse;

use std::borrow::Cow;

pub use build::{ListedKind, Principal, SettingsBuilder};
pub(crate) use other_kinds::OtherKind;
pub use parse::SettingsError;

use crate::json::{Json, Malformed};
use crate::kind::row::RouteRules;
use crate::request::{Writer, WrittenKind};
use crate::{Kind, Level, Rule};

/// Validated settings. The default enforces every rule at its default level.
///
/// ```
/// use statusguard::{Level, Rule, Settings};
///
/// let settings = Settings::from_json(r#"{"rules": {"pool-quorum": "deny"}}"#)?;
/// assert_eq!(settings.level(Rule::PoolQuorum), Level::Deny);
///
/// let error = Settings::from_json(r#"{"mod": "warn"}"#).unwrap_err();
/// assert_eq!(error.to_string(), r#"settings: unknown key "mod"; did you mean "mode"?"#);
/// # Ok::<(), statusguard::SettingsError>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Settings {
    pub(crate) mode: Mode,
    levels: Vec<(Rule, Level)>,
    pub(crate) enforce_on_controllers: bool,
    pub(crate) status_writers: Vec<Grant>,
    pub(crate) controllers: Vec<Grant>,
    break_glass_group: Cow<'static, str>,
    pub(crate) lookups: bool,
    other_kinds: Vec<OtherKind>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Mode {
    Enforce,
    Warn,
}

/// An entry of `statusWriters` or `controllers`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Grant {
    subject: Subject,
    /// Empty means the kinds that have route rules of their own.
    kinds: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Subject {
    User(String),
    Group(String),
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            mode: Mode::Enforce,
            levels: Vec::new(),
            enforce_on_controllers: false,
            status_writers: Vec::new(),
            controllers: Vec::new(),
            break_glass_group: Cow::Borrowed("statusguard-break-glass"),
            lookups: false,
            other_kinds: Vec::new(),
        }
    }
}

/// The same settings, without `change-reboots` and `change-drains`.
pub fn without_forecasts(mut settings: Settings) -> Settings {
    settings.levels.splice(..0, crate::change::RULES.map(|rule| (rule, Level::Off)));
    settings
}

impl Settings {
    /// Reads and validates settings. Empty text, `null` and `{}` give the defaults.
    ///
    /// # Errors
    /// The first key or value that is unknown or has the wrong form.
    pub fn from_json(text: &str) -> Result<Self, SettingsError> {
        if text.trim_ascii().is_empty() {
            return Ok(Self::default());
        }
        let json = Json::parse(text).map_err(|Malformed(at)| SettingsError::not_json(at))?;
        Self::read(json)
    }

    /// The rule's level, before any softening.
    pub fn level(&self, rule: Rule) -> Level {
        let chosen = self.levels.iter().find(|(chosen, _)| *chosen == rule);
        chosen.map_or(rule.default_level(), |(_, level)| *level)
    }

    /// The same settings, with this level for a rule to which they give none.
    #[must_use]
    pub fn with_default_level(mut self, rule: Rule, level: Level) -> Self {
        // The first entry for a rule counts.
        self.levels.push((rule, level));
        self
    }

    /// The group whose members are never denied.
    pub fn break_glass_group(&self) -> &str {
        &self.break_glass_group
    }

    /// Whether a kind is guarded, or listed in `otherKinds`.
    pub fn judges(&self, group: &str, kind: &str) -> bool {
        Kind::find(group, kind).is_some() || self.listing(group, kind).is_some()
    }

    /// Whether [`Self::judges`] holds for a kind of this name in some group.
    pub fn judges_kind_named(&self, kind: &str) -> bool {
        Kind::named(kind).is_some() || self.other_kinds.iter().any(|entry| entry.matches_name(kind))
    }

    /// Whether `otherKinds` has an entry that may match a kind of this group.
    pub fn lists_group(&self, group: &str) -> bool {
        self.other_kinds.iter().any(|entry| entry.matches_group(group))
    }

    /// Whether `otherKinds` has an entry.
    pub fn has_other_kinds(&self) -> bool {
        !self.other_kinds.is_empty()
    }

    /// The entry of `otherKinds` that says the most about a kind.
    pub(crate) fn listing(&self, group: &str, kind: &str) -> Option<&OtherKind> {
        let matching = self.other_kinds.iter().filter(|entry| entry.matches(group, kind));
        matching.min_by_key(|entry| entry.rank())
    }
}

impl Grant {
    pub fn covers(&self, writer: &Writer<'_>, kind: &WrittenKind<'_>) -> bool {
        let is_for_kind = match &self.kinds[..] {
            [] => kind.guarded.is_some_and(|kind| kind.row().route_rules == RouteRules::Own),
            names => names.iter().any(|name| *name == kind.name),
        };
        is_for_kind
            && match &self.subject {
                Subject::User(pattern) => matches(pattern, &writer.name),
                Subject::Group(pattern) => writer.groups().any(|group| matches(pattern, &group)),
            }
    }
}

fn matches(pattern: &str, name: &str) -> bool {
    pattern.strip_suffix('*').map_or(pattern == name, |prefix| name.starts_with(prefix))
}
