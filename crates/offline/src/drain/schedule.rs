//! The waves and the time of each pool and of all, and whether that fits a window.

use std::collections::{BTreeMap, HashMap};
use std::ops::Add;
use std::str::FromStr;

use k8s_openapi::jiff::SignedDuration;
use serde::Serialize;

use super::room::{Pending, Search};
use super::timing::{self, Minutes};
use super::{NamedPod, Occasion, Pods, Rollout};
use crate::cluster::pod::Controller;
use crate::error::quoted;
use crate::words::{counted, listed, name};
use crate::{Dump, InputError};

/// They share etcd's quorum, so they take turns, and their limit must stay as it is.
const CONTROL_PLANE: [&str; 2] = ["master", "arbiter"];
/// A wave's usual time has a shorter grace period in it.
const LONG_GRACE_SECONDS: i64 = 120;

/// How long a rollout or an update takes, if nothing stalls.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Schedule {
    /// The waves of all pools that are not paused. The pools run side by side.
    pub waves: usize,
    /// The time in all.
    pub minutes: Minutes,
    /// In an update of the cluster, the time before the first node starts.
    pub operators: Option<Minutes>,
    /// Each pool that has a wave.
    pub pools: Vec<PoolSchedule>,
    /// What the times rest on, as clauses.
    pub basis: Vec<String>,
    /// The answer for the window, if one was given.
    pub window: Option<WindowAnswer>,
}

/// One pool's share of a schedule.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct PoolSchedule {
    /// The pool's name.
    pub name: String,
    /// How many of its nodes are in the waves.
    pub nodes: usize,
    /// How many may be unavailable at once.
    pub limit: usize,
    /// How many waves they take.
    pub waves: usize,
    /// How long those take.
    pub minutes: Minutes,
    /// Whether they wait for a pause to be lifted. They are then left out of the total.
    pub paused: bool,
    /// What its worst wave leaves pending, if anything is known to.
    pub pending: Option<Pending>,
}

/// The length of a maintenance window. It is written as `4h` or `1h30m`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Window {
    minutes: usize,
}

/// Whether the work fits a window, and what would make it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct WindowAnswer {
    /// The window's length.
    pub minutes: usize,
    /// Whether the work fits.
    pub fit: Fit,
    /// The smallest limit of each pool with which it would surely fit, and for which the cluster has
    /// room. Empty if it fits already, or if no limits do.
    pub max_unavailable: BTreeMap<String, usize>,
    /// The same in sentences.
    pub message: String,
}

/// How a range of time compares with a window.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub enum Fit {
    /// Even its upper end fits.
    Yes,
    /// Only its lower end fits.
    Maybe,
    /// Neither end fits.
    No,
}

impl FromStr for Window {
    type Err = InputError;

    fn from_str(text: &str) -> Result<Self, InputError> {
        let minutes =
            text.parse::<SignedDuration>().ok().and_then(|it| it.as_mins().try_into().ok());
        minutes.filter(|minutes| *minutes > 0).map(|minutes| Self { minutes }).ok_or_else(|| {
            let problem = "is no length of time; give one such as 4h or 1h30m";
            InputError::new("the window", format_args!("{} {problem}", quoted(text)))
        })
    }
}

/// Each node's longest grace period, in minutes, with its pod.
struct Graces<'a>(HashMap<&'a str, (usize, NamedPod<'a>)>);

impl<'a> Graces<'a> {
    fn of(pods: &Pods<'a>) -> Self {
        let mut longest = HashMap::new();
        for (_, named) in pods.leaving() {
            let template = &named.pod.template;
            // The usual time has the platform's own pods in it, and a machine migrates or shuts down.
            if template.grace_seconds > LONG_GRACE_SECONDS
                && named.pod.needs_eviction()
                && !named.is_platforms()
                && !matches!(template.controller, Controller::Machine(_))
            {
                let minutes = usize::try_from(template.grace_seconds / 60).unwrap_or(usize::MAX);
                let known = longest.entry(&*named.pod.node).or_insert((minutes, named));
                if minutes > known.0 {
                    *known = (minutes, named);
                }
            }
        }
        Self(longest)
    }

    /// A pod may stop at once, so its grace period counts only at the upper end.
    fn time(&self, rollout: &Rollout<'_>, wave: Minutes) -> Minutes {
        let longest =
            |nodes: &Vec<&str>| nodes.iter().filter_map(|it| Some(self.0.get(it)?.0)).max();
        let high = rollout.waves.iter().filter_map(longest).fold(0, usize::saturating_add);
        wave.times(rollout.waves.len()) + Minutes { low: 0, high }
    }

    fn told(&self) -> Option<String> {
        let (minutes, pod) =
            self.0.values().max_by_key(|(minutes, it)| (minutes, it.namespace, it.name))?;
        let (nodes, pod) = (counted(self.0.len(), "node"), pod.full_name());
        Some(format!("long grace periods on {nodes}, of up to {minutes} minutes for {pod}"))
    }
}

/// A pool's rollout, with the time of one wave and of all.
struct Timed<'r> {
    rollout: &'r Rollout<'r>,
    wave: Minutes,
    all: Minutes,
}

impl Timed<'_> {
    fn is_control_plane(&self) -> bool {
        CONTROL_PLANE.contains(&self.rollout.pool)
    }
}

pub(super) fn of(
    dump: &Dump,
    occasion: Occasion,
    rollouts: &[Rollout<'_>],
    pods: &Pods<'_>,
    mut room: Option<Search<'_, '_>>,
    window: Option<Window>,
) -> Option<Schedule> {
    let (graces, published) = (Graces::of(pods), timing::published_wave(dump));
    let mut worst_waves =
        room.as_mut().map(|it| std::mem::take(&mut it.worst_waves)).into_iter().flatten();
    let (mut pools, mut running, mut measured) = (Vec::new(), Vec::new(), Vec::new());
    for rollout in rollouts {
        let pending = worst_waves.next().flatten();
        if rollout.waves.is_empty() {
            continue;
        }
        let past = timing::past_wave(dump, rollout).inspect(|_| measured.push(name(rollout.pool)));
        let wave = past.unwrap_or(published);
        let all = graces.time(rollout, wave);
        pools.push(PoolSchedule {
            name: rollout.pool.to_owned(),
            nodes: rollout.nodes().count(),
            limit: rollout.limit,
            waves: rollout.waves.len(),
            minutes: all,
            paused: rollout.is_paused,
            pending,
        });
        running.extend((!rollout.is_paused).then_some(Timed { rollout, wave, all }));
    }
    let (masters, others): (Vec<_>, Vec<_>) = running.iter().partition(|it| it.is_control_plane());
    let control_plane = masters.iter().fold(Minutes::default(), |sum, pool| sum + pool.all);
    let mut basis = Vec::new();
    let operators = match (occasion, timing::past_updates(dump)) {
        (Occasion::NewConfiguration, _) if pools.is_empty() => return None,
        (Occasion::NewConfiguration, _) => None,
        (Occasion::ClusterUpdate, Some((past, count))) => {
            basis.push(format!("{} in the cluster's history", counted(count, "finished update")));
            let usual = masters.iter().map(|pool| pool.wave.times(pool.rollout.waves.len()));
            Some(past.without(usual.fold(Minutes::default(), Minutes::add)))
        }
        (Occasion::ClusterUpdate, None) => {
            basis.push("Red Hat's published figure for the operators".to_owned());
            Some(timing::PUBLISHED_OPERATORS)
        }
    };
    if !measured.is_empty() {
        basis.push(format!("the last reboots in {}", listed(&measured)));
    }
    if measured.len() < pools.len() {
        basis.push(format!("Red Hat's published figures of {published} for a wave"));
    }
    basis.extend(graces.told());
    let start = operators.unwrap_or_default();
    let minutes =
        start + others.iter().fold(control_plane, |longest, pool| longest.longer(pool.all));
    let window = window.map(|window| {
        let has_every_pod = dump.coverage_of("Pod").is_complete();
        let mut advisor = Advisor { window, start, graces: &graces, room, has_every_pod };
        advisor.answer(minutes, start + control_plane, &others)
    });
    let waves = running.iter().map(|pool| pool.rollout.waves.len()).sum();
    Some(Schedule { waves, minutes, operators, pools, basis, window })
}

struct Advisor<'s, 'a, 'p> {
    window: Window,
    /// The time before the first wave.
    start: Minutes,
    graces: &'s Graces<'s>,
    room: Option<Search<'a, 'p>>,
    has_every_pod: bool,
}

impl Advisor<'_, '_, '_> {
    fn fits(&self, waves: Minutes) -> bool {
        (self.start + waves).high <= self.window.minutes
    }

    /// `fixed` is the part that no limit may shorten.
    fn answer(&mut self, all: Minutes, fixed: Minutes, pools: &[&Timed<'_>]) -> WindowAnswer {
        let minutes = self.window.minutes;
        let (fit, verb) = match all {
            Minutes { high, .. } if high <= minutes => (Fit::Yes, "fits"),
            Minutes { low, .. } if low <= minutes => (Fit::Maybe, "may not fit"),
            _ => (Fit::No, "does not fit"),
        };
        let mut message = format!("It {verb} the window of {minutes} minutes.");
        let mut max_unavailable = BTreeMap::new();
        if fit != Fit::Yes {
            let late = Vec::from_iter(pools.iter().filter(|pool| !self.fits(pool.all)));
            let limits =
                late.into_iter().map(|pool| Ok((pool.rollout.pool.to_owned(), self.limit(pool)?)));
            let limits = match fixed.high > minutes {
                true => Err(format!("the control plane alone takes {fixed}")),
                false => limits.collect(),
            };
            match limits {
                Ok(limits) => max_unavailable = limits,
                Err(why) => {
                    message += &format!(" No maxUnavailable is sure to make it fit: {why}.")
                }
            }
        }
        if !max_unavailable.is_empty() {
            let limits = max_unavailable
                .iter()
                .map(|(pool, limit)| format!("{limit} in pool {}", name(pool)));
            let room = match self.room {
                Some(_) if self.has_every_pod => "and the cluster has room for that",
                _ => {
                    "but without every pod and node it is not known whether the cluster has room for that"
                }
            };
            let limits = Vec::from_iter(limits).join(", ");
            message += &format!(" It would with a maxUnavailable of {limits}, {room}.");
        }
        WindowAnswer { minutes, fit, max_unavailable, message }
    }

    /// The smallest that fits, or else why none does.
    fn limit(&mut self, Timed { rollout, wave, .. }: &Timed<'_>) -> Result<usize, String> {
        let (nodes, own) = (rollout.nodes().count(), name(rollout.pool));
        let limits = (rollout.limit + 1..=nodes)
            .filter(|limit| self.fits(wave.times(nodes.div_ceil(*limit))));
        let wider = limits
            .map(|limit| rollout.with_limit(limit))
            .find(|wider| self.fits(self.graces.time(wider, *wave)));
        let wider =
            wider.ok_or_else(|| format!("even one wave of pool {own} may take too long"))?;
        if self.room.as_mut().is_some_and(|room| !room.has_room_for(&wider)) {
            let limit = wider.limit;
            return Err(format!(
                "pool {own} would need {limit}, which would leave more pods pending"
            ));
        }
        Ok(wider.limit)
    }
}

impl Schedule {
    /// The total, each pool, what it rests on and the window, a sentence or two each.
    pub fn sentences(&self) -> Vec<String> {
        let running = self.pools.iter().filter(|pool| !pool.paused).count();
        let mut sentences = Vec::new();
        if running > 0 || self.operators.is_some() {
            let pace = if running > 1 { ", with the pools side by side" } else { "" };
            sentences.push(format!(
                "In all: {}{pace}, {}.",
                counted(self.waves, "wave"),
                self.minutes
            ));
        }
        sentences.extend(self.operators.map(|time| format!("Operators, before any node: {time}.")));
        sentences.extend(self.pools.iter().map(PoolSchedule::sentence));
        sentences.push(format!("That rests on {}.", self.basis.join("; ")));
        sentences.extend(self.window.iter().map(|window| window.message.clone()));
        sentences
    }
}

impl PoolSchedule {
    fn sentence(&self) -> String {
        let Self { limit, minutes, .. } = self;
        let (waves, nodes) = (counted(self.waves, "wave"), counted(self.nodes, "node"));
        let when = if self.paused { ", once it is unpaused" } else { "" };
        let own = name(&self.name);
        let mut text =
            format!("Pool {own}{when}: {waves} for {nodes}, {limit} at a time, {minutes}.");
        if let Some(Pending { wave, pods, machines, millicores, mebibytes, no_room }) =
            &self.pending
        {
            let (cores, gibibytes) = (*millicores as f64 / 1000., *mebibytes as f64 / 1024.);
            text += &format!(
                " Its worst wave, number {wave}, would leave about {} pending, with requests for {cores:.1} cores and {gibibytes:.1} GiB.",
                counted(*pods, "pod")
            );
            if !no_room.is_empty() {
                text += &format!(" No other node has room for {}.", listed(no_room));
            }
            if *machines > 0 {
                text += &format!(
                    " The drain would wait for {}.",
                    counted(*machines, "virtual machine")
                );
            }
        }
        text
    }
}
