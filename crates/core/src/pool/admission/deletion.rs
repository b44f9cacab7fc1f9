//! `pool-in-use`: deleting a pool deletes the configs that it owns.

use std::borrow::Cow;

use crate::catalogue::finding::Fault;
use crate::json::Json;
use crate::judging::inspection::Inspection;
use crate::lookup::nodes::NodeView;
use crate::lookup::{Freshness, Got, query};
use crate::wording::text::{Few, Quoted};

/// Each config costs a lookup, and the webhook has two seconds.
const MAX_CONFIGS: usize = 24;

pub(super) fn in_use(write: &Inspection<'_>) -> Option<Fault> {
    if leaves_orphans(write) {
        return None;
    }
    let all = write.cluster.nodes()?;
    let doomed = doomed_configs(write, &all)?;
    let nodes = write
        .cluster
        .names_where(&all, &|node| node.configs().any(|name| doomed.contains(&name)))?;
    let problem = format!(
        "deleting the pool {} deletes its rendered configs, so {} would degrade",
        Quoted(&write.name()),
        Few(&nodes)
    );
    Some(Fault::new("metadata.name", problem))
}

fn leaves_orphans(write: &Inspection<'_>) -> bool {
    let [orphan_dependents] = write.request.options.pick(["orphanDependents"]);
    let mut finalizers = write.stored.metadata.get("finalizers").items().filter_map(Json::as_str);
    match &*write.option("propagationPolicy") {
        "" => {
            orphan_dependents.as_bool().unwrap_or_else(|| finalizers.any(|name| name == "orphan"))
        }
        policy => policy == "Orphan",
    }
}

/// The configs that some node names, and that would go with the pool. `None` if there are none.
fn doomed_configs<'w>(write: &Inspection<'_>, nodes: &[NodeView<'w>]) -> Option<Vec<Cow<'w, str>>> {
    let mut named: Vec<_> = nodes.iter().flat_map(|node| node.configs()).collect();
    tiny_sort::stable::sort(&mut named);
    named.dedup();
    let prefix = format!("rendered-{}-", write.name());
    let (likely, others): (Vec<_>, Vec<_>) =
        named.into_iter().partition(|name| name.starts_with(&prefix));
    let candidates = likely.into_iter().chain(others).take(MAX_CONFIGS);
    let doomed: Vec<_> = candidates.filter(|name| is_owned_by_pool_alone(write, name)).collect();
    (!doomed.is_empty()).then_some(doomed)
}

/// The garbage collector goes by uid, and keeps an object that has another owner.
fn is_owned_by_pool_alone(write: &Inspection<'_>, config: &str) -> bool {
    let is_owned = |freshness| {
        let Got::Found(config) = write.cluster.get(&query::CONFIG_METADATA, config, freshness)
        else {
            return false;
        };
        let owners = config.listed().owners;
        !owners.is_zero() && owners.items().all(|owner| is_the_pool(write, owner))
    };
    is_owned(Freshness::Cached) && is_owned(Freshness::Fresh)
}

fn is_the_pool(write: &Inspection<'_>, owner: Json<'_>) -> bool {
    let [kind, name, uid] = owner.pick(["kind", "name", "uid"]).map(Json::as_str);
    match (uid, write.stored.metadata.get("uid").as_str()) {
        (Some(uid), Some(own)) => uid == own,
        _ => kind.as_ref() == Some(&write.kind.name) && name == Some(write.name()),
    }
}
