//! Judges manifests and dumps, by building the request that the API server would send.

mod combined;
mod fields;
mod partner_places;
mod quote;
mod report;
mod request;
mod run;
mod screening;
mod unfounded;
mod without_cluster;

use std::borrow::Borrow;

use statusguard_core::{Release, Settings};

pub use partner_places::PartnerPlace;
pub use report::{Ignored, JudgedAs, LocatedFinding, ObjectReport, Report};

use self::combined::Combined;
use self::run::Run;
use crate::cluster::lookup::Snapshot;
use crate::manifests::{Guides, Reader};
use crate::{Baseline, Dump, InputError, Source};

/// How a manifest is applied to its live object.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Update {
    /// As a JSON merge patch (RFC 7386).
    Merge,
    /// Whole, as by `kubectl replace`.
    Replace,
}

/// Checks files. By default the writer is an ordinary user, and the settings are the defaults.
#[derive(Clone, Debug, Default)]
pub struct Checker {
    settings: Settings,
    user: Option<String>,
    groups: Vec<String>,
    old: Option<(Baseline, Update)>,
    release: Option<Release>,
    denies_warnings: bool,
    is_strict: bool,
    takes_exports_as_manifests: bool,
}

impl Checker {
    /// A checker under the policy's settings.
    pub fn new(settings: Settings) -> Self {
        Self { settings, ..Self::default() }
    }

    /// The same with this writer. An empty name means an ordinary user.
    #[must_use]
    pub fn by(self, user: impl Into<String>, groups: Vec<String>) -> Self {
        Self { user: Some(user.into()).filter(|user| !user.is_empty()), groups, ..self }
    }

    /// The same, judging each manifest as an update of its partner in `live`. Rules that read
    /// other objects see `live` with the other manifests applied.
    #[must_use]
    pub fn against(self, live: Dump, update: Update) -> Self {
        self.since(live.into(), update)
    }

    /// As [`Self::against`], with a baseline that may come from Git.
    #[must_use]
    pub fn since(self, baseline: Baseline, update: Update) -> Self {
        Self { old: Some((baseline, update)), ..self }
    }

    /// The same, judging for this release and not for the one that the live objects name.
    #[must_use]
    pub fn on(self, release: Release) -> Self {
        Self { release: Some(release), ..self }
    }

    /// The same, with an error for whatever would be left unchecked.
    #[must_use]
    pub fn strict(self) -> Self {
        Self { is_strict: true, ..self }
    }

    /// The same, judging an object that has a `uid` as a write, not as one that is stored.
    #[must_use]
    pub fn taking_exports_as_manifests(self) -> Self {
        Self { takes_exports_as_manifests: true, ..self }
    }

    /// The same, with no object allowed that has a warning.
    #[must_use]
    pub fn denying_warnings(self) -> Self {
        Self { denies_warnings: true, ..self }
    }

    /// Adds a file's objects and faults to `report`. The crate's documentation has an example.
    pub fn check(&self, source: &Source, report: &mut Report) {
        self.check_all([Ok(source)], &[], report);
    }

    /// Adds the objects and faults of files that are applied together. `guides` are the
    /// kustomizations and PolicyGenerators that may name some of them as fragments.
    pub fn check_all<S: Borrow<Source>>(
        &self,
        sources: impl IntoIterator<Item = Result<S, InputError>>,
        guides: &[Source],
        report: &mut Report,
    ) {
        let is_wanted = &|group: &str, kind: &str| self.settings.judges(group, kind);
        let reader = Reader { is_wanted, guides: &Guides::read(guides) };
        if self.old.is_none() && !self.settings.has_other_kinds() {
            // No file bears on another, so only one is in memory at a time.
            return self.run(&reader, Combined::default(), sources, report);
        }
        let sources = Vec::from_iter(sources);
        let combined =
            Combined::of(self.old.as_ref(), &reader, sources.iter().flatten().map(S::borrow));
        self.run(&reader, combined, sources, report);
    }

    /// Records something of a guarded kind that could not be judged, and is no fault in itself.
    pub fn leave_unchecked(&self, why: InputError, report: &mut Report) {
        if self.is_strict { report.add_error(why) } else { report.add_unchecked(why) }
    }

    fn run<S: Borrow<Source>>(
        &self,
        reader: &Reader<'_>,
        combined: Combined,
        sources: impl IntoIterator<Item = Result<S, InputError>>,
        report: &mut Report,
    ) {
        let nothing = Baseline::default();
        let baseline = self.old.as_ref().map_or(&nothing, |(baseline, _)| baseline);
        let snapshot = Snapshot::new(&baseline.dump, &combined.cluster);
        let partners = baseline.partners(combined.addresses);
        let has_a_target = without_cluster::has_a_target(&baseline.dump);
        let run = Run { checker: self, partners, snapshot, has_a_target };
        for source in sources {
            match source.as_ref().map(S::borrow) {
                Ok(source) => reader.each(source, &mut |entry| run.take(source, entry, report)),
                Err(error) => report.add_error(error.clone()),
            }
        }
        run.snapshot.lacked().into_iter().for_each(|kind| report.add_lacked(kind));
    }
}
