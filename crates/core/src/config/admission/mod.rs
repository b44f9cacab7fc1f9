//! The admission rules for a MachineConfig.

mod appended;
mod by_release;
mod copied;
mod edit;
mod fatal;
mod invalid;
mod irreconcilable;
mod occupied;
mod rendered;
mod risk;
mod selection;
mod unselected;

pub use appended::new_appends;
use edit::Edit;
pub(crate) use irreconcilable::differences_for_a_node;

use super::ignition::Flaw;
use crate::Rule;
use crate::catalogue::finding::Fault;
use crate::judging::checks::Checks;
use crate::judging::inspection::Inspection;

/// For each rule. More would bury the first, and overflow the API server's room for warnings.
const MAX_FAULTS: usize = 3;

pub(crate) fn inspect(write: &Inspection<'_>, checks: &mut Checks<'_>) {
    let Some(edit) = Edit::of(write) else { return };
    checks.run(Rule::ConfigInvalid, || invalid::config_invalid(&edit));
    checks.run(Rule::ConfigKeyIgnored, || invalid::config_key_ignored(&edit));
    checks.run(Rule::ConfigModeMasked, || by_release::config_mode_masked(&edit));
    fatal::inspect(&edit, checks);
    checks.run(Rule::ConfigIrreconcilable, || irreconcilable::config_irreconcilable(&edit));
    checks.run(Rule::ConfigUnselected, || unselected::config_unselected(&edit));
    checks.run(Rule::ConfigRegenerated, || rendered::config_regenerated(&edit));
    checks.run(Rule::ConfigInUse, || rendered::config_in_use(&edit));
}

/// `harm` ends the sentence that tells each flaw.
fn faults(flaws: &[&Flaw<'_>], harm: &str) -> Vec<Fault> {
    let fault = |(index, flaw): (usize, &&Flaw<'_>)| {
        let more = if index + 1 == MAX_FAULTS && flaws.len() > MAX_FAULTS {
            "; there are more"
        } else {
            ""
        };
        Fault::new(flaw.path(), format!("{}{harm}{more}", flaw.describe()))
            .with_remedy(flaw.remedy.clone())
    };
    flaws.iter().enumerate().take(MAX_FAULTS).map(fault).collect()
}
