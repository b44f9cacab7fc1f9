//! The status after one sync of the version operator.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use serde_json::Value;

use super::{ClusterVersion, Release, Verification, VersionStatus, history};
use crate::condition::ConditionStatus::{False, True};
use crate::condition::{Condition, Conditions};
use statusguard_core::version::release::{
    PRECONDITION_FAILED, PastRelease, is_refusal, obstacle_to_desired,
};

const FAILING: &str = "Failing";
const PROGRESSING: &str = "Progressing";
const DEFAULT_HISTORY_LIMIT: usize = 100;

/// How far the running operator has got.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Progress {
    /// It is applying its own release.
    Applying,
    /// It has applied its own release.
    Completed,
    /// It has accepted this request, and that release's operator is not running yet.
    Accepted(Release),
    /// It refuses this request, because a precondition failed with this message.
    Refused(Release, String),
}

/// One sync of the version operator.
///
/// ```
/// use k8s_openapi::{apimachinery::pkg::apis::meta::v1::Time, jiff::Timestamp};
/// use statusguard::version::{ClusterVersion, Progress, Release, VersionSync};
///
/// let now = Time(Timestamp::UNIX_EPOCH);
/// let running = Release::new("4.3.10", "release@sha256:10");
/// let requested = Release::new("4.3.13", "release@sha256:13");
///
/// let mut object = ClusterVersion::new("version");
/// object.status = Some(VersionSync::new(running.clone(), Progress::Completed).status(&object, &now));
/// let refused = Progress::Refused(requested, "Upgradeable=False".into());
/// let status = VersionSync::new(running, refused).status(&object, &now);
///
/// assert_eq!(status.history[0].release.version(), "4.3.13");
/// assert_eq!(status.desired.version(), "4.3.10");
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct VersionSync {
    running: Release,
    progress: Progress,
    verification: Verification,
    history_limit: usize,
}

impl VersionSync {
    /// A sync by the operator of the release `running`.
    pub fn new(running: Release, progress: Progress) -> Self {
        let (verification, history_limit) = (Verification::default(), DEFAULT_HISTORY_LIMIT);
        Self { running, progress, verification, history_limit }
    }

    /// The same, saying whether the release that `progress` is about was verified.
    #[must_use]
    pub fn with_verification(self, verification: Verification) -> Self {
        Self { verification, ..self }
    }

    /// The same with another limit than 100 on the history. The five newest entries, the newest
    /// `Completed`, the running release and the first installed are kept whatever the limit.
    #[must_use]
    pub fn with_history_limit(self, history_limit: usize) -> Self {
        Self { history_limit, ..self }
    }

    /// The next status, to write to `/status`.
    pub fn status(&self, object: &ClusterVersion, now: &Time) -> VersionStatus {
        let mut status = object.status.clone().unwrap_or_default();
        status.observed_generation = object.metadata.generation.unwrap_or_default();
        // The schema requires these two, even when they say nothing.
        status.unmodelled.entry("availableUpdates").or_insert(Value::Null);
        status.unmodelled.entry("versionHash").or_insert("".into());
        self.record_history(&mut status, now);
        self.set_conditions(&mut status.conditions, now);
        if self.may_be_desired(object, &status)
            && !history::merge(&mut status.desired, &self.running)
        {
            status.desired = self.running.clone();
            status.desired.version.get_or_insert_default();
        }
        history::prune(&mut status.history, self.history_limit, &status.desired);
        status
    }

    fn record_history(&self, status: &mut VersionStatus, now: &Time) {
        let history = &mut status.history;
        let subject = self.subject();
        // `desired` needs an entry, also when this operator's first sync is about a request.
        let is_recorded = history.iter().any(|entry| entry.release.is_same(&self.running));
        if !is_recorded && has_image(&self.running) && *subject != self.running {
            history::record(history, &self.running, Verification::Unverified, now);
        }
        if has_image(subject) {
            history::record(history, subject, self.verification, now);
            if self.progress == Progress::Completed {
                history::complete_newest(history, now);
            }
        }
    }

    /// The release that this sync is about.
    fn subject(&self) -> &Release {
        match &self.progress {
            Progress::Applying | Progress::Completed => &self.running,
            Progress::Accepted(requested) | Progress::Refused(requested, _) => requested,
        }
    }

    fn set_conditions(&self, conditions: &mut Conditions, now: &Time) {
        let subject = self.subject();
        let name = if subject.version().is_empty() { subject.image() } else { subject.version() };
        let progressing = match &self.progress {
            Progress::Refused(_, why) => {
                let refusal =
                    |type_: &str| Condition::new(type_, True).with_reason(PRECONDITION_FAILED);
                conditions.set(refusal(FAILING).with_message(why), now);
                let message =
                    format!("Unable to apply {name}: it may not be safe to apply this update");
                return conditions.set(refusal(PROGRESSING).with_message(message), now);
            }
            Progress::Completed => Condition::new(PROGRESSING, False)
                .with_message(format!("Cluster version is {name}")),
            Progress::Applying | Progress::Accepted(_) => {
                Condition::new(PROGRESSING, True).with_message(format!("Working towards {name}"))
            }
        };
        // A refusal ends here. A failure with another reason is the caller's to clear.
        let lifted: Vec<_> = refusals(conditions)
            .map(|old| Condition::new(&old.type_, old.type_ != FAILING))
            .collect();
        for condition in lifted.into_iter().chain([progressing]) {
            conditions.set(condition, now);
        }
    }

    fn may_be_desired(&self, object: &ClusterVersion, status: &VersionStatus) -> bool {
        let entries = status.history.iter().map(|entry| PastRelease {
            release: entry.release.id(),
            is_completed: entry.is_completed(),
            started: "".into(),
        });
        let refused = refusals(&status.conditions).next().and(object.spec.desired_update.as_ref());
        let (entries, refused): (Vec<_>, _) = (entries.collect(), refused.map(Release::id));
        has_image(&self.running)
            && obstacle_to_desired(&self.running.id(), &entries, refused.as_ref()).is_none()
    }
}

fn has_image(release: &Release) -> bool {
    !release.image().is_empty()
}

fn refusals(conditions: &Conditions) -> impl Iterator<Item = &Condition> {
    conditions.iter().filter(|c| is_refusal(&c.type_, c.status.as_str(), c.reason()))
}
