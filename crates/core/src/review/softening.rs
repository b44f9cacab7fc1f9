//! Gives each fault its level. Wrongly denying a cluster's own controller is the worst outcome,
//! so most doubts end in a warning.

use crate::catalogue::finding::{Fault, Weight};
use crate::judging::inspection::Inspection;
use crate::settings::Mode;
use crate::{Finding, Level, PathStep, Reads, Rule, Settings, Softening, change, route};

/// It creates its pool over the nodes that it was told to use, and cannot act on a denial.
const SANDBOXED_CONTAINERS: &str = "openshift-sandboxed-containers-operator";

/// The level, and why it is lower than the rule's. `None` if the rule is off.
pub(crate) fn grade(
    rule: Rule,
    settings: &Settings,
    excuse: impl FnOnce() -> Option<Softening>,
) -> Option<(Level, Option<Softening>)> {
    match settings.level(rule) {
        Level::Off => None,
        Level::Warn => Some((Level::Warn, None)),
        Level::Deny => {
            // The mode comes last, so that `warn-mode` marks exactly what enforcing would deny.
            let softened =
                excuse().or((settings.mode == Mode::Warn).then_some(Softening::WarnMode));
            Some((if softened.is_some() { Level::Warn } else { Level::Deny }, softened))
        }
    }
}

pub(crate) fn excuse(rule: Rule, fault: &Fault, write: &Inspection<'_>) -> Option<Softening> {
    let spares_machines = !write.settings.enforce_on_controllers;
    if write.writer.breaks_glass(write.settings) {
        Some(Softening::BreakGlass)
    } else if !write.stored.metadata.get("deletionTimestamp").is_zero() {
        Some(Softening::BeingDeleted)
    } else if change::RULES.contains(&rule) {
        excuse_from_freeze(rule, fault, write)
    } else if spares_machines && is_controller(rule, write) {
        Some(Softening::Controller)
    } else if rule == Rule::StatusWriter && write.is_by_possible_controller() {
        // Even `enforceOnControllers` lets a controller report its status.
        Some(Softening::Controller)
    } else if spares_machines && is_automation(rule, fault, write) {
        Some(Softening::Automation)
    } else {
        is_edited_export(rule, fault, write).then_some(Softening::Exported)
    }
}

/// Not even `enforceOnControllers` holds a controller, which cannot approve its write.
fn excuse_from_freeze(rule: Rule, fault: &Fault, write: &Inspection<'_>) -> Option<Softening> {
    let namespace = write.writer.service_account().map(|(namespace, _)| namespace);
    if is_controller(rule, write) || namespace == Some(SANDBOXED_CONTAINERS) {
        Some(Softening::Controller)
    } else if change::approval(write).is_some() {
        Some(Softening::Approved)
    } else {
        is_automation(rule, fault, write).then_some(Softening::Automation)
    }
}

/// We do not know the controllers of a kind from `otherKinds`, so any machine may be one.
fn is_controller(rule: Rule, write: &Inspection<'_>) -> bool {
    let is_route_rule =
        matches!(rule, Rule::StatusViaMain | Rule::StatusOnCreate | Rule::SpecViaStatus);
    let is_of_listed_kind = write.kind.guarded.is_none() || is_route_rule && write.kind.is_listed();
    write.role.is_controller()
        || write.is_by_possible_controller()
        || (is_of_listed_kind && write.writer.is_machine())
}

/// A person can correct a command at once. Automation would lose its real change, or fail a sync.
fn is_automation(rule: Rule, fault: &Fault, write: &Inspection<'_>) -> bool {
    let Some((namespace, _)) = write.writer.service_account() else { return false };
    let is_dry_run = write.request.dry_run.as_bool() == Some(true);
    let rests_on_others =
        rule.reads() == Reads::OtherObjects || fault.weight == Weight::RestsOnOtherObjects;
    // Flux tries each object of a commit alone, and applies none if one is refused.
    (is_dry_run && rests_on_others)
        || match rule {
            Rule::StatusViaMain => {
                is_dry_run
                    || route::changes_kept_half(write)
                    || route::came_from_manifest(write, &fault.path)
            }
            Rule::SpecViaStatus => route::changes_kept_half(write),
            // A sync that switches a source's policy in two sets could never begin.
            Rule::RegistryMirrorConflict => fault.weight == Weight::FirstOfSeveralWrites,
            // Operators label nodes in bulk, and stop at the first error.
            Rule::PoolOverlap if write.kind.guarded == Some(crate::Kind::Node) => true,
            Rule::PoolOverlap => namespace == SANDBOXED_CONTAINERS,
            _ => false,
        }
}

/// The edit may be an urgent stop, and the old status only came along.
fn is_edited_export(rule: Rule, fault: &Fault, write: &Inspection<'_>) -> bool {
    rule == Rule::StatusViaMain
        && route::came_from_manifest(write, &fault.path)
        && route::changes_kept_half(write)
}

impl Settings {
    /// A finding of a rule that runs outside admission, at the level that these settings give it.
    /// `None` if the rule is off. With no `remedy` the catalogue's is used.
    pub fn finding(
        &self,
        rule: Rule,
        path: Vec<PathStep>,
        problem: String,
        remedy: Option<String>,
    ) -> Option<Finding> {
        let (level, softened) = grade(rule, self, || None)?;
        let fault = remedy.into_iter().fold(Fault::new(path, problem), Fault::with_remedy);
        Some(fault.into_whole_finding(rule, level, softened))
    }
}
