//! `update-in-progress`: the cluster has not settled since its last update.

use statusguard::Rule;

use super::condition::Condition;
use super::survey::{Survey, Trouble};
use super::words::{counted, few, name, quote, since};
use crate::cluster::Live;
use crate::plan::ClusterUpdate;
use crate::plan::update::under_way;
use crate::read::Tree;

pub(super) fn current(version: &Live) -> Option<&str> {
    version.manifest.tree.text(&["status", "desired", "version"])
}

pub(super) fn in_progress(survey: &mut Survey<'_>, version: &Live) {
    let [progressing, failing, invalid] = ["Progressing", "Failing", "Invalid"]
        .map(|type_| Condition::with_status(version, type_, "True"));
    let Some(first) = progressing.or(failing).or(invalid) else {
        return note_refusal(survey, version);
    };
    let mut sentences = Vec::new();
    let mut behind = Vec::new();
    if let Some((progressing, update)) = progressing.zip(under_way(survey.dump)) {
        sentences.push(format!(
            "{} has been under way{}",
            title(&update, version),
            since(progressing.since())
        ));
        behind = update.to.map(|to| operators_behind(survey, &to)).unwrap_or_default();
        if !behind.is_empty() {
            let operators = counted(survey.dump.of_kind("ClusterOperator").count(), "operator");
            sentences.push(format!("Still behind, of {operators}: {}", few(&behind)));
        }
        if !progressing.message().is_empty() {
            sentences.push(format!("It says {}", quote(progressing.message())));
        }
    } else if let Some(current) = current(version) {
        sentences.push(format!("The cluster has not settled at {}", name(current)));
    }
    let faults = [failing, invalid].into_iter().flatten();
    sentences.extend(faults.map(|fault| format!("It has {}", fault.account())));
    let remedy = match (failing, invalid) {
        (_, Some(_)) => "Correct its spec: oc edit clusterversion version",
        (Some(_), _) => "Repair what it names, and follow it: oc adm upgrade",
        _ => "Let that update finish, and follow it: oc adm upgrade",
    };
    let trouble = Trouble::new(Rule::UpdateInProgress, version, "status", sentences.join(". "));
    survey.report(trouble.shown_by(Some(first)).affecting(behind).next(remedy));
}

/// A refused request leaves the cluster settled, and a new request replaces it.
fn note_refusal(survey: &mut Survey<'_>, version: &Live) {
    if let Some(refusal) = Condition::with_status(version, "ReleaseAccepted", "False") {
        survey.note(format!("The last request for an update was refused. {}.", refusal.account()));
    }
}

fn operators_behind<'a>(survey: &Survey<'a>, target: &str) -> Vec<&'a str> {
    let is_behind = |operator: &&Live| {
        let versions = operator.manifest.tree.get(&["status", "versions"]).map(Tree::items);
        let mut own = versions.unwrap_or_default().iter();
        !own.any(|v| v.text(&["name"]) == Some("operator") && v.text(&["version"]) == Some(target))
    };
    let operators = survey.dump.of_kind("ClusterOperator");
    operators.filter(is_behind).map(|operator| operator.manifest.name()).collect()
}

fn title(update: &ClusterUpdate, version: &Live) -> String {
    let history = version.manifest.tree.get(&["status", "history"]).map(Tree::items);
    let is_partial =
        |place: usize| history.and_then(|all| all.get(place)?.text(&["state"])) == Some("Partial");
    match (update.from.as_deref().map(name), update.to.as_deref().map(name)) {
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
