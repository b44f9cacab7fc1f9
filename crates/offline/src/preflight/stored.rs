//! The admission rules, on the objects as they are stored.

use serde_json::json;
use statusguard_core::in_context::{Context, review_in};
use statusguard_core::{Finding, Kind, PathStep, Rule};

use super::survey::Survey;
use super::update::Update;
use super::words::name;
use crate::Unjudged;
use crate::cluster::Live;

pub(super) fn inspect(survey: &mut Survey<'_>, update: &Update<'_>) {
    let (dump, settings) = (survey.dump, survey.settings);
    let release = dump.release();
    // No rule judges a stored node by itself, and nodes are most of a dump.
    for kind in Kind::ALL.iter().filter(|kind| **kind != Kind::Node) {
        for live in dump.list(kind.group(), kind.name()).filter(|live| !is_rendered(live)) {
            let review = review_in(&audit_of(live), settings, Context { lookup: None, release });
            if let Some(why) = review.unjudged {
                let subject = format!("{} {}", kind.name(), name(live.manifest.name()));
                let unjudged = Unjudged::new(subject, why.to_string());
                survey
                    .record(&[kind.name()], unjudged.at(&live.file, Some(live.manifest.tree.line)));
            }
            let findings = review.verdict.findings;
            for finding in findings.iter().filter(|finding| !is_superseded(finding, update)) {
                survey.report(survey.adopted(live, finding));
            }
        }
    }
}

/// The operator has taken such a config, and each fault in it is that of a source.
fn is_rendered(live: &Live) -> bool {
    live.manifest.guarded_kind() == Some(Kind::MachineConfig) && live.is_rendered_config()
}

/// The request that the audit scanner would send: a CREATE with no user.
pub(super) fn audit_of(live: &Live) -> Vec<u8> {
    creation_by("", live)
}

pub(super) fn creation_by(user: &str, Live { manifest, .. }: &Live) -> Vec<u8> {
    let request = json!({
        "kind": {"group": manifest.group(), "kind": manifest.kind()},
        "operation": "CREATE",
        "userInfo": {"username": user},
        "object": manifest.to_value(),
    });
    request.to_string().into_bytes()
}

/// `pool-paused` says more, and a new request replaces the stored one with its faults.
fn is_superseded(finding: &Finding, update: &Update<'_>) -> bool {
    let is_of_request =
        matches!(finding.steps(), [_, PathStep::Key(key), ..] if key == "desiredUpdate");
    match finding.rule {
        Rule::PoolMasterPaused | Rule::UpdateUnsettled | Rule::UpdatePoolsUnready => true,
        // They are blockers only for the target that is asked about.
        Rule::UpdateBlocked | Rule::UpdateUnlisted => true,
        _ => is_of_request && update.to.is_some(),
    }
}
