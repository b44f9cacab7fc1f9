//! The admission rules, on the stored objects and on the request for an update.

use serde_json::{Value, json};
use statusguard::{Finding, Kind, Rule};

use super::condition::Condition;
use super::survey::Survey;
use crate::cluster::Live;

const DESIRED_UPDATE: &str = "spec.desiredUpdate";
/// The reasons for `Upgradeable=False` that do not come from an operator, or not from one alone.
const OWN_REFUSALS: [&str; 3] =
    ["AdminAckRequired", "ClusterVersionOverridesSet", "MultipleReasons"];

pub(super) fn inspect(survey: &mut Survey<'_>, version: &Live, to: Option<&str>) {
    let dump = survey.dump;
    if let Some(to) = to {
        for finding in review(survey, Kind::ClusterVersion, update_request(version, to)) {
            adopt(survey, version, finding);
        }
    }
    // No rule judges a stored node by itself, and nodes are most of a dump.
    for kind in Kind::ALL.iter().filter(|kind| **kind != Kind::Node) {
        for live in dump.list(kind.group(), kind.name()) {
            let stored = json!({"operation": "CREATE", "object": live.manifest.to_value()});
            let mut findings = review(survey, *kind, stored);
            // A new request replaces the stored one, and its faults.
            findings.retain(|finding| to.is_none() || !finding.path.starts_with(DESIRED_UPDATE));
            for finding in findings {
                adopt(survey, live, finding);
            }
        }
    }
}

/// An ordinary user's request, which is judged even if the stored spec already makes it.
fn update_request(version: &Live, to: &str) -> Value {
    let mut stored = version.manifest.to_value();
    json_patch::merge(&mut stored, &json!({"spec": {"desiredUpdate": null}}));
    let mut sent = stored.clone();
    json_patch::merge(&mut sent, &json!({"spec": {"desiredUpdate": {"version": to}}}));
    json!({"operation": "UPDATE", "userInfo": {"username": "user"}, "object": sent, "oldObject": stored})
}

fn review(survey: &Survey<'_>, kind: Kind, mut request: Value) -> Vec<Finding> {
    request["kind"] = json!({"group": kind.group(), "kind": kind.name()});
    statusguard::review(request.to_string().as_bytes(), survey.settings).findings
}

fn adopt(survey: &mut Survey<'_>, object: &Live, finding: Finding) {
    let is_repeat = match finding.rule {
        Rule::UpdateUnsettled | Rule::UpdatePoolsUnready | Rule::PoolMasterPaused => true,
        Rule::UpdateBlocked => {
            let reason = Condition::of(object, "Upgradeable").map(Condition::reason);
            survey.has_found(Rule::OperatorNotUpgradeable)
                && !OWN_REFUSALS.contains(&reason.unwrap_or_default())
        }
        _ => false,
    };
    if !is_repeat {
        survey.adopt(object, finding);
    }
}
