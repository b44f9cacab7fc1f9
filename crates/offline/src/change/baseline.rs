//! What manifests are compared with: a dump of a cluster, or an earlier commit.

use statusguard_core::Settings;

use super::pairing::{Address, Pairing, Partner};
use crate::cluster::Live;
use crate::manifests::write::Write;
use crate::manifests::{Entry, Guides, Reader};
use crate::read::Manifest;
use crate::{Dump, InputError, Source};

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
    /// The objects that no cluster has stored.
    manifests: Vec<Write>,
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
        let is_wanted = &|group: &str, kind: &str| settings.judges(group, kind);
        let (reader, mut errors) = (Reader { is_wanted, guides: &Guides::default() }, Vec::new());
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
            Entry::Write(write) => {
                if write.host.is_none() && matches!(self.dump.partner(&write.manifest), Ok(None)) {
                    let (file, manifest) = (source.name().to_owned(), write.manifest.clone());
                    self.dump.put(Live { file, manifest });
                }
                self.manifests.push(write);
                Ok(())
            }
            Entry::Error(error) => Err(error),
            Entry::Removal(_) | Entry::NoWrite | Entry::Foreign | Entry::Unrendered(_) => Ok(()),
        }
    }

    /// The addresses at which a new manifest may meet its partner, which may have no namespace.
    pub(crate) fn addresses(&self, new: &Write) -> Vec<Address> {
        let namespaces = new.manifest.namespace().map(Some).into_iter().chain([None]);
        let is_needed = !self.manifests.is_empty();
        namespaces.filter(|_| is_needed).map(|namespace| new.address_in(namespace)).collect()
    }

    /// `new` are the [`Self::addresses`] of every manifest that is checked.
    pub(crate) fn partners(&self, new: Vec<Address>) -> Partners<'_> {
        Partners { baseline: self, pairing: Pairing::new(&self.manifests, new) }
    }
}

/// A baseline, paired with the manifests of one run.
pub(crate) struct Partners<'a> {
    baseline: &'a Baseline,
    pairing: Pairing<'a, Write>,
}

impl<'a> Partners<'a> {
    /// The object that a manifest would update.
    pub fn of(&self, new: &Write) -> Result<Option<&'a Manifest>, String> {
        let live = self.baseline.dump.partner(&new.manifest).map(|live| Some(&live?.manifest));
        let mut addresses = self.baseline.addresses(new).into_iter();
        let address = addresses.find(|address| self.pairing.namesakes(address) > 0);
        let is_stored = matches!(live, Ok(Some(live)) if live.is_stored());
        let Some(address) = address.filter(|_| !is_stored) else { return live };
        match self.pairing.partner(&address, new) {
            Partner::One(old) => Ok(Some(&old.manifest)),
            // A dump with no uids is still the one cluster that every manifest goes to.
            Partner::None if self.pairing.namesakes(&address) == 1 => {
                Ok(live?.filter(|live| live.has_status()))
            }
            Partner::None => Ok(None),
            Partner::Ambiguous => live.map(|_| None),
        }
    }
}
