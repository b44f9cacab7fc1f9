//! Reads the releases that a ClusterVersion names.

use std::cell::OnceCell;

use crate::json::Json;
use crate::judging::inspection::Inspection;
use crate::release::COMPLETED;
use crate::request::reader::{Reader, Records};
use crate::version::release::{PastRelease, ReleaseId};

const KEYS: [&str; 2] = ["version", "image"];
const VISIT_KEYS: [&str; 4] = ["version", "image", "state", "startedTime"];

fn id<'a>(read: &Reader<'a>, [version, image]: [Json<'a>; 2]) -> Option<ReleaseId<'a>> {
    Some(ReleaseId { version: read.text(version)?, image: read.text(image)? })
}

pub(super) fn release<'a>(read: &Reader<'a>, json: Json<'a>) -> Option<ReleaseId<'a>> {
    id(read, read.fields(json, KEYS)?)
}

pub(super) fn history<'a>(read: &Reader<'a>, json: Json<'a>) -> Records<PastRelease<'a>> {
    read.records(json, VISIT_KEYS, |_, fields| past_release(read, fields))
}

pub(super) fn newest_entry<'a>(read: &Reader<'a>, json: Json<'a>) -> Option<PastRelease<'a>> {
    past_release(read, read.list(json)?.records(VISIT_KEYS).next()?.ok()?)
}

fn past_release<'a>(read: &Reader<'a>, fields: [Json<'a>; 4]) -> Option<PastRelease<'a>> {
    let [version, image, state, started] = fields;
    Some(PastRelease {
        release: id(read, [version, image])?,
        is_completed: read.text(state)? == COMPLETED,
        started: started.as_str().unwrap_or_default(),
    })
}

/// What the stored status says about releases.
pub(super) struct KnownReleases<'w, 'a> {
    write: &'w Inspection<'a>,
    pub current: ReleaseId<'a>,
    pub available: Vec<ReleaseId<'a>>,
    pub history: Vec<PastRelease<'a>>,
    conditional: OnceCell<Vec<ConditionalUpdate<'a>>>,
}

pub(super) struct ConditionalUpdate<'a> {
    pub release: ReleaseId<'a>,
    pub conditions: Json<'a>,
    pub risks: Json<'a>,
}

impl<'w, 'a> KnownReleases<'w, 'a> {
    /// `None` if there is no status to consult.
    pub fn read(write: &'w Inspection<'a>) -> Option<Self> {
        let (read, status) = (&write.read, &write.stored.status);
        if status.is_zero() || !read.shows_all(status) {
            return None;
        }
        let available = status.get("availableUpdates");
        Some(Self {
            write,
            current: release(read, status.get("desired")).unwrap_or_default(),
            available: read.records(available, KEYS, |_, fields| id(read, fields)).readable,
            history: history(read, status.get("history")).readable,
            conditional: OnceCell::new(),
        })
    }

    /// Read only when a rule must: this list can be nearly all of a large ClusterVersion.
    pub fn conditional(&self) -> &[ConditionalUpdate<'a>] {
        self.conditional.get_or_init(|| {
            let (read, list) =
                (&self.write.read, self.write.stored.status.get("conditionalUpdates"));
            let keys = ["release", "conditions", "risks"];
            let updates = read.records(list, keys, |_, [json, conditions, risks]| {
                Some(ConditionalUpdate { release: release(read, json)?, conditions, risks })
            });
            updates.readable
        })
    }

    /// The first offered release that `is_wanted` accepts.
    pub fn offered(&self, is_wanted: &dyn Fn(&ReleaseId<'a>) -> bool) -> Option<&ReleaseId<'a>> {
        let conditional = || self.conditional().iter().map(|update| &update.release);
        (self.available.iter().find(|offer| is_wanted(offer)))
            .or_else(|| conditional().find(|offer| is_wanted(offer)))
    }

    /// The release that the status gives for an image, if it gives a version.
    pub fn with_image(&self, image: &str) -> Option<&ReleaseId<'a>> {
        if image.is_empty() {
            return None;
        }
        let is_wanted = |known: &ReleaseId<'a>| known.image == image && !known.version.is_empty();
        let visited = self.history.iter().map(|past_release| &past_release.release);
        let mut at_hand = self.available.iter().chain(visited).chain([&self.current]);
        at_hand.find(|known| is_wanted(known)).or_else(|| self.offered(&is_wanted))
    }

    /// The release before the current one. A refused request may stand in front of both.
    pub fn previous(&self) -> Option<&ReleaseId<'a>> {
        let visited = self.history.iter().map(|past_release| &past_release.release);
        let own = visited.clone().position(|release| release.is_same(&self.current));
        visited.skip(own.unwrap_or(0)).find(|release| !release.is_same(&self.current))
    }
}
