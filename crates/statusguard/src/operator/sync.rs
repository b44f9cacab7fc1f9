//! The status at the start and at the end of one sync.

use std::collections::BTreeMap;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use serde_json::Value;

use super::{
    ClusterOperator, Dialect, OperandVersion, OperatorStatus, Outcome, RelatedObject, Report,
};
use crate::condition::Condition;
use crate::condition::ConditionStatus::{False, True};
use crate::pool::MachineConfigPool;

const AVAILABLE: &str = "Available";
const PROGRESSING: &str = "Progressing";

/// The running operator: who it is, and which versions it rolls out.
///
/// ```
/// use k8s_openapi::{apimachinery::pkg::apis::meta::v1::Time, jiff::Timestamp};
/// use statusguard::operator::{ClusterOperator, Operator};
///
/// let now = Time(Timestamp::UNIX_EPOCH);
/// let operator = Operator::new("machine-config", "openshift-machine-config-operator", "4.19.2");
/// let mut object = ClusterOperator::new(operator.name());
/// object.status = Some(operator.starting(&object, &now));
///
/// let mut outcome = operator.outcome();
/// let _ = outcome.record("required-pools", Err("pool master is not ready"));
/// let status = operator.finished(&object, &outcome, &[], &now);
///
/// let degraded = status.conditions.get("Degraded").unwrap();
/// assert_eq!(degraded.reason(), "RequiredPoolsFailed");
/// assert_eq!(degraded.message(), "Unable to apply 4.19.2: pool master is not ready");
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Operator {
    name: String,
    namespace: String,
    version: String,
    operands: BTreeMap<String, String>,
    dialect: Dialect,
}

impl Operator {
    /// The machine-config operator's steps, in order. The last one validates the pools.
    pub const MACHINE_CONFIG_STEPS: &'static [&'static str] =
        &["pools", "mcc", "mcs", "mcd", "required-pools"];

    /// An operator that reports in the ClusterOperator `name`, and runs in `namespace`.
    pub fn new(
        name: impl Into<String>,
        namespace: impl Into<String>,
        version: impl Into<String>,
    ) -> Self {
        let version = version.into();
        Self {
            name: name.into(),
            namespace: namespace.into(),
            operands: BTreeMap::from([("operator".to_owned(), version.clone())]),
            version,
            dialect: Dialect::default(),
        }
    }

    /// The same, also reporting the version of something that it manages.
    #[must_use]
    pub fn with_operand(mut self, name: impl Into<String>, version: impl Into<String>) -> Self {
        self.operands.insert(name.into(), version.into());
        self
    }

    /// The same in another dialect.
    #[must_use]
    pub fn with_dialect(self, dialect: Dialect) -> Self {
        Self { dialect, ..self }
    }

    /// The name of its ClusterOperator.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// An empty record, for the steps of one sync.
    pub fn outcome(&self) -> Outcome {
        Outcome::new(self.dialect)
    }

    /// The status of a new object: the three conditions False, and the namespace related. It only
    /// adds what is missing, so it also completes an object that someone else created.
    pub fn initialized(&self, object: &ClusterOperator, now: &Time) -> OperatorStatus {
        let mut status = object.status.clone().unwrap_or_default();
        for type_ in [AVAILABLE, PROGRESSING, self.dialect.condition()] {
            if status.conditions.get(type_).is_none() {
                status.conditions.set(Condition::new(type_, False), now);
            }
        }
        let is_ours = |o: &RelatedObject| o.resource == "namespaces" && o.name == self.namespace;
        if !status.related_objects.iter().any(is_ours) {
            status.related_objects.push(RelatedObject {
                resource: "namespaces".to_owned(),
                name: self.namespace.clone(),
                ..RelatedObject::default()
            });
        }
        status
    }

    /// The status at the start of a sync: `Progressing` if the reported versions are not ours.
    ///
    /// Only the end of a sync clears `Progressing`, so a `True` from your own [`Report`] lasts. So
    /// does your `False` while an update keeps failing, if you give it a reason.
    pub fn starting(&self, object: &ClusterOperator, now: &Time) -> OperatorStatus {
        let mut status = self.initialized(object, now);
        let is_retry = status.conditions.is_true(self.dialect.condition());
        let is_callers = status.conditions.get(PROGRESSING).is_some_and(is_from_report);
        // The end of the sync would only set these back, which would make them flap.
        let stays = status.conditions.is_true(PROGRESSING) || (is_retry && is_callers);
        if !self.is_reported(&status) && !stays {
            let message = format!("Working towards {}", self.version);
            status.conditions.set(Condition::new(PROGRESSING, true).with_message(message), now);
        }
        status
    }

    /// The status at the end of a sync. If there are `pools`, their summaries become
    /// `status.extension`.
    pub fn finished(
        &self,
        object: &ClusterOperator,
        outcome: &Outcome,
        pools: &[MachineConfigPool],
        now: &Time,
    ) -> OperatorStatus {
        self.finished_with(object, outcome, &Report::default().with_pools(pools), now)
    }

    /// The status at the end of a sync, with what the operator itself has to report.
    pub fn finished_with(
        &self,
        object: &ClusterOperator,
        outcome: &Outcome,
        report: &Report,
        now: &Time,
    ) -> OperatorStatus {
        let mut status = self.initialized(object, now);
        let mut conditions = match outcome.reason().zip(outcome.error()) {
            Some((reason, error)) => self.failure(&status, reason, &error),
            None => {
                self.report_versions(&mut status);
                self.success()
            }
        };
        // Setting both would date a transition at every sync.
        conditions.retain(|ours| report.conditions.iter().all(|own| own.type_ != ours.type_));
        for condition in conditions.into_iter().chain(report.conditions.clone()) {
            status.conditions.set(condition, now);
        }
        if !report.pool_summaries.is_empty() {
            let summaries = Value::from_iter(report.pool_summaries.clone());
            status.unmodelled.insert("extension".to_owned(), summaries);
        }
        status
    }

    fn success(&self) -> Vec<Condition> {
        let version = &self.version;
        vec![
            Condition::new(self.dialect.condition(), False),
            Condition::new(AVAILABLE, True).with_message(format!("Cluster has deployed {version}")),
            Condition::new(PROGRESSING, False)
                .with_message(format!("Cluster version is {version}")),
        ]
    }

    fn failure(&self, status: &OperatorStatus, reason: String, error: &str) -> Vec<Condition> {
        let (version, is_upgrading) = (&self.version, !self.is_reported(status));
        let (failure, progress) = if is_upgrading {
            (format!("Unable to apply {version}: {error}"), format!("Unable to apply {version}"))
        } else {
            let failure = format!("Failed to resync {version} because: {error}");
            (failure, format!("Error while reconciling {version}"))
        };
        vec![
            Condition::new(self.dialect.condition(), True)
                .with_reason(reason)
                .with_message(failure),
            Condition::new(PROGRESSING, is_upgrading).with_message(progress),
        ]
    }

    fn is_reported(&self, status: &OperatorStatus) -> bool {
        let reported: BTreeMap<_, _> =
            status.versions.iter().map(|v| (&v.name, &v.version)).collect();
        reported.into_iter().eq(&self.operands)
    }

    fn report_versions(&self, status: &mut OperatorStatus) {
        if self.is_reported(status) {
            return;
        }
        let old = std::mem::take(&mut status.versions);
        status.versions.extend(self.operands.iter().map(|(name, version)| OperandVersion {
            name: name.clone(),
            version: version.clone(),
            ..old.iter().find(|old| old.name == *name).cloned().unwrap_or_default()
        }));
    }
}

/// The end of a sync gives its own `Progressing` a message, and no reason.
fn is_from_report(progressing: &Condition) -> bool {
    !progressing.reason().is_empty() || progressing.message().is_empty()
}
