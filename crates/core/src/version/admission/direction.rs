//! The rules that compare an update's target with the current version. A target that the status
//! offers breaks neither.

use semver::Version;

use super::course::{Course, Minor, Target, minor};
use super::read::KnownReleases;
use crate::finding::Fault;
use crate::version::release::newest_completed;

pub(super) fn downgrade(known: &KnownReleases<'_, '_>, course: &Course<'_>) -> Option<Fault> {
    let is_below = match &course.target {
        Target::Minor(target) => *target < minor(&course.current),
        Target::Release { version, .. } => {
            version.cmp_precedence(&course.current).is_lt() && !is_rollback(known, course)
        }
    };
    (is_below && !is_offered(known, course))
        .then(|| Fault::new(course.path, format!("{course}, a downgrade from {}", known.current)))
}

pub(super) fn skips_minor(known: &KnownReleases<'_, '_>, course: &Course<'_>) -> Option<Fault> {
    // A patch of the current minor is how a stuck update is rescued.
    if !course.is_to_later_minor() {
        return None;
    }
    // Going back to the last completed release is the way out of a forced downgrade.
    let completed = newest_completed(&known.history);
    if completed.is_some_and(|release| course.target.may_be(release)) {
        return None;
    }
    let completed = completed
        .and_then(|release| Some((release, minor(&Version::parse(&release.version).ok()?))))
        .filter(|(_, completed)| *completed < minor(&course.current));
    let (which, release, base) = match completed {
        Some((release, completed)) => ("last completed", release, completed),
        None => ("current", &known.current, minor(&course.current)),
    };
    (is_over_one_step(base, course.target.minor()) && !is_offered(known, course)).then(|| {
        Fault::new(course.path, format!("{course}, over one minor ahead of the {which} {release}"))
    })
}

fn is_rollback(known: &KnownReleases<'_, '_>, course: &Course<'_>) -> bool {
    course.target.minor() == minor(&course.current)
        && known.previous().is_some_and(|previous| course.target.may_be(previous))
}

fn is_offered(known: &KnownReleases<'_, '_>, course: &Course<'_>) -> bool {
    known.offered(&|offer| course.target.may_be(offer)).is_some()
}

fn is_over_one_step(from: Minor, to: Minor) -> bool {
    let is_step_to_five = matches!((from, to), ((4, 22..), (5, 0)));
    !is_step_to_five && to > (from.0, from.1.saturating_add(1))
}
