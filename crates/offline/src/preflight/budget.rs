//! What the API server answers when a drain asks to evict a pod.

use std::collections::{BTreeMap, HashMap};

use k8s_openapi::api::policy::v1::PodDisruptionBudget;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;
use serde_json::{Value, json};
use statusguard::pool::Selector;

use crate::cluster::{Live, Pod};
use crate::plan::inventory::typed;
use crate::read::Tree;
use crate::{Dump, InputError};

pub(super) struct Budget<'a> {
    pub live: &'a Live,
    selector: LabelSelector,
}

impl Dump {
    /// The namespaces in which a disruption budget may refuse an eviction. [`Self::preflight`]
    /// needs the pods of no other.
    pub fn namespaces_that_may_block_drains(&self) -> Vec<String> {
        if self.is_single_node() {
            return Vec::new();
        }
        let may_block =
            |budgets: &[Budget<'_>]| budgets.len() > 1 || budgets.iter().any(Budget::is_shut);
        let namespaces = by_namespace(self).into_iter().filter(|(_, budgets)| may_block(budgets));
        namespaces.map(|(namespace, _)| namespace.to_owned()).collect()
    }
}

/// A budget that cannot be read must not pass for one that allows everything.
pub(super) fn faults(dump: &Dump) -> Vec<InputError> {
    let essentials = |budget: &Tree| {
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
    };
    let mut errors = Vec::new();
    typed::<PodDisruptionBudget>(dump, "PodDisruptionBudget", essentials, &mut errors);
    errors
}

pub(super) fn by_namespace(dump: &Dump) -> BTreeMap<&str, Vec<Budget<'_>>> {
    let mut namespaces = BTreeMap::<_, Vec<_>>::new();
    for budget in dump.of_kind("PodDisruptionBudget").filter_map(Budget::of) {
        let namespace = budget.live.manifest.metadata("namespace").unwrap_or_default();
        namespaces.entry(namespace).or_default().push(budget);
    }
    namespaces
}

/// KubeVirt shields an instance's pod until it has moved, and then lets the drain go on.
fn is_kubevirts(budget: &Live) -> bool {
    let tree = &budget.manifest.tree;
    let owners = tree.get(&["metadata", "ownerReferences"]).map(Tree::items).unwrap_or_default();
    owners.iter().any(|owner| owner.text(&["kind"]) == Some("VirtualMachineInstance"))
        || budget.manifest.name().starts_with("kubevirt-disruption-budget-")
        || tree.get(&["spec", "selector", "matchLabels", "kubevirt.io/created-by"]).is_some()
}

impl<'a> Budget<'a> {
    /// A budget with no selector selects nothing. One with an empty selector selects every pod.
    fn of(live: &'a Live) -> Option<Self> {
        let selector =
            live.manifest.tree.get(&["spec", "selector"]).filter(|_| !is_kubevirts(live))?;
        Some(Self { live, selector: serde_json::from_value(selector.to_value()).ok()? })
    }

    pub fn name(&self) -> &'a str {
        self.live.manifest.name()
    }

    fn number(&self, keys: &[&str]) -> Option<i64> {
        self.live.manifest.tree.get(keys)?.scalar().and_then(Value::as_i64)
    }

    pub fn status(&self, key: &str) -> i64 {
        self.number(&["status", key]).unwrap_or_default()
    }

    /// Only a status that counts no pod shows that it covers none.
    pub fn may_have_pods(&self) -> bool {
        self.number(&["status", "expectedPods"]).is_none_or(|expected| expected > 0)
            || self.status("currentHealthy") > 0
    }

    /// Whether its controller has yet to see its spec.
    pub fn is_stale(&self) -> bool {
        self.status("observedGeneration")
            < self.number(&["metadata", "generation"]).unwrap_or_default()
    }

    /// Whether it lets no healthy pod go. A manifest has no status, and so shows nothing.
    pub fn is_shut(&self) -> bool {
        self.number(&["status", "disruptionsAllowed"]).is_some_and(|n| n <= 0 || self.is_stale())
    }

    /// The answer for a pod that no other budget selects.
    pub fn refuses(&self, pod: &Pod) -> bool {
        let policy = self.live.manifest.tree.text(&["spec", "unhealthyPodEvictionPolicy"]);
        let (healthy, needed) = (self.status("currentHealthy"), self.status("desiredHealthy"));
        let spares_unready = policy == Some("AlwaysAllow") || (healthy >= needed && needed > 0);
        self.is_shut() && (pod.is_ready || !spares_unready)
    }
}

/// The pods of one namespace that a drain would evict.
pub(super) struct Evictions<'a> {
    pub pods: Vec<(&'a str, &'a Pod)>,
    /// With it, a namespace of many budgets does not cost their number times its pods.
    by_label: HashMap<(&'a str, &'a str), Vec<usize>>,
}

impl<'a> Evictions<'a> {
    pub fn of(dump: &'a Dump, namespace: &str) -> Self {
        let pods: Vec<_> = dump.pods_in(namespace).filter(|(_, pod)| pod.needs_eviction).collect();
        let mut by_label = HashMap::<_, Vec<_>>::new();
        for (index, (_, pod)) in pods.iter().enumerate() {
            for (key, value) in &pod.labels {
                by_label.entry((&**key, &**value)).or_default().push(index);
            }
        }
        Self { pods, by_label }
    }

    /// For each pod, the places in `budgets` of those that select it.
    pub fn selected_by(&self, budgets: &[Budget<'_>]) -> Vec<Vec<usize>> {
        let mut selecting = vec![Vec::new(); self.pods.len()];
        for (place, budget) in budgets.iter().enumerate() {
            // The API server passes over a budget whose selector is invalid.
            let Some(selector) = Selector::of(&budget.selector) else { continue };
            for index in self.candidates(&budget.selector) {
                if selector.matches(|key| self.pods[index].1.label(key)) {
                    selecting[index].push(place);
                }
            }
        }
        selecting
    }

    /// The pods that meet the selector's rarest demand for a label's value.
    fn candidates(&self, selector: &LabelSelector) -> Vec<usize> {
        let labels = selector.match_labels.iter().flatten();
        let labels = labels.map(|(key, value)| (key, std::slice::from_ref(value)));
        let sets = selector.match_expressions.iter().flatten().filter(|set| set.operator == "In");
        let sets = sets.map(|set| (&set.key, set.values.as_deref().unwrap_or_default()));
        let meeting = labels.chain(sets).map(|(key, values)| {
            Vec::from_iter(values.iter().filter_map(|value| self.by_label.get(&(key, value))))
        });
        let Some(rarest) =
            meeting.min_by_key(|lists| lists.iter().map(|list| list.len()).sum::<usize>())
        else {
            return (0..self.pods.len()).collect();
        };
        let mut candidates: Vec<_> = rarest.into_iter().flatten().copied().collect();
        candidates.sort_unstable();
        candidates.dedup();
        candidates
    }
}
