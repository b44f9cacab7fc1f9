//! Label selectors: one implementation of matching, for admission and reconciliation alike.

mod index;
mod search;
mod validity;

use std::borrow::Cow;

pub(crate) use index::ascending;
pub use index::{LabelIndex, SelectorIndex};
#[cfg(feature = "k8s-openapi")]
use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;
pub(crate) use search::first_fault;
pub use validity::SelectorFault;
pub(crate) use validity::{Relation, check_key, check_value, is_dns_subdomain};

use crate::json::{Json, Object};
use crate::request::reader::Reader;

/// A larger selector is not matched, since that is done for every node. No real one comes near.
const MAX_BYTES: usize = 64 << 10;
const MAX_REQUIREMENTS: usize = 64;

/// A valid label selector.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Selector<'a>(Vec<Requirement<'a>>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Requirement<'a> {
    key: Cow<'a, str>,
    relation: Relation,
    /// Sorted.
    values: Vec<Cow<'a, str>>,
}

impl<'a> Selector<'a> {
    /// `None` if the selector is invalid.
    #[cfg(feature = "k8s-openapi")]
    pub fn of(selector: &'a LabelSelector) -> Option<Self> {
        Self::try_of(selector).ok()
    }

    #[cfg(feature = "k8s-openapi")]
    pub fn try_of(selector: &'a LabelSelector) -> Result<Self, SelectorFault> {
        let labels = selector.match_labels.iter().flatten();
        let labels =
            labels.map(|(key, value)| Requirement::new(key.into(), "In", vec![value.into()]));
        let expressions = selector.match_expressions.iter().flatten().map(|expression| {
            let values = expression.values.iter().flatten().map(Cow::from).collect();
            Requirement::new(Cow::from(&expression.key), &expression.operator, values)
        });
        labels.chain(expressions).collect::<Result<_, _>>().map(Self)
    }

    /// `None` if the selector is invalid, or cannot be read.
    pub(crate) fn read(json: Json<'a>) -> Option<Self> {
        if json.source().len() > MAX_BYTES {
            return None;
        }
        let read = Reader::default();
        let [labels, expressions] = read.fields(json, ["matchLabels", "matchExpressions"])?;
        let mut requirements = Vec::new();
        for (key, value) in read.map(labels)?.iter() {
            requirements
                .push(Requirement::new(key.clone(), "In", vec![read.exact_text(value)?]).ok()?);
        }
        for expression in read.list(expressions)?.items() {
            let [key, operator, values] = read.fields(expression, ["key", "operator", "values"])?;
            let values = read.list(values)?.items().map(|value| read.exact_text(value));
            let values = values.collect::<Option<_>>()?;
            requirements
                .push(Requirement::new(read.text(key)?, &read.text(operator)?, values).ok()?);
        }
        (requirements.len() <= MAX_REQUIREMENTS).then_some(Self(requirements))
    }

    /// Whether it requires nothing.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether an object meets every requirement. `label` gives the value of one of its labels.
    pub fn matches<L: AsRef<str>>(&self, label: impl Fn(&str) -> Option<L>) -> bool {
        self.0.iter().all(|required| required.is_met(label(&required.key).as_ref().map(L::as_ref)))
    }

    /// Matches as a pool does: unlike elsewhere in Kubernetes, an empty selector selects nothing.
    pub(crate) fn selects<L: AsRef<str>>(&self, label: impl Fn(&str) -> Option<L>) -> bool {
        !self.is_empty() && self.matches(label)
    }

    /// Whether an object with this value of the label, or without the label, can meet it.
    pub(crate) fn allows(&self, key: &str, value: Option<&str>) -> bool {
        self.0.iter().all(|required| required.key != key || required.is_met(value))
    }

    /// A label of which it demands what no object can have.
    pub(crate) fn contradiction(&self) -> Option<&str> {
        let is_unmet = |required: &&Requirement<'_>| {
            let allows = |value| self.allows(&required.key, Some(value));
            match required.relation {
                Relation::In => !required.values.iter().any(|value| allows(value)),
                Relation::DoesNotExist => !self.allows(&required.key, None),
                Relation::Exists | Relation::NotIn => false,
            }
        };
        self.0.iter().find(is_unmet).map(|required| &*required.key)
    }

    /// The values to which it limits a label, if it does.
    pub(crate) fn values_for(&self, key: &str) -> Option<&[Cow<'a, str>]> {
        let limiting = self.0.iter().find(|it| it.key == key && it.relation == Relation::In);
        limiting.map(|it| &it.values[..])
    }

    pub(crate) fn selects_labels(&self, labels: &Object<'_>) -> bool {
        self.selects(|key| labels.get(key).as_str())
    }
}

impl<'a> Requirement<'a> {
    fn new(
        key: Cow<'a, str>,
        operator: &str,
        mut values: Vec<Cow<'a, str>>,
    ) -> Result<Self, SelectorFault> {
        check_key(&key)?;
        values.iter().try_for_each(|value| check_value(value))?;
        tiny_sort::stable::sort(&mut values);
        Ok(Self { key, relation: Relation::parse(operator, values.len())?, values })
    }

    fn is_met(&self, label: Option<&str>) -> bool {
        let is_listed =
            label.is_some_and(|label| self.values.binary_search_by(|v| (**v).cmp(label)).is_ok());
        match self.relation {
            Relation::In => is_listed,
            Relation::NotIn => !is_listed,
            Relation::Exists => label.is_some(),
            Relation::DoesNotExist => label.is_none(),
        }
    }
}
