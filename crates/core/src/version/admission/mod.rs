//! The admission rules for a ClusterVersion.

mod read;
mod spec;
mod status;
mod update;

use crate::inspection::Inspection;

pub(crate) use status::inspect as inspect_status;

pub(crate) fn inspect_spec(write: &mut Inspection<'_>) {
    update::inspect(write);
    spec::overrides(write);
    spec::cluster_id(write);
}
