//! A change: the manifests to apply, those of its base, and those to delete. Every command pairs and
//! applies them through this.

mod assumed;
mod batch;
mod clarity;
mod edit;
mod edits;
mod files;
mod inquiry;
mod pairing;

use std::collections::BTreeSet;

use statusguard_core::lookup::Query;
use statusguard_core::model::kinds;
use statusguard_core::{Release, Settings, without_forecasts};

pub(crate) use self::batch::Batch;
pub(crate) use self::clarity::Clarity;
pub(crate) use self::edit::{Action, Edit};
pub(crate) use self::edits::Edits;
pub(crate) use self::files::Written;
use self::files::{File, Files};
pub(crate) use self::inquiry::{Inquiry, Object};
pub(crate) use self::pairing::{Address, Paired};
use crate::cluster::Parsed;
use crate::manifests::placeholders::is_unfilled;
use crate::manifests::{AUDIENCE_KINDS, Unrendered, Usages};
use crate::read::{MAX_OBJECTS, Manifest, on_all_cores, too_many_objects};
use crate::{Dump, InputError, MAX_BYTES, Prefilter, Source, Unjudged};

/// Manifests to apply and to delete. An object that is both applied and deleted, as when its file
/// is renamed, is applied.
///
/// ```
/// use statusguard_offline::{Change, Dump, Part, Purpose, Source, Update};
///
/// let pool = "{apiVersion: machineconfiguration.openshift.io/v1, kind: MachineConfigPool, metadata: {name: infra}}";
/// let pool = Source::decode("infra.yaml", pool)?;
/// let mut dump = Dump::default();
/// assert_eq!(dump.read(&pool), []);
///
/// let mut change = Change::new(Purpose::Plan, &Default::default(), Update::Merge);
/// assert_eq!(change.read(Part::Deleted, [Ok(pool)], &[]), []);
/// assert_eq!(change.plan(Some(&dump), &[]).change.unwrap().deleted_pools, ["infra"]);
/// # Ok::<(), statusguard_offline::InputError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Change {
    pub(crate) settings: Settings,
    pub(crate) update: Update,
    pub(crate) release: Option<Release>,
    purpose: Purpose,
    is_for_one_cluster: bool,
    /// Whether its files come from [`crate::repository`], which accounts for all that needs a tool.
    is_of_a_repository: bool,
    /// Whether what only the base has is deleted.
    prunes: bool,
    pub(crate) base: Option<Files>,
    pub(crate) applied: Files,
    pub(crate) deleted: Files,
    /// The live objects that came with [`Part::Old`].
    old_dump: Option<Dump>,
    pub(crate) unjudged: Vec<Unjudged>,
}

/// What a change is read for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// For the rules, which judge the guarded kinds.
    Check,
    /// For those, and for whatever else can reboot a node.
    Plan,
}

/// How a manifest is applied to its live object.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Update {
    /// As by `kubectl apply`, or by a sync from the base.
    Merge,
    /// Whole, as by `kubectl replace`.
    Replace,
}

/// One of a change's sets of manifests. Read the earlier ones first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    /// All the manifests as they were. What only this has is deleted.
    Base,
    /// Dumps, or manifests as they were, to compare with. Nothing is deleted.
    Old,
    /// Those to create or update.
    Applied,
    /// Those to delete.
    Deleted,
}

/// Where the partner of a manifest would be.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct PartnerPlace {
    /// The core group is empty.
    pub group: String,
    pub kind: String,
    pub version: String,
    pub namespace: Option<String>,
}

/// What a thread makes of one text.
enum Parsing {
    Manifests(File),
    /// It is read as a dump's. That counts if the file's first part shows it to be one.
    LaterPart(Parsed, Source),
}

impl Change {
    /// An empty change, whose manifests will be applied in this way.
    pub fn new(purpose: Purpose, settings: &Settings, update: Update) -> Self {
        let (applied, deleted, unjudged) = Default::default();
        Self {
            // A plan forecasts the whole change, and not each write.
            settings: without_forecasts(settings.clone()),
            update,
            release: None,
            purpose,
            is_for_one_cluster: false,
            is_of_a_repository: false,
            prunes: false,
            base: None,
            applied,
            deleted,
            old_dump: None,
            unjudged,
        }
    }

    /// The same on this release, whatever a dump says.
    #[must_use]
    pub fn on(self, release: Option<Release>) -> Self {
        Self { release, ..self }
    }

    /// The same for one cluster. Otherwise each folder may be for another.
    #[must_use]
    pub fn for_one_cluster(self) -> Self {
        Self { is_for_one_cluster: true, ..self }
    }

    /// The same for what a repository gives a cluster, which may be nothing at all.
    #[must_use]
    pub fn of_a_repository(self) -> Self {
        Self { is_of_a_repository: true, ..self }
    }

    pub fn purpose(&self) -> Purpose {
        self.purpose
    }

    /// Tells the files that may bear on it from the others in a folder.
    pub fn prefilter(&self) -> Prefilter {
        // CRDs are large and many, and are wanted already if `otherKinds` needs them.
        let looked_up = Query::KINDS.iter().map(|query| query.kind);
        let prefilter = Prefilter::new(&self.settings)
            .and_kinds(looked_up.filter(|kind| *kind != "CustomResourceDefinition"));
        let placing = AUDIENCE_KINDS.iter().map(|(_, kind)| *kind);
        prefilter.and_kinds(kinds::names().chain(placing).filter(|_| self.purpose == Purpose::Plan))
    }

    /// Reads all the files of one part on all cores, and returns what is wrong with them. `usage_files` are the
    /// kustomizations and generators that say how they are used.
    #[must_use]
    pub fn read(
        &mut self,
        part: Part,
        sources: impl IntoIterator<Item = Result<Source, InputError>, IntoIter: Send>,
        usage_files: &[Source],
    ) -> Vec<InputError> {
        let (prefilter, usages) = (self.prefilter(), Usages::read(usage_files));
        let Self { purpose, is_of_a_repository, .. } = *self;
        let settings = &self.settings;
        let reading = files::Reading { purpose, is_of_a_repository, settings, prefilter, usages };
        self.prunes |= part == Part::Base;
        self.applied.was_read |= part == Part::Applied;
        let (mut errors, mut is_dump, mut count, mut kept_bytes) = (Vec::new(), false, 0, 0);
        let empty = Dump::under(settings);
        let parse = |source| match source {
            Ok(source) if part == Part::Old && Source::is_continuation(&source) => {
                Parsing::LaterPart(empty.parse(&source), source)
            }
            source => Parsing::Manifests(reading.file(source, part)),
        };
        for parsing in on_all_cores(sources.into_iter(), &parse) {
            let mut found = match (parsing, &mut self.old_dump) {
                (Parsing::Manifests(found), _) => found,
                (Parsing::LaterPart(parsed, _), Some(dump)) if is_dump => {
                    errors.extend(dump.merge(parsed));
                    if dump.is_overfull() {
                        break;
                    }
                    continue;
                }
                (Parsing::LaterPart(_, source), _) => reading.file(Ok(source), part),
            };
            count += found.count;
            if count > MAX_OBJECTS {
                errors.push(too_many_objects(found.name()));
                break;
            }
            kept_bytes = found.kept_bytes() + if found.is_continuation() { kept_bytes } else { 0 };
            if kept_bytes > MAX_BYTES {
                let problem =
                    format!("has objects to judge over the limit of {} MiB", MAX_BYTES >> 20);
                errors.push(InputError::new(found.name(), problem));
                break;
            }
            is_dump = part == Part::Old && found.is_dump();
            match part {
                Part::Old if is_dump => {
                    errors.extend(found.into_dump(
                        self.old_dump.get_or_insert_with(|| Dump::under(&self.settings)),
                    ))
                }
                Part::Base | Part::Old => {
                    errors.extend(self.base.get_or_insert_default().add_to_base(found))
                }
                Part::Applied => {
                    found.forgive_faults_of(self.base.as_ref());
                    errors.extend(self.applied.add(found));
                }
                Part::Deleted => errors.extend(self.deleted.add(found)),
            }
        }
        if self.old_dump.is_none() && matches!(part, Part::Base | Part::Old) {
            self.base.get_or_insert_default();
        }
        for files in self.base.iter_mut().chain([&mut self.applied]) {
            files.place_hosts();
            files.has_content |= is_of_a_repository;
        }
        errors
    }

    /// Records a part of the change that could not be read or built, and may not be harmless.
    pub fn leave_unjudged(&mut self, part: Unjudged) {
        self.unjudged.push(part);
    }

    /// Whether what it is compared with held no object, as when the command that wrote it failed.
    pub fn has_blank_base(&self) -> bool {
        self.old_dump.is_none() && self.base.as_ref().is_some_and(|base| !base.has_content)
    }

    /// Likewise for the manifests to apply.
    pub(crate) fn applies_nothing(&self) -> bool {
        self.applied.was_read && !self.applied.has_content && self.unjudged.is_empty()
    }

    /// Where a cluster has the objects that it writes or deletes.
    pub fn partner_places(&self) -> BTreeSet<PartnerPlace> {
        let edits = self.pair(Some(&Dump::default())).edits.into_iter();
        // No answer is worth reading a cluster's secrets for.
        let manifests = edits.map(|edit| &edit.written.manifest).filter(|it| it.kind() != "Secret");
        let places = manifests.map(|manifest| PartnerPlace {
            group: manifest.group().to_owned(),
            kind: manifest.kind().to_owned(),
            version: manifest.version().to_owned(),
            namespace: manifest.namespace().map(str::to_owned),
        });
        places.collect()
    }

    /// Those of every part.
    pub(crate) fn manifests(&self) -> impl Iterator<Item = &Manifest> {
        let parts = self.base.iter().chain([&self.applied, &self.deleted]);
        parts.flat_map(|files| &files.writes).map(|written| &written.manifest)
    }

    /// What [`Part::Old`] has shown of a cluster.
    pub fn old_dump(&self) -> Option<&Dump> {
        self.old_dump.as_ref()
    }

    /// Those of the applied and deleted files that were named, where no base can show them unchanged.
    pub(crate) fn named_templates(&self) -> impl Iterator<Item = &Unrendered> {
        let all = self.applied.named_templates.iter().chain(&self.deleted.named_templates);
        all.filter(|_| self.base.is_none())
    }
}

/// The rows of the table of kinds that may count this object.
pub(crate) fn rows(manifest: &Manifest) -> impl Iterator<Item = &'static kinds::Row> {
    let name = Some(manifest.name()).filter(|name| !is_unfilled(name)).unwrap_or_default();
    kinds::rows(manifest.group(), manifest.kind(), name, |key, test| {
        manifest.tree.text(&["data", key]).is_some_and(test)
    })
}

/// Whether a rule or the model may ask for it.
fn is_looked_up(manifest: &Manifest) -> bool {
    Query::KINDS
        .iter()
        .any(|query| query.kind == manifest.kind() && query.group == manifest.group())
}
