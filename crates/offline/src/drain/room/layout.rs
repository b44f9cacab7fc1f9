//! The cluster as the scheduler sees it, and one way in which its pods may be laid out.

use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;
use std::sync::Arc;

use roaring::RoaringBitmap;

use super::free::{Free, PLENTY, Request};
use super::neighbours::{Neighbours, Whereabouts};
use super::nodes::{self, Nodes};
use crate::Dump;
use crate::cluster::pod::{Controller, HOST_PORT, Placement, PodPhase, WHOLE, amounts};
use crate::cluster::{Live, Pod};
use crate::drain::workloads::Machines;
use crate::drain::{NamedPod, Pods};
use crate::read::{Tree, digest};

/// The lowest priority. A pod at this level displaces no other.
pub(super) const NO_PREEMPTION: i64 = i64::MIN;

pub(super) struct Cluster<'a, 'p> {
    pub pods: &'p Pods<'a>,
    pub machines: &'p Machines<'a>,
    pub nodes: Vec<&'a Live>,
    pub node_places: HashMap<&'a str, u32>,
    /// For each node, the pods that a drain removes from it.
    pub leaving: Vec<Vec<u32>>,
    /// For each pod.
    pub tenants: Vec<Tenant>,
    allocatable: Free,
    neighbours: Neighbours,
}

pub(super) struct Tenant {
    /// `None` if it takes no room: it has no node, has finished or is being deleted.
    pub home: Option<u32>,
    pub requests: Rc<[Request]>,
    pub priority: i64,
    /// `None` if no new pod takes its place after a drain.
    pub replacement: Option<Rc<Eligible>>,
}

/// The nodes that a pod may use, if they have room.
pub(super) struct Eligible {
    pub nodes: RoaringBitmap,
    /// Whether a node that is yet to be made could be among them.
    pub is_open_ended: bool,
}

fn takes_room(pod: &Pod) -> bool {
    !matches!(pod.phase, PodPhase::Finished | PodPhase::Terminating)
}

fn allocatable(node: &Live) -> HashMap<&str, i64> {
    amounts(node.manifest.tree.get(&["status", "allocatable"])).collect()
}

/// Nodes that are alike stand together, so that a search passes over many at once. Those with the
/// most free memory come first, as the scheduler prefers them.
fn sorted_nodes<'a>(dump: &'a Dump, pods: &Pods<'_>) -> Vec<&'a Live> {
    let mut used = HashMap::<_, i128>::new();
    for NamedPod { pod, .. } in pods.all.iter().filter(|it| takes_room(it.pod)) {
        *used.entry(&*pod.node).or_default() += i128::from(pod.template.request("memory"));
    }
    let mut sorted = Vec::from_iter(dump.of_kind("Node"));
    sorted.sort_by_cached_key(|node| {
        let memory = allocatable(node).get("memory").copied().unwrap_or_default();
        let used = used.get(node.manifest.name()).copied().unwrap_or_default();
        (nodes::taints(node), used - i128::from(memory))
    });
    sorted
}

/// Works out where pods may go, once for all that ask for the same.
struct Eligibility<'a> {
    nodes: Nodes<'a>,
    /// The `nodeSelectorTerms` of volumes, by the namespace and the name of their claims.
    volumes: HashMap<(&'a str, &'a str), &'a Tree>,
    digests: HashMap<*const Placement, u64>,
    known: HashMap<(u64, u64), Rc<Eligible>>,
}

impl<'a> Eligibility<'a> {
    fn new(dump: &'a Dump, nodes: Nodes<'a>) -> Self {
        let volumes = dump.of_kind("PersistentVolume").filter_map(|volume| {
            let spec = volume.manifest.tree.get(&["spec"])?;
            let claim = spec.text(&["claimRef", "namespace"]).zip(spec.text(&["claimRef", "name"]));
            // A released volume still names the claim, which may since have got another.
            let phase = volume.manifest.tree.text(&["status", "phase"]);
            let claim = claim.filter(|_| phase.is_none_or(|phase| phase == "Bound"));
            claim.zip(spec.get(&["nodeAffinity", "required", "nodeSelectorTerms"]))
        });
        Self { nodes, volumes: volumes.collect(), digests: HashMap::new(), known: HashMap::new() }
    }

    fn of(
        &mut self,
        NamedPod { namespace, pod, .. }: NamedPod<'a>,
        machine: Option<&Live>,
    ) -> Rc<Eligible> {
        // The pod that a migration made may have a selector that was for that one migration.
        let machine = machine.filter(|_| pod.label("kubevirt.io/migrationJobUID").is_some());
        let machines =
            machine.and_then(|live| live.manifest.tree.get(&["spec"])).map(Placement::of);
        let own = &pod.template.placement;
        let (placement, id) = match &machines {
            Some(placement) => (placement, digest(placement)),
            None => (own, *self.digests.entry(own).or_insert_with(|| digest(own))),
        };
        let claims = pod.claims.iter().filter_map(|claim| self.volumes.get(&(namespace, claim)));
        let volumes = Vec::from_iter(claims.copied());
        Rc::clone(self.known.entry((id, digest(&volumes))).or_insert_with(|| {
            let is_open_ended = !nodes::names_its_nodes(placement, &volumes);
            Rc::new(Eligible { nodes: self.nodes.open_to(placement, &volumes), is_open_ended })
        }))
    }
}

impl<'a, 'p> Cluster<'a, 'p> {
    pub fn new(dump: &'a Dump, pods: &'p Pods<'a>, machines: &'p Machines<'a>) -> Self {
        let nodes = sorted_nodes(dump, pods);
        let node_places: HashMap<_, _> =
            nodes.iter().map(|it| it.manifest.name()).zip(0..).collect();
        let mut eligibility = Eligibility::new(dump, Nodes::new(&nodes));
        let neighbours = Neighbours::new(pods, &eligibility.nodes, nodes.len());
        let (mut resources, mut requests) = (BTreeMap::new(), HashMap::new());
        let mut leaving = vec![Vec::new(); nodes.len()];
        let mut tenant = |place, named: NamedPod<'a>| {
            let template = &named.pod.template;
            let home = node_places.get(&*named.pod.node).copied().filter(|_| takes_room(named.pod));
            let drained = home.filter(|_| named.pod.is_drained());
            drained.iter().for_each(|node| leaving[*node as usize].push(place));
            let machine = machines.migrating(place);
            let is_replaced = template.controller == Controller::Workload || machine.is_some();
            let requests: &mut Rc<[Request]> =
                requests.entry(Arc::as_ptr(template)).or_insert_with(|| {
                    let numbered = template.requests.iter().map(|(resource, amount)| {
                        let next = resources.len();
                        (*resources.entry(&**resource).or_insert(next), *amount)
                    });
                    numbered.collect()
                });
            Tenant {
                home,
                requests: Rc::clone(requests),
                priority: template.priority,
                replacement: drained
                    .filter(|_| is_replaced)
                    .map(|_| eligibility.of(named, machine)),
            }
        };
        let tenants = (0..).zip(&pods.all).map(|(place, named)| tenant(place, *named)).collect();
        let mut names = Vec::from_iter(resources);
        names.sort_unstable_by_key(|(_, number)| *number);
        let known = Vec::from_iter(nodes.iter().map(|node| allocatable(node)));
        let allocatable = Free::new(nodes.len(), names.len(), |node, resource| {
            match (names[resource].0, known[node].get(names[resource].0)) {
                (_, Some(amount)) => (*amount).into(),
                (name, None) if name.starts_with(HOST_PORT) => WHOLE.into(),
                // Every node has these, so the dump has left them out.
                ("cpu" | "memory" | "pods" | "ephemeral-storage", None) => PLENTY / 2,
                _ if known[node].is_empty() => PLENTY / 2,
                _ => 0,
            }
        });
        Self { pods, machines, nodes, node_places, leaving, tenants, allocatable, neighbours }
    }

    pub fn tenant(&self, pod: u32) -> &Tenant {
        &self.tenants[pod as usize]
    }

    pub fn named(&self, pod: u32) -> NamedPod<'a> {
        self.pods.all[pod as usize]
    }

    /// It may displace pods whose priority is below this.
    pub fn level_of(&self, pod: u32) -> i64 {
        let template = &self.named(pod).pod.template;
        if template.may_preempt { template.priority } else { NO_PREEMPTION }
    }
}

/// Where each pod is, which nodes are cordoned, and so what is free.
pub(super) struct Layout {
    at: Vec<Option<u32>>,
    cordoned: RoaringBitmap,
    /// For each priority that was asked about, what the pods of at least that priority leave free.
    free: BTreeMap<i64, Free>,
}

impl Layout {
    pub fn new(at: Vec<Option<u32>>) -> Self {
        Self { at, cordoned: RoaringBitmap::new(), free: BTreeMap::new() }
    }

    pub fn put(&mut self, cluster: &Cluster<'_, '_>, pod: u32, node: Option<u32>) {
        let before = std::mem::replace(&mut self.at[pod as usize], node);
        let Tenant { requests, priority, .. } = cluster.tenant(pod);
        for (_, free) in self.free.range_mut(..=priority).filter(|_| before != node) {
            for (resource, amount) in requests.iter().copied() {
                before.iter().for_each(|node| free.add(*node, resource, amount.into()));
                node.iter().for_each(|node| free.add(*node, resource, -i128::from(amount)));
            }
        }
    }

    pub fn cordon(&mut self, node: u32) {
        if self.cordoned.insert(node) {
            self.free.values_mut().for_each(|free| free.add_to_every_resource(node, -PLENTY));
        }
    }

    pub fn uncordon(&mut self, node: u32) {
        if self.cordoned.remove(node) {
            self.free.values_mut().for_each(|free| free.add_to_every_resource(node, PLENTY));
        }
    }

    pub fn is_cordoned(&self, node: u32) -> bool {
        self.cordoned.contains(node)
    }

    /// What is free for a pod that may displace those below `level`.
    pub fn free(&mut self, cluster: &Cluster<'_, '_>, level: i64) -> &Free {
        self.free.entry(level).or_insert_with(|| {
            let mut free = cluster.allocatable.clone();
            let placed =
                cluster.tenants.iter().zip(&self.at).filter(|(it, _)| it.priority >= level);
            for (tenant, node) in placed.filter_map(|(tenant, node)| Some((tenant, (*node)?))) {
                for (resource, amount) in tenant.requests.iter().copied() {
                    free.add(node, resource, -i128::from(amount));
                }
            }
            self.cordoned.iter().for_each(|node| free.add_to_every_resource(node, -PLENTY));
            free
        })
    }

    /// The nodes that would take the pod's replacement, if it may displace pods below `level`.
    pub fn takers<'s>(
        &'s mut self,
        cluster: &'s Cluster<'_, '_>,
        pod: u32,
        level: i64,
    ) -> impl Iterator<Item = u32> + use<'s> {
        self.free(cluster, level);
        let Tenant { requests, replacement, .. } = cluster.tenant(pod);
        let others = Whereabouts { cluster, at: &self.at, level };
        let restrictions = cluster.neighbours.restrictions(pod, &others);
        let (free, mut eligible) =
            (&self.free[&level], replacement.as_ref().map(|it| it.nodes.iter()));
        // The eligible nodes and those with room each skip ahead to the other's next.
        let with_room = std::iter::from_fn(move || {
            let eligible = eligible.as_mut()?;
            loop {
                let node = eligible.next()?;
                match free.first_from(node, requests)? {
                    first if first == node => return Some(node),
                    later => eligible.advance_to(later),
                }
            }
        });
        with_room.filter(move |node| restrictions.iter().all(|it| it.allows(*node)))
    }
}
