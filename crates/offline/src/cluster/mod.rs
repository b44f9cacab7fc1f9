//! The live objects of a cluster, from one or more files.

mod apply;
mod condition;
mod coverage;
mod kinds;
pub(crate) mod lookup;
mod mirror_sets;
mod object;
pub(crate) mod pod;
mod reading;
mod record;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use statusguard_core::{Release, Settings};

pub(crate) use apply::Method;
pub(crate) use condition::Condition;
pub(crate) use coverage::{Coverage, Gap};
pub use kinds::DumpKind;
pub(crate) use kinds::MACHINES;
pub(crate) use mirror_sets::MirrorSets;
pub(crate) use object::Live;
use object::resource_version;
pub(crate) use pod::Pod;
use pod::SharedParts;
pub(crate) use reading::Parsed;
pub(crate) use record::is_record;
pub use record::{Refusal, Unread};

use crate::error::quoted;
use crate::read::Manifest;

pub(crate) const CONFIG: &str = "MachineConfig";
pub(crate) const POOL: &str = "MachineConfigPool";
pub(crate) const BUILT_IN_POOLS: [&str; 2] = ["master", "worker"];

/// Objects as a cluster holds them: those of each [`DumpKind`], and those whose edits reboot nodes.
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
    /// By API group, then kind. A kind with no entry is one that the dump lacks.
    groups: BTreeMap<String, BTreeMap<String, Objects>>,
    /// The groups and kinds that a cluster was asked for.
    listed: BTreeSet<(String, String)>,
    /// Those that it would not show, wholly or in part.
    unread: Vec<Unread>,
    /// By namespace, then name. A copy of the dump shares them.
    pods: Arc<BTreeMap<String, BTreeMap<String, Pod>>>,
    pod_parts: Arc<SharedParts>,
    /// The same as redacted JSON, if the dump is to be written.
    redacted_pods: Option<BTreeMap<(String, String), Box<str>>>,
    /// Whether some pod shows that the pods were listed in every namespace.
    has_users_pods: bool,
    objects_read: usize,
    /// They may name other kinds to keep.
    settings: Settings,
}

/// By name and namespace.
type Objects = BTreeMap<(String, String), Live>;

impl Dump {
    /// An empty dump that also keeps the kinds that the `otherKinds` setting names.
    pub fn under(settings: &Settings) -> Self {
        Self { settings: settings.clone(), ..Self::default() }
    }

    /// The same for [`Self::write_redacted`]. It takes several times the memory.
    pub fn for_redaction(settings: &Settings) -> Self {
        Self { redacted_pods: Some(BTreeMap::new()), ..Self::under(settings) }
    }

    /// An empty dump that keeps what this one keeps.
    #[must_use]
    pub fn emptied(&self) -> Self {
        let redacted_pods = self.redacted_pods.as_ref().map(|_| BTreeMap::new());
        Self { redacted_pods, ..Self::under(&self.settings) }
    }

    /// Whether it has an object of this kind, or knows that the cluster has none.
    pub fn holds(&self, group: &str, kind: &str) -> bool {
        self.objects(group, kind).is_some()
    }

    /// Puts an object in the place of its namesake, as a write would.
    pub(crate) fn put(&mut self, live: Live) {
        let manifest = &live.manifest;
        self.objects_mut(manifest.group(), manifest.kind()).insert(key(manifest), live);
    }

    fn remove(&mut self, manifest: &Manifest) -> Option<Live> {
        self.groups.get_mut(manifest.group())?.get_mut(manifest.kind())?.remove(&key(manifest))
    }

    fn objects(&self, group: &str, kind: &str) -> Option<&Objects> {
        self.groups.get(group)?.get(kind)
    }

    fn objects_mut(&mut self, group: &str, kind: &str) -> &mut Objects {
        self.groups.entry(group.to_owned()).or_default().entry(kind.to_owned()).or_default()
    }

    /// Every object but the pods.
    pub(crate) fn all(&self) -> impl Iterator<Item = &Live> {
        self.groups.values().flat_map(BTreeMap::values).flat_map(BTreeMap::values)
    }

    /// Those that `otherKinds` has made it keep whole are among [`Self::all`].
    pub(crate) fn redacted_pods(&self) -> impl Iterator<Item = &str> {
        self.redacted_pods.iter().flat_map(BTreeMap::values).map(|pod| &**pod)
    }

    /// The objects of a kind, by name and then namespace.
    pub(crate) fn list(&self, group: &str, kind: &str) -> impl Iterator<Item = &Live> + use<'_> {
        self.objects(group, kind).into_iter().flat_map(BTreeMap::values)
    }

    /// The objects of the [`DumpKind`] with this name.
    pub(crate) fn of_kind(&self, kind: &str) -> impl Iterator<Item = &Live> + use<'_> {
        self.list(DumpKind::named(kind).map_or("", |kind| kind.group), kind)
    }

    /// One object of the cluster-wide [`DumpKind`] with this name.
    pub(crate) fn named(&self, kind: &str, name: &str) -> Option<&Live> {
        self.get(DumpKind::named(kind)?.group, kind, "", name)
    }

    /// One object. That of a cluster-wide kind has an empty namespace.
    pub(crate) fn get(
        &self,
        group: &str,
        kind: &str,
        namespace: &str,
        name: &str,
    ) -> Option<&Live> {
        self.objects(group, kind)?.get(&(name.to_owned(), namespace.to_owned()))
    }

    /// The release that renders for its pools, or else the last one that it completed.
    pub(crate) fn release(&self) -> Option<Release> {
        statusguard_core::release::find(&lookup::Snapshot::of(self).as_it_is(), None)
    }

    /// Every pod, with its namespace and its name.
    pub(crate) fn pods(&self) -> impl Iterator<Item = (&str, &str, &Pod)> {
        let namespaces = self.pods.keys().map(String::as_str);
        namespaces.flat_map(|own| self.pods_in(own).map(move |(name, pod)| (own, name, pod)))
    }

    /// The pods of a namespace, with their names.
    pub(crate) fn pods_in(&self, namespace: &str) -> impl Iterator<Item = (&str, &Pod)> + use<'_> {
        self.pods.get(namespace).into_iter().flatten().map(|(name, pod)| (name.as_str(), pod))
    }

    /// The live object that a manifest would update. With no namespace, the name must be unique.
    pub(crate) fn partner(&self, manifest: &Manifest) -> Result<Option<&Live>, String> {
        let (group, kind) = (manifest.group(), manifest.kind());
        let (name, namespace) = key(manifest);
        if !namespace.is_empty() {
            let in_namespace = |namespace| self.get(group, kind, namespace, &name);
            // Of a kind that we do not know, only the live object shows that it is cluster-wide.
            let is_scope_unknown = DumpKind::find(group, kind).is_none();
            return Ok(in_namespace(&namespace).or(in_namespace("").filter(|_| is_scope_unknown)));
        }
        let objects = self.objects(group, kind).into_iter();
        let later = objects.flat_map(|objects| objects.range((name.clone(), String::new())..));
        let mut namesakes = later.take_while(|((other, _), _)| *other == name);
        match (namesakes.next(), namesakes.next()) {
            (only, None) => Ok(only.map(|(_, live)| live)),
            _ => Err(format!(
                "{kind} {} is live in several namespaces; set metadata.namespace",
                quoted(&name)
            )),
        }
    }
}

/// kustomize gives a namespace to cluster-wide kinds too, and the API server ignores it.
fn key(manifest: &Manifest) -> (String, String) {
    let known = DumpKind::find(manifest.group(), manifest.kind());
    let namespace =
        manifest.metadata("namespace").filter(|_| known.is_none_or(DumpKind::is_namespaced));
    (manifest.name().to_owned(), namespace.unwrap_or_default().to_owned())
}
