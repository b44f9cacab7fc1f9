//! Entries that would stop every registry setting, or that the API server would refuse.

use std::borrow::Cow;
use std::cell::Cell;

use super::mirror_set::ENTRY_KEYS;
use super::{MirrorSet, RegistrySources, SourcePolicy, scope};
use crate::Release;
use crate::catalogue::finding::Fault;
use crate::json::{Json, Type};
use crate::judging::inspection::Inspection;
use crate::release::{Fact, Holds};
use crate::source::flaw::{Flaw, Flaws, choose, faults, write};
use crate::wording::text::Quoted;

const NO_LOCATION: &str = "which is no registry or repository";
const LOCATION_FORM: &str =
    "Write host[:port][/path] in lower case, with no scheme, tag or final slash.";
const NO_SCOPE: &str = "which is no registry, repository or *.domain";
const SCOPE_FORM: &str = "Write host[:port][/path], or *.domain with no port or path.";

/// What comes of a flaw.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Harm {
    /// The API server refuses the object.
    NotStored,
    /// The operator stops generating the registries' config.
    Freezes,
    /// The operator passes it on, and the container runtime cannot load it.
    BreaksRuntime,
}

/// The flaws of one object, by their harm.
pub(super) struct Harms<'a>([Flaws<'a>; 3]);

impl Harm {
    pub(super) const ALL: [Self; 3] = [Self::NotStored, Self::Freezes, Self::BreaksRuntime];

    fn ending(self) -> &'static str {
        match self {
            Self::NotStored => ", so the API server would refuse it",
            Self::Freezes => ", so no registry setting would reach a node",
            Self::BreaksRuntime => ", so the nodes' container runtime could not load its settings",
        }
    }
}

pub(super) fn registry_config_invalid<'a>(
    write: &Inspection<'a>,
    before: &dyn Fn() -> Harms<'a>,
    after: &Harms<'a>,
) -> Vec<Fault> {
    if after.0.iter().all(Flaws::is_empty) {
        return Vec::new();
    }
    let (before, holds) = (before(), |fact| write.cluster.holds(fact));
    let mut found = Vec::new();
    for harm in Harm::ALL {
        let new = after.of(harm).new_since(Some(before.of(harm)), &holds);
        found.extend(faults(&new, harm.ending()));
    }
    found
}

impl<'a> Harms<'a> {
    fn in_section(section: &'static str, json: Json<'a>) -> Self {
        Self(Harm::ALL.map(|_| Flaws::in_section(section, json)))
    }

    pub fn of(&self, harm: Harm) -> &Flaws<'a> {
        &self.0[harm as usize]
    }

    fn add(
        &mut self,
        harm: Harm,
        value: Json<'_>,
        clause: &str,
        remedy: Cow<'static, str>,
    ) -> &mut Flaw {
        let flaws = &mut self.0[harm as usize];
        // Here even what looks like a mail address is a token and a host.
        if value.source().contains('@') {
            return flaws.note(value, format!("is an address with an @, {clause}"), remedy);
        }
        flaws.add(value, clause, remedy)
    }

    fn items(&mut self, list: Json<'a>) -> impl Iterator<Item = Json<'a>> + use<'a> {
        if !matches!(list.type_of(), Type::List | Type::Null) {
            self.add(Harm::NotStored, list, "which is no list", "Write it as a list.".into());
        }
        list.items()
    }
}

impl<'a> MirrorSet<'a> {
    pub(super) fn harms(&self) -> Harms<'a> {
        let mut harms = Harms::in_section(self.kind.section, self.list);
        for entry in harms.items(self.list) {
            let [source, mirrors, policy] = entry.pick(ENTRY_KEYS);
            if source.is_null() {
                let remedy = "Give each entry a source and its mirrors.";
                harms.add(Harm::NotStored, entry, "which has no source", remedy.into());
                continue;
            }
            self.check_source(source, &mut harms);
            let known_policy = self.kind.policy(policy);
            if known_policy.is_none() {
                let names = SourcePolicy::ALL.map(SourcePolicy::name);
                let remedy = choose(&policy.as_str().unwrap_or_default(), &names);
                harms.add(Harm::NotStored, policy, "which is no policy", remedy);
            }
            let is_closed = known_policy == Some(SourcePolicy::NeverContactSource);
            let closed_source = source.as_str().filter(|_| is_closed);
            for mirror in harms.items(mirrors) {
                self.check_location(mirror, &mut harms);
                if closed_source.is_some() && mirror.as_str() == closed_source {
                    let clause = "which is its own source and never to be contacted";
                    let remedy = "Remove that mirror, or remove mirrorSourcePolicy.";
                    harms.add(Harm::Freezes, mirror, clause, remedy.into());
                }
            }
        }
        harms
    }

    fn check_source(&self, source: Json<'a>, harms: &mut Harms<'a>) {
        if source.as_str().is_some_and(|text| scope::is_wildcard(&text)) {
            let remedy = "Give each registry an entry of its own.";
            harms
                .add(Harm::Freezes, source, "a wildcard that cannot be mirrored", remedy.into())
                .only_where(Fact::MirrorFormChecked, Holds::No);
        } else {
            self.check_location(source, harms);
        }
    }

    fn check_location(&self, value: Json<'a>, harms: &mut Harms<'a>) {
        let text = value.as_str();
        if text.as_deref().is_some_and(scope::is_location) {
            return;
        }
        let remedy = correction(value, LOCATION_FORM);
        let Some(text) = text.filter(|_| self.kind.is_legacy()) else {
            harms.add(Harm::NotStored, value, NO_LOCATION, remedy);
            return;
        };
        let flaw = harms.add(Harm::Freezes, value, NO_LOCATION, remedy);
        // An older operator passes a scheme on, and the container runtime then loads nothing.
        if !(text.is_empty() || text.contains('*') || scope::has_scheme(&text)) {
            flaw.only_where(Fact::MirrorFormChecked, Holds::Yes);
        }
    }
}

impl<'a> RegistrySources<'a> {
    /// `release_repository` is asked only if the answer matters.
    pub(super) fn harms(&self, release_repository: &dyn Fn() -> Option<String>) -> Harms<'a> {
        let mut harms = Harms::in_section("spec.registrySources", self.json);
        if !matches!(self.json.type_of(), Type::Object | Type::Null) {
            let remedy = "Put each list under its name, such as allowedRegistries.";
            harms.add(Harm::NotStored, self.json, "which is no map", remedy.into());
        }
        // The allowed ones go only into policy.json, where a scheme merely matches nothing.
        check_scopes(self.allowed, None, &mut harms);
        check_scopes(self.blocked, Some(Harm::BreaksRuntime), &mut harms);
        check_scopes(self.insecure, Some(Harm::BreaksRuntime), &mut harms);
        for entry in harms.items(self.searched) {
            let harm = match entry.as_str() {
                None => Harm::NotStored,
                Some(text) if scope::is_searchable(&text) => continue,
                Some(_) => Harm::BreaksRuntime,
            };
            let remedy = "Write host[:port], with no scheme or path.";
            harms.add(harm, entry, "which is no registry's host", remedy.into());
        }
        if self.blocked().next().is_some() && !self.may_block_too(release_repository) {
            let remedy =
                "Keep one of the two lists; allowedRegistries blocks all that it leaves out.";
            let problem = "is set beside allowedRegistries".to_owned();
            harms.0[Harm::Freezes as usize].note(self.blocked, problem, remedy.into());
        }
        harms
    }

    /// Beside blocked registries, the operator lets only the release's own repository be allowed.
    fn may_block_too(&self, release_repository: &dyn Fn() -> Option<String>) -> bool {
        let mut allowed = self.allowed();
        match (allowed.next(), allowed.next()) {
            (None, _) => true,
            (Some(only), None) => {
                only.contains('/') && release_repository().is_none_or(|release| release == only)
            }
            (Some(_), Some(_)) => false,
        }
    }
}

fn check_scopes<'a>(list: Json<'a>, harm_of_a_scheme: Option<Harm>, harms: &mut Harms<'a>) {
    for entry in harms.items(list) {
        let harm = match entry.as_str() {
            None => Some(Harm::NotStored),
            Some(text) if !scope::is_loose_scope(&text) => Some(Harm::Freezes),
            Some(text) => harm_of_a_scheme.filter(|_| scope::has_scheme(&text)),
        };
        if let Some(harm) = harm {
            harms.add(harm, entry, NO_SCOPE, correction(entry, SCOPE_FORM));
        }
    }
}

/// The value to write if it can be guessed, and otherwise its form.
fn correction(value: Json<'_>, form: &'static str) -> Cow<'static, str> {
    let meant = value.as_str().and_then(|text| scope::location_meant(&text));
    // A quotation that is cut short is no value to write.
    let meant = meant.filter(|meant| Quoted(meant).to_string().contains(meant));
    meant.map_or(form.into(), |meant| write(&meant))
}

/// Whether an object's entries are sound.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Soundness {
    /// They are.
    Sound,
    /// The flaw that strikes first, as a clause that names the field.
    Flawed(Harm, String),
    /// Some releases take them, and the release is unknown.
    DependsOnRelease,
}

impl MirrorSet<'_> {
    /// Its soundness on a release.
    pub fn soundness(&self, release: Option<Release>) -> Soundness {
        soundness(&self.harms(), release)
    }
}

impl RegistrySources<'_> {
    /// Its soundness on a cluster whose release comes from this repository.
    pub fn soundness(&self, release_repository: Option<&str>) -> Soundness {
        soundness(&self.harms(&|| release_repository.map(str::to_owned)), None)
    }
}

fn soundness(harms: &Harms<'_>, release: Option<Release>) -> Soundness {
    let otherwise = Cell::new(Soundness::Sound);
    let holds = |fact: Fact| {
        if fact.on(release) == Holds::Unknown {
            otherwise.set(Soundness::DependsOnRelease);
        }
        fact.on(release)
    };
    let flawed = Harm::ALL.into_iter().find_map(|harm| {
        let flaw = *harms.of(harm).new_since(None, &holds).first()?;
        Some(Soundness::Flawed(harm, flaw.describe()))
    });
    flawed.unwrap_or(otherwise.into_inner())
}
