//! Runs one sync of an operator, and reports it in its ClusterOperator.

use std::fmt::Display;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use k8s_openapi::jiff::Timestamp;
use kube::api::PostParams;
use kube::{Api, Client, Resource};
use statusguard::operator::{ClusterOperator, Operator, OperatorStatus, Outcome, Report};
use statusguard::pool::MachineConfigPool;

use crate::backoff::{ATTEMPTS, Backoff};
use crate::error::{CONFLICT, NOT_FOUND, code};
use crate::failure::{self, ObjectName, text_of};
use crate::{StrictWriter, WriteError};

/// How a sync ended.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Synced {
    /// The cluster does not serve ClusterOperators. No step ran, and nothing was written.
    NotServed,
    /// The steps ran, and this outcome was reported. [`Outcome::error`] tells if one failed.
    Reported(Outcome),
}

/// Why a sync could not be reported. A step's own failure is an [`Outcome`], not this.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SyncError {
    /// The ClusterOperator could not be read.
    #[error("{}", text_of(.0))]
    Fetch(#[source] kube::Error),
    /// The ClusterOperator could not be created.
    #[error("{}", text_of(.0))]
    Create(#[source] kube::Error),
    /// Its status could not be written.
    #[error("{0}")]
    Write(#[from] WriteError),
}

/// Fetches or creates the ClusterOperator, runs the named `steps` in order, and reports the start
/// and the outcome through `/status`. A report that meets a conflict is worked out again after a
/// pause, up to ten attempts in all. The steps run once.
///
/// `pools` gives the pools to sum up in `status.extension`. It is called after the steps. For an
/// operator that has no pools, or sets conditions of its own, see [`sync_operator_with`].
///
/// ```no_run
/// use statusguard::operator::Operator;
/// use statusguard_kube::sync_operator;
///
/// # async fn apply(step: &str) -> anyhow::Result<()> { Ok(()) }
/// # async fn example(client: kube::Client) -> anyhow::Result<()> {
/// let operator = Operator::new("machine-config", "openshift-machine-config-operator", "4.19.2");
/// sync_operator(&client, &operator, Operator::MACHINE_CONFIG_STEPS, apply, Vec::new).await?;
/// # Ok(()) }
/// ```
///
/// # Errors
/// A request failed. If that was before the steps, none ran.
pub async fn sync_operator<'s, Step, E>(
    client: &Client,
    operator: &Operator,
    steps: &[&'s str],
    run_step: impl FnMut(&'s str) -> Step,
    pools: impl FnOnce() -> Vec<MachineConfigPool>,
) -> Result<Synced, SyncError>
where
    Step: Future<Output = Result<(), E>>,
    E: Display,
{
    let own_report = |_: &Outcome| Report::default().with_pools(&pools());
    sync_operator_with(client, operator, steps, run_step, own_report).await
}

/// As [`sync_operator`], for any operator. After the steps, `own_report` says what else to report,
/// which may be nothing.
///
/// ```no_run
/// use statusguard::condition::Condition;
/// use statusguard::operator::{Operator, Report};
/// use statusguard_kube::sync_operator_with;
///
/// # async fn apply(step: &str) -> anyhow::Result<()> { Ok(()) }
/// # async fn example(client: kube::Client) -> anyhow::Result<()> {
/// let operator = Operator::new("backup", "backup-operator", "1.4.0");
/// sync_operator_with(&client, &operator, &["crds", "agents"], apply, |outcome| {
///     Report::default().with_condition(Condition::new("Upgradeable", outcome.error().is_none()))
/// })
/// .await?;
/// # Ok(()) }
/// ```
///
/// # Errors
/// A request failed. If that was before the steps, none ran.
pub async fn sync_operator_with<'s, Step, E>(
    client: &Client,
    operator: &Operator,
    steps: &[&'s str],
    mut run_step: impl FnMut(&'s str) -> Step,
    own_report: impl FnOnce(&Outcome) -> Report,
) -> Result<Synced, SyncError>
where
    Step: Future<Output = Result<(), E>>,
    E: Display,
{
    let api = Api::all(client.clone());
    let Some(object) = fetch_or_create(&api, operator).await? else {
        return Ok(Synced::NotServed);
    };
    report(&api, object, |object| operator.starting(object, &now())).await?;

    let mut outcome = operator.outcome();
    for step in steps {
        if outcome.record(step, run_step(step).await).is_break() {
            break;
        }
    }

    // Steps can take minutes, in which someone else may have written the object.
    let object = fetch(&api, operator.name()).await?;
    let own = own_report(&outcome);
    report(&api, object, |object| operator.finished_with(object, &outcome, &own, &now())).await?;
    Ok(Synced::Reported(outcome))
}

async fn fetch_or_create(
    api: &Api<ClusterOperator>,
    operator: &Operator,
) -> Result<Option<ClusterOperator>, SyncError> {
    let name = operator.name();
    match fetch(api, name).await {
        Err(SyncError::Fetch(error)) if code(&error) == NOT_FOUND => {}
        fetched => return fetched.map(Some),
    }
    match api.create(&PostParams::default(), &ClusterOperator::new(name)).await {
        Ok(created) => Ok(Some(created)),
        Err(error) if code(&error) == NOT_FOUND => Ok(None),
        // The version operator creates them too.
        Err(error) if code(&error) == CONFLICT => fetch(api, name).await.map(Some),
        Err(error) => Err(SyncError::Create(named(name).explained(failure::Step::Create, error))),
    }
}

async fn fetch(api: &Api<ClusterOperator>, name: &str) -> Result<ClusterOperator, SyncError> {
    let fetched = api.get(name).await;
    fetched.map_err(|error| SyncError::Fetch(named(name).explained(failure::Step::Read, error)))
}

async fn report(
    api: &Api<ClusterOperator>,
    mut object: ClusterOperator,
    next_status: impl Fn(&ClusterOperator) -> OperatorStatus,
) -> Result<(), SyncError> {
    let (writer, mut backoff) = (StrictWriter::new(api.clone()), Backoff::between(ATTEMPTS));
    loop {
        let status = Some(next_status(&object));
        if object.status == status {
            return Ok(());
        }
        object.status = status;
        let Err(error) = writer.replace(&object).await else {
            return Ok(());
        };
        if error.code() != CONFLICT || !backoff.allows_another().await {
            return Err(error.into());
        }
        object = fetch(api, object.name()).await?;
    }
}

fn named(name: &str) -> ObjectName {
    ObjectName { plural: ClusterOperator::plural(&()).into(), namespace: None, name: name.into() }
}

fn now() -> Time {
    Time(Timestamp::now())
}
