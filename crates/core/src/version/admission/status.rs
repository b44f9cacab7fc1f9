//! The rules on `status.history` and `status.desired`.

use std::cell::OnceCell;

use super::read;
use crate::catalogue::finding::Fault;
use crate::judging::inspection::Inspection;
use crate::request::Action;
use crate::request::reader::Records;
use crate::version::release::{
    Obstacle, PastRelease, ReleaseId, is_refusal, newest_completed, obstacle_to_desired,
};

const DESIRED: &str = "status.desired";

/// The sent history, which is read at most once.
pub(super) struct SentHistory<'w, 'a> {
    write: &'w Inspection<'a>,
    entries: OnceCell<Records<PastRelease<'a>>>,
}

impl<'w, 'a> SentHistory<'w, 'a> {
    pub fn new(write: &'w Inspection<'a>) -> Self {
        Self { write, entries: OnceCell::new() }
    }

    fn entries(&self) -> &Records<PastRelease<'a>> {
        let Inspection { read, sent, .. } = self.write;
        self.entries.get_or_init(|| read::history(read, sent.status.get("history")))
    }
}

pub(super) fn history<'a>(write: &Inspection<'a>, sent: &SentHistory<'_, 'a>) -> Option<Fault> {
    let change = write.status_change("history")?;
    let sent = sent.entries();
    let newest = read::newest_entry(&write.read, change.before)?;
    let release = &newest.release;
    // After a rollback the release also has an earlier entry, which does not stand in for this one.
    let is_earlier =
        |past_release: &PastRelease<'_>| is_before(&past_release.started, &newest.started);
    let mut kept = sent.readable.iter().filter(|v| v.release.is_same(release) && !is_earlier(v));
    let problem = if kept.clone().next().is_none() {
        sent.is_complete.then(|| format!("status.history loses its newest entry, {release}"))?
    } else if newest.is_completed && !kept.any(|past_release| past_release.is_completed) {
        format!("status.history had {release} as Completed, and no longer does")
    } else {
        return None;
    };
    Some(Fault::new("status.history", problem))
}

/// Only timestamps in UTC and of one precision are in order as text. Any others are not compared.
fn is_before(time: &str, other: &str) -> bool {
    time.len() == other.len() && time.ends_with('Z') && other.ends_with('Z') && time < other
}

pub(super) fn desired<'a>(write: &Inspection<'a>, sent: &SentHistory<'_, 'a>) -> Option<Fault> {
    let change = write.status_change("desired")?;
    let from = read::release(&write.read, change.before)?;
    let to = read::release(&write.read, change.after)?;
    if write.action == Action::Audit {
        return stored_desired(&to, sent.entries());
    }
    if to.is_same(&from) {
        return None;
    }
    if to.is_empty() {
        let problem =
            format!("{DESIRED} ({from} -> unset) would no longer name the running release");
        return Some(Fault::new(DESIRED, problem).with_remedy("Keep it as it is."));
    }
    let why = obstacle(&to, sent.entries(), refused_request(write).as_ref())?;
    Some(Fault::new(DESIRED, format!("{DESIRED} ({from} -> {to}) {why}")))
}

fn stored_desired(desired: &ReleaseId<'_>, history: &Records<PastRelease<'_>>) -> Option<Fault> {
    if history.readable.is_empty() {
        return None;
    }
    let problem = if desired.is_empty() {
        // Before anything has run, the history may hold only a request.
        let completed = newest_completed(&history.readable)?;
        format!("{DESIRED} is empty, though the cluster has completed {completed}")
    } else {
        format!("{DESIRED} ({desired}) {}", obstacle(desired, history, None)?)
    };
    Some(Fault::new(DESIRED, problem))
}

fn obstacle(
    to: &ReleaseId<'_>,
    history: &Records<PastRelease<'_>>,
    refused: Option<&ReleaseId<'_>>,
) -> Option<&'static str> {
    match obstacle_to_desired(to, &history.readable, refused)? {
        Obstacle::NotInHistory => {
            history.is_complete.then_some("names a release that status.history does not have")
        }
        Obstacle::Refused => Some("follows a request that the same status refuses"),
    }
}

fn refused_request<'a>(write: &Inspection<'a>) -> Option<ReleaseId<'a>> {
    let is_refused = write.sent_conditions().iter().any(|condition| {
        let (type_, status) = condition.parts();
        is_refusal(type_, status, &condition.reason())
    });
    if !is_refused {
        return None;
    }
    read::release(&write.read, write.stored.spec.get("desiredUpdate"))
}
