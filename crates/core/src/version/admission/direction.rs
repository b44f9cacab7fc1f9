//! The rules that compare an update's target with the current version. A target that the status
//! offers breaks neither.

use semver::Version;

use super::read::KnownReleases;
use super::requested_move::{Minor, RequestedMove, Target, minor};
use crate::catalogue::finding::Fault;
use crate::version::release::newest_completed;

pub(super) fn downgrade(
    known: &KnownReleases<'_, '_>,
    requested: &RequestedMove<'_>,
) -> Option<Fault> {
    let is_below = match &requested.target {
        Target::Minor(target) => *target < minor(&requested.current),
        Target::Release { version, .. } => {
            precedes(version, &requested.current) && !is_rollback(known, requested)
        }
    };
    (is_below && !is_offered(known, requested)).then(|| {
        Fault::new(requested.path, format!("{requested}, a downgrade from {}", known.current))
    })
}

pub(super) fn skips_minor(
    known: &KnownReleases<'_, '_>,
    requested: &RequestedMove<'_>,
) -> Option<Fault> {
    // A patch of the current minor is how a stuck update is rescued.
    if !requested.is_to_later_minor() {
        return None;
    }
    // Going back to the last completed release is the way out of a forced downgrade.
    let completed = newest_completed(&known.history);
    if completed.is_some_and(|release| requested.target.may_be(release)) {
        return None;
    }
    let completed = completed
        .and_then(|release| Some((release, minor(&Version::parse(&release.version).ok()?))))
        .filter(|(_, completed)| *completed < minor(&requested.current));
    let (which, release, base) = match completed {
        Some((release, completed)) => ("last completed", release, completed),
        None => ("current", &known.current, minor(&requested.current)),
    };
    (is_over_one_step(base, requested.target.minor()) && !is_offered(known, requested)).then(|| {
        Fault::new(
            requested.path,
            format!("{requested}, over one minor ahead of the {which} {release}"),
        )
    })
}

/// OKD's candidate `4.21.0-okd-scos.ec.15` comes before its release `4.21.0-okd-scos.3`, though a
/// word sorts after a number.
fn precedes(one: &Version, other: &Version) -> bool {
    let is_okd_release = |version: &Version| {
        let build = version.pre.strip_prefix("okd-scos.")?;
        Some(build.starts_with(|first: char| first.is_ascii_digit()))
    };
    let is_one_patch = (minor(one), one.patch) == (minor(other), other.patch);
    match is_okd_release(one).zip(is_okd_release(other)).filter(|_| is_one_patch) {
        Some((false, true)) => true,
        Some((true, false)) => false,
        _ => one.cmp_precedence(other).is_lt(),
    }
}

fn is_rollback(known: &KnownReleases<'_, '_>, requested: &RequestedMove<'_>) -> bool {
    requested.target.minor() == minor(&requested.current)
        && known.previous().is_some_and(|previous| requested.target.may_be(previous))
}

fn is_offered(known: &KnownReleases<'_, '_>, requested: &RequestedMove<'_>) -> bool {
    known.offered(&|offer| requested.target.may_be(offer)).is_some()
}

fn is_over_one_step(from: Minor, to: Minor) -> bool {
    let is_step_to_five = matches!((from, to), ((4, 22..), (5, 0)));
    !is_step_to_five && to > (from.0, from.1.saturating_add(1))
}
