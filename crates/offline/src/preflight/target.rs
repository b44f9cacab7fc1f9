//! Whether the cluster would take a request for the target: `update-blocked`, `update-unlisted`,
//! `update-not-recommended`, and the policy's rules on the direction of the move.

use semver::Version;
use serde_json::{Value, json};
use statusguard_core::release::{Fact, Holds};
use statusguard_core::{Kind, Rule};

use super::checklist::Checklist;
use super::update::Update;
use crate::cluster::Condition;
use crate::draft::Draft;
use crate::read::Tree;
use crate::words::{few, listed_by, name, quote};

/// The field of a request for the target.
const VERSION: &str = "spec.desiredUpdate.version";

pub(super) fn inspect(list: &mut Checklist<'_>, update: &Update<'_>) {
    if let Some((to, asked)) = update.to.as_ref().zip(update.asked.as_deref()) {
        // Only the policy knows which moves are supported at all.
        let request = request_for(update, to).to_string();
        for finding in statusguard_core::review(request.as_bytes(), list.settings).findings {
            if matches!(finding.rule, Rule::UpdateDowngrade | Rule::UpdateSkipsMinor) {
                list.adopt(update.cluster_version, &finding);
            }
        }
        if let Some(draft) = of_later_minor(list, update, asked) {
            list.report(draft);
        }
        if let Some(draft) = against_offers(list, update, asked) {
            list.report(draft);
        }
    }
    if let Some(draft) = overridden(update).filter(|_| !list.has_found(Rule::UpdateBlocked)) {
        list.report(draft);
    }
    if let Some(refusal) = update.condition("ReleaseAccepted", "False") {
        not_accepted(list, update, refusal);
    }
}

/// An ordinary user's request, which is judged even if the stored spec already makes it.
fn request_for(update: &Update<'_>, to: &Version) -> Value {
    let mut stored = update.cluster_version.manifest.to_value();
    json_patch::merge(&mut stored, &json!({"spec": {"desiredUpdate": null}}));
    let mut sent = stored.clone();
    json_patch::merge(&mut sent, &json!({"spec": {"desiredUpdate": {"version": to.to_string()}}}));
    let kind = Kind::ClusterVersion;
    json!({
        "kind": {"group": kind.group(), "kind": kind.name()},
        "operation": "UPDATE",
        "userInfo": {"username": "user"},
        "object": sent,
        "oldObject": stored,
    })
}

fn against_offers<'a>(list: &Checklist<'_>, update: &Update<'a>, to: &str) -> Option<Draft<'a>> {
    let is_target = |release: &Tree| release.text(&["version"]) == Some(to);
    if update.current() == Some(to) || update.available().iter().any(is_target) {
        return None;
    }
    match update.conditional().iter().find(|offer| offer.get(&["release"]).is_some_and(is_target)) {
        Some(offer) => not_recommended(update, to, offer),
        None => Some(unlisted(list, update, to)),
    }
}

fn unlisted<'a>(list: &Checklist<'_>, update: &Update<'a>, to: &str) -> Draft<'a> {
    let draft =
        |problem| Draft::new(Rule::UpdateUnlisted, update.cluster_version, VERSION, problem);
    let retrieval = Condition::of(update.cluster_version, "RetrievedUpdates");
    let has_offers = !update.available().is_empty() || !update.conditional().is_empty();
    if !retrieval.map_or(has_offers, |retrieval| retrieval.status() == "True") {
        let why = retrieval.map(|it| format!(". It has {}", it.account())).unwrap_or_default();
        let problem = format!(
            "The cluster has retrieved no updates, so nothing shows that it can go to {}{why}",
            name(to)
        );
        let advice = "Confirm in the update graph that this path is supported, and name the release by its image's digest.";
        return draft(problem).advise(advice).only_warning();
    }
    let offered = update.available().iter().filter_map(|offer| offer.text(&["version"]));
    let instead = match Vec::from_iter(offered)[..] {
        [] => "It recommends no update".to_owned(),
        ref offered => format!("It recommends {}", few(offered)),
    };
    let channel = update.tree().text(&["spec", "channel"]);
    let channel = channel.map(|channel| format!(" in the channel {}", name(channel)));
    let problem = format!(
        "The cluster is not offered {}{}. {instead}",
        name(to),
        channel.unwrap_or_default()
    );
    let cause = list.blocker_of(Rule::UpdateDowngrade).or(list.blocker_of(Rule::UpdateSkipsMinor));
    let purpose = "Choose a version that is offered, or a channel that has this one";
    draft(problem).repeating(cause).next(purpose, "oc adm upgrade")
}

fn not_recommended<'a>(update: &Update<'a>, to: &str, offer: &'a Tree) -> Option<Draft<'a>> {
    let verdict = Condition::among(offer.items_at(&["conditions"]), "Recommended");
    if verdict.is_some_and(|verdict| verdict.status() == "True") {
        return None;
    }
    let risks = offer.items_at(&["risks"]);
    let applying = Vec::from_iter(risks.iter().filter(|risk| applies(update, risk, verdict)));
    let (risks, lead) = match verdict.map(Condition::status) {
        _ if applying.is_empty() => {
            (Vec::from_iter(risks), "It does not say which of these apply:")
        }
        Some("False") => (applying, "It is exposed to"),
        _ => (applying, "It may be exposed to"),
    };
    let risk_name = |risk: &&'a Tree| risk.text(&["name"]).unwrap_or_default();
    let told = risks.iter().map(|risk| match risk.text(&["url"]) {
        Some(url) => format!("{} at {}", name(risk_name(risk)), quote(url)),
        None => name(risk_name(risk)),
    });
    let mut problem = format!("The update to {} is not recommended for this cluster", name(to));
    if !risks.is_empty() {
        problem += &format!(". {lead} {}", Vec::from_iter(told).join(", "));
    }
    let draft = Draft::new(Rule::UpdateNotRecommended, update.cluster_version, VERSION, problem);
    let draft = draft.affecting(risks.iter().map(risk_name));
    Some(
        draft.next(
            "Read about each before you accept it",
            "oc adm upgrade --include-not-recommended",
        ),
    )
}

/// Whether the version operator found that a risk applies, or could not rule it out. Newer
/// releases say so for each risk, and older ones only name those risks in their verdict.
fn applies(update: &Update<'_>, risk: &Tree, verdict: Option<Condition<'_>>) -> bool {
    let own = risk.text(&["name"]);
    let judged = update.tree().items_at(&["status", "conditionalUpdateRisks"]).iter();
    let mut judged = judged.filter(|it| it.text(&["name"]) == own).chain([risk]);
    if let Some(applies) =
        judged.find_map(|it| Condition::among(it.items_at(&["conditions"]), "Applies"))
    {
        return applies.status() != "False";
    }
    let first_rule = risk.items_at(&["matchingRules"]).first();
    let mut words =
        verdict.iter().flat_map(|it| it.message().split_whitespace().chain([it.reason()]));
    first_rule.is_some_and(|rule| rule.text(&["type"]) == Some("Always"))
        || words.any(|word| [own, risk.text(&["url"])].contains(&Some(word)))
}

/// The reasons for `Upgradeable=False` that do not come from an operator, or not from one alone.
const OWN_REASONS: [&str; 5] = [
    "AdminAckRequired",
    "ClusterVersionOverridesSet",
    "MultipleReasons",
    "ResourceDeletesInProgress",
    "UpdateInProgress",
];

/// `Upgradeable=False` and a later minor. `None` if `operator-not-upgradeable` has said it all.
fn of_later_minor<'a>(list: &Checklist<'_>, update: &Update<'a>, to: &str) -> Option<Draft<'a>> {
    let refusal =
        update.condition("Upgradeable", "False").filter(|_| update.is_to_later_minor())?;
    if list.has_found(Rule::OperatorNotUpgradeable) && !OWN_REASONS.contains(&refusal.reason()) {
        return None;
    }
    let problem =
        format!("{} is a later minor, and the cluster has {}", name(to), refusal.account());
    let purpose = match refusal.reason() {
        "AdminAckRequired" => "Make the checks that it asks for, and only then acknowledge them",
        _ => "Resolve each reason, and do not force the update",
    };
    let cause = list.blocker_of(Rule::UpdateInProgress);
    let cause = cause.filter(|_| refusal.reason() == "UpdateInProgress");
    let draft = blocked(update, VERSION, problem).since(refusal.since()).repeating(cause);
    Some(draft.next(purpose, "oc adm upgrade"))
}

fn blocked<'a>(update: &Update<'a>, path: &str, problem: String) -> Draft<'a> {
    Draft::new(Rule::UpdateBlocked, update.cluster_version, path, problem)
}

fn overridden<'a>(update: &Update<'a>) -> Option<Draft<'a>> {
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
    let draft = |outcome: &str| {
        let problem = format!("An override leaves {objects} unmanaged, {outcome}");
        blocked(update, "spec.overrides", problem).advise(
            "Find out what each override protects before you remove it: the version operator then puts its own copy of the object back.",
        )
    };
    let fact = Fact::OverrideStopsPatchUpdates;
    let release = update.current().and_then(|version| version.parse().ok());
    match fact.on(release) {
        Holds::Yes => Some(draft("so this release refuses every update, even a patch")),
        _ if update.is_to_later_minor() => Some(draft("so a later minor is refused")),
        Holds::Unknown => {
            Some(draft(&format!("which {} stops even a patch", fact.releases())).only_warning())
        }
        Holds::No => None,
    }
}

/// A refused request leaves the cluster settled, and a request for another release replaces it.
fn not_accepted(list: &mut Checklist<'_>, update: &Update<'_>, refusal: Condition<'_>) {
    let to = update.to.as_ref().map(ToString::to_string);
    let Some(to) = to.filter(|to| refused_version(update, refusal) == Some(to)) else {
        let account = refusal.account();
        return list.note(format!("The last request for an update was refused. {account}."));
    };
    let problem = format!("The cluster has refused {}, with {}", name(&to), refusal.account());
    let causes = [Rule::OperatorNotUpgradeable, Rule::UpdateBlocked];
    let cause = list.blocker(|found| causes.contains(&found.finding.rule));
    let cause = cause.filter(|_| refusal.reason() == "PreconditionChecks");
    let draft = blocked(update, "status", problem).shown_by(Some(refusal)).repeating(cause);
    list.report(draft.next("Resolve that, and do not force the update", "oc adm upgrade"));
}

/// The spec may have changed since, so the operator's own `version="4.19.2"` comes first.
fn refused_version<'a>(update: &Update<'a>, refusal: Condition<'a>) -> Option<&'a str> {
    let named = refusal.message().split_once("version=\"");
    let named = named.and_then(|(_, rest)| Some(rest.split_once('"')?.0));
    let requested = |key| update.tree().text(&["spec", "desiredUpdate", key]);
    let by_image = || {
        let image = requested("image")?;
        let conditional = update.conditional().iter().filter_map(|offer| offer.get(&["release"]));
        let mut offers = update.available().iter().chain(conditional);
        offers.find(|offer| offer.text(&["image"]) == Some(image))?.text(&["version"])
    };
    named.filter(|version| !version.is_empty()).or(requested("version")).or_else(by_image)
}
