//! How long a wave and the operators take: by the cluster's history, or else by published figures.

use std::ops::Add;

use k8s_openapi::jiff::Timestamp;
use serde::Serialize;

use super::Rollout;
use crate::Dump;
use crate::cluster::{Condition, Live};
use crate::read::Tree;

/// Red Hat's "Understanding OpenShift update duration" gives these. Its example has nodes that
/// take 5 minutes, and it says that the reboot of a physical host may take over 15.
pub(super) const PUBLISHED_OPERATORS: Minutes = Minutes { low: 60, high: 120 };
const PUBLISHED_WAVE: Minutes = Minutes { low: 5, high: 15 };
const PUBLISHED_BARE_METAL_WAVE: Minutes = Minutes { low: 15, high: 20 };

/// How many of the latest updates count.
const UPDATES: usize = 10;
/// An update outside this range was no ordinary one: it changed nothing, or it stalled.
const ORDINARY_UPDATE: std::ops::RangeInclusive<i64> = 10..=480;
const ORDINARY_WAVE: std::ops::RangeInclusive<i64> = 2..=60;
/// A node that became ready this soon after it was made has not rebooted since.
const FIRST_BOOT_MINUTES: i64 = 20;

/// A range of time, in minutes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Minutes {
    /// If all goes quickly.
    pub low: usize,
    /// If all goes slowly, and nothing stalls.
    pub high: usize,
}

impl Minutes {
    /// From a little under the shortest of the samples to a little over the longest.
    fn around(samples: &[i64]) -> Option<Self> {
        let [low, high] = [samples.iter().min()?, samples.iter().max()?].map(|it| *it as usize);
        Some(Self { low: (low * 9 / 10).max(1), high: (high * 5).div_ceil(4) })
    }

    pub(super) fn times(self, count: usize) -> Self {
        Self { low: self.low.saturating_mul(count), high: self.high.saturating_mul(count) }
    }

    pub(super) fn longer(self, other: Self) -> Self {
        Self { low: self.low.max(other.low), high: self.high.max(other.high) }
    }

    pub(super) fn without(self, part: Self) -> Self {
        let high = self.high.saturating_sub(part.high);
        Self { low: self.low.saturating_sub(part.low).min(high), high }
    }
}

impl Add for Minutes {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { low: self.low.saturating_add(other.low), high: self.high.saturating_add(other.high) }
    }
}

impl std::fmt::Display for Minutes {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { low, high } = *self;
        if low == high {
            return write!(f, "about {low} minutes");
        }
        write!(f, "{low} to {high} minutes")?;
        if low >= 120 {
            write!(f, " ({} to {} hours)", low / 60, high.div_ceil(60))?;
        }
        Ok(())
    }
}

fn minutes_between(start: Timestamp, end: Timestamp) -> i64 {
    (end.as_second() - start.as_second() + 30) / 60
}

fn time(tree: &Tree, keys: &[&str]) -> Option<Timestamp> {
    tree.text(keys)?.parse().ok()
}

/// What the latest updates took, operators and control plane together, and how many they are.
pub(super) fn past_updates(dump: &Dump) -> Option<(Minutes, usize)> {
    let history =
        dump.of_kind("ClusterVersion").next()?.manifest.tree.items_at(&["status", "history"]);
    // The oldest entry is the installation. One that follows an unfinished update had a head start.
    let took = history.windows(2).filter_map(|pair| {
        let [update, before] = pair else { return None };
        let is_whole = pair.iter().all(|entry| entry.text(&["state"]) == Some("Completed"))
            && update.text(&["version"]) != before.text(&["version"]);
        let took =
            minutes_between(time(update, &["startedTime"])?, time(update, &["completionTime"])?);
        (is_whole && ORDINARY_UPDATE.contains(&took)).then_some(took)
    });
    let mut took = Vec::from_iter(took.take(UPDATES));
    took.sort_unstable();
    let median = *took.get(took.len().saturating_sub(1) / 2)?;
    took.retain(|it| it * 2 >= median && *it <= median * 2);
    Some((Minutes::around(&took)?, took.len()))
}

/// What a wave took in the pool's last rollout. Each node became ready one wave after the node
/// whose place it took.
pub(super) fn past_wave(dump: &Dump, rollout: &Rollout<'_>) -> Option<Minutes> {
    let rebooted = |node: &Live| {
        let ready = Condition::with_status(node, "Ready", "True")?.since()?.parse().ok()?;
        let made = time(&node.manifest.tree, &["metadata", "creationTimestamp"])?;
        (minutes_between(made, ready) > FIRST_BOOT_MINUTES).then_some(ready)
    };
    let mut times =
        Vec::from_iter(rollout.nodes().filter_map(|node| rebooted(dump.named("Node", node)?)));
    times.sort_unstable();
    let gaps = times.iter().zip(times.get(rollout.limit..)?).map(|(a, b)| minutes_between(*a, *b));
    let mut gaps = Vec::from_iter(gaps.filter(|gap| ORDINARY_WAVE.contains(gap)));
    // Fewer are nodes that came back for reasons of their own.
    let expected = rollout.nodes().count().saturating_sub(rollout.limit);
    if gaps.len() < 2 || gaps.len() * 4 < expected * 3 {
        return None;
    }
    gaps.sort_unstable();
    let quarter = gaps.len() / 4;
    Minutes::around(&gaps[quarter..gaps.len() - quarter])
}

pub(super) fn published_wave(dump: &Dump) -> Minutes {
    let is_bare_metal = dump.of_kind("Infrastructure").any(|live| {
        let tree = &live.manifest.tree;
        tree.text(&["status", "platformStatus", "type"]).or(tree.text(&["status", "platform"]))
            == Some("BareMetal")
    });
    if is_bare_metal { PUBLISHED_BARE_METAL_WAVE } else { PUBLISHED_WAVE }
}
