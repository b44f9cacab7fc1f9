//! What the API server answers when a drain asks to evict a pod.

use std::collections::BTreeMap;

use k8s_openapi::api::policy::v1::PodDisruptionBudget;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;
use serde_json::{Value, json};

use crate::cluster::{Live, Pod};
use crate::plan::inventory::typed;
use crate::read::Tree;
use crate::{Dump, InputError};

/// Groups that are named as a custom resource's is, and have no operator that watches drains.
const PLAIN_OWNERS: [&str; 3] = ["app.k8s.io", "apps.openshift.io", "template.openshift.io"];

pub(super) struct Budget<'a> {
    pub live: &'a Live,
    pub selector: LabelSelector,
}

impl Dump {
    /// The namespaces in which a disruption budget may refuse an eviction. `drain-budget` needs
    /// the pods of no other.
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
    let owners = tree.items_at(&["metadata", "ownerReferences"]);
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

    /// The custom resource that owns it. Its operator may well move the pod when the node is
    /// cordoned, as CloudNativePG does.
    pub fn operators_resource(&self) -> Option<&'a Tree> {
        let owners = self.live.manifest.tree.items_at(&["metadata", "ownerReferences"]);
        owners.iter().find(|owner| {
            let group = owner.text(&["apiVersion"]).and_then(|api| api.split_once('/'));
            group.is_some_and(|(group, _)| group.contains('.') && !PLAIN_OWNERS.contains(&group))
        })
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
        self.is_shut() && (pod.phase == crate::cluster::pod::PodPhase::Ready || !spares_unready)
    }
}
