//! The ways in: a request's bytes and some settings give a verdict.

mod advice;
pub mod in_context;
mod pipeline;
mod softening;
mod unreadable;

use self::pipeline::judge;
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
    try_review(request, settings).unwrap_or_else(|error| no_request(&error, settings))
}

/// [`review`] for callers that can report bad input as an error.
///
/// ```
/// let error = statusguard::try_review(b"{}", &Default::default()).unwrap_err();
/// assert_eq!(error.to_string(), "the request has no readable kind");
/// ```
///
/// # Errors
/// The bytes are not an admission request. A bad field inside its objects is still a finding.
pub fn try_review(request: &[u8], settings: &Settings) -> Result<Verdict, RequestError> {
    judge(&Envelope::parse(request)?.request, settings, None)
}

/// [`review`], with the rules that read other objects too. [`Lookup`] has an example.
///
/// Giving a lookup turns those rules on, whatever the `lookups` setting says.
pub fn review_with(request: &[u8], settings: &Settings, lookup: &dyn Lookup) -> Verdict {
    try_review_with(request, settings, lookup).unwrap_or_else(|error| no_request(&error, settings))
}

/// [`review_with`] for callers that can report bad input as an error.
///
/// # Errors
/// As for [`try_review`]. A lookup that fails is no error.
pub fn try_review_with(
    request: &[u8],
    settings: &Settings,
    lookup: &dyn Lookup,
) -> Result<Verdict, RequestError> {
    judge(&Envelope::parse(request)?.request, settings, Some(lookup))
}

/// Judges Kubewarden's `{"request": …, "settings": …}`, reading both in one pass.
///
/// Settings that cannot be read give way to the defaults, with a warning.
///
/// ```
/// let payload = br#"{"request": 7, "settings": {"rules": {"unreadable": "off"}}}"#;
/// assert!(statusguard::review_payload(payload).findings.is_empty());
/// ```
pub fn review_payload(payload: &[u8]) -> Verdict {
    judge_payload(payload, None)
}

/// [`review_payload`], which uses `lookup` if the payload's settings have `lookups: true`.
pub fn review_payload_with(payload: &[u8], lookup: &dyn Lookup) -> Verdict {
    judge_payload(payload, Some(lookup))
}

fn judge_payload(payload: &[u8], lookup: Option<&dyn Lookup>) -> Verdict {
    let envelope = match Envelope::parse(payload) {
        Ok(envelope) => envelope,
        Err(error) => return no_request(&error, &Settings::default()),
    };
    let (settings, settings_error) = match Settings::read(envelope.settings) {
        Ok(settings) => (settings, None),
        Err(error) => (Settings::default(), Some(error)),
    };
    let mut verdict = judge(&envelope.request, &settings, lookup.filter(|_| settings.lookups))
        .unwrap_or_else(|error| no_request(&error, &settings));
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
