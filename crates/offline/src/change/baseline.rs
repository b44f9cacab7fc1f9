//! What manifests are compared with: a dump of a cluster, or an earlier commit.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use statusguard::Settings;

use crate::cluster::Live;
use crate::manifests::write::{Write, has_status};
use crate::manifests::{Entry, Reader};
use crate::read::Manifest;
use crate::{Dump, InputError, Source};

/// A group, a kind and a name.
pub(crate) type Identity = (String, String, String);

pub(crate) fn identity(manifest: &Manifest) -> Identity {
    (manifest.group().to_owned(), manifest.kind().to_owned(), manifest.name().to_owned())
}

/// The objects as they are before the manifests are applied.
///
/// Unlike a [`Dump`], it may hold an object many times: a repository has one for each cluster.
///
/// ```
/// use statusguard_offline::{Baseline, Checker, Report, Source, Update};
///
/// let version = |version: &str| Source::decode("version.yaml", format!("
/// apiVersion: config.openshift.io/v1
/// kind: ClusterVersion
/// metadata: {{name: version}}
/// spec: {{desiredUpdate: {{version: {version}}}}}"));
/// let (baseline, errors) = Baseline::read([version("4.18.5")], &Default::default());
/// assert_eq!(errors, []);
/// let mut report = Report::default();
/// Checker::default().since(baseline, Update::Merge).check(&version("4.16.3")?, &mut report);
/// assert_eq!(report.objects[0].findings[0].finding.rule.id(), "update-downgrade");
/// # Ok::<(), statusguard_offline::InputError>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Baseline {
    pub(crate) dump: Dump,
    /// The objects that no cluster has stored, each with its file.
    manifests: HashMap<Identity, Vec<(PathBuf, Manifest)>>,
    is_blank: bool,
}

impl From<Dump> for Baseline {
    fn from(dump: Dump) -> Self {
        Self { dump, ..Self::default() }
    }
}

impl Baseline {
    /// Reads dumps and manifests, and returns what is wrong with them too.
    pub fn read(
        sources: impl IntoIterator<Item = Result<Source, InputError>>,
        settings: &Settings,
    ) -> (Self, Vec<InputError>) {
        let mut baseline = Self { dump: Dump::under(settings), is_blank: true, ..Self::default() };
        let (reader, mut errors) = (Reader::new(settings, &[]), Vec::new());
        for source in sources {
            match source {
                Ok(source) => reader.each(&source, &mut |entry| {
                    errors.extend(baseline.add(&source, entry).err());
                }),
                Err(error) => errors.push(error),
            }
        }
        (baseline, errors)
    }

    /// Its objects, each of them once.
    pub fn dump(&self) -> &Dump {
        &self.dump
    }

    /// Whether what was read held no object of any kind, as when the command that wrote it failed.
    pub fn is_blank(&self) -> bool {
        self.is_blank
    }

    fn add(&mut self, source: &Source, entry: Entry) -> Result<(), InputError> {
        self.is_blank &= matches!(&entry, Entry::Other(other) if other.kind().is_empty());
        match entry {
            Entry::Other(manifest) => self.dump.add(source.name(), manifest),
            Entry::Write(write) if write.is_stored() => {
                self.dump.add(source.name(), write.manifest)
            }
            // What a hub's stored policy asks of other clusters says nothing of the hub.
            Entry::Write(write) if write.host.as_ref().is_some_and(|host| host.is_stored) => Ok(()),
            Entry::Write(Write { manifest, host, .. }) => {
                if host.is_none() && matches!(self.dump.partner(&manifest), Ok(None)) {
                    self.dump
                        .put(Live { file: source.name().to_owned(), manifest: manifest.clone() });
                }
                let twins = self.manifests.entry(identity(&manifest)).or_default();
                twins.push((source.path().to_owned(), manifest));
                Ok(())
            }
            Entry::Error(error) => Err(error),
            Entry::NoWrite | Entry::Foreign | Entry::Unchecked(_) => Ok(()),
        }
    }

    /// The object that a manifest in `file` would update. `rivals` are all the checked files that
    /// hold such an object: of several clusters' manifests, each belongs to the most alike path.
    pub(crate) fn partner(
        &self,
        manifest: &Manifest,
        file: &Path,
        rivals: Option<&BTreeSet<PathBuf>>,
    ) -> Result<Option<&Manifest>, String> {
        let live = self.dump.partner(manifest).map(|live| live.map(|live| &live.manifest));
        let twins = self.manifests.get(&identity(manifest));
        let Some(twins) = twins.filter(|_| !matches!(live, Ok(Some(live)) if live.is_stored()))
        else {
            return live;
        };
        let is_candidate = |(old_file, old): &&(PathBuf, Manifest)| {
            let mut rivals = rivals.into_iter().flatten();
            has_status(old)
                || rivals.all(|rival| likeness(rival, old_file) <= likeness(file, old_file))
        };
        let twins = twins.iter().filter(|(_, old)| {
            manifest.namespace().zip(old.namespace()).is_none_or(|(new, old)| new == old)
        });
        let best = twins.clone().map(|(old_file, _)| likeness(file, old_file)).max();
        let nearest = twins.filter(|(old_file, _)| Some(likeness(file, old_file)) == best);
        let candidates = Vec::from_iter(nearest.filter(is_candidate).map(|(_, old)| old));
        let [first, others @ ..] = &candidates[..] else {
            return Ok(None);
        };
        if others.iter().all(|other| other.to_value() == first.to_value()) {
            return Ok(Some(first));
        }
        // A guess could find a downgrade where there is none.
        let value = manifest.to_value();
        match candidates.iter().find(|old| old.to_value() == value) {
            Some(unchanged) => Ok(Some(unchanged)),
            None => live.map(|_| None),
        }
    }
}

pub(crate) fn is_from_cluster(manifest: &Manifest) -> bool {
    manifest.is_stored() || has_status(manifest)
}

/// How many components two paths share at their ends.
fn likeness(one: &Path, other: &Path) -> usize {
    one.components().rev().zip(other.components().rev()).take_while(|(a, b)| a == b).count()
}
