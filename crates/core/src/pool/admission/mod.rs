//! The admission rules for a MachineConfigPool, and for a node as a member of one.

mod configuration;
mod counts;
mod deletion;
mod first_boot;
mod limit;
mod membership;
mod missing;
mod moves;
mod selectors;

use std::cell::LazyCell;

use moves::Moves;

use super::MASTER;
use crate::Rule;
use crate::catalogue::finding::Fault;
use crate::judging::checks::Checks;
use crate::judging::inspection::{Change, Inspection};
use crate::request::Action;
use crate::selector::Selector;

pub(crate) fn inspect(write: &Inspection<'_>, checks: &mut Checks<'_>) {
    if write.keeps_spec() {
        checks.run(Rule::PoolConfigurationUnset, || configuration::unset(write));
        checks.run(Rule::PoolConfigurationEmpty, || configuration::empty(write));
        checks.run(Rule::PoolConfigurationEdited, || configuration::edited(write));
        if let Some(limit) = limit::SentLimit::read(write) {
            checks.run(Rule::PoolMaxUnavailableInvalid, || limit::invalid(write, &limit));
            checks.run(Rule::PoolMaxUnavailableZero, || limit::zero(&limit));
            checks.run(Rule::PoolQuorum, || limit::quorum(write, &limit));
        }
        inspect_selectors(write, checks);
        checks.run(Rule::PoolMasterPaused, || master_paused(write));
        checks.run(Rule::ConfigMissing, || missing::pool_target(write));
        inspect_moves(write, checks, Moves::by_selector);
    }
    if write.keeps_status() {
        let sent = counts::SentCounts::read(write);
        checks.run(Rule::PoolStatusCounts, || counts::impossible(&sent));
        checks.run(Rule::PoolStatusCounts, || counts::updated_too_early(write, &sent));
        checks
            .run(Rule::PoolStatusConfiguration, || configuration::reached_too_early(write, &sent));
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

fn inspect_selectors(write: &Inspection<'_>, checks: &mut Checks<'_>) {
    const NODES: &str = "nodeSelector";
    const CONFIGS: &str = "machineConfigSelector";
    if let Some(Change { after, .. }) = write.spec_change(NODES) {
        checks.run(Rule::PoolSelectorEmpty, || selectors::empty(after));
        checks.run(Rule::PoolSelectorInvalid, || selectors::invalid(write, NODES, after));
    }
    if let Some(Change { after, .. }) = write.spec_change(CONFIGS) {
        match Selector::read(after) {
            Some(valid) => {
                checks.run(Rule::PoolBaseMissing, || selectors::base_missing(write, &valid))
            }
            None => {
                checks.run(Rule::PoolSelectorInvalid, || selectors::invalid(write, CONFIGS, after))
            }
        }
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
    checks.run(Rule::ConfigIrreconcilable, || first_boot::cannot_apply(write, moves.as_ref()?));
}

fn master_paused(write: &Inspection<'_>) -> Option<Fault> {
    if write.action == Action::Audit || write.name() != MASTER {
        return None;
    }
    let problem = "spec.paused is true for master, so no update of the cluster can finish";
    let is_paused = write.read.flag(write.spec_change("paused")?.after)?;
    is_paused.then(|| Fault::new("spec.paused", problem))
}
