//! The pools that a cluster must have for its manifests to make sense, where there is no dump.

use std::collections::BTreeMap;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;
use serde_json::{Value, json};
use statusguard_core::lookup::{BUILT_IN_LABEL, POOL_LABEL, ROLE};
use statusguard_core::selector::{LabelIndex, Selector, SelectorIndex};

use crate::Dump;
use crate::cluster::{BUILT_IN_POOLS, CONFIG, Live, MACHINES, POOL};
use crate::read::{Manifest, Tree};
use crate::words::title;

const ASSUMED: &str = "<assumed>";
const CONFIG_SELECTOR: &str = "machineConfigSelector";
const POOL_SELECTOR: &str = "machineConfigPoolSelector";
const NODE_ROLE: &str = "node-role.kubernetes.io/";

type Labels = BTreeMap<String, String>;

/// Every cluster has these two, whatever part of them Git has.
pub(super) fn add_built_in_pools(cluster: &mut Dump) {
    for name in BUILT_IN_POOLS {
        let mut pool =
            assumed_pool(name, &json!({format!("{POOL_LABEL}{name}"): "", BUILT_IN_LABEL: ""}));
        let own = cluster.named(POOL, name).cloned();
        pool["spec"]["machineConfigSelector"] = json!({"matchLabels": {ROLE: name}});
        if let Some(own) = &own {
            for selector in ["machineConfigSelector", "nodeSelector"] {
                if own
                    .manifest
                    .tree
                    .get(&["spec", selector])
                    .is_some_and(|it| !it.members().is_empty())
                {
                    pool["spec"][selector].take();
                }
            }
            json_patch::merge(&mut pool, &own.manifest.to_value());
        }
        let manifest = own
            .as_ref()
            .map_or_else(|| Manifest::from_value(&pool), |own| own.manifest.with_value(&pool));
        cluster.put(Live { file: own.map_or(ASSUMED.to_owned(), |own| own.file), manifest });
    }
}

/// A custom pool has the workers' configs, and its own.
fn assumed_pool(name: &str, labels: &Value) -> Value {
    json!({
        "apiVersion": format!("{MACHINES}/v1"),
        "kind": POOL,
        "metadata": {"name": name, "labels": labels},
        "spec": {
            "machineConfigSelector": {"matchExpressions": [{"key": ROLE, "operator": "In", "values": ["worker", name]}]},
            "nodeSelector": {"matchLabels": {format!("node-role.kubernetes.io/{name}"): ""}},
        },
    })
}

/// Git may have only a part of a custom pool, such as its pause.
pub(super) fn completed(pool: &Manifest) -> Manifest {
    if pool.kind() != POOL || pool.tree.get(&["spec", CONFIG_SELECTOR]).is_some() {
        return pool.clone();
    }
    let mut whole = pool.to_value();
    let selector = assumed_pool(pool.name(), &Value::Null)["spec"][CONFIG_SELECTOR].take();
    json_patch::merge(&mut whole, &json!({"spec": {CONFIG_SELECTOR: selector}}));
    pool.with_value(&whole)
}

/// Nobody writes a config or a source for a pool that is not there. Adds the pools that these need,
/// and gives words for each that nothing names: `the pool that KubeletConfig pods selects`.
pub(super) fn add_missing_pools<'m>(
    cluster: &mut Dump,
    after: &Dump,
    manifests: impl Iterator<Item = &'m Manifest>,
) -> BTreeMap<String, String> {
    let known = Vec::from_iter(
        cluster.of_kind(POOL).chain(after.of_kind(POOL)).map(|it| completed(&it.manifest)),
    );
    let raw = Vec::from_iter(known.iter().map(|pool| selector(pool, CONFIG_SELECTOR)));
    let selectors = Vec::from_iter(raw.iter().map(|it| Selector::of(it).unwrap_or_default()));
    let by_config = SelectorIndex::new(&Vec::from_iter(selectors.iter().map(Some)));
    let mut pool_labels =
        Vec::from_iter(known.iter().map(|pool| labels(pool, &["metadata", "labels"])));
    let (mut by_label, mut nameless) = (LabelIndex::default(), BTreeMap::new());
    pool_labels.iter().for_each(|labels| by_label.push(labels));
    for manifest in manifests {
        let wanted = match manifest.kind() {
            CONFIG => {
                let own = labels(manifest, &["metadata", "labels"]);
                let selects = |at: usize| selectors[at].matches(|key| own.get(key));
                let Some(role) =
                    own.get(ROLE).filter(|_| !by_config.candidates(&own).into_iter().any(selects))
                else {
                    continue;
                };
                if !role.is_empty()
                    && [&*cluster, after].iter().all(|it| it.named(POOL, role).is_none())
                {
                    put(cluster, role, &Labels::new());
                }
                continue;
            }
            "KubeletConfig" | "ContainerRuntimeConfig" => selector(manifest, POOL_SELECTOR),
            "PerformanceProfile" => {
                let [of_pool, of_nodes] =
                    [POOL_SELECTOR, "nodeSelector"].map(|key| labels(manifest, &["spec", key]));
                if role_in(&of_nodes).is_some_and(|role| cluster.named(POOL, role).is_some()) {
                    continue;
                }
                LabelSelector {
                    match_labels: Some(if of_pool.is_empty() { of_nodes } else { of_pool }),
                    match_expressions: None,
                }
            }
            _ => continue,
        };
        let Some(own) = Selector::of(&wanted).filter(|own| !own.is_empty()) else { continue };
        let (fewest, selects) =
            (meeting(&wanted), |labels: &Labels| own.matches(|key| labels.get(key)));
        if !selects(&fewest)
            || by_label.candidates(&own).into_iter().any(|at| selects(&pool_labels[at]))
        {
            continue;
        }
        let role = role_in(&fewest).filter(|role| {
            [&*cluster, after].iter().all(|it| {
                it.named(POOL, role)
                    .is_none_or(|it| it.file == ASSUMED && !BUILT_IN_POOLS.contains(role))
            })
        });
        let name = role.map_or_else(|| format!("unnamed-{}-pool", nameless.len()), str::to_owned);
        if role.is_none() {
            nameless.insert(name.clone(), format!("the pool that {} selects", title(manifest)));
        }
        put(cluster, &name, &fewest);
        by_label.push(&fewest);
        pool_labels.push(fewest);
    }
    nameless
}

/// One that is assumed already keeps its labels.
fn put(cluster: &mut Dump, name: &str, own: &Labels) {
    let mut all = cluster
        .named(POOL, name)
        .map(|it| labels(&it.manifest, &["metadata", "labels"]))
        .unwrap_or_default();
    all.extend(own.clone());
    let mut pool = assumed_pool(name, &json!(all));
    if all.keys().any(|key| key.starts_with(NODE_ROLE)) {
        pool["spec"]["nodeSelector"] = json!({"matchLabels": all});
    }
    cluster.put(Live { file: ASSUMED.to_owned(), manifest: Manifest::from_value(&pool) });
}

fn selector(manifest: &Manifest, field: &str) -> LabelSelector {
    let value = manifest.tree.get(&["spec", field]).map(Tree::to_value).unwrap_or_default();
    serde_json::from_value(value).unwrap_or_default()
}

fn labels(manifest: &Manifest, keys: &[&str]) -> Labels {
    let members = manifest.tree.get(keys).map_or(&[][..], Tree::members).iter();
    members
        .map(|(key, value)| (key.to_string(), value.text(&[]).unwrap_or_default().to_owned()))
        .collect()
}

/// The fewest labels that a selector could match.
fn meeting(selector: &LabelSelector) -> Labels {
    let needed = selector.match_expressions.iter().flatten();
    let needed = needed.filter(|needed| matches!(needed.operator.as_str(), "In" | "Exists"));
    let needed = needed
        .map(|it| (it.key.clone(), it.values.iter().flatten().next().cloned().unwrap_or_default()));
    selector.match_labels.clone().into_iter().flatten().chain(needed).collect()
}

/// The role that any of them names.
fn role_in(labels: &Labels) -> Option<&str> {
    let in_key =
        labels.keys().find_map(|key| key.strip_prefix(POOL_LABEL).or(key.strip_prefix(NODE_ROLE)));
    labels.get(ROLE).map(String::as_str).or(in_key).filter(|role| !role.is_empty())
}
