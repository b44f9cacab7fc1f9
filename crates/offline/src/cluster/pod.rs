//! What a drain needs to know of a pod. A cluster can have 60,000, so the rest is not kept.

use crate::read::{Manifest, Tree};

#[derive(Clone, Debug)]
pub(crate) struct Pod {
    pub labels: Box<[(Box<str>, Box<str>)]>,
    pub node: Box<str>,
    pub is_ready: bool,
    /// Whether a drain asks to evict it, and the API server then consults its budgets.
    pub needs_eviction: bool,
    /// A deletion that a drain would wait for, and that a finalizer holds up.
    pub held_deletion: Option<Box<HeldDeletion>>,
    pub resource_version: Option<u64>,
}

#[derive(Clone, Debug)]
pub(crate) struct HeldDeletion {
    /// Its `deletionTimestamp`.
    pub due: String,
    pub finalizers: Vec<String>,
    pub file: String,
    pub line: usize,
}

impl Pod {
    pub fn of(file: &str, manifest: &Manifest) -> Self {
        let tree = &manifest.tree;
        let items = |keys: &[&str]| tree.get(keys).map(Tree::items).unwrap_or_default();
        let labels = tree.get(&["metadata", "labels"]).map(Tree::members).unwrap_or_default();
        let labels = labels.iter().map(|(key, value)| {
            (Box::from(&**key), Box::from(value.text(&[]).unwrap_or_default()))
        });
        let is_ready = items(&["status", "conditions"]).iter().any(|condition| {
            condition.text(&["type"]) == Some("Ready")
                && condition.text(&["status"]) == Some("True")
        });
        // A drain leaves the pods of DaemonSets, and static pods, where they are.
        let stays = items(&["metadata", "ownerReferences"])
            .iter()
            .any(|owner| matches!(owner.text(&["kind"]), Some("DaemonSet" | "Node")))
            || tree.get(&["metadata", "annotations", "kubernetes.io/config.mirror"]).is_some();
        let is_running = matches!(tree.text(&["status", "phase"]), Some("Running" | "Unknown"))
            && manifest.metadata("deletionTimestamp").is_none();
        let node = tree.text(&["spec", "nodeName"]);
        let is_drained = node.is_some() && !stays;
        Self {
            labels: labels.collect(),
            node: node.unwrap_or_default().into(),
            held_deletion: HeldDeletion::of(file, manifest).filter(|_| is_drained).map(Box::new),
            is_ready,
            needs_eviction: is_running && !stays,
            resource_version: super::resource_version(manifest),
        }
    }

    pub fn label(&self, key: &str) -> Option<&str> {
        self.labels.iter().find(|(own, _)| **own == *key).map(|(_, value)| &**value)
    }
}

impl HeldDeletion {
    fn of(file: &str, manifest: &Manifest) -> Option<Self> {
        let due = manifest.metadata("deletionTimestamp")?.to_owned();
        let list = manifest.tree.get(&["metadata", "finalizers"])?;
        let finalizers = list.items().iter().filter_map(|finalizer| finalizer.text(&[]));
        let finalizers = Vec::from_iter(finalizers.map(str::to_owned));
        let (file, line) = (file.to_owned(), list.line);
        (!finalizers.is_empty()).then_some(Self { due, finalizers, file, line })
    }
}
