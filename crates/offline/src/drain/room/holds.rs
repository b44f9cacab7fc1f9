//! The drains that are sure to wait for room: for a machine that must migrate, or for a budget that
//! needs a replacement before it lets the node's next pod go.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use statusguard_core::Rule;

use super::Packed;
use super::free::Request;
use super::layout::{Cluster, Layout, NO_PREEMPTION};
use crate::draft::Draft;
use crate::drain::budgets::Guard;
use crate::drain::{Obstacle, full_name};
use crate::words::{counted, listed_by, name};

pub(super) struct Holds<'a, 's> {
    cluster: &'s Cluster<'a, 's>,
    groups: HashMap<u32, Vec<Group<'a, 's>>>,
    has_autoscaler: bool,
}

/// Pods of one node that the drain cannot leave pending, or only a few of them.
struct Group<'a, 's> {
    /// `None` if they are machines.
    guard: Option<&'s Guard<'a>>,
    pods: Vec<u32>,
}

/// Pods of a group that do not all find room.
struct Shortage<'a, 's> {
    guard: Option<&'s Guard<'a>>,
    pods: Vec<u32>,
    /// How many of them are left, at the least.
    left: usize,
}

#[derive(Clone, Copy)]
enum Wait {
    /// Another node makes room when it comes back.
    Passing,
    Endless,
}

impl<'a, 's> Holds<'a, 's> {
    /// `doubtful` are the pods that the likely layout leaves pending. Any other has room.
    pub fn new(
        cluster: &'s Cluster<'a, 's>,
        guards: &'s [Guard<'a>],
        doubtful: &HashSet<u32>,
    ) -> Self {
        let migrating = (0..).take(cluster.tenants.len());
        let migrating = migrating.filter(|pod| cluster.machines.migrating(*pod).is_some());
        let guarded =
            guards.iter().map(|it| (Some(it), it.pods.iter().map(|pod| *pod as u32).collect()));
        let mut groups = HashMap::<_, Vec<_>>::new();
        for (guard, pods) in guarded.chain([(None, Vec::from_iter(migrating))]) {
            if !pods.iter().any(|pod| doubtful.contains(pod)) {
                continue;
            }
            let mut by_node = BTreeMap::<_, Vec<_>>::new();
            for pod in pods.into_iter().filter(|pod| cluster.tenant(*pod).replacement.is_some()) {
                by_node.entry(cluster.tenant(pod).home).or_default().push(pod);
            }
            for (node, pods) in by_node.into_iter().filter_map(|(node, pods)| Some((node?, pods))) {
                if pods.len() > allowance(guard) && pods.iter().any(|pod| doubtful.contains(pod)) {
                    groups.entry(node).or_default().push(Group { guard, pods });
                }
            }
        }
        let has_autoscaler = cluster.pods.all.iter().any(|named| {
            named.is_platforms() && named.pod.label("k8s-app") == Some("cluster-autoscaler")
        });
        Self { cluster, groups, has_autoscaler }
    }

    /// Takes one pool through its waves. Returns, for each, the pods that are sure to find no room.
    pub fn roll(
        &self,
        lightest: &mut Layout,
        limit: usize,
        waves: &[Packed],
        obstacles: &mut Vec<Obstacle<'a>>,
    ) -> Vec<Vec<u32>> {
        let cluster = self.cluster;
        let (mut waiting, mut without_room, mut reach) = (Vec::new(), Vec::new(), NO_PREEMPTION);
        for (number, wave) in waves.iter().enumerate() {
            // What one pod displaces can leave room for any other.
            reach = reach.max(wave.preempting);
            let level = |pod| reach.max(cluster.level_of(pod));
            for node in wave.nodes.iter().copied() {
                lightest.cordon(node);
                cluster.leaving[node as usize]
                    .iter()
                    .for_each(|pod| lightest.put(cluster, *pod, None));
            }
            let mut stranded = wave.pending.clone();
            stranded.retain(|pod| lightest.takers(cluster, *pod, level(*pod)).next().is_none());
            let held =
                wave.nodes.iter().map(|node| (*node, self.shortages(lightest, *node, reach)));
            let (done, held): (Vec<_>, Vec<_>) = held.partition(|(_, short)| short.is_empty());
            waiting.extend(held);
            done.iter().for_each(|(node, _)| lightest.uncordon(*node));
            // A pod with nowhere else to go comes back with its node.
            for pod in stranded.iter().copied() {
                let home = cluster.tenant(pod).home.filter(|home| !lightest.is_cordoned(*home));
                if lightest.takers(cluster, pod, level(pod)).all(|node| Some(node) == home) {
                    lightest.put(cluster, pod, home);
                }
            }
            without_room.push(stranded);
            while let Some(place) = waiting
                .iter()
                .position(|(node, _)| self.shortages(lightest, *node, reach).is_empty())
            {
                let (node, shortages) = waiting.remove(place);
                lightest.uncordon(node);
                obstacles
                    .extend(shortages.iter().flat_map(|it| self.told(node, it, Wait::Passing)));
            }
            if waiting.len() >= limit || number + 1 == waves.len() {
                for (node, _) in &waiting {
                    let shortages = self.shortages(lightest, *node, reach);
                    obstacles.extend(
                        shortages.iter().flat_map(|it| self.told(*node, it, Wait::Endless)),
                    );
                }
                // The later waves are judged as if that had been put right.
                waiting.drain(..).for_each(|(node, _)| lightest.uncordon(node));
            }
        }
        without_room
    }

    fn shortages(&self, lightest: &mut Layout, node: u32, reach: i64) -> Vec<Shortage<'a, 's>> {
        let groups = self.groups.get(&node).into_iter().flatten();
        let shortages = groups.map(|group| self.shortage(lightest, group, reach));
        shortages.filter(|short| short.left > allowance(short.guard)).collect()
    }

    fn shortage(
        &self,
        lightest: &mut Layout,
        group: &Group<'a, 's>,
        reach: i64,
    ) -> Shortage<'a, 's> {
        let cluster = self.cluster;
        let level = group.pods.iter().map(|pod| cluster.level_of(*pod)).fold(reach, i64::max);
        let (mut stranded, mut competing, mut takers) = (Vec::new(), Vec::new(), BTreeSet::new());
        for pod in group.pods.iter().copied() {
            let own = Vec::from_iter(lightest.takers(cluster, pod, level).take(group.pods.len()));
            // With a node for each of the group, it has one whatever the others take.
            if own.is_empty() {
                stranded.push(pod);
            } else if own.len() < group.pods.len() {
                competing.push(pod);
                takers.extend(own);
            }
        }
        if stranded.len() > allowance(group.guard) {
            return Shortage { guard: group.guard, left: stranded.len(), pods: stranded };
        }
        let free = lightest.free(cluster, level);
        let requests = Vec::from_iter(competing.iter().map(|pod| &*cluster.tenant(*pod).requests));
        let crowded_out = crowded_out(&requests, &takers, |node, resource| free.on(node, resource));
        let left = stranded.len() + crowded_out;
        Shortage { guard: group.guard, pods: [stranded, competing].concat(), left }
    }

    fn told(&self, node: u32, shortage: &Shortage<'a, 's>, wait: Wait) -> Vec<Obstacle<'a>> {
        let Shortage { guard, pods, left } = shortage;
        let node = self.cluster.nodes[node as usize].manifest.name();
        let on = name(node);
        let machines =
            Vec::from_iter(pods.iter().filter_map(|pod| self.cluster.machines.migrating(*pod)));
        let mut drafts = Vec::new();
        if let Some(Guard { budget, allowance, .. }) = guard {
            let named = Vec::from_iter(pods.iter().map(|pod| self.cluster.named(*pod).name));
            let why = if *left == pods.len() {
                self.reason(pods[0])
            } else {
                "the other nodes have too little room"
            };
            let problem = format!(
                "Budget {} lets {} go at a time, and waits for the replacements. Of {} on {on}, {left} cannot be replaced, because {why}",
                full_name(budget.live),
                counted(*allowance, "pod"),
                listed_by(&named, |pod| name(pod)),
            );
            let advice = "Ask its owner to spread the pods, to let them run on other nodes, or to relax the budget.";
            let draft = Draft::new(Rule::DrainNoRoom, budget.live, "spec", problem);
            drafts.push((draft.affecting(named).advise(advice), &pods[..]));
        } else if *left == pods.len() {
            for (pod, machine) in pods.chunks(1).zip(machines) {
                let (own, why) = (full_name(machine), self.reason(pod[0]));
                let problem = format!("Instance {own} must migrate before {on} drains, but {why}");
                drafts.push((Draft::new(Rule::DrainNoRoom, machine, "spec", problem), pod));
            }
        } else if let Some(first) = machines.first() {
            let problem = format!(
                "The instances {} must migrate before {on} drains, but the other nodes lack the room for at least {left} of them",
                listed_by(&machines, |machine| full_name(machine)),
            );
            let draft = Draft::new(Rule::DrainNoRoom, first, "spec", problem);
            drafts.push((draft.affecting(machines.iter().map(|it| it.manifest.name())), pods));
        }
        let obstacle =
            |(draft, pods)| Obstacle { draft: self.weighed(draft, pods, wait), nodes: vec![node] };
        drafts.into_iter().map(obstacle).collect()
    }

    fn weighed(&self, mut draft: Draft<'a>, pods: &[u32], wait: Wait) -> Draft<'a> {
        let mut eligible =
            pods.iter().filter_map(|pod| self.cluster.tenant(*pod).replacement.as_ref());
        draft.problem += match wait {
            Wait::Passing => ". The drain waits until another node is back",
            _ if self.has_autoscaler && eligible.any(|it| it.is_open_ended) => {
                ". The drain waits until the autoscaler adds a node, if it can"
            }
            Wait::Endless => return draft,
        };
        draft.only_warning()
    }

    fn reason(&self, pod: u32) -> &'static str {
        let tenant = self.cluster.tenant(pod);
        let mut eligible = tenant.replacement.iter().flat_map(|it| &it.nodes);
        if eligible.all(|node| Some(node) == tenant.home) {
            "selectors, affinity, taints or volumes rule out every other node"
        } else {
            "no other node that is allowed and in service has room"
        }
    }
}

fn allowance(guard: Option<&Guard<'_>>) -> usize {
    guard.map_or(0, |guard| guard.allowance)
}

/// How many of the pods are left over at the least, however they are packed onto the nodes.
fn crowded_out(
    pods: &[&[Request]],
    nodes: &BTreeSet<u32>,
    free: impl Fn(u32, usize) -> i128,
) -> usize {
    let amount = |pod: &[Request], resource| {
        pod.iter().find(|(own, _)| *own == resource).map_or(0, |(_, amount)| i128::from(*amount))
    };
    // Each pod that is at least as large as this one takes up a slot of its size.
    let by_slots = BTreeSet::from_iter(pods).into_iter().map(|size| {
        let is_as_large =
            |pod: &&&[Request]| size.iter().all(|(it, least)| amount(pod, *it) >= (*least).into());
        let slots =
            |node: &u32| size.iter().map(|(it, each)| free(*node, *it) / i128::from(*each)).min();
        let slots = nodes.iter().filter_map(slots).map(|slots| slots.max(0)).sum::<i128>();
        pods.iter()
            .filter(is_as_large)
            .count()
            .saturating_sub(slots.try_into().unwrap_or(usize::MAX))
    });
    let resources =
        BTreeSet::from_iter(pods.iter().copied().flatten().map(|(resource, _)| *resource));
    let by_sum = resources.into_iter().map(|resource| {
        let mut amounts = Vec::from_iter(pods.iter().map(|pod| amount(pod, resource)));
        amounts.sort_unstable();
        let mut room = nodes.iter().map(|node| free(*node, resource).max(0)).sum::<i128>();
        let left_over = amounts.into_iter().filter(|amount| {
            room -= amount;
            room < 0
        });
        left_over.count()
    });
    by_slots.chain(by_sum).max().unwrap_or_default()
}
