//! The rules on `status.history` and `status.desired`.

use super::read;
use crate::Rule;
use crate::condition::ConditionViews;
use crate::inspection::{Inspection, Records};
use crate::json::Json;
use crate::route::Route;
use crate::version::release::{Obstacle, ReleaseId, Visit, is_refusal, obstacle_to_desired};

pub(crate) fn inspect(write: &mut Inspection<'_>) {
    let (stored, sent) = (write.stored.status.get("history"), write.sent.status.get("history"));
    let mut history = None;
    if let Some((from, to)) = desired_move(write) {
        let history = history.insert(read::history(write, sent));
        desired(write, &from, &to, history);
    }
    write.if_status_changes("history", |write| {
        let history = history.get_or_insert_with(|| read::history(write, sent));
        keeps_newest(write, stored, history);
    });
}

fn keeps_newest<'a>(
    write: &mut Inspection<'a>,
    stored: Json<'a>,
    sent: &Records<Visit<'a>>,
) -> Option<()> {
    let newest = read::newest_visit(write, stored)?;
    // After a rollback the release also has an earlier entry, which does not stand in for this one.
    let is_earlier = |visit: &Visit<'_>| is_before(&visit.started, &newest.started);
    let mut kept =
        sent.readable.iter().filter(|v| v.release.is_same(&newest.release) && !is_earlier(v));
    let release = &newest.release;
    let problem = if kept.clone().next().is_none() {
        sent.is_complete.then(|| format!("status.history loses its newest entry, {release}"))?
    } else if newest.is_completed && !kept.any(|visit| visit.is_completed) {
        format!("status.history had {release} as Completed, and no longer does")
    } else {
        return None;
    };
    write.report(Rule::VersionHistory, "status.history", problem);
    Some(())
}

/// Only timestamps in UTC and of one precision are in order as text. Any others are not compared.
fn is_before(time: &str, other: &str) -> bool {
    time.len() == other.len() && time.ends_with('Z') && other.ends_with('Z') && time < other
}

fn desired_move<'a>(write: &mut Inspection<'a>) -> Option<(ReleaseId<'a>, ReleaseId<'a>)> {
    let (stored, sent) = write.status_change("desired")?;
    let (from, to) = (read::release(write, stored)?, read::release(write, sent)?);
    (!to.is_empty() && !to.is_same(&from)).then_some((from, to))
}

fn desired(
    write: &mut Inspection<'_>,
    from: &ReleaseId<'_>,
    to: &ReleaseId<'_>,
    history: &Records<Visit<'_>>,
) {
    let is_stored = write.route == Route::Stored;
    if is_stored && history.readable.is_empty() {
        return;
    }
    let refused = if is_stored { None } else { refused_request(write) };
    let why = match obstacle_to_desired(to, &history.readable, refused.as_ref()) {
        Some(Obstacle::NotInHistory) if !history.is_complete => return,
        Some(Obstacle::NotInHistory) => "names a release that status.history does not have",
        Some(Obstacle::Refused) => "follows a request that the same status refuses",
        None => return,
    };
    let problem = if is_stored {
        format!("status.desired ({to}) {why}")
    } else {
        format!("status.desired ({from} -> {to}) {why}")
    };
    write.report(Rule::VersionDesired, "status.desired", problem);
}

fn refused_request<'a>(write: &mut Inspection<'a>) -> Option<ReleaseId<'a>> {
    ConditionViews::sent(write).iter().find(|condition| {
        let (type_, status) = condition.parts();
        is_refusal(type_, status, &condition.reason())
    })?;
    read::release(write, write.live().spec.get("desiredUpdate"))
}
