//! The policy's settings.

mod parse;

use std::borrow::Cow;

pub use parse::SettingsError;

use crate::json::{Json, Malformed};
use crate::route::Writer;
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
    /// Empty means every kind.
    kinds: Vec<Kind>,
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
        }
    }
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

    /// The group whose members are never denied.
    pub fn break_glass_group(&self) -> &str {
        &self.break_glass_group
    }
}

impl Grant {
    pub fn covers(&self, writer: &Writer<'_>, kind: Kind) -> bool {
        (self.kinds.is_empty() || self.kinds.contains(&kind))
            && match &self.subject {
                Subject::User(pattern) => matches(pattern, &writer.name),
                Subject::Group(pattern) => writer.groups().any(|group| matches(pattern, &group)),
            }
    }
}

fn matches(pattern: &str, name: &str) -> bool {
    pattern.strip_suffix('*').map_or(pattern == name, |prefix| name.starts_with(prefix))
}
