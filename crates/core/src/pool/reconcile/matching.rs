//! Matches nodes against a pool's `nodeSelector`.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;

use super::NodeState;
use crate::pool::selector::{Operator, SelectorFault, check_key, check_value};

struct Requirement<'a> {
    key: &'a str,
    operator: Operator,
    values: &'a [String],
}

pub(crate) struct NodeSelector<'a>(Vec<Requirement<'a>>);

impl<'a> NodeSelector<'a> {
    pub fn parse(selector: Option<&'a LabelSelector>) -> Result<Self, SelectorFault> {
        let labels = selector.into_iter().flat_map(|s| s.match_labels.iter().flatten());
        let labels = labels.map(|(key, value)| (key, "In", std::slice::from_ref(value)));
        let expressions = selector.into_iter().flat_map(|s| s.match_expressions.iter().flatten());
        let expressions = expressions
            .map(|e| (&e.key, e.operator.as_str(), e.values.as_deref().unwrap_or_default()));
        let requirements = labels.chain(expressions).map(|(key, operator, values)| {
            check_key(key)?;
            values.iter().try_for_each(|value| check_value(value))?;
            Ok(Requirement { key, operator: Operator::parse(operator, values.len())?, values })
        });
        requirements.collect::<Result<_, _>>().map(Self)
    }

    /// Unlike elsewhere in Kubernetes, an empty selector matches nothing.
    pub fn matches(&self, node: NodeState<'_>) -> bool {
        self.matches_labels(|key| node.label(key))
    }

    pub fn matches_labels<'l>(&self, label: impl Fn(&str) -> Option<&'l str>) -> bool {
        let is_met = |requirement: &Requirement<'_>| {
            let label = label(requirement.key);
            let is_listed =
                label.is_some_and(|label| requirement.values.iter().any(|v| v == label));
            match requirement.operator {
                Operator::In => is_listed,
                Operator::NotIn => !is_listed,
                Operator::Exists => label.is_some(),
                Operator::DoesNotExist => label.is_none(),
            }
        };
        !self.0.is_empty() && self.0.iter().all(is_met)
    }
}
