//! Adds to a plan what its drains would meet, and how long its waves take.

use statusguard_core::Settings;

use super::{Phase, Plan, PoolChange, PoolPlan, PoolState};
use crate::drain::{self, Consulted, Occasion, Rollout};
use crate::{Dump, DumpKind, Window};

impl Plan {
    /// Whether a node would be drained or rebooted, now or when a pause is lifted.
    pub fn drains_nodes(&self) -> bool {
        self.pools.iter().any(|pool| pool.coming_rollout().is_some())
    }

    /// Adds the schedule, and warns of what holds up the drains. With nothing to roll out and no
    /// change, they are those of an update of the cluster.
    pub fn add_drains(&mut self, dump: &Dump, settings: &Settings, window: Option<Window>) {
        let is_idle = self.change.is_none() && self.update.is_none() && !self.drains_nodes();
        let is_update = is_idle || self.change.as_ref().is_some_and(|it| it.updates_cluster);
        let rollouts = Vec::from_iter(self.pools.iter().filter_map(|pool| {
            if is_idle { pool.rollout(&pool.waves_if_retargeted) } else { pool.coming_rollout() }
        }));
        if rollouts.iter().all(|it| it.waves.is_empty()) {
            let nothing =
                "No node is known to be drained, so there is no time to fit in the window.";
            return self.notes.extend(window.map(|_| nothing.to_owned()));
        }
        let occasion = if is_update { Occasion::ClusterUpdate } else { Occasion::NewConfiguration };
        let forecast = drain::forecast(dump, occasion, &rollouts, window);
        // They say that the rollout will stop, and are no fault of the change.
        let obstacles = forecast.obstacles.into_iter();
        let findings =
            Vec::from_iter(obstacles.filter_map(|it| it.draft.only_warning().graded(settings)));
        let consulted = forecast.consulted.iter().copied().map(Consulted::kind);
        let kinds = ["PodDisruptionBudget", "Pod"].into_iter().chain(consulted);
        let lacking = kinds.filter(|kind| !dump.coverage_of(kind).is_complete());
        let lacking = Vec::from_iter(lacking.filter_map(DumpKind::named));
        if !lacking.is_empty() && !is_idle && !dump.is_single_node() {
            let command = DumpKind::command_for(&lacking);
            self.notes.push(format!(
                "The input does not show all that could hold up a drain. Add the output of {command}."
            ));
        }
        if !dump.coverage_of("Node").is_complete() {
            self.notes.push("The input lacks some nodes, so there may be more waves.".to_owned());
        }
        self.schedule = forecast.schedule;
        self.findings.extend(findings);
        self.errors.extend(forecast.errors);
    }
}

impl PoolPlan {
    fn rollout<'a>(&'a self, waves: &'a [Vec<String>]) -> Option<Rollout<'a>> {
        let waves = waves.iter().map(|wave| wave.iter().map(String::as_str).collect()).collect();
        Some(Rollout { pool: &self.name, limit: self.limit?, waves, is_paused: self.paused })
    }

    /// The nodes that the change drains, or else those that have yet to be drained as things stand.
    fn coming_rollout(&self) -> Option<Rollout<'_>> {
        let waves = if self.paused { &self.waves_once_unpaused } else { &self.waves };
        let may_drain = |it: &PoolChange| it.rebooting > 0 || it.drains != Some(false);
        let rollout = match (&self.change, self.state) {
            (Some(change), _) => {
                self.rollout(waves).filter(|_| change.affected > 0 && may_drain(change))
            }
            (None, PoolState::AwaitingUpdate) => self.rollout(&self.waves_if_retargeted),
            (None, _) if self.paused => {
                self.rollout(waves).filter(|_| self.held_back.iter().all(may_drain))
            }
            (None, _) => self.with_wave_under_way(),
        };
        rollout.filter(|it| !it.waves.is_empty())
    }

    fn with_wave_under_way(&self) -> Option<Rollout<'_>> {
        let mut rollout = self.rollout(&self.waves)?;
        let at_work =
            self.blockers.iter().filter(|it| it.phase != Phase::Unhealthy && it.is_moving);
        let mut started = Vec::from_iter(at_work.map(|it| it.node.as_str()));
        started.retain(|node| rollout.nodes().all(|queued| queued != *node));
        match rollout.waves.first_mut() {
            Some(next) if !self.next.is_empty() => next.extend(started),
            _ if started.is_empty() => {}
            _ => rollout.waves.insert(0, started),
        }
        Some(rollout)
    }
}
