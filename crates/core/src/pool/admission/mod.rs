//! The admission rules for a MachineConfigPool.

mod configuration;
mod counts;
mod limit;
mod selectors;

use crate::inspection::Inspection;

pub(crate) fn inspect_spec(write: &mut Inspection<'_>) {
    configuration::inspect_target(write);
    limit::inspect(write);
    selectors::inspect(write);
}

pub(crate) fn inspect_status(write: &mut Inspection<'_>) {
    counts::inspect(write);
    configuration::inspect_reached(write);
}
