//! The admin's word that one object's blocker will not stop the update.

use std::fmt;
use std::str::FromStr;

use statusguard_core::Rule;

use super::trouble::Subject;
use crate::InputError;
use crate::error::quoted;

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
    pub(super) fn covers(&self, rule: Rule, subject: &Subject<'_>) -> bool {
        (self.rule, self.namespace.as_deref(), self.name.as_str())
            == (rule, subject.namespace, subject.name)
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
