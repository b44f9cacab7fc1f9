//! The rules on a pool's two selectors. Each is judged by itself.

use crate::catalogue::finding::Fault;
use crate::json::Json;
use crate::judging::inspection::Inspection;
use crate::lookup::query::ROLE;
use crate::pool::{ARBITER, MASTER, WORKER};
use crate::selector::{Selector, SelectorFault, first_fault};
use crate::wording::path::Dotted;

pub(super) fn empty(selector: Json<'_>) -> Option<Fault> {
    let problem = "spec.nodeSelector is empty, so the pool selects no node";
    selector.is_zero().then(|| Fault::new("spec.nodeSelector", problem))
}

pub(super) fn base_missing(write: &Inspection<'_>, selector: &Selector<'_>) -> Option<Fault> {
    const PATH: &str = "spec.machineConfigSelector";
    let name = write.read.text(write.sent.metadata.get("name"))?;
    let base = [MASTER, ARBITER].into_iter().find(|own| name == *own).unwrap_or(WORKER);
    if selector.selects(|key| (key == ROLE).then_some(base)) {
        return None;
    }
    let problem = format!("{PATH} leaves out the base configs, whose role is {base}");
    let remedy = if name == base {
        format!("Select matchLabels: {{{ROLE}: {base}}}.")
    } else {
        format!("Select {ROLE} with the operator In, and the values worker and the pool's name.")
    };
    Some(Fault::new(PATH, problem).with_remedy(remedy))
}

pub(super) fn invalid<'a>(
    write: &Inspection<'a>,
    field: &'static str,
    selector: Json<'a>,
) -> Option<Fault> {
    let (path, fault) = first_fault(&write.read, field, selector)?;
    let problem = match fault {
        SelectorFault::Mistyped(_) => {
            format!("{} {fault}, so the API server would refuse it", Dotted(&path))
        }
        _ => format!("{} {fault}; that stops every pool", Dotted(&path)),
    };
    Some(Fault::new(path, problem).with_remedy(fault.remedy()))
}
