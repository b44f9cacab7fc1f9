//! The rule that owns up to what the other rules could not read.

use crate::catalogue::finding::Fault;
use crate::json::{MAX_DEPTH, MAX_ENTRIES, Path};
use crate::judging::inspection::Inspection;
use crate::lookup::query::CRDS;
use crate::request::RequestError;
use crate::request::reader::Misread;
use crate::wording::path::Dotted;

pub(crate) fn fields(write: &Inspection<'_>) -> Vec<Fault> {
    let fault = |misread| match misread {
        Misread::Value { value, expected } => {
            let (whose, path) = match write.sent.path_to(value) {
                Some(path) => ("", Some(path)),
                None => ("the stored ", write.stored.path_to(value)),
            };
            let path = path.unwrap_or(Path::from("object"));
            let problem = format!(
                "{whose}{} is not {expected}, so rules that need it were skipped",
                Dotted(&path)
            );
            Fault::new(path, problem)
        }
        Misread::TooLargeToCompare { section } => {
            let size = format!("over {MAX_DEPTH} levels or {MAX_ENTRIES} keys");
            Fault::new(section, format!("{section} has {size}, so it was not compared"))
        }
    };
    write.read.misreads().into_iter().map(fault).collect()
}

pub(crate) fn request(error: &RequestError) -> Fault {
    Fault::new(error.path(), error.to_string()).with_remedy("Send an admission.k8s.io/v1 request.")
}

pub(crate) fn lookup(write: &Inspection<'_>) -> Option<Fault> {
    let query = write.cluster.first_failure()?;
    let dot = if query.group.is_empty() { "" } else { "." };
    let problem = format!("looking up {} failed, so rules that need it were skipped", query.kind);
    let verbs = if query.kind == CRDS.kind { "get" } else { "get, list and watch" };
    let remedy = format!(
        "policy-server needs {verbs} on {}{dot}{}, and the kind in contextAwareResources.",
        query.plural, query.group
    );
    Some(Fault::new("lookups", problem).with_remedy(remedy))
}
