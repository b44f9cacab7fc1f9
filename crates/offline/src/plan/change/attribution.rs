//! Names the MachineConfig behind an edit.

use std::collections::BTreeMap;

use statusguard_core::config::{Item, MachineConfig, Merged};

use super::disruption::UNIT_ORDER;

pub(super) struct Attribution {
    gained: BTreeMap<Item, String>,
    lost: BTreeMap<Item, String>,
}

impl Attribution {
    /// For a node that goes from `start` to `end`, as its pool's configs go from `old` to `new`.
    pub fn new(
        start: &Merged,
        end: &Merged,
        old: &[&MachineConfig],
        new: &[&MachineConfig],
    ) -> Self {
        Self { gained: additions(new, start), lost: additions(old, end) }
    }

    /// As in `file /etc/chrony.conf, from 60-chrony`.
    pub fn describe(&self, item: &Item) -> String {
        if *item == UNIT_ORDER {
            return "the order of units".to_owned();
        }
        match (self.gained.get(item), self.lost.get(item)) {
            (Some(source), _) => format!("{item}, from {source}"),
            (None, Some(source)) => format!("{item}, no longer from {source}"),
            (None, None) => item.to_string(),
        }
    }
}

/// Each item in which the configs ask for more than `base` has, with the config that does.
fn additions(configs: &[&MachineConfig], base: &Merged) -> BTreeMap<Item, String> {
    let merged = Merged::trusting(None, configs.iter().copied(), |_| true);
    let changes = merged.iter().flat_map(|merged| merged.changes_from(base));
    changes.filter_map(|change| Some((change.item, change.source?))).collect()
}
