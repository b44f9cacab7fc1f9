//! Turns a verdict into Kubewarden's response.

use kubewarden_policy_sdk::response::ValidationResponse;
use statusguard_core::{Finding, Verdict};

const BAD_REQUEST: u16 = 400;

pub(crate) fn to_json(verdict: &Verdict) -> serde_json::Result<Vec<u8>> {
    // Nearly every answer is this one, and spelling out its nulls took a twentieth of a small request.
    if verdict.allowed && verdict.findings.is_empty() && verdict.approval.is_none() {
        return Ok(br#"{"accepted":true}"#.to_vec());
    }
    serde_json::to_vec(&from_verdict(verdict))
}

fn from_verdict(verdict: &Verdict) -> ValidationResponse {
    let denials: Vec<String> = verdict.denials().map(Finding::to_string).collect();
    let warnings: Vec<String> = verdict.warnings().map(Finding::to_string).collect();
    let approval = verdict.approval.clone().map(|reason| ("approved".to_owned(), reason));
    let annotations = verdict.findings.iter().map(annotation).chain(approval);
    ValidationResponse {
        accepted: verdict.allowed,
        message: (!verdict.allowed).then(|| denials.join("\n")),
        code: (!verdict.allowed).then_some(BAD_REQUEST),
        // The policy is registered as mutating only to see the request before the server trims it.
        mutated_object: None,
        audit_annotations: Some(annotations.collect()),
        warnings: (!warnings.is_empty()).then_some(warnings),
    }
}

/// policy-server logs no warnings, so the API server's audit log is their only central record.
fn annotation(finding: &Finding) -> (String, String) {
    let value = match finding.softened {
        Some(why) => format!("{}; softened from deny: {}", finding.level, why.name()),
        None => finding.level.to_string(),
    };
    (finding.rule.id().to_owned(), value)
}
