//! A dump's pools and nodes, as the typed objects that the rules read.

use std::collections::BTreeMap;

use k8s_openapi::api::core::v1::Node;
use k8s_openapi::jiff::Timestamp;
use serde::de::DeserializeOwned;
use serde_json::Value;
use serde_path_to_error::Segment;
use statusguard::pool::{Fleet, MachineConfigPool, MaxUnavailable, NodeState, PoolError};
use statusguard_core::PathStep;

use crate::cluster::{Live, POOL};
use crate::error::{quoted, shortened};
use crate::read::Tree;
use crate::{Dump, InputError};

pub(crate) struct Inventory<'a> {
    pub dump: &'a Dump,
    /// By name.
    pub pools: Vec<MachineConfigPool>,
    /// By name.
    pub nodes: Vec<Node>,
    /// The newest heartbeat of any node, which is about when the dump was made.
    pub now: Option<Timestamp>,
}

impl<'a> Inventory<'a> {
    /// `None` if a pool cannot be read, because its nodes would seem to belong to another.
    pub fn read(dump: &'a Dump, errors: &mut Vec<InputError>) -> Option<Self> {
        let pools = typed(dump, POOL, Tree::to_value, errors);
        let is_whole = pools.len() == dump.of_kind(POOL).count();
        let nodes: Vec<Node> = is_whole.then(|| typed(dump, "Node", node_essentials, errors))?;
        let conditions = nodes.iter().filter_map(|node| node.status.as_ref()?.conditions.as_ref());
        let now =
            conditions.flatten().filter_map(|it| Some(it.last_heartbeat_time.as_ref()?.0)).max();
        Some(Self { dump, pools, nodes, now })
    }

    /// Gives pools another `maxUnavailable`. The errors name the pools that are not there.
    pub fn set_limits(&mut self, limits: &[(String, MaxUnavailable)]) -> Vec<InputError> {
        let mut errors = Vec::new();
        for (name, limit) in limits {
            match self.pools.iter_mut().find(|pool| pool.name() == name) {
                Some(pool) => pool.set_max_unavailable(*limit),
                None => errors.push(InputError::new(
                    "the input",
                    format_args!("has no pool {}", quoted(name)),
                )),
            }
        }
        errors
    }

    pub fn fleet(&self) -> Result<Fleet<'_>, InputError> {
        let fleet = Fleet::new(&self.pools, &self.nodes).map_err(|error| self.locate(&error))?;
        let image_built = self
            .dump
            .of_kind("MachineOSConfig")
            .filter_map(|live| live.manifest.tree.text(&["spec", "machineConfigPool", "name"]));
        Ok(fleet.with_image_built(image_built))
    }

    /// Each node that is in a pool, by name, with that pool.
    pub fn membership<'f>(
        &'f self,
        fleet: &Fleet<'f>,
    ) -> BTreeMap<&'f str, (NodeState<'f>, &'f MachineConfigPool)> {
        let members = self.pools.iter().flat_map(|pool| {
            fleet.members(pool).iter().map(move |node| (node.name(), (*node, pool)))
        });
        members.collect()
    }

    /// A pool's fault, at its file and line.
    pub fn locate(&self, error: &PoolError) -> InputError {
        let (name, field, problem) = match error {
            PoolError::InvalidSelector { pool, problem, .. } => {
                (pool, "nodeSelector", format!("stops every pool: its nodeSelector {problem}"))
            }
            PoolError::InvalidMaxUnavailable { pool, source, .. } => (
                pool,
                "maxUnavailable",
                format!("has stopped syncing: its maxUnavailable {source}"),
            ),
            _ => return InputError::new("the input", error),
        };
        let path = ["spec", field].map(|key| PathStep::Key(key.to_owned()));
        let live = self.dump.of_kind(POOL).find(|live| live.manifest.name() == name);
        live.map_or_else(|| InputError::new("the input", error), |live| live.error(&path, problem))
    }
}

/// The objects of a kind that can be read. Each of the others adds an error.
pub(crate) fn typed<T: DeserializeOwned>(
    dump: &Dump,
    kind: &str,
    to_value: fn(&Tree) -> Value,
    errors: &mut Vec<InputError>,
) -> Vec<T> {
    let read = |live: &Live| {
        serde_path_to_error::deserialize(to_value(&live.manifest.tree)).map_err(|error| {
            let cause = shortened(&without_value(&error), 200);
            let path = error.path().iter().map_while(|segment| match segment {
                Segment::Map { key } => Some(PathStep::Key(key.clone())),
                Segment::Seq { index } => Some(PathStep::Index(*index)),
                Segment::Enum { .. } | Segment::Unknown => None,
            });
            live.error(&Vec::from_iter(path), format_args!("cannot be read: {cause}"))
        })
    };
    dump.of_kind(kind).filter_map(|live| read(live).map_err(|e| errors.push(e)).ok()).collect()
}

/// serde quotes the value before it says what it expected, and the value may be secret.
fn without_value(error: &serde_path_to_error::Error<serde_json::Error>) -> String {
    match error.inner().to_string().rsplit_once(", expected ") {
        Some((_, "i32" | "i64")) => format!("{}: expected a whole number", error.path()),
        Some((_, expected)) => format!("{}: expected {expected}", error.path()),
        None => error.to_string(),
    }
}

/// A Node is mostly its list of images. Leaving out what no rule reads also spares its faults.
fn node_essentials(node: &Tree) -> Value {
    let section = |name: &'static str, keys: &[&str]| {
        let members = keys.iter().map(|key| (*key, node.get(&[name, key]).map(Tree::to_value)));
        (name, Value::from_iter(members))
    };
    Value::from_iter([
        section("metadata", &["name", "labels", "annotations", "creationTimestamp"]),
        section("spec", &["unschedulable"]),
        section("status", &["conditions"]),
    ])
}
