//! The pipeline: bytes, a borrowed view, faults, levels, a verdict.

use crate::document::Document;
use crate::finding::Fault;
use crate::inspection::Inspection;
use crate::json::{Comparison, Json, Object, Omitted, Type};
use crate::request::{Envelope, Request, RequestError};
use crate::route::{self, Route, Writer};
use crate::{Kind, Level, Rule, Settings, Verdict, condition, pool, softening, version};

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
    try_review(request, settings).unwrap_or_else(|error| unreadable(&error, settings))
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
    judge(&Envelope::parse(request)?.request, settings)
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
    let envelope = match Envelope::parse(payload) {
        Ok(envelope) => envelope,
        Err(error) => return unreadable(&error, &Settings::default()),
    };
    let (settings, settings_error) = match Settings::read(envelope.settings) {
        Ok(settings) => (settings, None),
        Err(error) => (Settings::default(), Some(error)),
    };
    let mut verdict =
        judge(&envelope.request, &settings).unwrap_or_else(|error| unreadable(&error, &settings));
    verdict.findings.extend(settings_error.map(|error| {
        let problem = format!("the settings are invalid, so the defaults apply: {error}");
        let remedy = Some("Correct the policy's settings.".to_owned());
        let fault = Fault { rule: Rule::Unreadable, path: "settings".into(), problem, remedy };
        fault.into_finding(Level::Warn, None)
    }));
    verdict
}

fn unreadable(error: &RequestError, settings: &Settings) -> Verdict {
    let finding = softening::grade(request_fault(error), None, settings);
    Verdict::new(finding.into_iter().collect())
}

fn request_fault(error: &RequestError) -> Fault {
    Fault {
        rule: Rule::Unreadable,
        path: error.path().to_owned(),
        problem: error.to_string(),
        remedy: Some("Send an admission.k8s.io/v1 request.".to_owned()),
    }
}

fn judge(request: &Request<'_>, settings: &Settings) -> Result<Verdict, RequestError> {
    let Some((kind, route)) = target(request)? else {
        return Ok(Verdict::new(Vec::new()));
    };
    let mut faults = Vec::new();
    let (route, writer) = match writer(request.user_info) {
        // The audit scanner sends each stored object as a CREATE with no username.
        Some(writer) if route == Route::Create && writer.name.is_empty() => (Route::Stored, writer),
        Some(writer) => (route, writer),
        None => {
            faults.push(request_fault(&RequestError::Missing("userInfo")));
            (route, Writer::default())
        }
    };
    let nothing = Document::default();
    let mut write = Inspection {
        kind,
        route,
        role: writer.role(kind, settings),
        writer,
        sent: &request.sent,
        stored: if route.is_update() { &request.stored } else { &nothing },
        faults,
        unreadable: Vec::new(),
        sent_conditions: None,
    };
    let is_object = |document: &Document<'_>| document.json.type_of() == Type::Object;
    if !is_object(write.sent) {
        write.faults.push(request_fault(&RequestError::Missing("object")));
    } else if route.is_update() && !is_object(write.stored) {
        write.faults.push(request_fault(&RequestError::Missing("oldObject")));
    } else if !is_stale(&write) {
        run_rules(&mut write);
    }
    let faults = std::mem::take(&mut write.faults).into_iter();
    let findings = faults.filter_map(|fault| softening::grade(fault, Some(&write), settings));
    Ok(Verdict::new(findings.collect()))
}

/// The kind and the route, or `None` for a request that is not ours to judge.
fn target(request: &Request<'_>) -> Result<Option<(Kind, Route)>, RequestError> {
    let [group, name] = request.kind.pick(["group", "kind"]);
    let (Some(group), Some(name)) = (optional_text(group), name.as_str()) else {
        return Err(RequestError::Missing("kind"));
    };
    let Some(kind) = Kind::find(&group, &name) else {
        return Ok(None);
    };
    let subresource =
        optional_text(request.subresource).ok_or(RequestError::Missing("subResource"))?;
    Ok(match (request.operation.as_str().as_deref(), &*subresource) {
        (Some("CREATE"), "") => Some((kind, Route::Create)),
        (Some("UPDATE"), "") => Some((kind, Route::Main)),
        (Some("UPDATE"), "status") => Some((kind, Route::Status)),
        (Some("CREATE" | "UPDATE" | "DELETE" | "CONNECT"), _) => None,
        _ => return Err(RequestError::Missing("operation")),
    })
}

fn writer(user_info: Json<'_>) -> Option<Writer<'_>> {
    let [name, groups] = user_info.pick(["username", "groups"]);
    let name = optional_text(name)?;
    matches!(user_info.type_of(), Type::Object | Type::Null).then_some(Writer { name, groups })
}

fn optional_text(json: Json<'_>) -> Option<std::borrow::Cow<'_, str>> {
    if json.is_null() { Some("".into()) } else { json.as_str() }
}

/// The API server will answer 409, which clients retry. They give up on a denial.
fn is_stale(write: &Inspection<'_>) -> bool {
    let [stored, sent] = [write.stored, write.sent]
        .map(|document| document.metadata.get("resourceVersion").as_str().unwrap_or_default());
    !stored.is_empty() && !sent.is_empty() && stored != sent
}

fn run_rules(write: &mut Inspection<'_>) {
    route::inspect(write);
    let (sent, stored) = (write.sent, write.stored);
    if write.route != Route::Status && is_judged(write, &stored.spec, &sent.spec) {
        match write.kind {
            Kind::MachineConfigPool => pool::inspect_spec(write),
            Kind::ClusterVersion => version::inspect_spec(write),
            _ => {}
        }
    }
    let keeps_status = matches!(write.route, Route::Status | Route::Stored)
        || !write.kind.has_status_subresource();
    if keeps_status && is_judged(write, &stored.status, &sent.status) {
        match write.kind {
            Kind::MachineConfigPool => pool::inspect_status(write),
            Kind::ClusterVersion => version::inspect_status(write),
            _ => {}
        }
        condition::inspect(write);
    }
}

/// Whether the rules can read a section. If not, that is reported, unless it was already so.
fn is_judged<'a>(write: &mut Inspection<'a>, stored: &Object<'a>, sent: &Object<'a>) -> bool {
    let is_unchanged = write.route.is_update()
        && sent.json().type_of() != Type::Object
        && Comparison::of(stored.json(), sent.json(), Omitted::IsRemoved).is_same();
    !is_unchanged && write.is_readable(sent)
}
