//! The rules on `spec.maxUnavailable`.

use crate::catalogue::finding::Fault;
use crate::json::Json;
use crate::judging::inspection::Inspection;
use crate::pool::{MASTER, MaxUnavailable};
use crate::wording::text::Shown;

const PATH: &str = "spec.maxUnavailable";
const USUAL_CONTROL_PLANE: u64 = 3;

/// A limit that the write sets.
pub(super) struct SentLimit<'a> {
    json: Json<'a>,
    /// `None` if it is invalid.
    value: Option<MaxUnavailable>,
}

impl<'a> SentLimit<'a> {
    pub fn read(write: &Inspection<'a>) -> Option<Self> {
        // Here 0, "" and absent all mean different things.
        let json = write.exact_spec_change("maxUnavailable")?.after;
        let parsed = match (json.as_integer(), json.as_str()) {
            (Some(nodes), _) => MaxUnavailable::from_integer(nodes),
            (_, Some(text)) => MaxUnavailable::from_string(&text),
            _ if json.is_null() => return None,
            _ => return write.read.refuse(json, "a whole number or a percentage"),
        };
        Some(Self { json, value: parsed.ok() })
    }
}

pub(super) fn invalid(write: &Inspection<'_>, limit: &SentLimit<'_>) -> Option<Fault> {
    if limit.value.is_some() {
        return None;
    }
    let shown = Shown(limit.json).to_string();
    let fault = Fault::new(PATH, format!("{PATH} is {shown}, which stops the pool from syncing"));
    // What was meant may be more of the control plane than etcd can spare.
    if write.name() == MASTER {
        return Some(fault.with_remedy("Write the number 1, or remove the field."));
    }
    Some(match MaxUnavailable::meant_by(limit.json.as_str().as_deref().unwrap_or(&shown)) {
        Some(percent @ MaxUnavailable::Percent(_)) => {
            fault.with_remedy(format!("Write \"{percent}\"."))
        }
        Some(nodes) if limit.json.as_integer().is_some() => {
            fault.with_remedy(format!("Write {nodes}."))
        }
        Some(nodes) => fault.with_remedy(format!("Write {nodes}, without quotes.")),
        None => fault,
    })
}

pub(super) fn zero(limit: &SentLimit<'_>) -> Option<Fault> {
    limit.value?.is_zero().then(|| {
        let shown = Shown(limit.json);
        Fault::new(PATH, format!("{PATH} is {shown}, which the controller treats as 1"))
    })
}

pub(super) fn quorum(write: &Inspection<'_>, limit: &SentLimit<'_>) -> Option<Fault> {
    let value = limit.value.filter(|value| !value.is_zero() && write.name() == MASTER)?;
    let counted = write.read.integer(write.stored.status.get("machineCount"));
    let counted = counted.and_then(|count| u64::try_from(count).ok()).filter(|count| *count > 0);
    let machines = counted.unwrap_or(USUAL_CONTROL_PLANE);
    let down = value.limit(machines);
    (down > 1 && down > (machines - 1) / 2).then(|| {
        let problem = format!(
            "{PATH} ({value}) lets {} of {machines} control-plane nodes go down at once, which can cost etcd its quorum",
            down.min(machines)
        );
        Fault::new(PATH, problem)
    })
}
