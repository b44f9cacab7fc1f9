//! What a preflight is asked, beside the dump.

use std::fmt;
use std::str::FromStr;

use semver::Version;
use statusguard_core::Rule;

use super::Alerts;
use crate::error::quoted;
use crate::{InputError, Subject, Window};

/// What [`Dump::preflight_with`](crate::Dump::preflight_with) is asked.
#[derive(Clone, Debug, Default)]
pub struct PreflightOptions {
    /// The version to update to, such as `4.19.2`, or `4.19` for the newest of that minor that is
    /// offered. Without it, the question is about any update.
    pub to: Option<String>,
    /// The cluster's alerts. Without them, the report says that alerts were not checked.
    pub alerts: Option<Alerts>,
    /// The blockers that the admin accepts.
    pub waivers: Vec<Waiver>,
    /// The maintenance window that the update should fit.
    pub window: Option<Window>,
}

impl PreflightOptions {
    /// Finds a mistake in the options before a large cluster is read.
    pub fn validate(&self) -> Result<(), InputError> {
        self.target().map(drop)
    }

    pub(super) fn target(&self) -> Result<Option<Target>, InputError> {
        let parse = |text: &str| {
            let minor = || Version::parse(&format!("{text}.0")).ok().filter(|it| it.pre.is_empty());
            let exact = Version::parse(text).ok().map(Target::Exact);
            exact.or_else(|| minor().map(Target::NewestOf)).ok_or_else(|| {
                let problem = "is no version; give one such as 4.19.2, or a minor such as 4.19";
                InputError::new("the target", format_args!("{} {problem}", quoted(text)))
            })
        };
        self.to.as_deref().map(parse).transpose()
    }
}

pub(super) enum Target {
    Exact(Version),
    /// The newest that is offered of this version's minor.
    NewestOf(Version),
}

/// Turns one object's blocker into a warning. It is written `RULE=[NAMESPACE/]NAME`.
///
/// ```
/// use statusguard_offline::Waiver;
///
/// assert!("drain-budget=shop/db".parse::<Waiver>().is_ok());
/// assert!("drain-budget".parse::<Waiver>().is_err());
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Waiver {
    rule: Rule,
    namespace: Option<String>,
    name: String,
}

impl Waiver {
    pub(super) fn covers(&self, rule: Rule, subject: &Subject) -> bool {
        (self.rule, self.namespace.as_deref(), self.name.as_str())
            == (rule, subject.namespace.as_deref(), subject.name.as_str())
    }
}

impl FromStr for Waiver {
    type Err = InputError;

    fn from_str(text: &str) -> Result<Self, InputError> {
        let error = |problem: &dyn fmt::Display| {
            InputError::new(format!("the waiver {}", quoted(text)), problem)
        };
        let malformed = || error(&"is not RULE=[NAMESPACE/]NAME, such as drain-budget=shop/db");
        let (rule, object) = text.split_once('=').ok_or_else(malformed)?;
        let (namespace, name) = match Vec::from_iter(object.split('/'))[..] {
            ["", ..] | [_, ""] => return Err(malformed()),
            [name] => (None, name),
            [namespace, name] => (Some(namespace.to_owned()), name),
            _ => return Err(malformed()),
        };
        let rule = rule.parse().map_err(|unknown| error(&unknown))?;
        Ok(Self { rule, namespace, name: name.to_owned() })
    }
}

impl fmt::Display for Waiver {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.namespace {
            Some(namespace) => write!(f, "{}={namespace}/{}", self.rule, self.name),
            None => write!(f, "{}={}", self.rule, self.name),
        }
    }
}
