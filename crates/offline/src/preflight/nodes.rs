//! `pool-overlap`, `node-unmanaged` and `config-missing`, as the cluster stands.

use std::collections::{BTreeMap, HashSet};

use serde_json::json;
use statusguard::Rule;
use statusguard::config::MachineConfig;
use statusguard::pool::{Fleet, NodeState};

use super::survey::{Survey, Trouble};
use super::words::{counted, few, name};
use crate::cluster::Live;
use crate::plan::inventory::Inventory;
use crate::read::Tree;

pub(super) fn outside_pools(survey: &mut Survey<'_>, inventory: &Inventory<'_>, fleet: &Fleet<'_>) {
    let mut by_pools = BTreeMap::<_, Vec<_>>::new();
    for contested in fleet.contested() {
        by_pools.entry(&contested.pools).or_default().push(contested.node);
    }
    for (pools, names) in by_pools {
        let problem =
            format!("The custom pools {} select the same nodes, which get no update", few(pools));
        let remedy = "Take one pool's label off each node, or narrow a nodeSelector.";
        report_nodes(survey, Rule::PoolOverlap, "metadata.labels", &problem, &names, remedy);
    }
    // Every cluster has these two, so a dump that lacks one may lack the node's pool too.
    if inventory.pool("master").and(inventory.pool("worker")).is_none() {
        return survey.could_not_check("MachineConfigPool");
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
    let (problem, remedy) =
        ("A node that no pool selects gets no update", "Give each node the role label of a pool.");
    report_nodes(survey, Rule::NodeUnmanaged, "metadata.labels", problem, &names, remedy);
}

pub(super) fn missing_configs(survey: &mut Survey<'_>, inventory: &Inventory<'_>) {
    let dump = survey.dump;
    // Some tools gather rendered configs alone, and only a few of them.
    if dump.of_kind("MachineConfig").all(is_rendered) {
        return survey.could_not_check("MachineConfig");
    }
    let known: HashSet<_> =
        dump.of_kind("MachineConfig").map(|live| live.manifest.name()).collect();
    let is_missing = |config: &&str| !config.is_empty() && !known.contains(config);
    for (live, pool) in dump.of_kind("MachineConfigPool").zip(&inventory.pools) {
        if let Some(target) = pool.target().filter(is_missing) {
            let (own, target) = (name(pool.name()), name(target));
            let problem = format!("Pool {own} has the target {target}, which does not exist");
            let trouble =
                Trouble::new(Rule::ConfigMissing, live, "spec.configuration.name", problem);
            survey.report(
                trouble.next("Restore that config, or repair the pool so that it renders."),
            );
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
        let remedy = "Restore that config, or point each node's annotations at one that exists.";
        report_nodes(survey, Rule::ConfigMissing, "metadata.annotations", &problem, &names, remedy);
    }
}

fn is_rendered(config: &Live) -> bool {
    let metadata = config.manifest.tree.get(&["metadata"]).map(Tree::to_value);
    let config = serde_json::from_value::<MachineConfig>(json!({"metadata": metadata}));
    config.is_ok_and(|config| config.is_rendered())
}

/// One finding for nodes with the same trouble, at the first of them.
fn report_nodes(
    survey: &mut Survey<'_>,
    rule: Rule,
    path: &str,
    problem: &str,
    names: &[&str],
    remedy: &str,
) {
    let dump = survey.dump;
    if let Some(first) = names.first().and_then(|name| dump.get("", "Node", "", name)) {
        let problem =
            format!("{problem}. This affects {}: {}", counted(names.len(), "node"), few(names));
        let trouble = Trouble::new(rule, first, path, problem);
        survey.report(trouble.affecting(names.iter().copied()).next(remedy));
    }
}
