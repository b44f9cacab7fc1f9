//! The policy's `update-` rules on a request for the target, told in full.

use semver::Version;
use serde_json::{Value, json};
use statusguard_core::{Finding, Kind, Rule};

use super::message::quote;
use super::refusal;
use super::survey::Survey;
use super::trouble::Trouble;
use super::update::Update;
use super::words::{few, name};
use crate::cluster::Condition;
use crate::read::Tree;

pub(super) fn inspect(survey: &mut Survey<'_>, update: &Update<'_>) {
    let Some(to) = &update.to else { return };
    let request = request_for(update, to).to_string();
    let mut findings = statusguard_core::review(request.as_bytes(), survey.settings).findings;
    // A target that is out of reach is not offered either.
    findings.sort_by_key(|finding| finding.rule == Rule::UpdateUnlisted);
    for finding in findings {
        if let Some(trouble) = retold(survey, update, &to.to_string(), &finding) {
            // Scripts match on the rule and the path, which stay the policy's.
            survey.report(Trouble { path: finding.steps().to_vec(), ..trouble });
        }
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

/// A warning at admission has 256 bytes, and speaks of a field that nobody has written here.
fn retold<'a>(
    survey: &Survey<'_>,
    update: &Update<'a>,
    to: &str,
    finding: &Finding,
) -> Option<Trouble<'a>> {
    let mut conditional = update.tree().items_at(&["status", "conditionalUpdates"]).iter();
    let conditional = conditional.find(|offer| offer.text(&["release", "version"]) == Some(to));
    match finding.rule {
        // Each of these has a rule of preflight's own, which says more.
        Rule::UpdateUnsettled | Rule::UpdatePoolsUnready => None,
        Rule::UpdateBlocked if finding.path == "spec.overrides" => None,
        Rule::UpdateBlocked => refusal::of_later_minor(survey, update, to),
        Rule::UpdateUnlisted if conditional.is_some() => None,
        Rule::UpdateUnlisted => Some(unlisted(survey, update, to)),
        Rule::UpdateNotRecommended => Some(not_recommended(update, to, conditional?)),
        _ => Some(survey.adopted(update.cluster_version, finding)),
    }
}

fn unlisted<'a>(survey: &Survey<'_>, update: &Update<'a>, to: &str) -> Trouble<'a> {
    let offers = |list| update.tree().items_at(&["status", list]);
    let trouble = |problem| Trouble::new(Rule::UpdateUnlisted, update.cluster_version, "", problem);
    let retrieval = Condition::of(update.cluster_version, "RetrievedUpdates");
    let has_offers =
        !offers("availableUpdates").is_empty() || !offers("conditionalUpdates").is_empty();
    if !retrieval.map_or(has_offers, |retrieval| retrieval.status() == "True") {
        let why = retrieval.map(|it| format!(". It has {}", it.account())).unwrap_or_default();
        let problem = format!(
            "The cluster has retrieved no updates, so nothing shows that it can go to {}{why}",
            name(to)
        );
        let advice = "Confirm in the update graph that this path is supported, and name the release by its image's digest.";
        return trouble(problem).advise(advice).only_warning();
    }
    let offered = offers("availableUpdates").iter().filter_map(|offer| offer.text(&["version"]));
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
    let cause =
        survey.blocker_of(Rule::UpdateDowngrade).or(survey.blocker_of(Rule::UpdateSkipsMinor));
    let purpose = "Choose a version that is offered, or a channel that has this one";
    trouble(problem).repeating(cause).next(purpose, "oc adm upgrade")
}

fn not_recommended<'a>(update: &Update<'a>, to: &str, offer: &'a Tree) -> Trouble<'a> {
    let risks = offer.items_at(&["risks"]);
    let risk_name = |risk: &'a Tree| risk.text(&["name"]).unwrap_or_default();
    let told = risks.iter().map(|risk| match risk.text(&["url"]) {
        Some(url) => format!("{} at {}", name(risk_name(risk)), quote(url)),
        None => name(risk_name(risk)),
    });
    let mut problem = format!("The update to {} is not recommended for this cluster", name(to));
    if !risks.is_empty() {
        problem += &format!(". Its known risks are {}", Vec::from_iter(told).join(", "));
    }
    Trouble::new(Rule::UpdateNotRecommended, update.cluster_version, "", problem)
        .affecting(risks.iter().map(risk_name))
        .next("Read which of them apply here", "oc adm upgrade --include-not-recommended")
}
