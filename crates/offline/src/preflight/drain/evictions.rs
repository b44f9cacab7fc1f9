//! `drain-budget`: the pods that a drain could not evict.

use std::collections::BTreeMap;

use statusguard_core::Rule;

use super::budget::{self, Budget};
use super::selection::{Selected, select};
use super::{Drains, full_name};
use crate::cluster::{Condition, Pod};
use crate::preflight::coverage::DRAINS;
use crate::preflight::survey::Survey;
use crate::preflight::trouble::Trouble;
use crate::preflight::words::name;
use crate::words::{counted, listed_by};

pub(super) fn inspect(survey: &mut Survey<'_>, drains: &mut Drains<'_>) {
    let dump = survey.dump;
    survey.fail(budget::faults(dump));
    let mut unseen = Vec::new();
    for (namespace, budgets) in budget::by_namespace(dump) {
        if dump.pods_in(namespace).next().is_some() {
            held_pods(survey, drains, namespace, &budgets);
        } else {
            unseen.extend(budgets.into_iter().filter(|b| b.is_shut() && b.may_have_pods()));
        }
    }
    if !survey.sees_every("Pod") {
        for budget in &unseen {
            let outcome = "Without its pods, it is not known which node that holds up";
            survey.report(shut(budget, outcome).only_warning());
        }
    } else if unseen.iter().any(|budget| budget.status("currentHealthy") > 0) {
        let budgets = listed_by(&unseen, |budget| full_name(budget.live));
        survey.lacks_some(&DRAINS, "Pod", format!("the pods of {budgets} are not in the dump"));
    }
}

fn held_pods(
    survey: &mut Survey<'_>,
    drains: &mut Drains<'_>,
    namespace: &str,
    budgets: &[Budget<'_>],
) {
    let evicted = survey.dump.pods_in(namespace).filter(|(_, pod)| pod.needs_eviction());
    let (names, pods): (Vec<_>, Vec<_>) = evicted.unzip();
    let selectors = Vec::from_iter(budgets.iter().map(|budget| &budget.selector));
    let mut held = BTreeMap::<_, Vec<_>>::new();
    for (selected, (own, pod)) in
        select(&selectors, &pods).into_iter().zip(names.into_iter().zip(pods))
    {
        let holders = match selected {
            Selected::Once(only) if budgets[only].refuses(pod) => (only, None),
            Selected::Twice(first, second) => (first, Some(second)),
            _ => continue,
        };
        held.entry(holders).or_default().push((own, pod));
    }
    for ((first, second), pods) in held {
        let placed = |(own, pod): &(&str, &Pod)| format!("{} on {}", name(own), name(&pod.node));
        let outcome = format!(
            "A drain cannot evict {}: {}",
            counted(pods.len(), "pod"),
            listed_by(&pods, placed)
        );
        let trouble = match second {
            None => shut(&budgets[first], &outcome),
            Some(second) => overlapping(&budgets[first], &budgets[second], &outcome),
        };
        let nodes = Vec::from_iter(pods.iter().map(|(_, pod)| &*pod.node));
        drains.report(survey, trouble.affecting(pods.iter().map(|(own, _)| *own)), &nodes);
    }
}

fn shut<'a>(budget: &Budget<'a>, outcome: &str) -> Trouble<'a> {
    let refusal = Condition::with_status(budget.live, "DisruptionAllowed", "False");
    let began = refusal.and_then(Condition::since);
    let (healthy, needed) = (budget.status("currentHealthy"), budget.status("desiredHealthy"));
    let counts = format!("{healthy} healthy and {needed} needed");
    let (why, advice) = if budget.is_stale() {
        ("a spec that its controller has not seen".to_owned(), "Wait a moment, and look again.")
    } else if healthy < budget.status("expectedPods") {
        (counts, "Ask its owner to repair the unready pods.")
    } else {
        (counts, Rule::DrainBudget.info().remedy)
    };
    let own = full_name(budget.live);
    let began_at = began.map(|time| format!(" (since {})", name(time))).unwrap_or_default();
    let problem = format!("Budget {own} allows no disruption{began_at}, with {why}. {outcome}");
    let path = "status.disruptionsAllowed";
    let trouble = Trouble::new(Rule::DrainBudget, budget.live, path, problem).since(began);
    left_to_operator(trouble.advise(advice), budget)
}

fn overlapping<'a>(first: &Budget<'a>, second: &Budget<'a>, outcome: &str) -> Trouble<'a> {
    let problem = format!(
        "The budgets {} and {} select the same pods, which the API server refuses whatever they allow. {outcome}",
        name(first.name()),
        name(second.name())
    );
    let trouble = Trouble::new(Rule::DrainBudget, first.live, "spec.selector", problem)
        .advise("Ask their owners to narrow the selectors, so that each pod has one budget.");
    // An operator lifts its own budget, and not another's.
    match second.operators_resource() {
        Some(_) => left_to_operator(trouble, first),
        None => trouble,
    }
}

fn left_to_operator<'a>(trouble: Trouble<'a>, budget: &Budget<'a>) -> Trouble<'a> {
    let Some(owner) = budget.operators_resource() else { return trouble };
    let owner = ["kind", "name"].map(|key| name(owner.text(&[key]).unwrap_or_default())).join(" ");
    trouble.only_warning().advise(format!(
        "Leave the budget to the operator of {owner}, which owns it. Confirm in that operator's manual that it moves its pods off a cordoned node."
    ))
}
