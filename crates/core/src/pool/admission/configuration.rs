//! `spec.configuration` is the target, and `status.configuration` what every node has reached.

use std::borrow::Cow;

use super::counts;
use crate::Rule;
use crate::inspection::Inspection;
use crate::json::Json;
use crate::route::{Role, Route};
use crate::text::Quoted;

const TARGET: &str = "spec.configuration.name";
const REACHED: &str = "status.configuration.name";

fn name<'a>(write: &mut Inspection<'a>, configuration: Json<'a>) -> Option<Cow<'a, str>> {
    let [name] = write.fields(configuration, ["name"])?;
    write.text(name)
}

pub(super) fn inspect_target(write: &mut Inspection<'_>) -> Option<()> {
    let (stored, sent) = write.spec_change("configuration")?;
    let sent = name(write, sent)?;
    let reached = write.live().status.get("configuration");
    if !write.route.is_update() {
        return sent.is_empty().then(|| unset(write, reached))?;
    }
    let stored = name(write, stored)?;
    if stored == sent {
        return None;
    }
    let change = format!("{TARGET} ({} -> {})", Quoted(&stored), Quoted(&sent));
    if sent.is_empty() {
        let problem = format!("{change} would leave the pool with no target");
        write.report(Rule::PoolConfigurationEmpty, TARGET, problem);
    } else if write.role != Role::Controller {
        let repairs_a_wipe = stored.is_empty() && name(write, reached).is_some_and(|n| n == sent);
        if !repairs_a_wipe {
            let problem = format!("{change} will be put back, perhaps after reboots");
            write.report(Rule::PoolConfigurationEdited, TARGET, problem);
        }
    }
    Some(())
}

/// A new or a stored pool with no target.
fn unset<'a>(write: &mut Inspection<'a>, reached: Json<'a>) -> Option<()> {
    let problem = format!("{TARGET} is not set, so the pool has no target");
    write.report(Rule::PoolConfigurationUnset, TARGET, problem);
    let reached = name(write, reached).filter(|name| !name.is_empty())?;
    let problem = format!("{TARGET} is empty, but the nodes are at {}", Quoted(&reached));
    let remedy = "Copy status.configuration into spec.configuration.".to_owned();
    write.report_with_remedy(Rule::PoolConfigurationEmpty, TARGET, problem, remedy);
    Some(())
}

pub(super) fn inspect_reached(write: &mut Inspection<'_>) -> Option<()> {
    if write.route == Route::Stored {
        return None;
    }
    let (stored, sent) = write.status_change("configuration")?;
    let (stored, sent) = (name(write, stored)?, name(write, sent)?);
    // From empty, bootstrap and a restore may give any name.
    if stored.is_empty() || stored == sent {
        return None;
    }
    let why = match name(write, write.live().spec.get("configuration")) {
        Some(target) if target != sent => format!("is not the target, {}", Quoted(&target)),
        _ => {
            let counts = counts::read(write, write.sent).filter(|c| !c.is_fully_updated())?;
            format!("moves with {}", counts::progress(&counts))
        }
    };
    let problem = format!("{REACHED} ({} -> {}) {why}", Quoted(&stored), Quoted(&sent));
    write.report(Rule::PoolStatusConfiguration, REACHED, problem);
    Some(())
}
