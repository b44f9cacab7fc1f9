//! `drain-budget`: what the API server answers when a drain asks to evict a pod.

use std::collections::BTreeMap;

use k8s_openapi::api::policy::v1::PodDisruptionBudget;
use roaring::RoaringBitmap;
use serde_json::{Value, json};
use statusguard_core::Rule;
use statusguard_core::selector::Selector;

use super::labels::{LabelIndex, Requirement};
use super::workloads::Machines;
use super::{Forecast, NamedPod, Obstacle, Pods, full_name};
use crate::Dump;
use crate::cluster::pod::PodPhase;
use crate::cluster::{Condition, Live, Pod};
use crate::draft::Draft;
use crate::plan::inventory::typed;
use crate::read::Tree;
use crate::words::{counted, listed_by, name};

/// The API groups of operators that keep a budget at zero, and move its pods off a cordoned node.
const MOVE_ON_CORDON: [&str; 4] =
    ["acid.zalan.do", "longhorn.io", "postgresql.cnpg.io", "postgresql.k8s.enterprisedb.io"];
/// Rook lets all of a node's pods go once one has. Its budget is at zero only while Ceph is unwell.
const ROOK: &str = "ceph.rook.io";

#[derive(Clone, Copy)]
pub(super) struct Budget<'a> {
    pub live: &'a Live,
    selector: &'a Tree,
}

/// A budget that lets some pods go, and further ones only when their replacements are ready.
pub(super) struct Guard<'a> {
    pub budget: Budget<'a>,
    /// How many may be gone at once, when all are healthy.
    pub allowance: usize,
    /// The places of its ready pods.
    pub pods: Vec<usize>,
}

impl Dump {
    /// The namespaces in which a disruption budget may refuse an eviction. `drain-budget` needs
    /// the pods of no other.
    pub fn namespaces_that_may_block_drains(&self) -> Vec<String> {
        if self.is_single_node() {
            return Vec::new();
        }
        let may_block =
            |budgets: &[Budget<'_>]| budgets.len() > 1 || budgets.iter().any(|it| it.is_shut());
        let namespaces = by_namespace(self).into_iter().filter(|(_, budgets)| may_block(budgets));
        namespaces.map(|(namespace, _)| namespace.to_owned()).collect()
    }
}

pub(super) fn inspect<'a>(
    dump: &'a Dump,
    pods: &Pods<'a>,
    machines: &Machines<'a>,
    forecast: &mut Forecast<'a>,
) -> Vec<Guard<'a>> {
    // A budget that cannot be read must not pass for one that allows everything.
    typed::<PodDisruptionBudget>(dump, "PodDisruptionBudget", essentials, &mut forecast.errors);
    let namespaces = by_namespace(dump);
    let index = pods.index(namespaces.values().flatten().map(|budget| budget.selector));
    let has_every_pod = dump.coverage_of("Pod").is_complete();
    let mut guards = Vec::new();
    for (namespace, budgets) in namespaces {
        let places = pods.of_namespace(namespace);
        if places.is_empty() {
            for budget in budgets.into_iter().filter(|it| it.is_shut() && it.may_have_pods()) {
                if !has_every_pod {
                    let outcome = "Without its pods, it is not known which node that holds up";
                    let draft = budget.refusal(outcome).only_warning();
                    forecast.obstacles.push(Obstacle { draft, nodes: Vec::new() });
                } else if budget.status("currentHealthy") > 0 {
                    forecast.budgets_without_pods.push(budget.live);
                }
            }
            continue;
        }
        let evicted = places.filter(|place| {
            let pod = pods.all[*place as usize].pod;
            pod.needs_eviction() && pods.is_drained(&pod.node) && machines.asks_budgets(*place)
        });
        for ((first, second), places) in select(&index, &budgets, evicted.collect()) {
            let (budget, other) = (budgets[first], second.map(|second| budgets[second]));
            let selected = places.iter().map(|place| pods.all[*place]);
            let held = selected.filter(|it| other.is_some() || budget.refuses(it.pod));
            forecast.obstacles.extend(holding(budget, other, &Vec::from_iter(held)));
            if let Some(allowance) = budget.allowance().filter(|_| other.is_none()) {
                let is_ready = |place: &usize| pods.all[*place].pod.phase == PodPhase::Ready;
                let pods = places.into_iter().filter(is_ready).collect();
                guards.push(Guard { budget, allowance, pods });
            }
        }
    }
    guards
}

fn essentials(budget: &Tree) -> Value {
    let at = |keys: &[&str]| budget.get(keys).map(Tree::to_value);
    let counts = [
        "currentHealthy",
        "desiredHealthy",
        "disruptionsAllowed",
        "expectedPods",
        "observedGeneration",
    ];
    let counts = counts.into_iter().filter_map(|key| Some((key, at(&["status", key])?)));
    json!({"spec": at(&["spec"]), "status": Value::from_iter(counts)})
}

fn by_namespace(dump: &Dump) -> BTreeMap<&str, Vec<Budget<'_>>> {
    let mut namespaces = BTreeMap::<_, Vec<_>>::new();
    for budget in dump.of_kind("PodDisruptionBudget").filter_map(Budget::of) {
        let namespace = budget.live.manifest.metadata("namespace").unwrap_or_default();
        namespaces.entry(namespace).or_default().push(budget);
    }
    namespaces
}

/// The pods, by the one or two budgets that select them. A second one settles the eviction's
/// answer, so no third is looked for.
fn select(
    index: &LabelIndex<'_>,
    budgets: &[Budget<'_>],
    mut unsettled: RoaringBitmap,
) -> BTreeMap<(usize, Option<usize>), Vec<usize>> {
    let mut holders = BTreeMap::new();
    for (number, budget) in budgets.iter().enumerate() {
        for pod in index.narrow(unsettled.clone(), Requirement::of_selector(budget.selector)) {
            let (first, second) = holders.entry(pod).or_insert((number, None));
            if *first != number {
                *second = Some(number);
                unsettled.remove(pod);
            }
        }
    }
    let mut selected = BTreeMap::<_, Vec<_>>::new();
    holders.into_iter().for_each(|(pod, by)| selected.entry(by).or_default().push(pod as usize));
    selected
}

fn holding<'a>(
    budget: Budget<'a>,
    other: Option<Budget<'a>>,
    held: &[NamedPod<'a>],
) -> Option<Obstacle<'a>> {
    held.first()?;
    let placed = |it: &NamedPod<'_>| format!("{} on {}", name(it.name), name(&it.pod.node));
    let (count, pods) = (counted(held.len(), "pod"), listed_by(held, placed));
    let outcome = format!("A drain cannot evict {count}: {pods}");
    let mut draft = match other {
        None => budget.refusal(&outcome),
        Some(other) => budget.overlap(other, &outcome),
    };
    // An operator lifts its own budget, and not another's.
    if let Some(owner) = budget.lifted_by()
        && other.is_none_or(|other| other.lifted_by().is_some())
    {
        let [kind, own] = ["kind", "name"].map(|key| name(owner.text(&[key]).unwrap_or_default()));
        draft = draft.only_warning().advise(format!(
            "Leave the budget to the operator of {kind} {own}, which moves its pods off a cordoned node. Confirm that it has a replica to move to."
        ));
    }
    let nodes = held.iter().map(|it| &*it.pod.node).collect();
    Some(Obstacle { draft: draft.affecting(held.iter().map(|it| it.name)), nodes })
}

/// KubeVirt shields an instance's pod until it has moved, and then lets the drain go on.
fn is_kubevirts(budget: &Live) -> bool {
    let created_by = ["spec", "selector", "matchLabels", "kubevirt.io/created-by"];
    budget.owners().any(|(kind, _)| kind == "VirtualMachineInstance")
        || budget.manifest.name().starts_with("kubevirt-disruption-budget-")
        || budget.manifest.tree.get(&created_by).is_some()
}

impl<'a> Budget<'a> {
    /// A budget with no selector, or an invalid one, selects nothing. An empty one selects every pod.
    fn of(live: &'a Live) -> Option<Self> {
        let selector =
            live.manifest.tree.get(&["spec", "selector"]).filter(|_| !is_kubevirts(live))?;
        Selector::of(&serde_json::from_value(selector.to_value()).ok()?)?;
        Some(Self { live, selector })
    }

    fn owner_among(self, groups: &[&str]) -> Option<&'a Tree> {
        self.live.manifest.tree.items_at(&["metadata", "ownerReferences"]).iter().find(|owner| {
            let api = owner.text(&["apiVersion"]).and_then(|api| api.split_once('/'));
            api.is_some_and(|(group, _)| groups.contains(&group))
        })
    }

    /// The owner whose operator will make way for a drain. None does while it is short of a pod.
    fn lifted_by(self) -> Option<&'a Tree> {
        self.owner_among(&MOVE_ON_CORDON).filter(|_| !self.is_short())
    }

    fn number(self, keys: &[&str]) -> Option<i64> {
        self.live.manifest.tree.get(keys)?.scalar().and_then(Value::as_i64)
    }

    fn status(self, key: &str) -> i64 {
        self.number(&["status", key]).unwrap_or_default()
    }

    fn is_short(self) -> bool {
        self.status("currentHealthy") < self.status("expectedPods")
    }

    /// Only a status that counts no pod shows that it covers none.
    fn may_have_pods(self) -> bool {
        self.number(&["status", "expectedPods"]).is_none_or(|expected| expected > 0)
            || self.status("currentHealthy") > 0
    }

    /// Whether its controller has yet to see its spec.
    fn is_stale(self) -> bool {
        self.status("observedGeneration")
            < self.number(&["metadata", "generation"]).unwrap_or_default()
    }

    /// Whether it lets no healthy pod go. A manifest has no status, and so shows nothing.
    fn is_shut(self) -> bool {
        self.number(&["status", "disruptionsAllowed"]).is_some_and(|n| n <= 0 || self.is_stale())
    }

    /// `None` if it is shut, or if an operator manages it through a drain.
    fn allowance(self) -> Option<usize> {
        let now = self.number(&["status", "disruptionsAllowed"]).filter(|_| !self.is_shut())?;
        let at_best = self.status("expectedPods").saturating_sub(self.status("desiredHealthy"));
        let is_managed = self.owner_among(&MOVE_ON_CORDON).or(self.owner_among(&[ROOK])).is_some();
        now.max(at_best).try_into().ok().filter(|_| !is_managed)
    }

    /// The answer for a pod that no other budget selects.
    fn refuses(self, pod: &Pod) -> bool {
        let spares_unready = || {
            let policy = self.live.manifest.tree.text(&["spec", "unhealthyPodEvictionPolicy"]);
            let (healthy, needed) = (self.status("currentHealthy"), self.status("desiredHealthy"));
            policy == Some("AlwaysAllow") || (healthy >= needed && needed > 0)
        };
        self.is_shut() && (pod.phase == PodPhase::Ready || !spares_unready())
    }

    fn refusal(self, outcome: &str) -> Draft<'a> {
        let refusal = Condition::with_status(self.live, "DisruptionAllowed", "False");
        let began = refusal.and_then(Condition::since);
        let (healthy, needed) = (self.status("currentHealthy"), self.status("desiredHealthy"));
        let counts = format!("{healthy} healthy and {needed} needed");
        let (why, advice) = if self.is_stale() {
            ("a spec that its controller has not seen".to_owned(), "Wait a moment, and look again.")
        } else if self.owner_among(&[ROOK]).is_some() {
            (counts, "Restore Ceph's health. Rook then opens the budget.")
        } else if self.is_short() {
            (counts, "Ask its owner to repair the unready pods.")
        } else {
            (counts, Rule::DrainBudget.info().remedy)
        };
        let own = full_name(self.live);
        let began_at = began.map(|time| format!(" (since {})", name(time))).unwrap_or_default();
        let problem = format!("Budget {own} allows no disruption{began_at}, with {why}. {outcome}");
        let draft = Draft::new(Rule::DrainBudget, self.live, "status.disruptionsAllowed", problem);
        draft.since(began).advise(advice)
    }

    fn overlap(self, other: Self, outcome: &str) -> Draft<'a> {
        let [first, second] = [self, other].map(|budget| name(budget.live.manifest.name()));
        let problem = format!(
            "The budgets {first} and {second} select the same pods, which the API server refuses whatever they allow. {outcome}"
        );
        Draft::new(Rule::DrainBudget, self.live, "spec.selector", problem)
            .advise("Ask their owners to narrow the selectors, so that each pod has one budget.")
    }
}
