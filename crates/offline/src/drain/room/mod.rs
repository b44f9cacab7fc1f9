//! `drain-no-room`: whether the pods of each wave fit on the other nodes.
//!
//! Two layouts answer that. The likely one packs a wave's pods into what is free today, and says
//! how much is left pending. The lightest one keeps on each node only the pods that are sure to be
//! there, so a pod that finds no room in it finds none in the cluster.

mod free;
mod holds;
mod layout;
mod neighbours;
mod nodes;

use std::cmp::Reverse;
use std::collections::HashSet;

use serde::Serialize;

use self::holds::Holds;
use self::layout::{Cluster, Layout, NO_PREEMPTION};
use super::budgets::Guard;
use super::workloads::Machines;
use super::{Obstacle, Pods, Rollout};
use crate::Dump;
use crate::cluster::pod::{Controller, WHOLE};

/// What would wait for a node during a pool's worst wave.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Pending {
    /// The wave's number, from 1.
    pub wave: usize,
    /// About how many pods would be pending, if the cluster is as full as it is today.
    pub pods: usize,
    /// How many of those are virtual machines, for which the drain waits.
    pub machines: usize,
    /// The processor time that they request, in thousandths of a core.
    pub millicores: usize,
    /// The memory that they request, in MiB.
    pub mebibytes: usize,
    /// Those for which it is certain that no other node has room, as `NAMESPACE/NAME`.
    pub no_room: Vec<String>,
}

pub(super) struct Search<'a, 'p> {
    cluster: Cluster<'a, 'p>,
    likely: Layout,
    /// The pods that some wave leaves pending.
    left_pending: HashSet<u32>,
    /// For each rollout.
    pub worst_waves: Vec<Option<Pending>>,
}

/// One wave in the likely layout.
struct Packed {
    nodes: Vec<u32>,
    pending: Vec<u32>,
    /// The highest priority among the pods that displace others.
    preempting: i64,
}

impl<'a, 'p> Search<'a, 'p> {
    pub fn new(dump: &'a Dump, pods: &'p Pods<'a>, machines: &'p Machines<'a>) -> Self {
        let cluster = Cluster::new(dump, pods, machines);
        let likely = Layout::new(cluster.tenants.iter().map(|tenant| tenant.home).collect());
        Self { cluster, likely, left_pending: HashSet::new(), worst_waves: Vec::new() }
    }

    pub fn run(
        mut self,
        rollouts: &[Rollout<'a>],
        guards: &[Guard<'a>],
        obstacles: &mut Vec<Obstacle<'a>>,
    ) -> Self {
        let packed = Vec::from_iter(rollouts.iter().map(|rollout| self.pack(rollout)));
        self.left_pending = packed.iter().flatten().flat_map(|it| it.pending.clone()).collect();
        let (cluster, holds) =
            (&self.cluster, Holds::new(&self.cluster, guards, &self.left_pending));
        // Pools run side by side, so another pool's node may have been emptied at any time.
        let moving = rollouts.iter().zip(&packed).filter(|(rollout, _)| !rollout.is_paused);
        let mut emptied: HashSet<_> = moving.flat_map(|(_, waves)| nodes_of(waves)).collect();
        emptied.extend(
            (0..).zip(&cluster.nodes).filter(|(_, it)| nodes::is_returning(it)).map(|(n, _)| n),
        );
        let mut lightest = Layout::new(cluster.tenants.iter().map(|tenant| tenant.home).collect());
        (0..)
            .take(cluster.nodes.len())
            .for_each(|node| restore(cluster, &mut lightest, node, &emptied));
        for (rollout, waves) in rollouts.iter().zip(&packed) {
            let worst = waves.iter().enumerate().rev().max_by_key(|(_, wave)| wave.pending.len());
            let Some((worst, wave)) = worst.filter(|(_, wave)| !wave.pending.is_empty()) else {
                self.worst_waves.push(None);
                continue;
            };
            let returning =
                nodes_of(waves).filter(|n| nodes::is_returning(cluster.nodes[*n as usize]));
            let returning = returning.collect();
            nodes_of(waves).for_each(|node| restore(cluster, &mut lightest, node, &returning));
            let no_room = holds.roll(&mut lightest, rollout.limit, waves, obstacles);
            nodes_of(waves).for_each(|node| restore(cluster, &mut lightest, node, &emptied));
            self.worst_waves.push(Some(Pending::of(
                cluster,
                worst,
                &wave.pending,
                &no_room[worst],
            )));
        }
        self
    }

    /// Whether these waves leave nothing pending that the pool's own do not.
    pub fn has_room_for(&mut self, rollout: &Rollout<'_>) -> bool {
        let waves = self.pack(rollout);
        waves.iter().flat_map(|wave| &wave.pending).all(|pod| self.left_pending.contains(pod))
    }

    fn pack(&mut self, rollout: &Rollout<'_>) -> Vec<Packed> {
        let Self { cluster, likely, .. } = self;
        let pack = |wave: &Vec<&str>| {
            let nodes =
                Vec::from_iter(wave.iter().filter_map(|it| cluster.node_places.get(it).copied()));
            let mut pods = Vec::from_iter(
                nodes.iter().flat_map(|node| cluster.leaving[*node as usize].iter().copied()),
            );
            nodes.iter().for_each(|node| likely.cordon(*node));
            pods.iter().for_each(|pod| likely.put(cluster, *pod, None));
            pods.sort_by_key(|pod| Reverse(cluster.tenant(*pod).priority));
            let mut packed = Packed { nodes, pending: Vec::new(), preempting: NO_PREEMPTION };
            for pod in pods.iter().copied().filter(|pod| cluster.tenant(*pod).replacement.is_some())
            {
                let mut taker = likely.takers(cluster, pod, NO_PREEMPTION).next();
                if taker.is_none() {
                    // If it displaces others, about as much as it takes is pending all the same.
                    packed.pending.push(pod);
                    let level = cluster.level_of(pod);
                    taker = likely.takers(cluster, pod, level).next();
                    packed.preempting =
                        packed.preempting.max(taker.map_or(NO_PREEMPTION, |_| level));
                }
                likely.put(cluster, pod, taker);
            }
            pods.iter().for_each(|pod| likely.put(cluster, *pod, cluster.tenant(*pod).home));
            packed.nodes.iter().for_each(|node| likely.uncordon(*node));
            packed
        };
        rollout.waves.iter().map(pack).collect()
    }
}

fn nodes_of(waves: &[Packed]) -> impl Iterator<Item = u32> {
    waves.iter().flat_map(|wave| wave.nodes.iter().copied())
}

/// Gives a node the pods that are sure to be on it before any wave.
fn restore(cluster: &Cluster<'_, '_>, lightest: &mut Layout, node: u32, emptied: &HashSet<u32>) {
    for pod in cluster.leaving[node as usize].iter().copied() {
        let may_end = cluster.named(pod).pod.template.controller == Controller::Task;
        lightest.put(cluster, pod, Some(node).filter(|_| !may_end && !emptied.contains(&node)));
    }
}

impl Pending {
    fn of(cluster: &Cluster<'_, '_>, wave: usize, pods: &[u32], no_room: &[u32]) -> Self {
        let requested = |resource, unit: i64| {
            let amounts = pods.iter().map(|pod| cluster.named(*pod).pod.template.request(resource));
            usize::try_from(amounts.fold(0, i64::saturating_add) / unit).unwrap_or(usize::MAX)
        };
        let names = no_room.iter().map(|pod| cluster.named(*pod).full_name());
        Self {
            wave: wave + 1,
            pods: pods.len(),
            machines: pods.iter().filter_map(|pod| cluster.machines.migrating(*pod)).count(),
            millicores: requested("cpu", 1),
            mebibytes: requested("memory", WHOLE << 20),
            no_room: names.collect(),
        }
    }
}
