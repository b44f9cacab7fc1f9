//! Reads the releases that a ClusterVersion names.

use crate::inspection::{Inspection, Records};
use crate::json::{Json, Object};
use crate::version::release::{COMPLETED, ReleaseId, Visit};

const KEYS: [&str; 2] = ["version", "image"];

fn id<'a>(write: &mut Inspection<'a>, [version, image]: [Json<'a>; 2]) -> Option<ReleaseId<'a>> {
    Some(ReleaseId { version: write.text(version)?, image: write.text(image)? })
}

pub(super) fn release<'a>(write: &mut Inspection<'a>, json: Json<'a>) -> Option<ReleaseId<'a>> {
    let fields = write.fields(json, KEYS)?;
    id(write, fields)
}

pub(super) fn history<'a>(write: &mut Inspection<'a>, json: Json<'a>) -> Records<Visit<'a>> {
    write.records(json, VISIT_KEYS, |write, _, fields| visit(write, fields))
}

pub(super) fn newest_visit<'a>(write: &mut Inspection<'a>, json: Json<'a>) -> Option<Visit<'a>> {
    let newest = write.list(json)?.records(VISIT_KEYS).next()?;
    visit(write, newest.ok()?)
}

const VISIT_KEYS: [&str; 4] = ["version", "image", "state", "startedTime"];

fn visit<'a>(write: &mut Inspection<'a>, fields: [Json<'a>; 4]) -> Option<Visit<'a>> {
    let [version, image, state, started] = fields;
    Some(Visit {
        release: id(write, [version, image])?,
        is_completed: write.text(state)? == COMPLETED,
        started: started.as_str().unwrap_or_default(),
    })
}

/// What the stored status says about releases.
pub(super) struct KnownReleases<'a> {
    pub current: ReleaseId<'a>,
    pub available: Vec<ReleaseId<'a>>,
    pub history: Vec<Visit<'a>>,
    /// Read only when a rule must: this list can be nearly all of a large ClusterVersion.
    conditional: Result<Vec<ReleaseId<'a>>, Json<'a>>,
}

impl<'a> KnownReleases<'a> {
    pub fn read(write: &mut Inspection<'a>, status: &Object<'a>) -> Self {
        write.is_readable(status);
        let available = status.get("availableUpdates");
        Self {
            current: release(write, status.get("desired")).unwrap_or_default(),
            available: write
                .records(available, KEYS, |write, _, fields| id(write, fields))
                .readable,
            history: history(write, status.get("history")).readable,
            conditional: Err(status.get("conditionalUpdates")),
        }
    }

    /// The first offered release that `is_wanted` accepts.
    pub fn offered(
        &mut self,
        write: &mut Inspection<'a>,
        is_wanted: &dyn Fn(&ReleaseId<'a>) -> bool,
    ) -> Option<ReleaseId<'a>> {
        if let Some(found) = self.available.iter().find(|offer| is_wanted(offer)) {
            return Some(found.clone());
        }
        if let Err(unread) = self.conditional {
            let read = write.records(unread, ["release"], |write, _, [json]| release(write, json));
            self.conditional = Ok(read.readable);
        }
        self.conditional.iter().flatten().find(|offer| is_wanted(offer)).cloned()
    }

    /// The release that the status gives for an image, if it gives a version.
    pub fn with_image(&mut self, write: &mut Inspection<'a>, image: &str) -> Option<ReleaseId<'a>> {
        let is_wanted = |known: &ReleaseId<'a>| known.image == image && !known.version.is_empty();
        let visited = self.history.iter().map(|visit| &visit.release);
        let at_hand = self.available.iter().chain(visited).chain([&self.current]);
        let found = at_hand.into_iter().find(|known| is_wanted(known)).cloned();
        found.or_else(|| self.offered(write, &is_wanted))
    }

    /// The release before the current one. A refused request may stand in front of both.
    pub fn previous(&self) -> Option<&ReleaseId<'a>> {
        let visited = self.history.iter().map(|visit| &visit.release);
        let own = visited.clone().position(|release| release.is_same(&self.current));
        visited.skip(own.unwrap_or(0)).find(|release| !release.is_same(&self.current))
    }
}
