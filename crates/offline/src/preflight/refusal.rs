//! `update-blocked`: the version operator would refuse the update.

use statusguard_core::Rule;
use statusguard_core::release::{Fact, Holds};

use super::survey::Survey;
use super::trouble::Trouble;
use super::update::Update;
use super::words::name;
use crate::cluster::Condition;
use crate::read::Tree;
use crate::words::listed_by;

/// The reasons for `Upgradeable=False` that do not come from an operator, or not from one alone.
const OWN_REASONS: [&str; 5] = [
    "AdminAckRequired",
    "ClusterVersionOverridesSet",
    "MultipleReasons",
    "ResourceDeletesInProgress",
    "UpdateInProgress",
];

/// `Upgradeable=False` and a later minor. `None` if `operator-not-upgradeable` has said it all.
pub(super) fn of_later_minor<'a>(
    survey: &Survey<'_>,
    update: &Update<'a>,
    to: &str,
) -> Option<Trouble<'a>> {
    let refusal = update.condition("Upgradeable", "False")?;
    if survey.has_found(Rule::OperatorNotUpgradeable) && !OWN_REASONS.contains(&refusal.reason()) {
        return None;
    }
    let problem =
        format!("{} is a later minor, and the cluster has {}", name(to), refusal.account());
    let purpose = match refusal.reason() {
        "AdminAckRequired" => "Make the checks that it asks for, and only then acknowledge them",
        _ => "Resolve each reason, and do not force the update",
    };
    let cause = survey.blocker_of(Rule::UpdateInProgress);
    let cause = cause.filter(|_| refusal.reason() == "UpdateInProgress");
    let trouble = blocked(update, "status", problem).shown_by(Some(refusal)).repeating(cause);
    Some(trouble.next(purpose, "oc adm upgrade"))
}

/// The refusals that the policy's rule does not know, because they do not rest on the minor.
pub(super) fn inspect(survey: &mut Survey<'_>, update: &Update<'_>) {
    if let Some(trouble) = overridden(update).filter(|_| !survey.has_found(Rule::UpdateBlocked)) {
        survey.report(trouble);
    }
    if let Some(refusal) = update.condition("ReleaseAccepted", "False") {
        not_accepted(survey, update, refusal);
    }
}

fn blocked<'a>(update: &Update<'a>, path: &str, problem: String) -> Trouble<'a> {
    Trouble::new(Rule::UpdateBlocked, update.cluster_version, path, problem)
}

fn overridden<'a>(update: &Update<'a>) -> Option<Trouble<'a>> {
    let is_unmanaged = |entry: &&Tree| {
        entry.get(&["unmanaged"]).and_then(Tree::scalar).is_some_and(|flag| *flag == true)
    };
    let overrides = update.tree().items_at(&["spec", "overrides"]);
    let overrides = Vec::from_iter(overrides.iter().filter(is_unmanaged));
    if overrides.is_empty() {
        return None;
    }
    let objects = listed_by(&overrides, |entry| {
        ["kind", "name"].map(|key| name(entry.text(&[key]).unwrap_or_default())).join(" ")
    });
    let trouble = |outcome: &str| {
        let problem = format!("An override leaves {objects} unmanaged, {outcome}");
        blocked(update, "spec.overrides", problem).advise(
            "Find out what each override protects before you remove it: the version operator then puts its own copy of the object back.",
        )
    };
    let fact = Fact::OverrideStopsPatchUpdates;
    let release = update.current().and_then(|version| version.parse().ok());
    match fact.on(release) {
        Holds::Yes => Some(trouble("so this release refuses every update, even a patch")),
        _ if update.is_to_later_minor() => Some(trouble("so a later minor is refused")),
        Holds::Unknown => {
            Some(trouble(&format!("which {} stops even a patch", fact.releases())).only_warning())
        }
        Holds::No => None,
    }
}

/// A refused request leaves the cluster settled, and a request for another release replaces it.
fn not_accepted(survey: &mut Survey<'_>, update: &Update<'_>, refusal: Condition<'_>) {
    let to = update.to.as_ref().map(ToString::to_string);
    let Some(to) = to.filter(|to| refused_version(update, refusal) == Some(to)) else {
        let account = refusal.account();
        return survey.note(format!("The last request for an update was refused. {account}."));
    };
    let problem = format!("The cluster has refused {}, with {}", name(&to), refusal.account());
    let causes = [Rule::OperatorNotUpgradeable, Rule::UpdateBlocked];
    let cause = survey.blocker(|found| causes.contains(&found.finding.rule));
    let cause = cause.filter(|_| refusal.reason() == "PreconditionChecks");
    let trouble = blocked(update, "status", problem).shown_by(Some(refusal)).repeating(cause);
    survey.report(trouble.next("Resolve that, and do not force the update", "oc adm upgrade"));
}

/// The spec may have changed since, so the operator's own `version="4.19.2"` comes first.
fn refused_version<'a>(update: &Update<'a>, refusal: Condition<'a>) -> Option<&'a str> {
    let named = refusal.message().split_once("version=\"");
    let named = named.and_then(|(_, rest)| Some(rest.split_once('"')?.0));
    let requested = |key| update.tree().text(&["spec", "desiredUpdate", key]);
    let by_image = || {
        let image = requested("image")?;
        let list = |key| update.tree().items_at(&["status", key]).iter();
        let conditional = list("conditionalUpdates").filter_map(|offer| offer.get(&["release"]));
        let mut offers = list("availableUpdates").chain(conditional);
        offers.find(|offer| offer.text(&["image"]) == Some(image))?.text(&["version"])
    };
    named.filter(|version| !version.is_empty()).or(requested("version")).or_else(by_image)
}
