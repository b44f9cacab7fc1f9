//! The live objects of a cluster, from one or more files.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use crate::error::quoted;
use crate::read::{self, Manifest};
use crate::{InputError, Source};

/// Objects as a cluster holds them: the guarded kinds, and Nodes.
///
/// ```
/// use statusguard_offline::{Dump, Source};
///
/// let pool = "{apiVersion: machineconfiguration.openshift.io/v1, kind: MachineConfigPool, metadata: {name: infra}}";
/// let mut dump = Dump::default();
/// assert_eq!(dump.read(&Source::decode("mcp.yaml", pool)?), []);
/// assert_eq!(dump.plan(&[]).pools[0].name, "infra");
/// # Ok::<(), statusguard_offline::InputError>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Dump {
    /// By kind, name and namespace.
    objects: BTreeMap<(String, String, String), Live>,
}

#[derive(Clone, Debug)]
pub(crate) struct Live {
    pub file: String,
    pub manifest: Manifest,
}

impl Dump {
    /// Adds a file's objects, and returns what is wrong with the rest of it.
    #[must_use]
    pub fn read(&mut self, source: &Source) -> Vec<InputError> {
        let added = read::objects(source).into_iter().map(|manifest| self.add(source, manifest?));
        added.filter_map(Result::err).collect()
    }

    /// A must-gather has some objects twice, read moments apart. The later copy counts.
    fn add(&mut self, source: &Source, manifest: Manifest) -> Result<(), InputError> {
        if manifest.guarded_kind().is_none() && !manifest.is_node() {
            return Ok(());
        }
        let namespace = manifest.namespace().unwrap_or_default();
        let key = (manifest.kind().to_owned(), manifest.name().to_owned(), namespace.to_owned());
        let new = Live { file: source.name().to_owned(), manifest };
        let known = match self.objects.entry(key) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(slot) => {
                slot.insert(new);
                return Ok(());
            }
        };
        match (known.version(), new.version()) {
            (Some((uid, old)), Some((same_uid, newer))) if uid == same_uid => {
                if newer > old {
                    *known = new;
                }
                Ok(())
            }
            _ if known.manifest.to_value() == new.manifest.to_value() => Ok(()),
            _ => Err(new.error(
                "",
                format_args!(
                    "differs from the one at {}:{}; give the dump of one cluster",
                    known.file, known.manifest.tree.line
                ),
            )),
        }
    }

    /// The objects of a kind whose name is at least `name`, in order.
    fn from(&self, kind: &str, name: &str) -> impl Iterator<Item = &Live> {
        let later = self.objects.range((kind.to_owned(), name.to_owned(), String::new())..);
        later.map(|(_, live)| live).take_while(move |live| live.manifest.kind() == kind)
    }

    pub(crate) fn of_kind(&self, kind: &str) -> impl Iterator<Item = &Live> {
        self.from(kind, "")
    }

    /// The live object that a manifest would update. With no namespace, the name must be unique.
    pub(crate) fn partner(&self, manifest: &Manifest) -> Result<Option<&Live>, String> {
        let (kind, name) = (manifest.kind(), manifest.name());
        if let Some(namespace) = manifest.namespace() {
            return Ok(self.objects.get(&(kind.to_owned(), name.to_owned(), namespace.to_owned())));
        }
        let mut namesakes = self.from(kind, name).take_while(|live| live.manifest.name() == name);
        match (namesakes.next(), namesakes.next()) {
            (only, None) => Ok(only),
            _ => Err(format!(
                "{kind} {} is live in several namespaces; set metadata.namespace",
                quoted(name)
            )),
        }
    }
}

impl Live {
    fn version(&self) -> Option<(Option<&str>, u64)> {
        Some((
            self.manifest.metadata("uid"),
            self.manifest.metadata("resourceVersion")?.parse().ok()?,
        ))
    }

    pub fn error(&self, path: &str, problem: impl std::fmt::Display) -> InputError {
        let Self { file, manifest } = self;
        let message = format!("{} {} {problem}", manifest.kind(), quoted(manifest.name()));
        InputError::at(file, manifest.tree.line_of(path), message)
    }
}
