//! The rules that ask whether the cluster is ready for an update.

use super::course::{Course, Target};
use super::read::KnownReleases;
use super::update::{UPDATE, UpdateRequest};
use crate::condition::ConditionViews;
use crate::finding::Fault;
use crate::inspection::Inspection;
use crate::json::Json;
use crate::reader::Reader;
use crate::route::Action;
use crate::text::{Few, Quoted};

pub(super) fn blocked(write: &Inspection<'_>, course: &Course<'_>) -> Option<Fault> {
    if !course.is_to_later_minor() {
        return None;
    }
    let reason = ConditionViews::stored(write).find("Upgradeable", "False")?.reason();
    let problem = format!("{course}, a later minor, while Upgradeable=False: {}", Quoted(&reason));
    Some(Fault::new(course.path, problem))
}

pub(super) fn not_recommended(known: &KnownReleases<'_, '_>, course: &Course<'_>) -> Option<Fault> {
    let Target::Release { name, .. } = course.target else {
        return None;
    };
    // The operator lists a conditional update as available once it recommends it.
    if !course.leaves_current() || known.available.iter().any(|offer| offer.version == name) {
        return None;
    }
    let update = known.conditional().iter().find(|update| update.release.version == name)?;
    let conditions = ConditionViews::read(&Reader::default(), update.conditions);
    if conditions.find("Recommended", "True").is_some() {
        return None;
    }
    let risks = update.risks.records(["name"]).flatten().filter_map(|[name]| Json::as_str(name));
    let problem = match &Vec::from_iter(risks)[..] {
        [] => format!("{course}, which is not recommended"),
        risks => format!("{course}, which is not recommended because of {}", Few(risks)),
    };
    Some(Fault::new(course.path, problem))
}

pub(super) fn unsettled(write: &Inspection<'_>, course: &Course<'_>) -> Option<Fault> {
    if !course.leaves_current() {
        return None;
    }
    let conditions = ConditionViews::stored(write);
    let mut types = ["Invalid", "Failing", "Progressing"].into_iter();
    let type_ = types.find(|type_| conditions.find(type_, "True").is_some())?;
    Some(Fault::new(course.path, format!("{course}, while the cluster has {type_}=True")))
}

pub(super) fn pools_unready(
    write: &Inspection<'_>,
    request: &UpdateRequest<'_>,
    course: Option<&Course<'_>>,
) -> Option<Fault> {
    // A move to another architecture keeps the version, and still updates every node.
    let stays = !request.names_architecture
        && course.is_some_and(|course| {
            matches!(course.target, Target::Release { .. }) && !course.leaves_current()
        });
    if write.action != Action::Update || request.names_nothing || stays {
        return None;
    }
    let pools = write.cluster.pools()?;
    let degraded = pools.iter().filter(|pool| pool.is("Degraded") || pool.is("RenderDegraded"));
    let mut degraded = Vec::from_iter(degraded.map(|pool| pool.name.clone()));
    degraded.sort_unstable();
    let is_master_paused = pools.iter().any(|pool| pool.is_master() && pool.is_paused);
    let obstacle = match (is_master_paused, &degraded[..]) {
        (false, []) => return None,
        (true, []) => "master is paused".to_owned(),
        (false, pools) => format!("a pool is degraded: {}", Few(pools)),
        (true, pools) => format!("master is paused, and a pool is degraded: {}", Few(pools)),
    };
    Some(Fault::new(UPDATE, format!("{UPDATE} cannot finish while {obstacle}")))
}
