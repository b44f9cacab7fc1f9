//! Plans a change: what the pools would do once some manifests are applied and deleted.
//!
//! `input` turns the files into edits, and `states` applies those to the dump, or to the cluster
//! that Git implies. `rendering` and `impact` then compare the two states with a dump, `from_git`
//! does without one, and `summary` gives the answer.

mod assumed;
mod attribution;
mod changed;
mod disruption;
mod from_git;
mod impact;
mod input;
mod membership;
mod notes;
mod other_kinds;
mod outcome;
mod rendering;
mod report;
mod selection;
mod side;
mod sources;
mod states;
mod summary;
mod transition;
mod warnings;

use statusguard::pool::MaxUnavailable;

pub use input::{Change, Part};
pub(super) use notes::{GIVE_A_DUMP, Notes, title};
pub(super) use outcome::Drains;
pub use report::{ChangePlan, ConfigEdit, Disruption, Move, PoolChange};

use self::changed::ChangedConfigs;
use self::impact::{Comparison, Impact};
use self::input::{Batch, Destination};
use self::outcome::{NodeEdit, Outcome};
use self::rendering::{Renderer, Rendering};
use self::side::Side;
use self::states::{Given, States};
use super::pool::next_target;
use super::{Plan, require_pools, update};
use crate::{Dump, InputError};

impl Dump {
    /// Plans each pool as it would be after a change. [`Change`] has an example, and `limits` is
    /// as in [`Self::plan`].
    pub fn plan_change(&self, change: &Change, limits: &[(String, MaxUnavailable)]) -> Plan {
        let mut plan = Plan { update: update::under_way(self), ..Plan::default() };
        let release = change.release.or_else(|| self.release());
        let given = Given { change, dump: Some(self), release };
        let (batches, unjudged) = change.batches(Destination::OneCluster);
        if let Some(batch) = batches.first() {
            let outcome =
                plan.add_change(given, batch, limits, Notes { unjudged, ..Notes::default() });
            plan.errors.extend(outcome.err());
        }
        plan
    }
}

impl Plan {
    fn add_change(
        &mut self,
        given: Given<'_>,
        batch: &Batch<'_>,
        limits: &[(String, MaxUnavailable)],
        mut notes: Notes,
    ) -> Result<(), InputError> {
        let states = States::new(given, batch, &mut notes);
        let Some(before) = Side::read(&states.before, given, &mut self.errors) else {
            return Ok(());
        };
        require_pools(&before.inventory).map_or(Ok(()), Err)?;
        let Some(mut after) = Side::read(&states.after, given, &mut self.errors) else {
            return Ok(());
        };
        self.errors.extend(after.inventory.set_limits(limits));

        warnings::of_merging(batch, &after, &mut notes);
        sources::warn(&states.generation.products, &before, &after, &mut notes);
        let renderings = render(&before, &after, &mut notes);
        for (pool, rendering) in after.inventory.pools.iter_mut().zip(&renderings) {
            rendering.write_to(pool);
        }
        let (moves, mut impacts) = compare([&before, &after], &states, &renderings, &mut notes)?;
        let pools = after.inventory.pools.iter_mut().zip(&renderings);
        for ((pool, rendering), impact) in pools.zip(&mut impacts) {
            let edits =
                states.reboots.iter().filter(|reboot| reboot.reaches(pool)).map(NodeEdit::from);
            let more = Outcome { edits: edits.collect(), ..Outcome::default() };
            let is_moved_by_git = matches!(rendering, Rendering::OnlyInGit(_))
                && impact.change.retargeted == Some(true);
            if is_moved_by_git || !more.is_empty() {
                pool.spec.configuration.name = next_target(pool);
            }
            impact.add_for_all(more);
        }

        self.nodes = after.inventory.nodes.len();
        self.add_pools(&after.inventory, &after.inventory.fleet()?);
        let whole = ChangePlan {
            counted: true,
            moves,
            deleted_pools: after.lost_pools(&before),
            ..ChangePlan::default()
        };
        let everywhere = states.reboots.iter().filter(|reboot| reboot.pools.is_none());
        summary::conclude(
            self,
            whole,
            impacts,
            &Vec::from_iter(everywhere.map(|it| it.cause.clone())),
            notes,
        );
        Ok(())
    }
}

/// One for each pool of `after`, in its order.
fn render<'a>(before: &'a Side<'a>, after: &'a Side<'a>, notes: &mut Notes) -> Vec<Rendering> {
    let changed = ChangedConfigs::between(before, after);
    let renderer = Renderer::new(before, after, &changed);
    let renderings = Vec::from_iter(after.inventory.pools.iter().map(|pool| renderer.render(pool)));
    warnings::of_pools([before, after], &renderer, &renderings, notes);
    changed.note_unselected(notes);
    renderings
}

fn compare<'a>(
    [before, after]: [&'a Side<'a>; 2],
    states: &States,
    renderings: &[Rendering],
    notes: &mut Notes,
) -> Result<(Vec<Move>, Vec<Impact>), InputError> {
    let fleet = after.inventory.fleet()?;
    // A selector that the change repairs has left every node where it was.
    let old_fleet = before.inventory.fleet().unwrap_or_else(|_| fleet.clone());
    let comparison = Comparison {
        before,
        after,
        was_in: before.inventory.membership(&old_fleet),
        is_in: after.inventory.membership(&fleet),
        old_fleet: &old_fleet,
        fleet: &fleet,
        has_every_node: before.given.shows_all("", "Node"),
        registries_drain: states.generation.registries_drain,
    };
    let moves = comparison.moves();
    warnings::of_nodes(&comparison, &moves, notes);
    let pools = after.inventory.pools.iter().zip(renderings);
    let impacts =
        pools.map(|(pool, rendering)| comparison.impact(pool, rendering, notes)).collect();
    Ok((moves, impacts))
}
