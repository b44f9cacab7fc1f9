//! `drain-budget` and `drain-instance`: what would keep a node from draining.

use std::collections::BTreeMap;

use statusguard::Rule;

use super::budget::{self, Budget, Evictions};
use super::condition::Condition;
use super::survey::{Survey, Trouble};
use super::words::{counted, few, few_by, name};
use crate::Dump;
use crate::cluster::{Live, Pod};

const TOPOLOGY: &str = "machineconfiguration.openshift.io/controlPlaneTopology";

impl Dump {
    /// The node's daemon goes by the topology, so added workers do not drain either.
    pub(super) fn is_single_node(&self) -> bool {
        let said =
            |kind, keys: &[&str]| self.of_kind(kind).find_map(|live| live.manifest.tree.text(keys));
        let topology = said("Infrastructure", &["status", "controlPlaneTopology"])
            .or_else(|| said("Node", &["metadata", "annotations", TOPOLOGY]));
        topology.map_or(self.of_kind("Node").count() == 1, |topology| topology == "SingleReplica")
    }
}

pub(super) fn inspect(survey: &mut Survey<'_>) {
    if !survey.dump.is_single_node() {
        budgets(survey);
        instances(survey);
    }
}

fn budgets(survey: &mut Survey<'_>) {
    let dump = survey.dump;
    survey.needs("PodDisruptionBudget");
    survey.result.errors.extend(budget::faults(dump));
    let has_pods = survey.needs("Pod");
    let mut unseen = Vec::new();
    for (namespace, budgets) in budget::by_namespace(dump) {
        if dump.pods_in(namespace).next().is_some() {
            evictions(survey, &budgets, &Evictions::of(dump, namespace));
        } else {
            unseen.extend(
                budgets.into_iter().filter(|budget| budget.is_shut() && budget.may_have_pods()),
            );
        }
    }
    if !has_pods {
        for budget in &unseen {
            let trouble =
                shut(budget, "Without the pods, it is not known which node that holds up");
            survey.report(trouble.mild());
        }
    } else if unseen.iter().any(|budget| budget.status("currentHealthy") > 0) {
        survey.could_not_check("Pod");
        let budgets = few_by(&unseen, |budget| full_name(budget.live));
        survey.note(format!(
            "These budgets allow no disruption, and their pods were not seen: {budgets}."
        ));
    }
}

fn evictions(survey: &mut Survey<'_>, budgets: &[Budget<'_>], evictions: &Evictions<'_>) {
    let mut held = BTreeMap::<_, Vec<_>>::new();
    for (selecting, (name, pod)) in evictions.selected_by(budgets).into_iter().zip(&evictions.pods)
    {
        let is_refused = match selecting[..] {
            [] => false,
            [only] => budgets[only].refuses(pod),
            _ => true,
        };
        if is_refused {
            held.entry(selecting).or_default().push((*name, *pod));
        }
    }
    for (selecting, pods) in held {
        let placed = |(own, pod): &(&str, &Pod)| format!("{} on {}", name(own), name(&pod.node));
        let outcome = format!(
            "A drain cannot evict {}: {}",
            counted(pods.len(), "pod"),
            few_by(&pods, placed)
        );
        let first = &budgets[selecting[0]];
        let trouble = if selecting.len() == 1 {
            shut(first, &outcome)
        } else {
            let names = few(&Vec::from_iter(selecting.iter().map(|place| budgets[*place].name())));
            let problem = format!(
                "The budgets {names} select the same pods, which the API server refuses whatever they allow. {outcome}"
            );
            Trouble::new(Rule::DrainBudget, first.live, "spec.selector", problem)
                .next("Delete a budget or narrow its selector, so that each pod has one.")
        };
        survey.report(trouble.affecting(pods.iter().map(|(name, _)| *name)));
    }
}

fn shut<'a>(budget: &Budget<'a>, outcome: &str) -> Trouble<'a> {
    let began = Condition::with_status(budget.live, "DisruptionAllowed", "False")
        .and_then(Condition::since);
    let (healthy, needed) = (budget.status("currentHealthy"), budget.status("desiredHealthy"));
    let counts = format!("{healthy} healthy and {needed} needed");
    let (why, remedy) = if budget.is_stale() {
        ("a spec that its controller has not seen".to_owned(), "Wait a moment, and look again.")
    } else if healthy < budget.status("expectedPods") {
        (counts, "Repair its unready pods, or relax the budget.")
    } else {
        (counts, "Add a replica, or relax the budget.")
    };
    let own = full_name(budget.live);
    let began_at = began.map(|time| format!(" (since {})", name(time))).unwrap_or_default();
    let problem = format!("Budget {own} allows no disruption{began_at}, with {why}. {outcome}");
    let trouble =
        Trouble::new(Rule::DrainBudget, budget.live, "status.disruptionsAllowed", problem);
    trouble.since(began).next(remedy)
}

fn instances(survey: &mut Survey<'_>) {
    let dump = survey.dump;
    survey.needs("VirtualMachineInstance");
    let default = dump
        .of_kind("KubeVirt")
        .find_map(|live| live.manifest.tree.text(&["spec", "configuration", "evictionStrategy"]));
    for instance in dump.of_kind("VirtualMachineInstance") {
        let tree = &instance.manifest.tree;
        let is_running = tree.text(&["status", "phase"]) == Some("Running")
            && instance.manifest.metadata("deletionTimestamp").is_none();
        let pinned = Condition::with_status(instance, "LiveMigratable", "False");
        let Some(pinned) = pinned.filter(|_| is_running) else { continue };
        let own = tree.text(&["spec", "evictionStrategy"]);
        if own.is_none() {
            survey.needs("KubeVirt");
        }
        if own.or(default) == Some("LiveMigrate") {
            let node = tree.text(&["status", "nodeName"]).map(|node| format!(" {}", name(node)));
            let problem = format!(
                "Instance {} must migrate before its node{} drains, but has {}",
                full_name(instance),
                node.unwrap_or_default(),
                pinned.account()
            );
            let trouble = Trouble::new(Rule::DrainInstance, instance, "status", problem);
            survey.report(trouble.shown_by(Some(pinned)));
        }
    }
}

fn full_name(live: &Live) -> String {
    let namespace = live.manifest.metadata("namespace").map(|namespace| name(namespace) + "/");
    namespace.unwrap_or_default() + &name(live.manifest.name())
}
