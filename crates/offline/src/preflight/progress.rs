//! `update-in-progress`: the cluster has not settled since its last update.

use statusguard_core::Rule;

use super::message::quote;
use super::order::FindingId;
use super::survey::Survey;
use super::trouble::Trouble;
use super::update::Update;
use super::words::{few, name, since};
use crate::Dump;
use crate::cluster::{Condition, Live};
use crate::plan::ClusterUpdate;
use crate::plan::update::under_way;
use crate::words::counted;

pub(super) fn inspect(survey: &mut Survey<'_>, update: &Update<'_>) {
    let [progressing, failing, invalid] =
        ["Progressing", "Failing", "Invalid"].map(|type_| update.condition(type_, "True"));
    let Some(first) = progressing.or(failing).or(invalid) else { return };
    let mut sentences = Vec::new();
    let mut behind = Vec::new();
    if let Some((progressing, running)) = progressing.zip(under_way(survey.dump)) {
        let title = title(&running, update);
        sentences.push(format!("{title} has been under way{}", since(progressing.since())));
        behind = running.to.map(|to| operators_behind(survey.dump, &to)).unwrap_or_default();
        if !behind.is_empty() {
            let operators = counted(survey.dump.of_kind("ClusterOperator").count(), "operator");
            sentences.push(format!("Still behind, of {operators}: {}", few(&behind)));
        }
        if !progressing.message().is_empty() {
            sentences.push(format!("It says {}", quote(progressing.message())));
        }
    } else if let Some(current) = update.current() {
        sentences.push(format!("The cluster has not settled at {}", name(current)));
    }
    let faults = [failing, invalid].into_iter().flatten();
    sentences.extend(faults.map(|fault| format!("It has {}", fault.account())));
    let (purpose, command) = match (failing, invalid) {
        (_, Some(_)) => ("Correct the field that it names", "oc edit clusterversion version"),
        (Some(_), _) => ("Repair what it names, and follow it", "oc adm upgrade"),
        _ => ("Let that update finish, and follow it", "oc adm upgrade"),
    };
    // An update that is under way is a fact of its own, whatever holds it up.
    let cause = failing.filter(|_| progressing.or(invalid).is_none());
    let cause = cause.and_then(|failing| operator_named_by(survey, failing));
    let trouble = Trouble::new(
        Rule::UpdateInProgress,
        update.cluster_version,
        "status",
        sentences.join(". "),
    );
    let trouble = trouble.shown_by(Some(first)).affecting(behind).repeating(cause);
    survey.report(trouble.next(purpose, command));
}

/// The version operator writes, for one, "Cluster operators etcd, kube-apiserver are degraded".
fn operator_named_by(survey: &Survey<'_>, failing: Condition<'_>) -> Option<FindingId> {
    if !failing.reason().starts_with("ClusterOperator") {
        return None;
    }
    let is_named =
        |operator: &str| failing.message().split([' ', ',']).any(|word| word == operator);
    survey.blocker(|found| found.finding.rule == Rule::OperatorUnhealthy && is_named(&found.name))
}

fn operators_behind<'a>(dump: &'a Dump, target: &str) -> Vec<&'a str> {
    let is_behind = |operator: &&Live| {
        let mut own = operator.manifest.tree.items_at(&["status", "versions"]).iter();
        !own.any(|v| v.text(&["name"]) == Some("operator") && v.text(&["version"]) == Some(target))
    };
    let operators = dump.of_kind("ClusterOperator");
    operators.filter(is_behind).map(|operator| operator.manifest.name()).collect()
}

fn title(running: &ClusterUpdate, update: &Update<'_>) -> String {
    let history = update.tree().items_at(&["status", "history"]);
    let is_partial = |place: usize| {
        history.get(place).and_then(|entry| entry.text(&["state"])) == Some("Partial")
    };
    match (running.from.as_deref().map(name), running.to.as_deref().map(name)) {
        (Some(from), Some(to)) if from != to => {
            let unfinished =
                if is_partial(0) && is_partial(1) { " (which never completed)" } else { "" };
            format!("An update from {from}{unfinished} to {to}")
        }
        (Some(_), Some(to)) if is_partial(0) => format!("A move to another image of {to}"),
        (_, Some(to)) => format!("The work towards {to}"),
        (_, None) => "An update".to_owned(),
    }
}
