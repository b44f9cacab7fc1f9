//! Says why a pool has no nodes.

use std::collections::BTreeSet;

use statusguard::pool::{Fleet, MachineConfigPool};
use statusguard_core::selector::Selector;

use super::inventory::Inventory;

/// `None` if it has some.
pub(super) fn cause(
    inventory: &Inventory<'_>,
    fleet: &Fleet<'_>,
    pool: &MachineConfigPool,
) -> Option<String> {
    if !fleet.members(pool).is_empty() {
        return None;
    }
    if pool.spec.node_selector.as_ref().and_then(Selector::of).is_none_or(|s| s.is_empty()) {
        return Some("its nodeSelector is empty, which matches nothing".into());
    }
    if inventory.nodes.is_empty() {
        return Some("the input has no Nodes".into());
    }
    let alone = Fleet::new([pool], &inventory.nodes).ok()?;
    let subject = match alone.members(pool).len() {
        0 => return Some("its nodeSelector matches no Linux node".into()),
        1 => "the node that it selects is".to_owned(),
        count => format!("the {count} nodes that it selects are"),
    };
    let membership = inventory.membership(fleet);
    let places = alone.members(pool).iter().map(|node| match membership.get(node.name()) {
        Some((_, owner)) => format!("in {}", owner.name()),
        None => "selected by more than one custom pool".to_owned(),
    });
    Some(format!("{subject} {}", Vec::from_iter(BTreeSet::from_iter(places)).join(" or ")))
}
