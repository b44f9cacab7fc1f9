//! The object that another is embedded in.

use super::audience::{Audience, Placed, Placements, placed};
use super::fleet_policy;
use crate::read::{Manifest, digest};

#[derive(Clone, Debug)]
pub(crate) struct Host {
    /// The kind and name of the outermost one.
    pub title: String,
    /// The same of each, with its namespace. Two SyncSets in one Template differ in this.
    pub identity: String,
    /// Who makes the write, if that is known.
    pub writer: Option<&'static str>,
    /// A digest of a Template's parameters, which fill in its objects.
    pub parameters: Option<u64>,
    pub audience: Audience,
    /// What other objects must place, for a cluster to be in the audience.
    placed: Vec<Placed>,
    /// Whether a cluster that leaves the audience loses the objects.
    pub prunes: bool,
    pub is_for_node_pools: bool,
}

impl Host {
    pub fn titled(title: &str) -> Self {
        Self {
            title: title.into(),
            identity: String::new(),
            writer: None,
            parameters: None,
            audience: Audience::everyone(),
            placed: Vec::new(),
            prunes: false,
            is_for_node_pools: false,
        }
    }

    pub fn of(manifest: &Manifest, outer: Option<&Self>) -> Self {
        let (kind, name) = (manifest.kind(), manifest.name());
        let mut host = outer.cloned().unwrap_or_else(|| {
            let title = if kind.is_empty() {
                "a policy's templates".into()
            } else {
                format!("{kind} {name}")
            };
            Self::titled(title.trim_end())
        });
        host.identity += &format!("/{kind} {}/{name}", manifest.namespace().unwrap_or_default());
        let is_policy = manifest.group() == fleet_policy::GROUP || kind.is_empty();
        host.writer = is_policy.then_some(fleet_policy::CONTROLLER);
        host.parameters = manifest.tree.get(&["parameters"]).map(digest).or(host.parameters);
        host.audience = host.audience.and(&Audience::of_host(manifest));
        host.placed.extend(placed(manifest));
        let setting = |key| manifest.tree.text(&["spec", key]).unwrap_or_default();
        host.prunes = setting("resourceApplyMode") == "Sync"
            || setting("pruneObjectBehavior").starts_with("Delete")
            || kind.starts_with("ManifestWork");
        host.is_for_node_pools = kind == "ConfigMap";
        host
    }

    /// Narrows the audience by the Placements, once all the files are read.
    pub fn place(&mut self, placements: &Placements) {
        self.audience = self.audience.and(&placements.audience(&std::mem::take(&mut self.placed)));
    }
}
