//! The admission rules for a ClusterVersion.

mod direction;
mod read;
mod readiness;
mod requested_move;
mod spec;
mod status;
mod update;

use read::KnownReleases;
use requested_move::RequestedMove;
use update::UpdateRequest;

use crate::Rule;
use crate::catalogue::finding::Fault;
use crate::judging::checks::Checks;
use crate::judging::inspection::Inspection;
use crate::request::Action;
use crate::version::release::newest_completed;

pub(crate) fn inspect(write: &Inspection<'_>, checks: &mut Checks<'_>) {
    if write.keeps_spec() {
        if let Some(request) = UpdateRequest::read(write) {
            inspect_update(write, &request, checks);
        }
        checks.run(Rule::VersionOverrides, || spec::overrides(write));
        checks.run(Rule::VersionClusterId, || spec::cluster_id(write));
        checks.run(Rule::VersionClusterIdChanged, || spec::cluster_id_changed(write));
        checks.run(Rule::VersionChannelUnknown, || spec::channel_unknown(write));
    }
    if write.keeps_status() {
        let history = status::SentHistory::new(write);
        checks.run(Rule::VersionDesired, || status::desired(write, &history));
        checks.run(Rule::VersionHistory, || status::history(write, &history));
    }
    if write.action == Action::Delete {
        checks.run(Rule::VersionDeleted, || deleted(write));
    }
}

/// Whether it asks for the release that the cluster last ran in full.
pub(crate) fn abandons_update(write: &Inspection<'_>) -> bool {
    let history = read::history(&write.read, write.stored.status.get("history")).readable;
    let target = read::release(&write.read, write.sent.spec.get("desiredUpdate"));
    newest_completed(&history).zip(target).is_some_and(|(ran, target)| ran.is_same(&target))
}

fn inspect_update<'a>(
    write: &Inspection<'a>,
    request: &UpdateRequest<'a>,
    checks: &mut Checks<'_>,
) {
    checks.run(Rule::UpdateInvalid, || update::invalid(request));
    let known = KnownReleases::read(write);
    let requested = known.as_ref().and_then(|known| RequestedMove::of(request, known));
    if let Some(known) = &known {
        checks.run(Rule::UpdateMismatch, || update::mismatch(request, known));
        checks.run(Rule::UpdateUnlisted, || update::unlisted(request, known));
    }
    if let Some((known, requested)) = known.as_ref().zip(requested.as_ref()) {
        checks.run(Rule::UpdateDowngrade, || direction::downgrade(known, requested));
        checks.run(Rule::UpdateSkipsMinor, || direction::skips_minor(known, requested));
        checks.run(Rule::UpdateBlocked, || readiness::blocked(write, request, requested));
        checks.run(Rule::UpdateNotRecommended, || readiness::not_recommended(known, requested));
        checks.run(Rule::UpdateUnsettled, || readiness::unsettled(write, requested));
    }
    checks.run(Rule::UpdateForced, || update::forced(write, request));
    checks.run(Rule::UpdateImageTag, || update::image_tag(request));
    checks.run(Rule::UpdatePoolsUnready, || {
        readiness::pools_unready(write, request, requested.as_ref())
    });
}

/// The operator ignores a ClusterVersion of any other name, so deleting one is tidying up.
fn deleted(write: &Inspection<'_>) -> Option<Fault> {
    let is_the_real_one =
        write.name() == "version" || !write.stored.status.get("history").is_zero();
    let problem = "deleting the ClusterVersion would lose the cluster's id and update history";
    is_the_real_one.then(|| Fault::new("metadata.name", problem))
}
