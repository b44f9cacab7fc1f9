//! The route rules: a write that the API server would drop, or that is not the writer's to make.

use super::halves;
use super::strategy::{Fate, Strategy};
use crate::catalogue::finding::Fault;
use crate::json::{Comparison, Mismatch, Path};
use crate::judging::checks::Checks;
use crate::judging::inspection::Inspection;
use crate::request::reader::Misread;
use crate::request::{Action, Role};
use crate::wording::path::Dotted;
use crate::wording::text::{Quoted, Shown};
use crate::{Level, Rule};

const GUARDED: &Strategy<'_> = &Strategy::GUARDED;

/// For a kind of the table that has `/status`.
pub(crate) fn inspect(write: &Inspection<'_>, checks: &mut Checks<'_>) {
    match write.action {
        Action::Create => checks.run(Rule::StatusOnCreate, || status_on_create(write, GUARDED)),
        Action::Update => checks.run(Rule::StatusViaMain, || status_via_main(write, GUARDED)),
        Action::UpdateStatus => {
            checks.run(Rule::SpecViaStatus, || spec_via_status(write, GUARDED));
            checks.run(Rule::StatusWriter, || status_writer(write));
        }
        Action::Delete | Action::Audit => {}
    }
}

/// For a VirtualMachineInstance, whose status goes through the main resource.
pub(crate) fn inspect_instance(write: &Inspection<'_>, checks: &mut Checks<'_>) {
    match write.action {
        Action::Update => {
            checks.run(Rule::StatusWriter, || instance_status_writer(write));
            checks.run(Rule::InstanceStatusReverted, || instance_status_reverted(write));
        }
        // Then its CRD has gained the subresource.
        Action::UpdateStatus => inspect(write, checks),
        Action::Create | Action::Delete | Action::Audit => {}
    }
}

pub(super) fn status_via_main(write: &Inspection<'_>, strategy: &Strategy<'_>) -> Option<Fault> {
    let (path, change) = describe(write, "status", halves::status_asked(write, strategy))?;
    let kind = &write.kind;
    let problem =
        format!("{change} would be silently dropped: {kind} keeps status in a subresource");
    let fault = Fault::new(path, problem);
    Some(match owner_in_the_way(write) {
        Some(owner) => fault.with_remedy(format!(
            "Leave status out: {owner} owns it, and only break-glass can override that."
        )),
        None => fault,
    })
}

/// Who owns the status, if `status-writer` would refuse this writer on `/status`.
fn owner_in_the_way(write: &Inspection<'_>) -> Option<&'static str> {
    let kind = write.kind.guarded.filter(|_| !write.kind.is_listed())?;
    let is_refused = write.role == Role::Other
        && !write.is_by_possible_controller()
        && write.settings.level(Rule::StatusWriter) == Level::Deny
        && !write.writer.breaks_glass(write.settings);
    is_refused.then_some(kind.row().owner)
}

pub(super) fn status_on_create(write: &Inspection<'_>, strategy: &Strategy<'_>) -> Option<Fault> {
    if write.role.is_controller() || strategy.status_on_create == Fate::Kept {
        return None;
    }
    let (path, change) = describe(write, "status", halves::status_asked(write, strategy))?;
    let kind = &write.kind;
    Some(if kind.is_listed() {
        Fault::new(path, format!("{change} is silently dropped: a new {kind} takes no status"))
            .with_remedy("Leave status out, or write it to /status afterwards.")
    } else {
        Fault::new(path, format!("{change} is silently dropped: a new {kind} has no status"))
    })
}

pub(super) fn spec_via_status(write: &Inspection<'_>, strategy: &Strategy<'_>) -> Vec<Fault> {
    let asked = [
        ("spec", halves::spec_asked(write, strategy)),
        ("metadata", halves::metadata_asked(write, strategy)),
        ("object", halves::others_asked(write, strategy)),
    ];
    let why = if strategy.keeps_metadata_via_status() { "ignores it" } else { "keeps only status" };
    let faults = asked.into_iter().filter_map(|(section, comparison)| {
        let (path, change) = describe(write, section, comparison)?;
        Some(Fault::new(path, format!("{change} would be silently dropped: /status {why}")))
    });
    faults.collect()
}

fn status_writer(write: &Inspection<'_>) -> Option<Fault> {
    if write.role != Role::Other {
        return None;
    }
    foreign_status(write, halves::status_changed(write))
}

/// An old client's label edit leaves out status fields, so a removal is no write here.
fn instance_status_writer(write: &Inspection<'_>) -> Option<Fault> {
    if write.role != Role::Other {
        return None;
    }
    // Neither a listing nor break-glass would get past KubeVirt's own webhook.
    let fault = foreign_status(write, halves::status_asked(write, GUARDED))?;
    if fault.has_own_remedy() {
        return Some(fault);
    }
    Some(fault.with_remedy(Rule::InstanceStatusReverted.remedy()))
}

fn foreign_status<'a>(write: &Inspection<'a>, comparison: Comparison<'a>) -> Option<Fault> {
    let (path, change) = describe(write, "status", comparison)?;
    let user = Quoted(&write.writer.name);
    Some(if write.is_by_possible_controller() {
        Fault::new(path, format!("{change} is written by {user}, who is no known controller"))
            .with_remedy("If it is one, list it in the controllers setting.")
    } else {
        Fault::new(path, format!("{change} is written by {user}, who is not its controller"))
    })
}

fn instance_status_reverted(write: &Inspection<'_>) -> Option<Fault> {
    if !matches!(write.role, Role::StatusWriter | Role::AddedController) {
        return None;
    }
    let (path, change) = describe(write, "status", halves::status_asked(write, GUARDED))?;
    Some(Fault::new(path, format!("{change} will be put back by KubeVirt's own webhook")))
}

/// The path of a difference, and the same with both values where they are safe to show.
fn describe<'a>(
    write: &Inspection<'a>,
    section: &'static str,
    comparison: Comparison<'a>,
) -> Option<(Path<'a>, String)> {
    let Mismatch { path, stored, sent } = match comparison {
        Comparison::Differs(mismatch) => mismatch,
        Comparison::Same => return None,
        Comparison::TooLarge => {
            write.read.note_misread(Misread::TooLargeToCompare { section });
            return None;
        }
    };
    let is_secret_section = match write.kind.guarded {
        Some(kind) if !write.kind.is_listed() => section == "spec" && kind.has_secret_spec(),
        // We do not know what another kind holds.
        _ => section != "status",
    };
    let change = if is_secret_section || path.passes_through("annotations") {
        format!("the change to {}", Dotted(&path))
    } else {
        format!("{} ({} -> {})", Dotted(&path), Shown(stored), Shown(sent))
    };
    Some((path, change))
}
