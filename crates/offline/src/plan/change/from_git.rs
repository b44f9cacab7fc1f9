//! Compares a pool's configs as two commits have them, where the cluster's others are not seen.

use std::collections::BTreeMap;

use statusguard::pool::MachineConfigPool;
use statusguard_core::config::{ConfigError, MachineConfig, Merged};

use super::attribution::Attribution;
use super::changed::ChangedConfigs;
use super::impact::{Impact, Nodes};
use super::input::{Change, Destination};
use super::notes::Notes;
use super::outcome::{Daemon, NodeEdit, Outcome, Unknown};
use super::side::{Side, differences};
use super::states::{Given, States};
use super::{ChangePlan, PoolChange, sources, summary};
use crate::plan::{Plan, PoolPlan};

impl Change {
    /// Plans it with no cluster, from its base alone. The plan has only the pools that it touches,
    /// and no counts or waves.
    pub fn plan_from_git(&self) -> Plan {
        let given = Given { change: self, dump: None, release: self.release };
        let (batches, unjudged) = self.batches(Destination::Unknown);
        let (mut plan, mut notes) = (Plan::default(), Notes { unjudged, ..Notes::default() });
        let (mut pools, mut reboots) = (BTreeMap::<_, Pool>::new(), Vec::new());
        for batch in batches.iter().filter(|batch| !batch.edits.is_empty()) {
            let states = States::new(given, batch, &mut notes);
            let sides = [&states.before, &states.after]
                .map(|state| Side::read(state, given, &mut plan.errors));
            let [Some(before), Some(after)] = sides else { continue };
            let changed = ChangedConfigs::between(&before, &after);
            changed.note_unselected(&mut notes);
            sources::warn(&states.generation.products, &before, &after, &mut notes);
            for pool in &after.inventory.pools {
                let mut found = Outcome::default();
                if changed.touch(pool) {
                    found = outcome(
                        pool,
                        &before,
                        &after,
                        &Daemon::of(pool, [&before, &after], states.generation.registries_drain),
                    );
                }
                found.edits.extend(
                    states.reboots.iter().filter(|it| it.reaches(pool)).map(NodeEdit::from),
                );
                if !found.is_empty() {
                    let known = pools.entry(pool.name().to_owned()).or_default();
                    known.outcome.add(found);
                    known.is_paused = pool.is_paused();
                }
            }
            for reboot in &states.reboots {
                for name in reboot.pools.iter().flatten() {
                    pools.entry(name.clone()).or_default().outcome.edits.insert(reboot.into());
                }
            }
            reboots.extend(
                states.reboots.iter().filter(|it| it.pools.is_none()).map(|it| it.cause.clone()),
            );
        }
        if plan.errors.is_empty() {
            plan.pools = pools
                .iter()
                .map(|(name, pool)| PoolPlan { paused: pool.is_paused, ..PoolPlan::unseen(name) })
                .collect();
            let impacts = pools.into_values().map(|pool| impact(pool.outcome)).collect();
            summary::conclude(&mut plan, ChangePlan::default(), impacts, &reboots, notes);
        }
        plan
    }
}

#[derive(Default)]
struct Pool {
    outcome: Outcome,
    is_paused: bool,
}

fn impact(outcome: Outcome) -> Impact {
    let retargeted = (!outcome.edits.is_empty()).then_some(true);
    let because = Vec::from_iter(outcome.breaks.clone());
    let change = PoolChange {
        retargeted,
        render_fails: outcome.breaks.is_some(),
        because,
        ..PoolChange::default()
    };
    Impact { change, outcome, nodes: Nodes::Uncounted }
}

/// What the edits of its configs do to a pool that is there on both sides.
pub(super) fn outcome(
    pool: &MachineConfigPool,
    before: &Side<'_>,
    after: &Side<'_>,
    daemon: &Daemon<'_>,
) -> Outcome {
    let Some(old) = before.inventory.pool(pool.name()) else { return Outcome::default() };
    let release = before.release_of(old);
    // Every cluster has configs of its own beside those in Git.
    let platform = MachineConfig::new("");
    let (old_configs, new_configs) = (before.selected(pool), after.selected(pool));
    let merged = |configs: &[&MachineConfig], is_trusted: &dyn Fn(&MachineConfig) -> bool| {
        Merged::trusting(release, configs.iter().copied().chain([&platform]), is_trusted)
    };
    let next = match merged(&new_configs, &|config| before.has_same(config)) {
        Ok(next) => next,
        Err(error @ ConfigError::Invalid { .. }) => {
            let unknown = Unknown::because(
                "the pool stops rendering, and its nodes may reboot once that is mended",
            );
            return Outcome { breaks: Some(error.to_string()), ..Outcome::unknown(unknown) };
        }
        Err(error) => return Outcome::unknown(Unknown::because(error)),
    };
    let current = match merged(&old_configs, &|_| true) {
        Ok(current) => current,
        Err(error) => return Outcome::unknown(Unknown::because(error)),
    };
    if let Err(ConfigError::Irreconcilable { path, .. }) =
        next.check_reconcilable(&current, after.overrides())
    {
        let reason = format!(
            "running nodes cannot take an edit of {path}, and Git does not show what they were installed with"
        );
        return Outcome::unknown(Unknown::because(reason));
    }
    let sources = Attribution::new(&current, &next, &old_configs, &new_configs);
    let items = differences(&next, &current, release);
    let was_broken = merged(&old_configs, &|config| after.has_same(config)).is_err();
    let held_back = Unknown::because(
        "it mends a config that kept the pool from rendering, and Git does not show what that held back",
    );
    Outcome {
        edits: items.iter().map(|item| daemon.edit(item, sources.describe(item))).collect(),
        unknown: was_broken.then_some(held_back),
        breaks: None,
    }
}
