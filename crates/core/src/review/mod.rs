//! The ways in: a request's bytes and some settings give a verdict.

mod advice;
pub mod in_context;
mod pipeline;
mod softening;
mod unreadable;

use self::in_context::{Context, review_in};
use self::pipeline::judge_in;
use crate::catalogue::finding::Fault;
use crate::lookup::Lookup;
use crate::request::{Envelope, RequestError};
use crate::{Level, Rule, Settings, Verdict};

/// Judges an AdmissionReview, or the bare request in one, given as JSON.
///
/// It never fails: bytes that are no request get an `unreadable` finding.
///
/// ```
/// use statusguard::{Rule, Settings, review};
///
/// let request = br#"{
///   "kind": {"group": "machineconfiguration.openshift.io", "kind": "MachineConfigPool"},
///   "operation": "UPDATE",
///   "userInfo": {"username": "admin"},
///   "oldObject": {"status": {"readyMachineCount": 6}},
///   "object": {"status": {"readyMachineCount": 2}}
/// }"#;
/// let verdict = review(request, &Settings::default());
/// assert!(!verdict.allowed);
/// assert_eq!(verdict.findings[0].rule, Rule::StatusViaMain);
/// ```
pub fn review(request: &[u8], settings: &Settings) -> Verdict {
    review_in(request, settings, Context::default()).verdict
}

/// Judges Kubewarden's `{"request": …, "settings": …}`, reading both in one pass. It uses `lookup`
/// if those settings have `lookups: true`.
///
/// Settings that cannot be read give way to the defaults, with a warning.
pub fn review_payload(payload: &[u8], lookup: Option<&dyn Lookup>) -> Verdict {
    let envelope = match Envelope::parse(payload) {
        Ok(envelope) => envelope,
        Err(error) => return no_request(&error, &Settings::default()),
    };
    let (settings, settings_error) = match Settings::read(envelope.settings) {
        Ok(settings) => (settings, None),
        Err(error) => (Settings::default(), Some(error)),
    };
    let context = Context { lookup: lookup.filter(|_| settings.lookups), release: None };
    let mut verdict = judge_in(&envelope.request, &settings, context)
        .map_or_else(|error| no_request(&error, &settings), |review| review.verdict);
    verdict.findings.extend(settings_error.map(|error| {
        let problem = format!("the settings are invalid, so the defaults apply: {error}");
        let fault = Fault::new("settings", problem).with_remedy("Correct the policy's settings.");
        fault.into_finding(Rule::Unreadable, Level::Warn, None)
    }));
    verdict
}

pub(crate) fn no_request(error: &RequestError, settings: &Settings) -> Verdict {
    let fault = unreadable::request(error);
    let grade = softening::grade(Rule::Unreadable, settings, || None);
    let finding =
        grade.map(|(level, softened)| fault.into_finding(Rule::Unreadable, level, softened));
    Verdict::new(finding.into_iter().collect())
}
