//! The route rules: a write that the API server would drop, or that is not the writer's to make.

use super::{Role, Route, halves};
use crate::Rule;
use crate::inspection::Inspection;
use crate::json::{Comparison, Difference};
use crate::text::{Quoted, Shown};

pub(crate) fn inspect(write: &mut Inspection<'_>) {
    match (write.route, write.kind.has_status_subresource()) {
        (Route::Create, true) => status_on_create(write),
        (Route::Main, true) => status_via_main(write),
        (Route::Main, false) => status_writer(write),
        (Route::Status, _) => {
            spec_via_status(write);
            status_writer(write);
        }
        (Route::Create, false) | (Route::Stored, _) => {}
    }
}

fn status_via_main(write: &mut Inspection<'_>) {
    if let Some((path, change)) = describe(write, "status", halves::status_asked(write)) {
        let kind = write.kind;
        let problem =
            format!("{change} would be silently dropped: {kind} keeps status in a subresource");
        write.report(Rule::StatusViaMain, &path, problem);
    }
}

fn status_on_create(write: &mut Inspection<'_>) {
    if write.role == Role::Controller {
        return;
    }
    if let Some((path, change)) = describe(write, "status", halves::status_asked(write)) {
        let problem = format!("{change} is silently dropped: a new {} has no status", write.kind);
        write.report(Rule::StatusOnCreate, &path, problem);
    }
}

fn spec_via_status(write: &mut Inspection<'_>) {
    let asked = [("spec", halves::spec_asked(write)), ("metadata", halves::metadata_asked(write))];
    for (section, comparison) in asked {
        if let Some((path, change)) = describe(write, section, comparison) {
            let problem = format!("{change} would be silently dropped: /status keeps only status");
            write.report(Rule::SpecViaStatus, &path, problem);
        }
    }
}

fn status_writer(write: &mut Inspection<'_>) {
    if write.role != Role::Other {
        return;
    }
    // On the main resource, an old client's label edit leaves out status fields it does not know.
    let comparison = match write.route {
        Route::Status => halves::status_changed(write),
        _ => halves::status_asked(write),
    };
    if let Some((path, change)) = describe(write, "status", comparison) {
        let user = Quoted(&write.writer.name);
        let problem = format!("{change} is written by {user}, who is not its controller");
        write.report(Rule::StatusWriter, &path, problem);
    }
}

/// The path of a difference, and the same with both values where they are safe to show.
fn describe(
    write: &mut Inspection<'_>,
    section: &str,
    comparison: Comparison<'_>,
) -> Option<(String, String)> {
    let Difference { path, stored, sent } = match comparison {
        Comparison::Differs(difference) => difference,
        Comparison::Same => return None,
        Comparison::TooLarge => {
            write.report_too_large(section);
            return None;
        }
    };
    // A virtual machine's spec holds cloud-init data, and an annotation may hold anything.
    let may_be_secret =
        path.passes_through("annotations") || (write.kind.is_kubevirt() && section == "spec");
    let change = if may_be_secret {
        format!("the change to {path}")
    } else {
        format!("{path} ({} -> {})", Shown(stored), Shown(sent))
    };
    Some((path.to_string(), change))
}
