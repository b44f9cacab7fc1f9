//! The admission rules for a MachineConfig.

use crate::checks::Checks;
use crate::inspection::Inspection;

pub(crate) fn inspect(_write: &Inspection<'_>, _checks: &mut Checks<'_>) {}
