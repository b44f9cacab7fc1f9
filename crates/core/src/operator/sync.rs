//! The status at the start and at the end of one sync.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::ops::ControlFlow;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use serde_json::Value;

use super::{ClusterOperator, OperandVersion, OperatorStatus, RelatedObject};
use crate::condition::Condition;
use crate::condition::ConditionStatus::{False, True};
use crate::pool::MachineConfigPool;

const AVAILABLE: &str = "Available";
const PROGRESSING: &str = "Progressing";

/// How a failure is reported.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Dialect {
    /// Today's: `Degraded`, with the reason `<Step>Failed`. The sync stops at the first failure.
    #[default]
    Degraded,
    /// That of 2019: `Failing`, with the error as its reason. Every step runs.
    Failing,
}

impl Dialect {
    fn condition(self) -> &'static str {
        match self {
            Self::Degraded => "Degraded",
            Self::Failing => "Failing",
        }
    }
}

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

/// How the steps of one sync went.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Outcome {
    dialect: Dialect,
    /// Each failed step, and its error.
    failures: Vec<(String, String)>,
}

impl Outcome {
    /// Records one step, and tells whether to run the next.
    pub fn record(&mut self, step: &str, result: Result<(), impl Display>) -> ControlFlow<()> {
        self.failures.extend(result.err().map(|error| (step.to_owned(), error.to_string())));
        if self.dialect == Dialect::Degraded && !self.failures.is_empty() {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    }

    /// The errors of the failed steps, joined. `None` if none failed.
    pub fn error(&self) -> Option<String> {
        let errors: Vec<_> = self.failures.iter().map(|(_, error)| error.as_str()).collect();
        (!errors.is_empty()).then(|| errors.join("; "))
    }

    fn reason(&self) -> Option<String> {
        let (step, _) = self.failures.first()?;
        match self.dialect {
            Dialect::Degraded => Some(format!("{}Failed", camel_case(step))),
            Dialect::Failing => self.error(),
        }
    }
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
        Outcome { dialect: self.dialect, failures: Vec::new() }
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

    /// The status at the start of a sync: `Progressing` while the reported versions are not ours.
    pub fn starting(&self, object: &ClusterOperator, now: &Time) -> OperatorStatus {
        let mut status = self.initialized(object, now);
        let is_upgrading = !self.is_reported(&status);
        let mut progressing = Condition::new(PROGRESSING, is_upgrading);
        // Rewriting the message of a failing sync at each retry would only make it flap.
        if status.conditions.get(PROGRESSING).is_none_or(|old| old.status != progressing.status) {
            progressing.message = is_upgrading.then(|| format!("Working towards {}", self.version));
            status.conditions.set(progressing, now);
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
        let mut status = self.initialized(object, now);
        let conditions = match outcome.reason().zip(outcome.error()) {
            Some((reason, error)) => self.failure(&status, reason, &error),
            None => {
                self.report_versions(&mut status);
                self.success()
            }
        };
        for condition in conditions {
            status.conditions.set(condition, now);
        }
        if !pools.is_empty() {
            let summaries = pools.iter().map(|pool| (pool.name(), pool.summary()));
            status.unmodelled.insert("extension".to_owned(), Value::from_iter(summaries));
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

/// `required-pools` becomes `RequiredPools`: a reason is one CamelCase word.
fn camel_case(step: &str) -> String {
    let words = step.split(|c: char| !c.is_alphanumeric());
    words
        .flat_map(|word| word.char_indices())
        .map(|(at, c)| if at == 0 { c.to_ascii_uppercase() } else { c })
        .collect()
}
