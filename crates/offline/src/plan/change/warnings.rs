//! The harm that a change does beside reboots, and the parts of it that are not planned.

use std::collections::BTreeMap;

use statusguard::config::{MachineConfig, Merged};
use statusguard::pool::{MachineConfigPool, NodeState};

use super::Move;
use super::impact::Comparison;
use super::manifests::{CONFIG, Change, namesake};
use super::rendering::{Rendering, accepted};
use super::side::{Side, is_render_degraded};
use crate::Dump;
use crate::read::Manifest;
use crate::words::{listed, sentence};

/// OpenShift's operators turn these into MachineConfigs, or read them when they apply one.
pub(super) const INDIRECT_KINDS: &[&str] = &[
    "ClusterImagePolicy",
    "ClusterVersion",
    "ContainerRuntimeConfig",
    "FeatureGate",
    "Image",
    "ImageContentSourcePolicy",
    "ImageDigestMirrorSet",
    "ImagePolicy",
    "ImageTagMirrorSet",
    "KubeletConfig",
    "MachineConfiguration",
    "MachineOSConfig",
    "Node",
    "PerformanceProfile",
    "Proxy",
    "Tuned",
];

pub(super) fn may_change_nodes(manifest: &Manifest) -> bool {
    let is_indirect =
        manifest.group().ends_with(".openshift.io") && INDIRECT_KINDS.contains(&manifest.kind());
    is_indirect
        || (manifest.kind() == "Template" && manifest.to_value().to_string().contains(CONFIG))
}

pub(super) fn of_manifests(change: &Change, dump: &Dump) -> Vec<String> {
    let title = |manifest: &Manifest| format!("{} {}", manifest.kind(), manifest.name());
    let is_absent = |manifest: &&Manifest| namesake(dump, manifest).is_none();
    let indirect = change.others.iter().filter(|manifest| may_change_nodes(manifest));
    let seen = change.deletions().filter(|gone| gone.kind() != CONFIG || !dump.lacks(CONFIG));
    let nodes = change.applied.iter().map(|live| &live.manifest).filter(|m| m.is_node());
    let is_empty = change.applied.is_empty() && change.deletions().next().is_none();
    let warnings = [
        about("Not planned, and may reboot nodes", indirect.map(title)),
        about("Not in the dump, so not deleted", seen.filter(is_absent).map(title)),
        about("Not in the dump, so planned as new", nodes.filter(is_absent).map(title)),
        is_empty.then(|| "The change has no pool, MachineConfig or node.".to_owned()),
    ];
    warnings.into_iter().flatten().collect()
}

/// Merging keeps a field that was taken out of a manifest, where `kubectl apply` removes it.
pub(super) fn of_merging(change: &Change, after: &Side<'_>) -> Option<String> {
    let keeps_more = |manifest: &&Manifest| {
        let merged = |config| Merged::of([config]).ok();
        let whole: Option<MachineConfig> = serde_json::from_value(manifest.to_value()).ok();
        let pair = whole
            .as_ref()
            .and_then(merged)
            .zip(after.configs.get(manifest.name()).and_then(merged));
        pair.is_some_and(|(whole, stored)| !stored.changes_from(&whole).is_empty())
    };
    let configs = change.applied.iter().map(|live| &live.manifest).filter(|m| m.kind() == CONFIG);
    about(
        "Planned as keeping fields that the manifest leaves out, which --replace would remove",
        configs.filter(keeps_more).map(|manifest| manifest.name().to_owned()),
    )
}

/// `after` is as the manifests leave it, before any rendering.
pub(super) fn of_pools(
    before: &Side<'_>,
    after: &Side<'_>,
    renderings: &[Rendering],
) -> Vec<String> {
    let mut pools_by_warning: BTreeMap<String, Vec<&str>> = BTreeMap::new();
    for (pool, rendering) in after.inventory.pools.iter().zip(renderings) {
        let old = before.inventory.pool(pool.name());
        if let Some(warning) = old.and_then(|old| of_pool(before, old, pool, rendering)) {
            pools_by_warning.entry(warning).or_default().push(pool.name());
        }
    }
    let warnings = pools_by_warning.into_iter();
    let warnings = warnings.map(|(text, pools)| sentence(format!("In {}, {text}", listed(&pools))));
    warnings.chain(unselected(before, after)).collect()
}

fn of_pool(
    before: &Side<'_>,
    old: &MachineConfigPool,
    pool: &MachineConfigPool,
    rendering: &Rendering,
) -> Option<String> {
    match rendering {
        Rendering::StaysBroken(cause) => Some(format!("rendering fails, and still would: {cause}")),
        Rendering::Breaks(_) | Rendering::Unknown(_) => None,
        _ if is_render_degraded(old) && accepted(before, old).is_ok() => Some(
            "rendering fails for a cause that the dump does not show, and may go on failing".into(),
        ),
        _ if old.target() != pool.target() => {
            Some("the operator overwrites the edit of spec.configuration".into())
        }
        _ => None,
    }
}

fn unselected(before: &Side<'_>, after: &Side<'_>) -> Option<String> {
    let selected: Vec<_> = after.inventory.pools.iter().flat_map(|p| after.selected(p)).collect();
    let written = after.configs.values().filter(|c| !c.is_rendered() && !before.has_same(c));
    let names = written.map(MachineConfig::name);
    let idle = names.filter(|name| !selected.iter().any(|config| config.name() == *name));
    about("Selected by no pool, so with no effect", idle.map(str::to_owned))
}

pub(super) fn of_nodes(comparison: &Comparison<'_>, moves: &[Move]) -> Vec<String> {
    let Comparison { before, after, .. } = comparison;
    let dropped = moves.iter().filter(|gone| gone.to.is_none() && after.node(&gone.node).is_some());
    let nodes = after.inventory.nodes.iter().map(NodeState::of);
    let stranded = nodes.filter(|node| is_stranded(*node, before, after));
    let warnings = [
        about("Left in no pool, so never updated again", dropped.map(|gone| gone.node.clone())),
        about(
            "Left naming a config that does not exist, so likely to degrade",
            stranded.map(|node| node.name().to_owned()),
        ),
    ];
    warnings.into_iter().flatten().collect()
}

fn is_stranded(node: NodeState<'_>, before: &Side<'_>, after: &Side<'_>) -> bool {
    let named =
        |node: NodeState<'_>| [node.current_config().to_owned(), node.desired_config().to_owned()];
    let named_before = before.node(node.name()).map(named).unwrap_or_default();
    // The operator renders a target again if it is deleted.
    let is_target = |name: &str| after.inventory.pools.iter().any(|p| p.target() == Some(name));
    let is_missing = |name: &str| !after.configs.contains_key(name) && !is_target(name);
    named(node).iter().filter(|name| !name.is_empty() && is_missing(name)).any(|name| {
        before.configs.contains_key(name)
            || (!named_before.contains(name) && before.is_without(name))
    })
}

fn about(heading: &str, names: impl Iterator<Item = String>) -> Option<String> {
    let names = Vec::from_iter(names);
    (!names.is_empty()).then(|| format!("{heading}: {}.", listed(&names)))
}
