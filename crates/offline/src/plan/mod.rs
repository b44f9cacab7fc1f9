//! Asks the reconciliation rules what happens next in a dump.

mod pool;
mod report;

use k8s_openapi::api::core::v1::Node;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use statusguard::Kind;
use statusguard::pool::{Fleet, MachineConfigPool, MaxUnavailable, PoolError};

pub use report::{Blocker, ContestedNode, Difference, Phase, Plan, PoolPlan, PoolState};

use crate::dump::Live;
use crate::error::{quoted, shortened};
use crate::read::Tree;
use crate::{Dump, InputError};

impl Dump {
    /// Plans each pool. `limits` asks what if these pools had another `maxUnavailable`.
    pub fn plan(&self, limits: &[(String, MaxUnavailable)]) -> Plan {
        let mut plan = Plan::default();
        let pools = self.typed(Kind::MachineConfigPool.name(), Tree::to_value, &mut plan.errors);
        let (sources, mut pools): (Vec<_>, Vec<MachineConfigPool>) = pools.into_iter().unzip();
        if !plan.errors.is_empty() {
            // That pool's nodes would seem to belong to another.
            return plan;
        }
        let nodes: Vec<(_, Node)> = self.typed("Node", node_essentials, &mut plan.errors);
        plan.nodes = nodes.len();
        if pools.is_empty() {
            let hint = "has no MachineConfigPool; give the output of oc get mcp,nodes -o yaml";
            plan.errors.push(InputError::new("the input", hint));
        }
        for (name, limit) in limits {
            match pools.iter_mut().find(|pool| pool.name() == name) {
                Some(pool) => pool.spec.max_unavailable = Some((*limit).into()),
                None => plan.errors.push(InputError::new(
                    "the input",
                    format_args!("has no pool {}", quoted(name)),
                )),
            }
        }
        let fleet = match Fleet::new(&pools, nodes.iter().map(|(_, node)| node)) {
            Ok(fleet) => fleet,
            Err(error) => {
                plan.errors.push(located(&sources, &error));
                return plan;
            }
        };
        for pool in &pools {
            let (mut planned, error) = pool::plan(&fleet, pool);
            if nodes.is_empty() && planned.state == PoolState::Updated {
                (planned.state, planned.differences) = (PoolState::NodesUnknown, Vec::new());
            }
            plan.pools.push(planned);
            plan.errors.extend(error.map(|error| located(&sources, &error)));
        }
        plan.contested.extend(fleet.contested().iter().map(|contested| ContestedNode {
            node: contested.node.to_owned(),
            pools: contested.pools.iter().map(|pool| (*pool).to_owned()).collect(),
        }));
        plan
    }

    fn typed<T: DeserializeOwned>(
        &self,
        kind: &str,
        to_value: fn(&Tree) -> Value,
        errors: &mut Vec<InputError>,
    ) -> Vec<(&Live, T)> {
        let read =
            self.of_kind(kind).filter_map(|live| {
                let object = serde_path_to_error::deserialize(to_value(&live.manifest.tree))
                    .map_err(|error| {
                        let cause = shortened(&error.to_string(), 200);
                        errors.push(live.error(
                            &error.path().to_string(),
                            format_args!("cannot be read: {cause}"),
                        ));
                    });
                Some((live, object.ok()?))
            });
        read.collect()
    }
}

/// A Node is mostly its list of images. Leaving out what no rule reads also spares its faults.
fn node_essentials(node: &Tree) -> Value {
    let at = |keys: &[&str]| node.get(keys).map(Tree::to_value);
    let metadata = ["name", "labels", "annotations", "creationTimestamp"]
        .map(|key| (key, at(&["metadata", key])));
    json!({
        "metadata": Value::from_iter(metadata),
        "spec": {"unschedulable": at(&["spec", "unschedulable"])},
        "status": {"conditions": at(&["status", "conditions"])},
    })
}

fn located(pools: &[&Live], error: &PoolError) -> InputError {
    let (name, path, problem) = match error {
        PoolError::InvalidSelector { pool, problem, .. } => {
            (pool, "spec.nodeSelector", format!("stops every pool: its nodeSelector {problem}"))
        }
        PoolError::InvalidMaxUnavailable { pool, source, .. } => (
            pool,
            "spec.maxUnavailable",
            format!("has stopped syncing: its maxUnavailable {source}"),
        ),
        _ => return InputError::new("the input", error),
    };
    let live = pools.iter().find(|live| live.manifest.name() == name);
    live.map_or_else(|| InputError::new("the input", error), |live| live.error(path, problem))
}
