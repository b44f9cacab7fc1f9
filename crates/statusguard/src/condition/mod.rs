//! The conditions in a status, and the rule for setting one.

#[cfg(feature = "schemars")]
mod schema;
mod standard;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use serde::{Deserialize, Serialize};
pub use standard::UndatedCondition;

use crate::Unmodelled;
use crate::resource::null_as_default;

const OBSERVED_GENERATION: &str = "observedGeneration";

/// Whether a condition holds.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum ConditionStatus {
    /// It holds.
    True,
    /// It does not hold.
    False,
    /// The controller cannot tell.
    #[default]
    Unknown,
    /// Another word, which the API server stores too. It is kept so that the object still reads.
    #[serde(untagged)]
    #[non_exhaustive]
    Invalid(String),
}

impl From<bool> for ConditionStatus {
    fn from(holds: bool) -> Self {
        if holds { Self::True } else { Self::False }
    }
}

impl ConditionStatus {
    /// The status as the object spells it.
    pub fn as_str(&self) -> &str {
        match self {
            Self::True => "True",
            Self::False => "False",
            Self::Unknown => "Unknown",
            Self::Invalid(word) => word,
        }
    }
}

/// One observation in a status.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct Condition {
    /// What it is about, such as `Degraded`.
    #[serde(rename = "type")]
    pub type_: String,
    /// Whether it holds.
    pub status: ConditionStatus,
    /// When `status` last changed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub last_transition_time: Option<Time>,
    /// Why, for programs.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// Why, for people.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
    /// Any other fields, `observedGeneration` among them.
    #[serde(flatten)]
    pub unmodelled: Unmodelled,
}

impl Condition {
    /// A condition with no reason and no message.
    pub fn new(type_: impl Into<String>, status: impl Into<ConditionStatus>) -> Self {
        Self { type_: type_.into(), status: status.into(), ..Self::default() }
    }

    /// The same with this reason.
    #[must_use]
    pub fn with_reason(self, reason: impl Into<String>) -> Self {
        Self { reason: Some(reason.into()), ..self }
    }

    /// The same with this message.
    #[must_use]
    pub fn with_message(self, message: impl Into<String>) -> Self {
        Self { message: Some(message.into()), ..self }
    }

    /// The same, about this `metadata.generation` of the object. `None` changes nothing.
    ///
    /// The conditions of OpenShift's own kinds have no such field.
    #[must_use]
    pub fn with_observed_generation(mut self, generation: impl Into<Option<i64>>) -> Self {
        if let Some(generation) = generation.into() {
            self.unmodelled.insert(OBSERVED_GENERATION.to_owned(), generation.into());
        }
        self
    }

    /// The `metadata.generation` that the condition is about, if it says.
    pub fn observed_generation(&self) -> Option<i64> {
        self.unmodelled.get(OBSERVED_GENERATION)?.as_i64()
    }

    /// The reason, or the empty string.
    pub fn reason(&self) -> &str {
        self.reason.as_deref().unwrap_or_default()
    }

    /// The message, or the empty string.
    pub fn message(&self) -> &str {
        self.message.as_deref().unwrap_or_default()
    }
}

/// `status.conditions`. With the `schemars` feature, it can be a field of a derived
/// `CustomResource`'s status, as a list that server-side apply merges by `type`.
///
/// ```
/// use k8s_openapi::{apimachinery::pkg::apis::meta::v1::Time, jiff::Timestamp};
/// use statusguard::condition::{Condition, ConditionStatus, Conditions};
///
/// let (first, later) = (Time(Timestamp::UNIX_EPOCH), Time(Timestamp::MAX));
/// let mut conditions = Conditions::default();
/// conditions.set(Condition::new("Available", ConditionStatus::True), &first);
/// conditions.set(Condition::new("Available", ConditionStatus::True).with_message("Still up"), &later);
/// assert_eq!(conditions.get("Available").unwrap().last_transition_time, Some(first));
/// ```
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Conditions(#[serde(deserialize_with = "null_as_default")] Vec<Condition>);

impl Conditions {
    /// The condition of this type.
    pub fn get(&self, type_: &str) -> Option<&Condition> {
        self.iter().find(|condition| condition.type_ == type_)
    }

    /// Whether the condition of this type is there and `True`.
    pub fn is_true(&self, type_: &str) -> bool {
        self.get(type_).is_some_and(|condition| condition.status == ConditionStatus::True)
    }

    /// The conditions, in their stored order.
    pub fn iter(&self) -> impl Iterator<Item = &Condition> {
        self.0.iter()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Replaces the condition of the same type, or appends this one. `lastTransitionTime` becomes
    /// `now` only if the status changes. The old condition's other fields stay unless this one has
    /// them, and so does its `observedGeneration`.
    pub fn set(&mut self, mut condition: Condition, now: &Time) {
        condition.last_transition_time = Some(now.clone());
        let Some(old) = self.0.iter_mut().find(|old| old.type_ == condition.type_) else {
            return self.0.push(condition);
        };
        if old.status == condition.status && old.last_transition_time.is_some() {
            condition.last_transition_time = old.last_transition_time.take();
        }
        // Go controllers write "" for no text. Keeping that spares a write that changes nothing.
        let blank = |text: &mut Option<String>| text.take().filter(String::is_empty);
        condition.reason = condition.reason.or(blank(&mut old.reason));
        condition.message = condition.message.or(blank(&mut old.message));
        old.unmodelled.append(&mut condition.unmodelled);
        condition.unmodelled = std::mem::take(&mut old.unmodelled);
        let type_ = condition.type_.clone();
        *old = condition;
        // A stored repeat would contradict the one just set.
        let mut is_first = true;
        self.0.retain(|other| other.type_ != type_ || std::mem::take(&mut is_first));
    }

    /// Removes the condition of this type, and any repeat of it. Returns it, if it was there.
    pub fn remove(&mut self, type_: &str) -> Option<Condition> {
        let removed = self.get(type_).cloned();
        self.0.retain(|condition| condition.type_ != type_);
        removed
    }
}

impl FromIterator<Condition> for Conditions {
    fn from_iter<I: IntoIterator<Item = Condition>>(conditions: I) -> Self {
        Self(Vec::from_iter(conditions))
    }
}
