//! `config-missing`: a pool or a node is pointed at a MachineConfig that does not exist.

use super::configuration::{Renaming, TARGET};
use crate::catalogue::finding::Fault;
use crate::json::Path;
use crate::judging::inspection::Inspection;
use crate::lookup::nodes::{CURRENT_CONFIG, DESIRED_CONFIG};
use crate::lookup::{Freshness, Got, query};
use crate::wording::path::Dotted;
use crate::wording::text::Quoted;

pub(super) fn pool_target(write: &Inspection<'_>) -> Option<Fault> {
    let name = Renaming::of_target(write)?.to;
    missing(write, Path::from(TARGET), &name)
}

pub(super) fn node_configs(write: &Inspection<'_>) -> Option<Fault> {
    let (stored, sent) =
        (write.stored.metadata.get("annotations"), write.sent.metadata.get("annotations"));
    if stored.is_identical(sent) {
        return None;
    }
    [CURRENT_CONFIG, DESIRED_CONFIG].into_iter().find_map(|key| {
        let ([stored], [sent]) = (stored.pick([key]), sent.pick([key]));
        let name = write.read.text(write.change(stored, sent)?.after)?;
        missing(write, Path::from("metadata.annotations").key(key), &name)
    })
}

pub(super) fn is_missing(write: &Inspection<'_>, name: &str) -> bool {
    // It may have been created a moment ago.
    let is_not_found = |freshness| {
        matches!(write.cluster.get(&query::CONFIG_METADATA, name, freshness), Got::NotFound)
    };
    is_not_found(Freshness::Cached) && is_not_found(Freshness::Fresh)
}

fn missing(write: &Inspection<'_>, path: Path<'static>, name: &str) -> Option<Fault> {
    if name.is_empty() || !is_missing(write, name) {
        return None;
    }
    let problem =
        format!("{} names {}, and there is no such MachineConfig", Dotted(&path), Quoted(name));
    Some(Fault::new(path, problem))
}
