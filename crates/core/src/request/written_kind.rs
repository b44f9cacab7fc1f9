//! The kind that a request writes.

use std::borrow::Cow;
use std::fmt;

use super::Action;
use crate::kind::row::RouteRules;
use crate::request::{Request, RequestError};
use crate::settings::OtherKind;
use crate::wording::text::Quoted;
use crate::{Kind, Settings};

/// A kind from the table, a kind that `otherKinds` lists, or one that is both.
pub(crate) struct WrittenKind<'a> {
    pub group: Cow<'a, str>,
    pub version: Cow<'a, str>,
    pub name: Cow<'a, str>,
    pub guarded: Option<Kind>,
    /// Never set for a kind that has route rules of its own.
    pub listing: Option<&'a OtherKind>,
}

impl<'a> WrittenKind<'a> {
    /// `None` for a kind that is not ours to judge.
    pub fn of(request: &Request<'a>, settings: &'a Settings) -> Result<Option<Self>, RequestError> {
        let [group, version, name] = request.kind.pick(["group", "version", "kind"]);
        let (Some(group), Some(name)) = (group.as_optional_str(), name.as_str()) else {
            return Err(RequestError::Missing("kind"));
        };
        let guarded = Kind::find(&group, &name);
        let has_route_rules = guarded.is_some_and(|kind| kind.row().route_rules == RouteRules::Own);
        let listing = if has_route_rules { None } else { settings.listing(&group, &name) };
        let version = version.as_str().unwrap_or_default();
        let is_judged = guarded.is_some() || listing.is_some();
        Ok(is_judged.then_some(Self { group, version, name, guarded, listing }))
    }

    pub fn is_listed(&self) -> bool {
        self.listing.is_some()
    }

    /// Only a deletion that some rule names is judged.
    pub fn judges(&self, action: Action) -> bool {
        let names_it = |kind: Kind| {
            kind.row().judged.contains(&action) || kind.row().looked_up.contains(&action)
        };
        action != Action::Delete || self.guarded.is_some_and(names_it)
    }
}

impl fmt::Display for WrittenKind<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let is_plain =
            self.name.len() <= 63 && self.name.bytes().all(|b| b.is_ascii_alphanumeric());
        if is_plain { f.write_str(&self.name) } else { Quoted(&self.name).fmt(f) }
    }
}
