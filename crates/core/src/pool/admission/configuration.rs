//! `spec.configuration` is the target, and `status.configuration` what every node has reached.

use std::borrow::Cow;
use std::fmt;

use super::counts::SentCounts;
use super::missing::is_missing;
use crate::catalogue::finding::Fault;
use crate::json::Json;
use crate::judging::inspection::{Change, Inspection};
use crate::request::Action;
use crate::wording::text::Quoted;

pub(super) const TARGET: &str = "spec.configuration.name";
const REACHED: &str = "status.configuration.name";

/// An update that changes a configuration's name.
pub(super) struct Renaming<'a> {
    from: Cow<'a, str>,
    pub to: Cow<'a, str>,
}

impl<'a> Renaming<'a> {
    pub fn of_target(write: &Inspection<'a>) -> Option<Self> {
        Self::of(write, write.spec_change("configuration")?)
    }

    fn of(write: &Inspection<'a>, change: Change<'a>) -> Option<Self> {
        let (to, from) = (name(write, change.after)?, name(write, change.before)?);
        (write.action.is_update() && from != to).then_some(Self { from, to })
    }
}

impl fmt::Display for Renaming<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "({} -> {})", Quoted(&self.from), Quoted(&self.to))
    }
}

fn name<'a>(write: &Inspection<'a>, configuration: Json<'a>) -> Option<Cow<'a, str>> {
    let [name] = write.read.fields(configuration, ["name"])?;
    write.read.text(name)
}

fn has_no_target(write: &Inspection<'_>) -> bool {
    name(write, write.sent.spec.get("configuration")).is_some_and(|target| target.is_empty())
}

fn reached<'a>(write: &Inspection<'a>) -> Option<Cow<'a, str>> {
    name(write, write.stored.status.get("configuration"))
}

pub(super) fn unset(write: &Inspection<'_>) -> Option<Fault> {
    (!write.action.is_update() && has_no_target(write))
        .then(|| Fault::new(TARGET, format!("{TARGET} is not set, so the pool has no target")))
}

pub(super) fn empty(write: &Inspection<'_>) -> Option<Fault> {
    if write.action == Action::Audit && has_no_target(write) {
        let reached = reached(write).filter(|name| !name.is_empty())?;
        let problem = format!("{TARGET} is empty, but the nodes are at {}", Quoted(&reached));
        let remedy = "Copy status.configuration into spec.configuration.";
        return Some(Fault::new(TARGET, problem).with_remedy(remedy));
    }
    let wipe = Renaming::of_target(write).filter(|renaming| renaming.to.is_empty())?;
    // A pool that has never rendered loses nothing with a target that does not exist.
    if reached(write).is_some_and(|name| name.is_empty()) && is_missing(write, &wipe.from) {
        return None;
    }
    Some(Fault::new(TARGET, format!("{TARGET} {wipe} would leave the pool with no target")))
}

pub(super) fn edited(write: &Inspection<'_>) -> Option<Fault> {
    if write.role.is_controller() {
        return None;
    }
    let edit = Renaming::of_target(write).filter(|renaming| !renaming.to.is_empty())?;
    let repairs_a_wipe = edit.from.is_empty() && reached(write).is_some_and(|name| name == edit.to);
    let problem = format!("{TARGET} {edit} will be put back, perhaps after reboots");
    (!repairs_a_wipe).then(|| Fault::new(TARGET, problem))
}

pub(super) fn reached_too_early(write: &Inspection<'_>, counts: &SentCounts) -> Option<Fault> {
    if write.action == Action::Audit {
        return None;
    }
    // From empty, bootstrap and a restore may give any name.
    let step = Renaming::of(write, write.status_change("configuration")?)
        .filter(|renaming| !renaming.from.is_empty())?;
    let why = match name(write, write.stored.spec.get("configuration")) {
        Some(target) if target != step.to => format!("is not the target, {}", Quoted(&target)),
        _ => format!("moves with {}", counts.unfinished()?),
    };
    Some(Fault::new(REACHED, format!("{REACHED} {step} {why}")))
}
