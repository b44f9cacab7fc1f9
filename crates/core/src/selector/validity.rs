//! What makes a label selector valid.

use std::fmt;

use crate::wording::text::Quoted;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Relation {
    In,
    NotIn,
    Exists,
    DoesNotExist,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum SelectorFault {
    Key(String),
    Value(String),
    Operator(String),
    NeedsValues,
    TakesNoValues,
    /// What the API server demands in its place, such as "a list".
    Mistyped(&'static str),
}

impl Relation {
    /// The operator, if it can be used with this many values.
    pub fn parse(name: &str, values: usize) -> Result<Self, SelectorFault> {
        match (name, values) {
            ("In" | "NotIn", 0) => Err(SelectorFault::NeedsValues),
            ("In", _) => Ok(Self::In),
            ("NotIn", _) => Ok(Self::NotIn),
            ("Exists", 0) => Ok(Self::Exists),
            ("DoesNotExist", 0) => Ok(Self::DoesNotExist),
            ("Exists" | "DoesNotExist", _) => Err(SelectorFault::TakesNoValues),
            _ => Err(SelectorFault::Operator(name.to_owned())),
        }
    }
}

pub(crate) fn check_key(key: &str) -> Result<(), SelectorFault> {
    let mut parts = key.as_bytes().rsplitn(2, |byte| *byte == b'/');
    let is_valid = parts.next().is_some_and(is_name) && parts.next().is_none_or(is_dns_subdomain);
    is_valid.then_some(()).ok_or_else(|| SelectorFault::Key(key.to_owned()))
}

pub(crate) fn check_value(value: &str) -> Result<(), SelectorFault> {
    let is_valid = value.is_empty() || is_name(value.as_bytes());
    is_valid.then_some(()).ok_or_else(|| SelectorFault::Value(value.to_owned()))
}

fn is_name(text: &[u8]) -> bool {
    text.len() <= 63 && is_word(text, u8::is_ascii_alphanumeric, b"-_.")
}

pub(crate) fn is_dns_subdomain(text: &[u8]) -> bool {
    let is_edge = |byte: &u8| byte.is_ascii_lowercase() || byte.is_ascii_digit();
    text.len() <= 253 && text.split(|byte| *byte == b'.').all(|label| is_word(label, is_edge, b"-"))
}

fn is_word(text: &[u8], is_edge: impl Fn(&u8) -> bool, inner: &[u8]) -> bool {
    text.first().is_some_and(&is_edge)
        && text.last().is_some_and(&is_edge)
        && text.iter().all(|byte| is_edge(byte) || inner.contains(byte))
}

impl SelectorFault {
    pub fn remedy(&self) -> &'static str {
        match self {
            Self::Key(_) => {
                "Use up to 63 letters, digits and inner -_. after an optional dns.prefix/."
            }
            Self::Value(_) => "Use up to 63 letters, digits and inner -_. or the empty string.",
            Self::Operator(_) => "Use In, NotIn, Exists or DoesNotExist.",
            Self::NeedsValues => "List the values, or use Exists or DoesNotExist.",
            Self::TakesNoValues => "Remove the values, or use In or NotIn.",
            Self::Mistyped(_) => "Put each value in quotes, and a dash before each item of a list.",
        }
    }
}

impl fmt::Display for SelectorFault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Key(key) => write!(f, "has the invalid label key {}", Quoted(key)),
            Self::Value(value) => write!(f, "has the invalid label value {}", Quoted(value)),
            Self::Operator(name) => write!(f, "has the unknown operator {}", Quoted(name)),
            Self::NeedsValues => f.write_str("has no values, which In and NotIn need"),
            Self::TakesNoValues => f.write_str("has values, which its operator does not take"),
            Self::Mistyped(expected) => write!(f, "has something else where {expected} belongs"),
        }
    }
}
