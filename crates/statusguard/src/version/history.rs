//! Adds to `status.history`, and prunes it.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;

use super::{HistoryEntry, Release, Verification};
use statusguard_core::release::COMPLETED;

const ALWAYS_KEPT: usize = 5;

/// Makes `release` the newest entry: by merging into it, or by closing it and going in front.
pub(super) fn record(
    history: &mut Vec<HistoryEntry>,
    release: &Release,
    verification: Verification,
    now: &Time,
) {
    if let Some(newest) = history.first_mut() {
        if merge(&mut newest.release, release) {
            newest.verified |= verification == Verification::Verified;
            return;
        }
        newest.completion_time.get_or_insert_with(|| now.clone());
    }
    let entry = HistoryEntry {
        state: "Partial".to_owned(),
        started_time: Some(now.clone()),
        completion_time: None,
        verified: verification == Verification::Verified,
        release: Release::new(release.version(), release.image()),
    };
    history.insert(0, entry);
}

pub(super) fn complete_newest(history: &mut [HistoryEntry], now: &Time) {
    if let Some(newest) = history.first_mut() {
        newest.state = COMPLETED.to_owned();
        newest.completion_time.get_or_insert_with(|| now.clone());
    }
}

/// Fills in what `known` lacks, if the two are one release and contradict each other in nothing.
pub(super) fn merge(known: &mut Release, release: &Release) -> bool {
    let (version, other) = (known.version(), release.version());
    let merges =
        known.is_same(release) && (version == other || version.is_empty() || other.is_empty());
    if merges && known.version().is_empty() {
        known.version = Some(release.version().to_owned());
    }
    if merges && known.image().is_empty() {
        known.image = Some(release.image().to_owned());
    }
    merges
}

/// Drops the oldest entries beyond `limit`, apart from those that are always kept.
pub(super) fn prune(history: &mut Vec<HistoryEntry>, limit: usize, running: &Release) {
    let kept = [
        history.iter().position(HistoryEntry::is_completed),
        history.iter().position(|entry| entry.release.is_same(running)),
        history.len().checked_sub(1),
    ];
    for index in (ALWAYS_KEPT..history.len()).rev() {
        if history.len() > limit && !kept.contains(&Some(index)) {
            history.remove(index);
        }
    }
}
