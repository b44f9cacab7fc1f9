//! The `registrySources` of the Image config.

use std::borrow::Cow;

use super::mirror_set::digest_mirrors;
use super::{MirrorSet, scope};
use crate::json::Json;

/// The operator reads no other Image.
pub const IMAGE_NAME: &str = "cluster";

/// Its four lists.
#[derive(Clone, Copy, Default)]
pub struct RegistrySources<'a> {
    pub(super) json: Json<'a>,
    pub(super) allowed: Json<'a>,
    pub(super) blocked: Json<'a>,
    pub(super) insecure: Json<'a>,
    pub(super) searched: Json<'a>,
}

impl<'a> RegistrySources<'a> {
    /// `None` for text that is not JSON.
    pub fn parse(text: &'a str) -> Option<Self> {
        Json::parse(text).ok().map(Self::new)
    }

    pub(super) fn new(json: Json<'a>) -> Self {
        let [allowed, blocked, insecure, searched] = json.pick([
            "allowedRegistries",
            "blockedRegistries",
            "insecureRegistries",
            "containerRuntimeSearchRegistries",
        ]);
        Self { json, allowed, blocked, insecure, searched }
    }

    /// `allowedRegistries`.
    pub fn allowed(&self) -> impl Iterator<Item = Cow<'a, str>> + use<'a> {
        texts(self.allowed)
    }

    /// `blockedRegistries`.
    pub fn blocked(&self) -> impl Iterator<Item = Cow<'a, str>> + use<'a> {
        texts(self.blocked)
    }

    /// `insecureRegistries`.
    pub fn insecure(&self) -> impl Iterator<Item = Cow<'a, str>> + use<'a> {
        texts(self.insecure)
    }

    /// Whether it has that list, even an empty one.
    pub fn has_insecure_list(&self) -> bool {
        !self.insecure.is_null()
    }

    /// `containerRuntimeSearchRegistries`.
    pub fn searched(&self) -> impl Iterator<Item = Cow<'a, str>> + use<'a> {
        texts(self.searched)
    }

    /// Whether the repository has a digest mirror that is not blocked.
    pub fn leaves_a_mirror(&self, repository: &str, sets: &[MirrorSet<'_>]) -> bool {
        digest_mirrors(sets, repository).iter().any(|mirror| self.blocker_of(mirror).is_none())
    }

    pub(super) fn allows(&self, repository: &str) -> bool {
        self.allowed().next().is_none()
            || self.allowed().any(|allowed| scope::covers(&allowed, repository))
    }

    /// The place in `blockedRegistries` of the first entry that covers it.
    pub(super) fn blocker_of(&self, repository: &str) -> Option<usize> {
        let covers =
            |entry: Json<'_>| entry.as_str().is_some_and(|it| scope::covers(&it, repository));
        self.blocked.items().position(covers)
    }
}

fn texts(list: Json<'_>) -> impl Iterator<Item = Cow<'_, str>> {
    list.items().filter_map(Json::as_str)
}
