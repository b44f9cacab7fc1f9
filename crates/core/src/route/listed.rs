//! The route rules for a kind that the `otherKinds` setting lists.

use super::defaults::{BuiltInDefaults, SchemaDefaults};
use super::strategy::Strategy;
use super::{admission, built_in, halves};
use crate::Rule;
use crate::catalogue::finding::Fault;
use crate::json::{Json, Omitted, Type};
use crate::judging::checks::Checks;
use crate::judging::inspection::Inspection;
use crate::lookup::{Freshness, Query, query};
use crate::request::Action;

pub(crate) fn inspect_listed(write: &Inspection<'_>, checks: &mut Checks<'_>) {
    let Some(listing) = write.kind.listing else {
        return;
    };
    let rule = match write.action {
        Action::Create => Rule::StatusOnCreate,
        Action::Update => Rule::StatusViaMain,
        Action::UpdateStatus => Rule::SpecViaStatus,
        Action::Delete | Action::Audit => return,
    };
    checks.run(rule, || {
        if built_in::is_built_in(&write.kind.group) {
            return dropped_of_built_in(write);
        }
        match (write.action, listing.status_subresource) {
            (Action::UpdateStatus, None) => dropped_via_custom_status(write),
            (Action::UpdateStatus, _) | (_, Some(true)) => dropped(write, &Strategy::CUSTOM),
            (_, Some(false)) => Vec::new(),
            (_, None) => dropped_if_the_crd_agrees(write),
        }
    });
}

fn dropped(write: &Inspection<'_>, strategy: &Strategy<'_>) -> Vec<Fault> {
    match write.action {
        Action::Create => Vec::from_iter(admission::status_on_create(write, strategy)),
        Action::Update => Vec::from_iter(admission::status_via_main(write, strategy)),
        Action::UpdateStatus => admission::spec_via_status(write, strategy),
        Action::Delete | Action::Audit => Vec::new(),
    }
}

fn dropped_of_built_in(write: &Inspection<'_>) -> Vec<Fault> {
    let Some((strategy, tables)) = built_in::row(&write.kind) else {
        return Vec::new();
    };
    let defaults = BuiltInDefaults::of(write, tables);
    dropped(write, &Strategy { omitted: Omitted::IsFilledIn(&defaults), ..strategy })
}

/// The request proves the subresource. The CRD is needed only for an object that was built from
/// scratch, whose spec may differ by no more than the schema's defaults.
fn dropped_via_custom_status(write: &Inspection<'_>) -> Vec<Fault> {
    let faults = dropped(write, &Strategy::CUSTOM);
    let may_be_defaults = |fault: &Fault| !fault.path.starts_with("metadata");
    if !faults.iter().any(may_be_defaults) || halves::is_full_copy(write) {
        return faults;
    }
    match dropped_by_the_crd(write, &query::WHOLE_CRDS) {
        Some(confirmed) => confirmed,
        None if write.cluster.first_failure().is_none() => faults,
        None => faults.into_iter().filter(|fault| !may_be_defaults(fault)).collect(),
    }
}

fn dropped_if_the_crd_agrees(write: &Inspection<'_>) -> Vec<Fault> {
    if dropped(write, &Strategy::CUSTOM).is_empty() {
        return Vec::new();
    }
    dropped_by_the_crd(write, &query::CRDS).unwrap_or_default()
}

/// `None` unless the kind's CRD is seen to have `/status` in the request's version.
fn dropped_by_the_crd(write: &Inspection<'_>, query: &'static Query) -> Option<Vec<Fault>> {
    let [plural] = write.request.resource.pick(["resource"]);
    let name = format!("{}.{}", plural.as_str()?, write.kind.group);
    // A cached CRD could still show a subresource that has just been taken away.
    let crd = write.cluster.get(query, &name, Freshness::Fresh).found()?;
    let defaults = SchemaDefaults::of(schema_with_status(crd.listed().spec, &write.kind.version)?);
    Some(dropped(write, &Strategy { omitted: Omitted::IsFilledIn(&defaults), ..Strategy::CUSTOM }))
}

/// The schema of a CRD's version, if that version has `/status`.
fn schema_with_status<'a>(crd_spec: Json<'a>, version: &str) -> Option<Json<'a>> {
    let [versions] = crd_spec.pick(["versions"]);
    let mut versions = versions.records(["name", "subresources", "schema"]).flatten();
    let [_, subresources, schema] =
        versions.find(|[name, ..]| name.as_str().as_deref() == Some(version))?;
    let ([status], [schema]) = (subresources.pick(["status"]), schema.pick(["openAPIV3Schema"]));
    (status.type_of() == Type::Object).then_some(schema)
}
