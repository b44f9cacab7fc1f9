//! The pools that a cluster must have for its manifests to make sense, where there is no dump.

use serde_json::{Value, json};
use statusguard_core::Kind;

use super::input::Batch;
use super::notes::{Notes, title};
use super::selection::{Labels, NODE_ROLE, selector};
use crate::Dump;
use crate::cluster::{BUILT_IN_LABEL, BUILT_IN_POOLS, Live, MACHINES, POOL, POOL_LABEL, ROLE};
use crate::read::Manifest;

const CONFIG_SELECTOR: &str = "machineConfigSelector";
const POOL_SELECTOR: &str = "machineConfigPoolSelector";

pub(super) fn built_in_pools() -> Dump {
    let mut cluster = Dump::default();
    for name in BUILT_IN_POOLS {
        let labels = json!({format!("{POOL_LABEL}{name}"): "", BUILT_IN_LABEL: ""});
        let mut pool = pool(name, &labels);
        pool["spec"][CONFIG_SELECTOR] = json!({"matchLabels": {ROLE: name}});
        put(&mut cluster, &pool);
    }
    cluster
}

/// Stands for the pool that an object selects, if nothing says what it is called.
pub(super) fn pool_of(object: &str) -> String {
    let letters = object.chars().filter(|c| c.is_ascii_alphanumeric() || *c == '-');
    // It is a role too, and so a label's value.
    format!("pool-of-{}", String::from_iter(letters.take(50))).trim_end_matches('-').to_owned()
}

/// Nobody writes a config or a source for a pool that is not there.
pub(super) fn add_missing_pools(
    batch: &Batch<'_>,
    before: &mut Dump,
    after: &mut Dump,
    notes: &mut Notes,
) {
    for cluster in [&mut *before, &mut *after] {
        complete_fragments(cluster);
    }
    for edit in batch.edits.iter().filter(|edit| edit.is_planned()) {
        let (_, kind, name) = edit.manifest().identity();
        let versions =
            [&*before, &*after].map(|cluster| Some(cluster.named(kind, name)?.manifest.clone()));
        for manifest in versions.iter().flatten() {
            let pools = [&*before, &*after].into_iter().flat_map(|cluster| cluster.of_kind(POOL));
            let pools = Vec::from_iter(pools.map(|live| &live.manifest));
            let missing = match manifest.guarded_kind() {
                Some(Kind::MachineConfig) => for_config(manifest, &pools),
                Some(Kind::KubeletConfig | Kind::ContainerRuntimeConfig) => {
                    for_source(manifest, &pools, notes)
                }
                _ => None,
            };
            if let Some(pool) = missing {
                put(before, &pool);
                put(after, &pool);
            }
        }
    }
}

/// Git may have only a part of a custom pool, such as its pause.
fn complete_fragments(cluster: &mut Dump) {
    let is_fragment = |live: &&Live| live.manifest.tree.get(&["spec", CONFIG_SELECTOR]).is_none();
    for live in Vec::from_iter(cluster.of_kind(POOL).filter(is_fragment).cloned()) {
        let mut whole = live.manifest.to_value();
        json_patch::merge(
            &mut whole,
            &json!({"spec": {CONFIG_SELECTOR: inheriting(live.manifest.name())}}),
        );
        cluster.put(Live { manifest: live.manifest.with_value(&whole), ..live });
    }
}

fn for_config(config: &Manifest, pools: &[&Manifest]) -> Option<Value> {
    let (role, labels) = (config.tree.text(&["metadata", "labels", ROLE])?, Labels::of(config));
    let is_there =
        |pool: &&Manifest| pool.name() == role || labels.are_selected_by(pool, CONFIG_SELECTOR);
    (!pools.iter().any(is_there)).then(|| pool(role, &json!({})))
}

fn for_source(source: &Manifest, pools: &[&Manifest], notes: &mut Notes) -> Option<Value> {
    let labels = Labels::meeting(&selector(source, POOL_SELECTOR));
    let is_met = pools.iter().any(|pool| Labels::of(pool).are_selected_by(source, POOL_SELECTOR));
    if is_met || !labels.are_selected_by(source, POOL_SELECTOR) {
        return None;
    }
    let role = labels.role().filter(|role| pools.iter().all(|pool| pool.name() != *role));
    let name = role.map_or_else(|| pool_of(source.name()), str::to_owned);
    if role.is_none() {
        notes.warnings.push(format!(
            "No pool in Git has the labels that {} selects. The plan takes it that one in the cluster has, and calls it {name}.",
            title(source)
        ));
    }
    Some(pool(&name, &json!(labels)))
}

fn pool(name: &str, labels: &Value) -> Value {
    json!({
        "apiVersion": format!("{MACHINES}/v1"),
        "kind": POOL,
        "metadata": {"name": name, "labels": labels},
        "spec": {
            CONFIG_SELECTOR: inheriting(name),
            "nodeSelector": {"matchLabels": {format!("{NODE_ROLE}{name}"): ""}},
        },
    })
}

/// A custom pool has the workers' configs, and its own.
fn inheriting(role: &str) -> Value {
    json!({"matchExpressions": [{"key": ROLE, "operator": "In", "values": ["worker", role]}]})
}

fn put(cluster: &mut Dump, pool: &Value) {
    cluster.put(Live { file: "<assumed>".to_owned(), manifest: Manifest::from_value(pool) });
}
