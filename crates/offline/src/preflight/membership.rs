//! `pool-overlap`, `node-unmanaged` and `config-missing`, as the cluster stands.

use std::collections::{BTreeMap, HashSet};

use statusguard::pool::{Fleet, NodeState};
use statusguard_core::Rule;

use super::checklist::Checklist;
use crate::cluster::Live;
use crate::draft::Draft;
use crate::plan::inventory::Inventory;
use crate::words::{argument, counted, few, name};

pub(super) fn outside_pools(
    list: &mut Checklist<'_>,
    inventory: &Inventory<'_>,
    fleet: &Fleet<'_>,
) {
    let mut by_pools = BTreeMap::<_, Vec<_>>::new();
    for contested in fleet.contested() {
        by_pools.entry(&contested.pools).or_default().push(contested.node);
    }
    for (pools, names) in by_pools {
        let problem =
            format!("The custom pools {} select the same nodes, which get no update", few(pools));
        let remedy = "Leave each node the label of one custom pool. It then takes that pool's config, and may reboot.";
        report_nodes(list, Rule::PoolOverlap, "metadata.labels", &problem, &names, remedy);
    }
    if !list.sees_every("MachineConfigPool") || list.dump.is_hosted() {
        return;
    }
    let members = inventory.membership(fleet).into_keys();
    let placed: HashSet<_> = members.chain(fleet.contested().iter().map(|c| c.node)).collect();
    let is_windows = |live: &Live| {
        live.manifest.tree.text(&["metadata", "labels", "kubernetes.io/os"]) == Some("windows")
    };
    let names = inventory
        .dump
        .of_kind("Node")
        .filter(|live| !is_windows(live))
        .map(|live| live.manifest.name());
    let names: Vec<_> = names.filter(|name| !placed.contains(name)).collect();
    let problem = "A node that no pool selects gets no update";
    let remedy = "Give each node the role label of a pool. It then takes that pool's config, and may reboot.";
    report_nodes(list, Rule::NodeUnmanaged, "metadata.labels", problem, &names, remedy);
}

pub(super) fn missing_configs(list: &mut Checklist<'_>, inventory: &Inventory<'_>) {
    let dump = list.dump;
    if !list.sees_every("MachineConfig") {
        return;
    }
    let known: HashSet<_> =
        dump.of_kind("MachineConfig").map(|live| live.manifest.name()).collect();
    let is_missing = |config: &&str| !config.is_empty() && !known.contains(config);
    for (live, pool) in dump.of_kind("MachineConfigPool").zip(&inventory.pools) {
        if let Some(target) = pool.target().filter(is_missing) {
            let (own, target) = (name(pool.name()), name(target));
            let problem = format!("Pool {own} has the target {target}, which does not exist");
            let draft = Draft::new(Rule::ConfigMissing, live, "spec.configuration.name", problem);
            let command = format!("oc describe mcp {}", argument(pool.name()));
            list.report(draft.next("Repair the pool, so that it renders again", command));
        }
    }
    let mut by_config = BTreeMap::<_, Vec<_>>::new();
    for node in inventory.nodes.iter().map(NodeState::of) {
        let mut configs = vec![node.current_config(), node.desired_config()];
        configs.dedup();
        for config in configs.into_iter().filter(is_missing) {
            by_config.entry(config).or_default().push(node.name());
        }
    }
    for (config, names) in by_config {
        let problem =
            format!("MachineConfig {} does not exist, and nodes still name it", name(config));
        let remedy = "Restore that config from a backup. Do not point the nodes at another: their disks would not match it.";
        report_nodes(list, Rule::ConfigMissing, "metadata.annotations", &problem, &names, remedy);
    }
}

/// One finding for nodes with the same trouble, at the first of them.
fn report_nodes(
    list: &mut Checklist<'_>,
    rule: Rule,
    path: &str,
    problem: &str,
    names: &[&str],
    remedy: &str,
) {
    let dump = list.dump;
    if let Some(first) = names.first().and_then(|name| dump.named("Node", name)) {
        let problem =
            format!("{problem}. This affects {}: {}", counted(names.len(), "node"), few(names));
        let draft = Draft::new(rule, first, path, problem);
        list.report(draft.affecting(names.iter().copied()).advise(remedy));
    }
}
