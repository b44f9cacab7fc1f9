//! What `registry-config-invalid` finds in an object, for `plan`, which has no request to judge.

use std::cell::Cell;

use super::invalid::Harms;
use super::{Harm, MirrorSet, RegistrySources};
use crate::Release;
use crate::release::{Fact, Holds};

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
