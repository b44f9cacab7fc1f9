//! The rules that ask whether the cluster is ready for an update.

use super::read::KnownReleases;
use super::requested_move::{RequestedMove, Target};
use super::spec::unmanaged;
use super::update::{UPDATE, UpdateRequest};
use crate::catalogue::finding::Fault;
use crate::json::Json;
use crate::judging::inspection::Inspection;
use crate::release::{Fact, Holds, Release};
use crate::request::Action;
use crate::request::ConditionViews;
use crate::request::reader::Reader;
use crate::wording::text::{Few, Quoted};

pub(super) fn blocked(
    write: &Inspection<'_>,
    request: &UpdateRequest<'_>,
    requested: &RequestedMove<'_>,
) -> Option<Fault> {
    not_upgradeable(write, requested).or_else(|| overridden(write, request, requested))
}

fn not_upgradeable(write: &Inspection<'_>, requested: &RequestedMove<'_>) -> Option<Fault> {
    if !requested.is_to_later_minor() {
        return None;
    }
    let reason = write.stored_conditions().find("Upgradeable", "False")?.reason();
    let problem =
        format!("{requested}, a later minor, while Upgradeable=False: {}", Quoted(&reason));
    Some(Fault::new(requested.path, problem))
}

/// The sent overrides count, since the same write may remove them.
fn overridden(
    write: &Inspection<'_>,
    request: &UpdateRequest<'_>,
    requested: &RequestedMove<'_>,
) -> Option<Fault> {
    if !requested.leaves_current() || request.force.as_bool() == Some(true) {
        return None;
    }
    let (_, object) =
        unmanaged(&Reader::default(), write.sent.spec.get("overrides")).into_iter().next()?;
    let release = Release::read(&requested.current.to_string());
    if !requested.is_to_later_minor() && Fact::OverrideStopsPatchUpdates.on(release) != Holds::Yes {
        return None;
    }
    let problem = format!(
        "{requested}, which is refused while an override leaves {} unmanaged",
        Quoted(&object)
    );
    let remedy = "Remove the override first, once the object may be put back.";
    Some(Fault::new("spec.overrides", problem).with_remedy(remedy))
}

pub(super) fn not_recommended(
    known: &KnownReleases<'_, '_>,
    requested: &RequestedMove<'_>,
) -> Option<Fault> {
    let Target::Release { name, .. } = requested.target else {
        return None;
    };
    // The operator lists a conditional update as available once it recommends it.
    if !requested.leaves_current() || known.available.iter().any(|offer| offer.version == name) {
        return None;
    }
    let update = known.conditional().iter().find(|update| update.release.version == name)?;
    let conditions = ConditionViews::read(&Reader::default(), update.conditions);
    if conditions.find("Recommended", "True").is_some() {
        return None;
    }
    let risks = update.risks.records(["name"]).flatten().filter_map(|[name]| Json::as_str(name));
    let problem = match &Vec::from_iter(risks)[..] {
        [] => format!("{requested}, which is not recommended"),
        risks => format!("{requested}, which is not recommended because of {}", Few(risks)),
    };
    Some(Fault::new(requested.path, problem))
}

pub(super) fn unsettled(write: &Inspection<'_>, requested: &RequestedMove<'_>) -> Option<Fault> {
    if !requested.leaves_current() {
        return None;
    }
    let conditions = write.stored_conditions();
    let mut types = ["Invalid", "Failing", "Progressing"].into_iter();
    let type_ = types.find(|type_| conditions.find(type_, "True").is_some())?;
    Some(Fault::new(requested.path, format!("{requested}, while the cluster has {type_}=True")))
}

pub(super) fn pools_unready(
    write: &Inspection<'_>,
    request: &UpdateRequest<'_>,
    requested: Option<&RequestedMove<'_>>,
) -> Option<Fault> {
    // A move to another architecture keeps the version, and still updates every node.
    let stays = !request.names_architecture
        && requested.is_some_and(|requested| {
            matches!(requested.target, Target::Release { .. }) && !requested.leaves_current()
        });
    if write.action != Action::Update || request.names_nothing || stays {
        return None;
    }
    let pools = write.cluster.pools()?;
    let degraded = pools.iter().filter(|pool| pool.is("Degraded") || pool.is("RenderDegraded"));
    let mut degraded = Vec::from_iter(degraded.map(|pool| pool.name.clone()));
    tiny_sort::stable::sort(&mut degraded);
    let is_master_paused = pools.iter().any(|pool| pool.is_master() && pool.is_paused);
    let obstacle = match (is_master_paused, &degraded[..]) {
        (false, []) => return None,
        (true, []) => "master is paused".to_owned(),
        (false, pools) => format!("a pool is degraded: {}", Few(pools)),
        (true, pools) => format!("master is paused, and a pool is degraded: {}", Few(pools)),
    };
    Some(Fault::new(UPDATE, format!("{UPDATE} cannot finish while {obstacle}")))
}
