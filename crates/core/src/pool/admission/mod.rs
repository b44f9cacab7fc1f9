//! The admission rules for a MachineConfigPool, and for a node as a member of one.

mod configuration;
mod counts;
mod deletion;
mod limit;
mod membership;
mod missing;
mod moves;
mod selectors;

use std::cell::LazyCell;

use moves::Moves;

use super::MASTER;
use crate::Rule;
use crate::checks::Checks;
use crate::finding::Fault;
use crate::inspection::Inspection;
use crate::route::Action;

pub(crate) fn inspect(write: &Inspection<'_>, checks: &mut Checks<'_>) {
    if write.keeps_spec() {
        checks.run(Rule::PoolConfigurationUnset, || configuration::unset(write));
        checks.run(Rule::PoolConfigurationEmpty, || configuration::empty(write));
        checks.run(Rule::PoolConfigurationEdited, || configuration::edited(write));
        if let Some(limit) = limit::SentLimit::read(write) {
            checks.run(Rule::PoolMaxUnavailableInvalid, || limit::invalid(&limit));
            checks.run(Rule::PoolMaxUnavailableZero, || limit::zero(&limit));
            checks.run(Rule::PoolQuorum, || limit::quorum(write, &limit));
        }
        checks.run(Rule::PoolSelectorEmpty, || selectors::empty(write));
        checks.run(Rule::PoolSelectorInvalid, || selectors::invalid(write, "nodeSelector"));
        checks
            .run(Rule::PoolSelectorInvalid, || selectors::invalid(write, "machineConfigSelector"));
        checks.run(Rule::PoolBaseMissing, || selectors::base_missing(write));
        checks.run(Rule::PoolMasterPaused, || master_paused(write));
        checks.run(Rule::ConfigMissing, || missing::pool_target(write));
        inspect_moves(write, checks, Moves::by_selector);
    }
    if write.keeps_status() {
        checks.run(Rule::PoolStatusCounts, || counts::impossible(write));
        checks.run(Rule::PoolStatusCounts, || counts::updated_too_early(write));
        checks.run(Rule::PoolStatusConfiguration, || configuration::reached_too_early(write));
    }
    if write.action == Action::Delete {
        checks.run(Rule::PoolInUse, || deletion::in_use(write));
    }
}

pub(crate) fn inspect_node(write: &Inspection<'_>, checks: &mut Checks<'_>) {
    if write.action == Action::Update {
        checks.run(Rule::ConfigMissing, || missing::node_configs(write));
        inspect_moves(write, checks, Moves::by_labels);
    }
}

fn inspect_moves<'w, 'a>(
    write: &'w Inspection<'a>,
    checks: &mut Checks<'_>,
    find: fn(&'w Inspection<'a>) -> Option<Moves<'w>>,
) {
    let moves = LazyCell::new(|| find(write));
    checks.run(Rule::PoolOverlap, || membership::overlap(write, moves.as_ref()?));
    checks.run(Rule::PoolSelectsMaster, || membership::selects_master(moves.as_ref()?));
    checks.run(Rule::NodeUnmanaged, || membership::unmanaged(moves.as_ref()?));
}

fn master_paused(write: &Inspection<'_>) -> Option<Fault> {
    if write.action == Action::Audit || write.name() != MASTER {
        return None;
    }
    let problem = "spec.paused is true for master, so no update of the cluster can finish";
    let is_paused = write.read.flag(write.spec_change("paused")?.after)?;
    is_paused.then(|| Fault::new("spec.paused", problem))
}
