//! The pipeline: a borrowed request, the rules of its kind, faults, levels, a verdict.

use std::cell::OnceCell;

use super::in_context::{Context, Review};
use super::{advice, softening, unreadable};
use crate::catalogue::finding::Weight;
use crate::json::Type;
use crate::judging::checks::Checks;
use crate::judging::inspection::Inspection;
use crate::lookup::Cluster;
use crate::request::document::Document;
use crate::request::reader::Reader;
use crate::request::{Action, Writer, WrittenKind};
use crate::request::{Request, RequestError};
use crate::wording::text::clipped;
use crate::{Finding, Kind, Level, Reads, Rule, Settings, Verdict, change, route};

const REASON_BYTES: usize = 256;

pub(crate) fn judge_in(
    request: &Request<'_>,
    settings: &Settings,
    Context { lookup, release }: Context<'_>,
) -> Result<Review, RequestError> {
    let not_ours = || Review { verdict: Verdict::new(Vec::new()), unjudged: None };
    let Some(kind) = WrittenKind::of(request, settings)? else {
        return Ok(not_ours());
    };
    let writer = Writer::of(request.user_info);
    let Some(action) = Action::of(request, writer.as_ref())?.filter(|action| kind.judges(*action))
    else {
        return Ok(not_ours());
    };
    // The audit scanner reads every object, and would pay for a lookup each time.
    let lookup = lookup.filter(|_| action != Action::Audit);
    let reach = if lookup.is_some() { Reads::OtherObjects } else { Reads::Request };
    let mut checks = Checks::new(settings, reach);
    if writer.is_none() {
        let error = RequestError::Missing("userInfo");
        checks.run(Rule::Unreadable, || Some(unreadable::request(&error)));
    }
    let (writer, nothing) = (writer.unwrap_or_default(), Document::default());
    let (stored, sent) = match action {
        Action::Create => (&nothing, &request.sent),
        Action::Update | Action::UpdateStatus => (&request.stored, &request.sent),
        Action::Delete => (&request.stored, &nothing),
        Action::Audit => (&request.sent, &request.sent),
    };
    let write = Inspection {
        role: writer.role(&kind, action, settings),
        kind,
        action,
        writer,
        sent,
        stored,
        request,
        settings,
        cluster: Cluster::new(lookup).on(release),
        read: Reader::default(),
        sent_conditions: OnceCell::new(),
    };
    let missing = missing_object(&write);
    let is_judged = missing.is_none() && (action == Action::Create || !is_stale(&write));
    if is_judged {
        run_rules(&write, &mut checks);
    } else {
        checks.run(Rule::Unreadable, || missing.as_ref().map(unreadable::request));
    }
    let mut verdict = Verdict::new(findings(&write, checks));
    let may_be_approved = lookup.is_some() || write.kind.guarded == Some(Kind::FeatureGate);
    // A refused write moves no node.
    if is_judged && verdict.allowed && may_be_approved && change::is_followed(&write) {
        verdict = with_forecast(verdict, &write, Checks::new(settings, reach));
    }
    // A failed lookup is not the writer's doing, so it denies at no level.
    if let Some(fault) = unreadable::lookup(&write)
        && settings.level(Rule::Unreadable) != Level::Off
    {
        verdict.findings.push(fault.into_finding(Rule::Unreadable, Level::Warn, None));
    }
    Ok(Review { verdict, unjudged: write.cluster.release_search.unjudged() })
}

fn missing_object(write: &Inspection<'_>) -> Option<RequestError> {
    let is_missing = |document: &Document<'_>| document.json.type_of() != Type::Object;
    if write.action != Action::Delete && is_missing(write.sent) {
        return Some(RequestError::Missing("object"));
    }
    (write.action != Action::Create && is_missing(write.stored))
        .then_some(RequestError::Missing("oldObject"))
}

/// The API server will answer 409, which clients retry. They give up on a denial.
fn is_stale(write: &Inspection<'_>) -> bool {
    let [stored, sent] = [write.stored, write.sent]
        .map(|document| document.metadata.get("resourceVersion").as_str().unwrap_or_default());
    !stored.is_empty() && !sent.is_empty() && stored != sent
}

fn run_rules(write: &Inspection<'_>, checks: &mut Checks<'_>) {
    match write.kind.guarded {
        Some(kind) => kind.row().rules.iter().for_each(|inspect| inspect(write, checks)),
        None => route::inspect_listed(write, checks),
    }
    checks.run(Rule::Unreadable, || unreadable::fields(write));
}

#[inline(never)]
fn with_forecast(mut verdict: Verdict, write: &Inspection<'_>, mut checks: Checks<'_>) -> Verdict {
    change::inspect(write, &mut checks);
    verdict.findings.extend(findings(write, checks));
    let approval = change::approval(write).map(|reason| clipped(reason, REASON_BYTES));
    Verdict { approval, ..Verdict::new(verdict.findings) }
}

fn findings(write: &Inspection<'_>, checks: Checks<'_>) -> Vec<Finding> {
    if checks.faults.is_empty() {
        return Vec::new();
    }
    let graded = checks.faults.into_iter().filter_map(|(rule, fault)| {
        let excuse = || softening::excuse(rule, &fault, write);
        let (level, softened) = match softening::grade(rule, write.settings, excuse)? {
            _ if fault.weight == Weight::OnlyWarns => (Level::Warn, None),
            grade => grade,
        };
        Some(advice::fitted(fault, rule, &write.writer).into_finding(rule, level, softened))
    });
    graded.collect()
}
