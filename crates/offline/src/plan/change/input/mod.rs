//! A change as it is given: the manifests to apply, those of the base, and those to delete.

mod batch;
mod edit;
mod files;
mod footprint;
mod pairs;
mod placeholders;
mod twins;
mod unrendered;

use std::collections::BTreeSet;

use statusguard_core::{Release, Settings};

pub(super) use self::batch::Batch;
pub(super) use self::edit::Edit;
use self::files::Files;
pub(super) use self::pairs::Destination;
use crate::manifests::Guides;
use crate::{InputError, PartnerPlace, Prefilter, Source, Update, node_effects};

/// Manifests to apply and to delete. An object that is both applied and deleted, as when its file
/// is renamed, is applied.
///
/// ```
/// use statusguard_offline::{Change, Dump, Source, Update};
///
/// let pool = "{apiVersion: machineconfiguration.openshift.io/v1, kind: MachineConfigPool, metadata: {name: infra}}";
/// let pool = Source::decode("infra.yaml", pool)?;
/// let mut dump = Dump::default();
/// assert_eq!(dump.read(&pool), []);
///
/// let mut change = Change::new(Update::Merge);
/// assert_eq!(change.delete(&pool), []);
/// assert_eq!(dump.plan_change(&change, &[]).change.unwrap().deleted_pools, ["infra"]);
/// # Ok::<(), statusguard_offline::InputError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Change {
    pub(super) update: Update,
    pub(super) release: Option<Release>,
    base: Option<Files>,
    applied: Files,
    deleted: Files,
}

/// One of a change's sets of manifests.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    /// The manifests as they were. Read them first.
    Base,
    /// Those to create or update.
    Applied,
    /// Those to delete.
    Deleted,
}

impl Change {
    /// An empty change, whose manifests will be applied in this way.
    pub fn new(update: Update) -> Self {
        let (applied, deleted) = Default::default();
        Self { update, release: None, base: None, applied, deleted }
    }

    /// The same on this release, whatever the dump says.
    #[must_use]
    pub fn on(self, release: Option<Release>) -> Self {
        Self { release, ..self }
    }

    /// Tells the files that may bear on a change from the others in a folder.
    pub fn prefilter() -> Prefilter {
        let kinds = node_effects::kinds().chain(["MachineConfiguration"]);
        Prefilter::new(&Settings::default()).and_kinds(kinds)
    }

    /// Adds a file's objects to those to create or update, and returns what is wrong with it.
    #[must_use]
    pub fn apply(&mut self, source: &Source) -> Vec<InputError> {
        if source.text().is_empty() {
            return Vec::new();
        }
        self.read(Part::Applied, [Ok(source.clone())], &[])
    }

    /// Adds a file's objects to those to delete, and returns what is wrong with it.
    #[must_use]
    pub fn delete(&mut self, source: &Source) -> Vec<InputError> {
        self.read(Part::Deleted, [Ok(source.clone())], &[])
    }

    /// Reads all the files of one part, and returns what is wrong with them. `guides` are the
    /// kustomizations and generators that say how they are used.
    #[must_use]
    pub fn read(
        &mut self,
        part: Part,
        sources: impl IntoIterator<Item = Result<Source, InputError>>,
        guides: &[Source],
    ) -> Vec<InputError> {
        let (has_base, guides) = (self.base.is_some(), Guides::read(guides));
        let files = match part {
            Part::Base => self.base.get_or_insert_default(),
            Part::Applied => &mut self.applied,
            Part::Deleted => &mut self.deleted,
        };
        let mut errors = Vec::new();
        for source in sources {
            match source {
                // A list of deleted files is often empty.
                Ok(source) if part == Part::Deleted && source.text().is_empty() => {}
                Ok(source) => {
                    let known = files.unrendered.len();
                    errors.extend(files.read(&source, &guides));
                    // Only a base can show that a template is no part of the change.
                    if source.is_named() && part != Part::Base && !has_base {
                        errors.extend(unrendered::errors(&files.unrendered[known..]));
                    }
                }
                Err(error) => errors.push(error),
            }
        }
        if errors.is_empty() && part != Part::Deleted && !files.has_content {
            let name = if part == Part::Base { "--old" } else { "--apply" };
            errors.push(InputError::new(
                name,
                "holds no object; did the command that writes it fail?",
            ));
        }
        errors
    }

    /// Where a cluster has the edited objects of the kinds that a plan does not always read.
    pub fn partner_places(&self) -> BTreeSet<PartnerPlace> {
        let edits =
            self.batches(Destination::OneCluster).0.into_iter().flat_map(|batch| batch.edits);
        let others = edits.filter(|edit| !edit.is_planned());
        others.map(|edit| PartnerPlace::of(&edit.write.manifest)).collect()
    }

    pub(super) fn has_base(&self) -> bool {
        self.base.is_some()
    }
}
