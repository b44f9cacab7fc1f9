//! Gives each fault its level. Wrongly denying a cluster's own controller is the worst outcome,
//! so most doubts end in a warning.

use crate::finding::Fault;
use crate::inspection::Inspection;
use crate::route::{self, Role};
use crate::settings::Mode;
use crate::{Finding, Level, Rule, Settings, Softening};

/// `write` is `None` when the request could not be read that far.
pub(crate) fn grade(
    fault: Fault,
    write: Option<&Inspection<'_>>,
    settings: &Settings,
) -> Option<Finding> {
    match settings.level(fault.rule) {
        Level::Off => None,
        Level::Warn => Some(fault.into_finding(Level::Warn, None)),
        Level::Deny => {
            // The mode comes last, so that `warn-mode` marks exactly what enforcing would deny.
            let softened = write
                .and_then(|write| excuse(fault.rule, write, settings))
                .or((settings.mode == Mode::Warn).then_some(Softening::WarnMode));
            let level = if softened.is_some() { Level::Warn } else { Level::Deny };
            Some(fault.into_finding(level, softened))
        }
    }
}

fn excuse(rule: Rule, write: &Inspection<'_>, settings: &Settings) -> Option<Softening> {
    if write.writer.groups().any(|group| group == settings.break_glass_group()) {
        Some(Softening::BreakGlass)
    } else if !write.live().metadata.get("deletionTimestamp").is_zero() {
        Some(Softening::BeingDeleted)
    } else if settings.enforce_on_controllers {
        None
    } else if write.role == Role::Controller {
        Some(Softening::Controller)
    } else {
        // A person can correct a command at once. Automation would lose its real change.
        let is_automation = matches!(rule, Rule::StatusViaMain | Rule::SpecViaStatus)
            && write.writer.service_account().is_some()
            && route::changes_kept_half(write);
        is_automation.then_some(Softening::Automation)
    }
}
