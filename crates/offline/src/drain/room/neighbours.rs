//! Required affinity and anti-affinity between pods.

use std::collections::HashMap;
use std::rc::Rc;

use roaring::RoaringBitmap;

use super::layout::Cluster;
use super::nodes::Nodes;
use crate::drain::Pods;
use crate::drain::labels::Requirement;
use crate::read::{Tree, digest};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Relation {
    Together,
    Apart,
}

/// One term, which the replicas of a workload share.
struct Term {
    relation: Relation,
    /// Each node's domain, such as its zone, by the term's topology key.
    domains: Rc<[Option<u32>]>,
    /// The pods that have the term, and those that it selects.
    holders: RoaringBitmap,
    selected: RoaringBitmap,
}

pub(super) struct Neighbours {
    terms: Vec<Term>,
    /// For each pod, the terms that it has, and those that keep it away.
    terms_of: Vec<Vec<u32>>,
}

/// Where the other pods are, as one pod that looks for a node sees them.
pub(super) struct Whereabouts<'s> {
    pub cluster: &'s Cluster<'s, 's>,
    /// `None` for a pod on its way to a node that is not known.
    pub at: &'s [Option<u32>],
    /// Pods of a lower priority can be displaced.
    pub level: i64,
}

/// The domains that one term leaves to a pod.
pub(super) struct Restriction<'a> {
    term: &'a Term,
    /// Sorted. The pod needs one of them, or must avoid them all.
    domains: Vec<u32>,
}

impl Restriction<'_> {
    pub fn allows(&self, node: u32) -> bool {
        let domain = self.term.domains[node as usize];
        let is_listed = domain.is_some_and(|domain| self.domains.binary_search(&domain).is_ok());
        is_listed == (self.term.relation == Relation::Together)
    }
}

impl Neighbours {
    pub fn new(pods: &Pods<'_>, nodes: &Nodes<'_>, node_count: usize) -> Self {
        let mut lists = HashMap::new();
        let mut digests = HashMap::new();
        for (place, named) in (0..).zip(&pods.all) {
            let placement = &named.pod.template.placement;
            for (relation, list) in [
                (Relation::Together, &placement.pod_affinity),
                (Relation::Apart, &placement.pod_anti_affinity),
            ] {
                let Some(list) = list else { continue };
                let id = *digests.entry(std::ptr::from_ref(list)).or_insert_with(|| digest(list));
                let entry = lists.entry((relation, named.namespace, id));
                entry.or_insert((list, RoaringBitmap::new())).1.insert(place);
            }
        }
        let all_terms = lists.values().flat_map(|(list, _)| list.items());
        let index = pods.index(all_terms.filter_map(|term| term.get(&["labelSelector"])));
        let mut topologies = HashMap::new();
        let mut neighbours = Self { terms: Vec::new(), terms_of: vec![Vec::new(); pods.all.len()] };
        for ((relation, namespace, _), (list, holders)) in &lists {
            for term in list.items() {
                let selector = term.get(&["labelSelector"]).filter(|it| !it.is_null());
                let Some((selector, scope)) = selector.zip(scope(pods, namespace, term)) else {
                    continue;
                };
                let key = term.text(&["topologyKey"]).unwrap_or_default();
                let domains =
                    topologies.entry(key).or_insert_with(|| domains(nodes, node_count, key));
                neighbours.add(Term {
                    relation: *relation,
                    domains: Rc::clone(domains),
                    holders: holders.clone(),
                    selected: index.narrow(scope, Requirement::of_selector(selector)),
                });
            }
        }
        neighbours
    }

    fn add(&mut self, term: Term) {
        let concerned = match term.relation {
            Relation::Together => term.holders.clone(),
            Relation::Apart => &term.holders | &term.selected,
        };
        concerned.iter().for_each(|pod| self.terms_of[pod as usize].push(self.terms.len() as u32));
        self.terms.push(term);
    }

    pub fn restrictions(&self, pod: u32, others: &Whereabouts<'_>) -> Vec<Restriction<'_>> {
        let stays =
            |other: &u32| *other != pod && others.cluster.tenant(*other).priority >= others.level;
        let restriction = |term: &Term| match term.relation {
            Relation::Together => term.nodes_to_join(others),
            Relation::Apart => {
                let shunned = term.holders.contains(pod).then_some(&term.selected);
                let shunning = term.selected.contains(pod).then_some(&term.holders);
                let shunning = shunning.filter(|it| Some(*it) != shunned);
                let staying = shunned.into_iter().chain(shunning).flatten();
                Some(staying.filter(stays).filter_map(|other| others.at[other as usize]).collect())
            }
        };
        let terms = self.terms_of[pod as usize].iter().map(|term| &self.terms[*term as usize]);
        let restrictions = terms.filter_map(|term| {
            let mut domains = restriction(term)?;
            domains = domains.into_iter().filter_map(|node| term.domains[node as usize]).collect();
            domains.sort_unstable();
            Some(Restriction { term, domains })
        });
        restrictions.collect()
    }
}

impl Term {
    /// The nodes of the pods that it selects. `None` if any node may come to have one.
    fn nodes_to_join(&self, Whereabouts { cluster, at, .. }: &Whereabouts<'_>) -> Option<Vec<u32>> {
        // The first of a group may start anywhere. A machine's old pod stays until it has moved.
        let is_there =
            |pod: &u32| at[*pod as usize].is_some() || cluster.machines.migrating(*pod).is_some();
        self.selected.iter().find(is_there)?;
        // One that has the same term can only have gone to where the others are.
        let home = |pod| cluster.tenant(pod).home.filter(|_| self.holders.contains(pod));
        self.selected.iter().map(|pod| at[pod as usize].or_else(|| home(pod))).collect()
    }
}

/// The pods of the namespaces that a term looks in. `None` if it chooses them by their labels,
/// which the dump lacks.
fn scope(pods: &Pods<'_>, own: &str, term: &Tree) -> Option<RoaringBitmap> {
    let mut scope = RoaringBitmap::new();
    match (
        term.get(&["namespaceSelector"]).filter(|it| !it.is_null()),
        term.items_at(&["namespaces"]),
    ) {
        (Some(selector), _) if Requirement::of_selector(selector).next().is_some() => return None,
        (Some(_), _) => scope.insert_range(0..pods.all.len() as u32),
        (None, []) => scope.insert_range(pods.of_namespace(own)),
        (None, listed) => {
            let names = listed.iter().filter_map(|namespace| namespace.text(&[]));
            names.map(|namespace| scope.insert_range(pods.of_namespace(namespace))).sum()
        }
    };
    Some(scope)
}

fn domains(nodes: &Nodes<'_>, node_count: usize, key: &str) -> Rc<[Option<u32>]> {
    let mut domains = vec![None; node_count];
    for (domain, members) in (0..).zip(nodes.labels.groups(key)) {
        members.iter().for_each(|node| domains[node as usize] = Some(domain));
    }
    domains.into()
}
