//! The route rules for a kind that the `otherKinds` setting lists.

use super::strategy::Strategy;
use super::{Action, admission, built_in};
use crate::Rule;
use crate::checks::Checks;
use crate::inspection::Inspection;
use crate::json::Type;
use crate::lookup::{Freshness, query};

pub(crate) fn inspect_listed(write: &Inspection<'_>, checks: &mut Checks<'_>) {
    let Some(listing) = write.kind.listing else {
        return;
    };
    let is_built_in = built_in::is_built_in(&write.kind.group);
    let strategy =
        if is_built_in { built_in::strategy(&write.kind) } else { Some(Strategy::CUSTOM) };
    let Some(strategy) = strategy else {
        return;
    };
    // Asked last, because it may cost a lookup.
    let has_subresource =
        || is_built_in || listing.status_subresource.unwrap_or_else(|| crd_has_status(write));
    match write.action {
        Action::Create => checks.run(Rule::StatusOnCreate, || {
            admission::status_on_create(write, &strategy).filter(|_| has_subresource())
        }),
        Action::Update => checks.run(Rule::StatusViaMain, || {
            admission::status_via_main(write, &strategy).filter(|_| has_subresource())
        }),
        Action::UpdateStatus => {
            checks.run(Rule::SpecViaStatus, || admission::spec_via_status(write, &strategy));
        }
        Action::Delete | Action::Audit => {}
    }
}

/// Whether the kind's CRD is seen to have `/status` in the request's version.
fn crd_has_status(write: &Inspection<'_>) -> bool {
    let [plural] = write.request.resource.pick(["resource"]);
    let name = format!("{}.{}", plural.as_str().unwrap_or_default(), write.kind.group);
    // A cached CRD could still show a subresource that has just been taken away.
    let Some(crd) = write.cluster.get(&query::CRDS, &name, Freshness::Fresh).found() else {
        return false;
    };
    let [versions] = crd.listed().spec.pick(["versions"]);
    versions.records(["name", "subresources"]).flatten().any(|[name, subresources]| {
        let [status] = subresources.pick(["status"]);
        name.as_str().as_ref() == Some(&write.kind.version) && status.type_of() == Type::Object
    })
}
