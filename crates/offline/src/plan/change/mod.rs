//! Plans a change: what the pools would do once some manifests are applied and deleted.

mod attribution;
mod disruption;
mod impact;
mod manifests;
mod rendering;
mod report;
mod side;
mod summary;
mod transition;
mod warnings;

use statusguard::pool::MaxUnavailable;

pub use manifests::Change;
pub use report::{ChangePlan, ConfigEdit, Disruption, Move, PoolChange};

use self::disruption::Policy;
use self::impact::Comparison;
use self::side::Side;
use super::{Plan, require_pools, update};
use crate::{Dump, InputError};

impl Dump {
    /// Plans each pool as it would be after a change. [`Change`] has an example, and `limits` is
    /// as in [`Self::plan`].
    pub fn plan_change(&self, change: &Change, limits: &[(String, MaxUnavailable)]) -> Plan {
        let mut plan = Plan { update: update::under_way(self), ..Plan::default() };
        if let Err(error) = plan.add_change(self, change, limits) {
            plan.errors.push(error);
        }
        plan
    }
}

impl Plan {
    fn add_change(
        &mut self,
        dump: &Dump,
        change: &Change,
        limits: &[(String, MaxUnavailable)],
    ) -> Result<(), InputError> {
        // With an object unread, every answer could be wrong.
        let Some(before) = Side::read(dump, &mut self.errors) else {
            return Ok(());
        };
        require_pools(&before.inventory).map_or(Ok(()), Err)?;
        let changed = change.applied_to(dump);
        let Some(mut after) = Side::read(&changed, &mut self.errors) else {
            return Ok(());
        };
        self.errors.extend(after.inventory.set_limits(limits));

        let renderings = rendering::render_all(&before, &after, change);
        let mut warnings = warnings::of_manifests(change, dump);
        warnings.extend(warnings::of_merging(change, &after));
        warnings.extend(warnings::of_pools(&before, &after, &renderings));
        for (pool, rendering) in after.inventory.pools.iter_mut().zip(&renderings) {
            rendering.write_to(pool);
        }

        let fleet = after.inventory.fleet()?;
        self.nodes = after.inventory.nodes.len();
        self.add_pools(&after.inventory, &fleet);
        // A selector that the change repairs has left every node where it was.
        let old_fleet = before.inventory.fleet().unwrap_or_else(|_| fleet.clone());
        let comparison = Comparison {
            before: &before,
            after: &after,
            was_in: before.inventory.membership(&old_fleet),
            is_in: after.inventory.membership(&fleet),
            fleet: &fleet,
            policy: Policy::of(before.machine_configuration()),
        };
        let moves = comparison.moves();
        let pools = after.inventory.pools.iter().zip(&renderings);
        let impacts: Vec<_> =
            pools.map(|(pool, rendering)| comparison.impact(pool, rendering, &moves)).collect();

        warnings.extend(warnings::of_nodes(&comparison, &moves));
        warnings.extend(impacts.iter().flat_map(|impact| impact.warnings.iter().cloned()));
        let deleted_pools = after.lost_pools(&before);
        let reboots = summary::reboots(&impacts);
        let mut whole = ChangePlan { reboots, warnings, moves, deleted_pools, summary: Vec::new() };
        whole.summary = summary::sentences(&whole, &self.pools, &impacts, change);
        self.change = Some(whole);
        for (planned, impact) in self.pools.iter_mut().zip(impacts) {
            // The written status is of the time before.
            planned.differences.clear();
            planned.change = Some(impact.change);
        }
        Ok(())
    }
}
