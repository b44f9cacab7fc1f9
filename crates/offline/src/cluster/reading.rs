//! Fills a dump from files, keeping only what the rules use.

use std::collections::btree_map::Entry;
use std::sync::{Arc, LazyLock};

use statusguard_core::Settings;

use super::{Dump, DumpKind, Live, Pod, coverage, key, pod, record};
use crate::read::fields::{ALL, Fields, Paths};
use crate::read::{self, MAX_OBJECTS, Manifest, too_many_objects};
use crate::redaction::redacted_pod;
use crate::{InputError, Source, change};

const IDENTITY: Paths = &[
    &["apiVersion"],
    &["kind"],
    &["metadata", "name"],
    &["metadata", "generateName"],
    &["metadata", "namespace"],
    &["metadata", "resourceVersion"],
];
/// Most of a node is its list of images, and its `managedFields`.
const NODE: Paths = &[
    &["metadata", "uid"],
    &["metadata", "creationTimestamp"],
    &["metadata", "deletionTimestamp"],
    &["metadata", "labels"],
    &["metadata", "annotations"],
    &["spec"],
    &["status", "allocatable"],
    &["status", "conditions"],
    &["status", "nodeInfo"],
];
const VOLUME: Paths = &[
    &["spec", "claimRef", "namespace"],
    &["spec", "claimRef", "name"],
    &["spec", "nodeAffinity"],
    &["status", "phase"],
];

/// The fields that are read of the core kinds, of which a cluster has the most.
static CORE_KINDS: LazyLock<[(&str, Fields); 3]> = LazyLock::new(|| {
    [("Pod", pod::FIELDS), ("Node", NODE), ("PersistentVolume", VOLUME)]
        .map(|(kind, paths)| (kind, Fields::of(&[IDENTITY, paths].concat())))
});

/// A kind that only the settings name is judged as a whole.
fn fields_of(settings: &Settings, api_version: &str, kind: &str) -> &'static Fields {
    let is_pruned = api_version == "v1" && (kind == "Node" || !settings.judges("", kind));
    let row = CORE_KINDS.iter().find(|(own, _)| is_pruned && *own == kind);
    row.map_or(&ALL, |(_, fields)| fields)
}

/// What a dump keeps of one file, or of a part of one.
pub(crate) struct Parsed {
    file: String,
    objects: Vec<Result<Kept, InputError>>,
}

/// What a dump keeps of one object: mostly one of these, or neither. They are boxed, since a part
/// may have a hundred thousand objects of which nothing is kept.
struct Kept {
    pod: Option<Box<KeptPod>>,
    whole: Option<Box<Manifest>>,
}

struct KeptPod {
    name: String,
    namespace: String,
    pod: Pod,
    redacted: Option<Box<str>>,
}

impl Dump {
    /// Adds a file's objects, and returns what is wrong with the rest of it.
    #[must_use]
    pub fn read(&mut self, source: &Source) -> Vec<InputError> {
        self.merge(self.parse(source))
    }

    /// The same for files or their parts, on all cores.
    #[must_use]
    pub fn read_all(
        &mut self,
        sources: impl Iterator<Item = Result<Source, InputError>> + Send,
    ) -> Vec<InputError> {
        let (empty, mut errors) = (self.emptied(), Vec::new());
        for parsed in read::on_all_cores(sources, &|source| Ok(empty.parse(&source?))) {
            errors.extend(parsed.map_or_else(|error| vec![error], |parsed| self.merge(parsed)));
            if self.is_overfull() {
                break;
            }
        }
        errors
    }

    /// The first half of reading, which many threads can do at once.
    pub(crate) fn parse(&self, source: &Source) -> Parsed {
        let objects = read::wanted_of_objects(
            source,
            &|api_version, kind| fields_of(&self.settings, api_version, kind),
            |manifest| self.kept(source.name(), manifest),
        );
        Parsed { file: source.name().to_owned(), objects }
    }

    fn kept(&self, file: &str, manifest: Manifest) -> Kept {
        let (group, kind) = (manifest.group(), manifest.kind());
        let is_pod = (group, kind) == ("", "Pod");
        let is_whole = (!is_pod && DumpKind::find(group, kind).is_some())
            || change::rows(&manifest).next().is_some()
            || self.settings.judges(group, kind)
            || record::is_record(&manifest);
        let pod = is_pod.then(|| {
            let (name, namespace) = key(&manifest);
            let redacted = (self.redacted_pods.is_some() && !is_whole)
                .then(|| redacted_pod(&manifest, fields_of(&self.settings, "v1", kind)));
            Box::new(KeptPod { name, namespace, pod: Pod::of(file, &manifest), redacted })
        });
        Kept { pod, whole: is_whole.then(|| Box::new(manifest)) }
    }

    /// The second half.
    #[must_use]
    pub(crate) fn merge(&mut self, Parsed { file, objects }: Parsed) -> Vec<InputError> {
        objects.into_iter().filter_map(|kept| self.store(&file, kept).err()).collect()
    }

    /// Whether it has been given more objects than it takes. It has reported that.
    pub(crate) fn is_overfull(&self) -> bool {
        self.objects_read > MAX_OBJECTS
    }

    pub(crate) fn add(&mut self, file: &str, manifest: Manifest) -> Result<(), InputError> {
        self.store(file, Ok(self.kept(file, manifest)))
    }

    fn store(&mut self, file: &str, kept: Result<Kept, InputError>) -> Result<(), InputError> {
        if self.is_overfull() {
            return Ok(());
        }
        self.objects_read += 1;
        if self.is_overfull() {
            return Err(too_many_objects(file));
        }
        let Kept { pod, whole } = kept?;
        pod.into_iter().for_each(|pod| self.store_pod(file, *pod));
        let Some(manifest) = whole.map(|boxed| *boxed) else { return Ok(()) };
        if record::is_record(&manifest) {
            return self.add_record(file, &manifest);
        }
        let entry = self.objects_mut(manifest.group(), manifest.kind()).entry(key(&manifest));
        let new = Live { file: file.to_owned(), manifest };
        match entry {
            Entry::Occupied(known) => known.into_mut().keep_later(new),
            Entry::Vacant(slot) => {
                slot.insert(new);
                Ok(())
            }
        }
    }

    fn store_pod(&mut self, file: &str, KeptPod { name, namespace, pod, redacted }: KeptPod) {
        self.has_users_pods =
            self.has_users_pods || coverage::is_beyond_a_must_gather(file, &namespace);
        if self.pods.is_empty() {
            self.objects_mut("", "Pod");
        }
        let pods = Arc::make_mut(&mut self.pods).entry(namespace.clone()).or_default();
        if pods.get(&name).is_none_or(|known| known.resource_version < pod.resource_version) {
            if let Some((all, redacted)) = self.redacted_pods.as_mut().zip(redacted) {
                all.insert((namespace, name.clone()), redacted);
            }
            pods.insert(name, pod.sharing(Arc::make_mut(&mut self.pod_parts)));
        }
    }

    /// Adds the objects of a later reading, in place of their namesakes.
    pub fn absorb(&mut self, later: Self) {
        for (group, kinds) in later.groups {
            for (kind, objects) in kinds {
                self.objects_mut(&group, &kind).extend(objects);
            }
        }
        if let Some((own, later)) = self.redacted_pods.as_mut().zip(later.redacted_pods) {
            own.extend(later);
        }
        for (namespace, mut pods) in Arc::unwrap_or_clone(later.pods) {
            Arc::make_mut(&mut self.pods).entry(namespace).or_default().append(&mut pods);
        }
    }
}
