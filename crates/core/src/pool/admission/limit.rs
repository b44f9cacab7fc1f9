//! The rules on `spec.maxUnavailable`.

use crate::Rule;
use crate::inspection::Inspection;
use crate::json::Json;
use crate::pool::{MASTER, MaxUnavailable};
use crate::text::Shown;

const PATH: &str = "spec.maxUnavailable";
const USUAL_CONTROL_PLANE: u64 = 3;

pub(super) fn inspect(write: &mut Inspection<'_>) {
    let [stored, sent] = [write.stored, write.sent].map(|pool| pool.spec.get("maxUnavailable"));
    // Here 0, "" and absent all mean different things.
    let same_type = stored.type_of() == sent.type_of();
    if sent.is_null() || (same_type && write.spec_change("maxUnavailable").is_none()) {
        return;
    }
    let parsed = match (sent.as_integer(), sent.as_str()) {
        (Some(nodes), _) => MaxUnavailable::from_integer(nodes),
        (_, Some(text)) => MaxUnavailable::from_string(&text),
        _ => return write.report_unreadable(sent, "a whole number or a percentage"),
    };
    match parsed {
        Err(_) => invalid(write, sent),
        Ok(value) if value.is_zero() => {
            let problem = format!("{PATH} is {}, which the controller treats as 1", Shown(sent));
            write.report(Rule::PoolMaxUnavailableZero, PATH, problem);
        }
        Ok(value) => quorum(write, value),
    }
}

fn invalid(write: &mut Inspection<'_>, sent: Json<'_>) {
    let rule = Rule::PoolMaxUnavailableInvalid;
    let shown = Shown(sent).to_string();
    let problem = format!("{PATH} is {shown}, which stops the pool from syncing");
    let remedy = match MaxUnavailable::meant_by(sent.as_str().as_deref().unwrap_or(&shown)) {
        Some(nodes) if sent.as_integer().is_some() => format!("Write {nodes}."),
        Some(nodes @ MaxUnavailable::Nodes(_)) => format!("Write {nodes}, without quotes."),
        Some(percent) => format!("Write \"{percent}\"."),
        None => return write.report(rule, PATH, problem),
    };
    write.report_with_remedy(rule, PATH, problem, remedy);
}

fn quorum(write: &mut Inspection<'_>, value: MaxUnavailable) {
    if write.sent.metadata.get("name").as_str().as_deref() != Some(MASTER) {
        return;
    }
    let counted = write.integer(write.live().status.get("machineCount"));
    let counted = counted.and_then(|count| u64::try_from(count).ok()).filter(|count| *count > 0);
    let machines = counted.unwrap_or(USUAL_CONTROL_PLANE);
    let limit = value.limit(machines);
    if limit > 1 && limit > (machines - 1) / 2 {
        let problem = format!(
            "{PATH} ({value}) lets {} of {machines} control-plane nodes go down at once, which can cost etcd its quorum",
            limit.min(machines)
        );
        write.report(Rule::PoolQuorum, PATH, problem);
    }
}
