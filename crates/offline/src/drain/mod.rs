//! What holds up the drains of a rollout, what they end, and how long it all takes. `preflight`
//! and `plan` give it a dump and the waves of nodes.

mod budgets;
mod labels;
mod room;
mod schedule;
mod timing;
mod workloads;

use std::collections::{HashMap, HashSet};

use statusguard::pool::{Fleet, MachineConfigPool, NodeState};
use statusguard_core::Level;
use statusguard_core::model::new_target;

pub use room::Pending;
pub use schedule::{Fit, PoolSchedule, Schedule, Window, WindowAnswer};
pub use timing::Minutes;

use crate::cluster::pod::Controller;
use crate::cluster::{Live, Pod};
use crate::draft::Draft;
use crate::words::name;
use crate::{Dump, InputError, Subject};

const TOPOLOGY: &str = "machineconfiguration.openshift.io/controlPlaneTopology";

/// The nodes of one pool that will be drained.
#[derive(Clone)]
pub(crate) struct Rollout<'a> {
    pub pool: &'a str,
    /// How many nodes may be unavailable at once.
    pub limit: usize,
    pub waves: Vec<Vec<&'a str>>,
    /// Nothing is drained until the pause is lifted.
    pub is_paused: bool,
}

/// Why the nodes are drained.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Occasion {
    /// The operators go first, and every node follows, even one that no known pool has.
    ClusterUpdate,
    /// Only the nodes of the waves are drained.
    NewConfiguration,
}

/// What the drains would meet.
pub(crate) struct Forecast<'a> {
    pub obstacles: Vec<Obstacle<'a>>,
    /// `None` if there is no wave and no update to time.
    pub schedule: Option<Schedule>,
    /// The budgets that count healthy pods, of which the dump has none.
    pub budgets_without_pods: Vec<&'a Live>,
    /// The kinds beside pods and budgets that would have told more, if the dump had them in full.
    pub consulted: Vec<Consulted>,
    pub errors: Vec<InputError>,
}

/// Something that holds up the drains of some nodes, or that they end.
pub(crate) struct Obstacle<'a> {
    pub draft: Draft<'a>,
    pub nodes: Vec<&'a str>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Consulted {
    /// A pod runs a virtual machine.
    Machines,
    /// A machine has no eviction strategy of its own.
    EvictionDefault,
    /// A pod has a claim, whose volume may tie it to a node.
    Volumes,
}

impl Consulted {
    pub fn kind(self) -> &'static str {
        match self {
            Self::Machines => "VirtualMachineInstance",
            Self::EvictionDefault => "KubeVirt",
            Self::Volumes => "PersistentVolume",
        }
    }
}

impl<'a> Rollout<'a> {
    /// The waves that a new target would take, once any pause is lifted.
    pub fn of_new_target(fleet: &Fleet<'a>, pool: &'a MachineConfigPool) -> Option<Self> {
        let members = fleet.members(pool);
        let limit = pool.max_unavailable().ok()?.limit(members.len() as u64).try_into().ok()?;
        let mut retargeted = pool.clone();
        retargeted.spec.configuration.name = new_target(pool.name());
        retargeted.spec.paused = None;
        let names = |wave: &[NodeState<'a>]| wave.iter().map(|node| node.name()).collect();
        let waves = match fleet.rollout(&retargeted) {
            Ok(rollout) => rollout.waves().map(names).collect(),
            // A pool that is built as an image has the same limit, and an order that we do not know.
            Err(_) => members.chunks(limit).map(names).collect(),
        };
        Some(Self { pool: pool.name(), limit, waves, is_paused: pool.is_paused() })
    }

    pub fn nodes(&self) -> impl Iterator<Item = &'a str> {
        self.waves.iter().flatten().copied()
    }

    fn with_limit(&self, limit: usize) -> Self {
        let waves = Vec::from_iter(self.nodes()).chunks(limit).map(<[_]>::to_vec).collect();
        Self { limit, waves, ..*self }
    }
}

/// The dump's pods, each with its place in one list.
struct Pods<'a> {
    /// By namespace, then name.
    all: Vec<NamedPod<'a>>,
    /// The nodes that are drained. `None` is all of them.
    drained: Option<HashSet<&'a str>>,
}

#[derive(Clone, Copy)]
struct NamedPod<'a> {
    namespace: &'a str,
    name: &'a str,
    pod: &'a Pod,
}

impl<'a> Pods<'a> {
    fn is_drained(&self, node: &str) -> bool {
        self.drained.as_ref().is_none_or(|nodes| nodes.contains(node))
    }

    /// The places of a namespace's pods.
    fn of_namespace(&self, namespace: &str) -> std::ops::Range<u32> {
        let start = self.all.partition_point(|pod| pod.namespace < namespace);
        let end = self.all.partition_point(|pod| pod.namespace <= namespace);
        start as u32..end as u32
    }

    /// The pods that a drain removes, with their places.
    fn leaving(&self) -> impl Iterator<Item = (usize, NamedPod<'a>)> {
        let all = self.all.iter().copied().enumerate();
        all.filter(|(_, it)| it.pod.is_drained() && self.is_drained(&it.pod.node))
    }
}

impl NamedPod<'_> {
    fn full_name(self) -> String {
        format!("{}/{}", name(self.namespace), name(self.name))
    }

    fn is_platforms(self) -> bool {
        self.namespace.starts_with("openshift-")
    }

    fn subject(self) -> Subject {
        Subject {
            kind: "Pod".to_owned(),
            name: self.name.to_owned(),
            namespace: Some(self.namespace.to_owned()),
            within: None,
            file: self.pod.file.to_string(),
            line: self.pod.line,
        }
    }
}

pub(crate) fn full_name(live: &Live) -> String {
    let namespace = live.manifest.metadata("namespace").map(|namespace| name(namespace) + "/");
    namespace.unwrap_or_default() + &name(live.manifest.name())
}

impl Dump {
    fn topology(&self) -> Option<&str> {
        let said =
            |kind, keys: &[&str]| self.of_kind(kind).find_map(|live| live.manifest.tree.text(keys));
        said("Infrastructure", &["status", "controlPlaneTopology"])
            .or_else(|| said("Node", &["metadata", "annotations", TOPOLOGY]))
    }

    /// Such a cluster never drains. The daemon goes by the topology, so added workers do not either.
    pub fn is_single_node(&self) -> bool {
        let has_one_node =
            || self.of_kind("Node").count() == 1 && self.coverage_of("Node").is_complete();
        self.topology().map_or_else(has_one_node, |topology| topology == "SingleReplica")
    }

    pub(crate) fn runs_machines(&self) -> bool {
        self.pods().any(|(.., pod)| matches!(pod.template.controller, Controller::Machine(_)))
    }

    /// Its control plane runs elsewhere, and it has no pools.
    pub(crate) fn is_hosted(&self) -> bool {
        self.topology() == Some("External")
    }
}

pub(crate) fn forecast<'a>(
    dump: &'a Dump,
    occasion: Occasion,
    rollouts: &[Rollout<'a>],
    window: Option<Window>,
) -> Forecast<'a> {
    let drained = match occasion {
        _ if dump.is_single_node() => Some(HashSet::new()),
        Occasion::ClusterUpdate => None,
        Occasion::NewConfiguration => Some(rollouts.iter().flat_map(Rollout::nodes).collect()),
    };
    let mut forecast = Forecast {
        obstacles: Vec::new(),
        schedule: None,
        budgets_without_pods: Vec::new(),
        consulted: Vec::new(),
        errors: Vec::new(),
    };
    if drained.as_ref().is_some_and(HashSet::is_empty) {
        let pods = Pods { all: Vec::new(), drained };
        forecast.schedule = schedule::of(dump, occasion, rollouts, &pods, None, window);
        return forecast;
    }
    let all = dump.pods().map(|(namespace, name, pod)| NamedPod { namespace, name, pod });
    let pods = Pods { all: all.collect(), drained };
    let machines = workloads::inspect(dump, &pods, &mut forecast);
    let guards = budgets::inspect(dump, &pods, &machines, &mut forecast);
    if pods.leaving().any(|(_, it)| !it.pod.claims.is_empty()) {
        forecast.consulted.push(Consulted::Volumes);
    }
    // A node that the dump lacks may have the room.
    let room = (!pods.all.is_empty() && dump.coverage_of("Node").is_complete()).then(|| {
        room::Search::new(dump, &pods, &machines).run(rollouts, &guards, &mut forecast.obstacles)
    });
    forecast.schedule = schedule::of(dump, occasion, rollouts, &pods, room, window);
    forecast.soften_for_pauses(rollouts);
    forecast
}

impl Forecast<'_> {
    fn soften_for_pauses(&mut self, rollouts: &[Rollout<'_>]) {
        let paused = rollouts.iter().filter(|rollout| rollout.is_paused);
        let paused: HashMap<_, _> =
            paused.flat_map(|rollout| rollout.nodes().map(|node| (node, rollout.pool))).collect();
        for Obstacle { draft, nodes } in &mut self.obstacles {
            let pools = nodes.iter().map(|node| paused.get(node)).collect::<Option<Vec<_>>>();
            if let Some([pool, ..]) = pools.as_deref() {
                draft.problem += &format!(". That matters once pool {} is unpaused", name(pool));
                draft.ceiling = Level::Warn;
            }
        }
    }
}
