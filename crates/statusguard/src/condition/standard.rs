//! Conversions to and from Kubernetes' standard condition.

use k8s_openapi::apimachinery::pkg::apis::meta::v1 as metav1;

use super::{Condition, ConditionStatus, Conditions};

/// A condition has no `lastTransitionTime`, which the standard one needs. [`Conditions::set`]
/// gives it one.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the condition {type_:?} has no lastTransitionTime")]
#[non_exhaustive]
pub struct UndatedCondition {
    /// The condition's type.
    pub type_: String,
}

impl From<metav1::Condition> for Condition {
    fn from(standard: metav1::Condition) -> Self {
        let known = [ConditionStatus::True, ConditionStatus::False, ConditionStatus::Unknown];
        let status = known.into_iter().find(|known| known.as_str() == standard.status);
        let unless_empty = |text: String| (!text.is_empty()).then_some(text);
        let condition = Self {
            type_: standard.type_,
            status: status.unwrap_or(ConditionStatus::Invalid(standard.status)),
            last_transition_time: Some(standard.last_transition_time),
            reason: unless_empty(standard.reason),
            message: unless_empty(standard.message),
            ..Self::default()
        };
        condition.with_observed_generation(standard.observed_generation)
    }
}

/// Fields that the standard condition lacks are left behind. No reason becomes an empty one, which
/// most schemas refuse.
impl TryFrom<Condition> for metav1::Condition {
    type Error = UndatedCondition;

    fn try_from(condition: Condition) -> Result<Self, UndatedCondition> {
        let observed_generation = condition.observed_generation();
        let Some(last_transition_time) = condition.last_transition_time else {
            return Err(UndatedCondition { type_: condition.type_ });
        };
        Ok(Self {
            type_: condition.type_,
            status: condition.status.as_str().to_owned(),
            last_transition_time,
            observed_generation,
            reason: condition.reason.unwrap_or_default(),
            message: condition.message.unwrap_or_default(),
        })
    }
}

impl From<Vec<metav1::Condition>> for Conditions {
    fn from(standard: Vec<metav1::Condition>) -> Self {
        standard.into_iter().map(Condition::from).collect()
    }
}

impl TryFrom<Conditions> for Vec<metav1::Condition> {
    type Error = UndatedCondition;

    fn try_from(conditions: Conditions) -> Result<Self, UndatedCondition> {
        conditions.iter().cloned().map(metav1::Condition::try_from).collect()
    }
}
