//! An object that a file asks a cluster to hold, and how much of it the file shows.

use std::path::Path;
use std::sync::Arc;

use serde_json::{Value, json};
use statusguard_core::Kind;

use super::host::Host;
use super::placeholders::Placeholder;
use crate::Source;
use crate::read::{Manifest, Tree, digest};

/// How the objects of a file, or of a field, reach a cluster.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Usage {
    Whole,
    /// Merged over the live object, or created if there is none.
    Merged,
    /// Merged over another manifest, or over an object that must exist.
    Patch,
    /// Compared with the live object. Without a status, it is a write that waits for its turn.
    Informs(Extent),
    /// It is deleted wherever it is found.
    Forbidden,
    /// It is only read, or only reported if it is there.
    NoWrite,
}

/// How much of its object a manifest shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Extent {
    Whole,
    Merged,
    Patch,
}

impl Usage {
    /// `None` if the manifest is no write.
    pub fn extent(self, manifest: &Manifest) -> Option<Extent> {
        match self {
            Self::Whole => Some(Extent::Whole),
            Self::Merged => Some(Extent::Merged),
            Self::Patch if manifest.tree.text(&["$patch"]) == Some("delete") => None,
            Self::Patch => Some(Extent::Patch),
            Self::Informs(extent) => (!manifest.has_status()).then_some(extent),
            Self::Forbidden | Self::NoWrite => None,
        }
    }

    pub fn removes(self, manifest: &Manifest) -> bool {
        self == Self::Forbidden || (self == Self::Patch && self.extent(manifest).is_none())
    }
}

/// The file that something is in.
#[derive(Clone, Debug)]
pub(crate) struct Origin {
    pub name: Arc<str>,
    pub path: Arc<Path>,
}

impl Origin {
    pub fn of(source: &Source) -> Self {
        Self { name: source.name().into(), path: source.path().into() }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Write {
    pub manifest: Manifest,
    pub extent: Extent,
    pub host: Option<Host>,
    /// The values that its host, or a store of secrets, fills in.
    pub unknown: Vec<Placeholder>,
    pub origin: Origin,
    /// Whether it is only compared with the live object, until its policy is enforced.
    pub is_waiting: bool,
}

impl Write {
    /// A document by itself, with no placeholder.
    pub fn whole(manifest: Manifest, origin: &Origin) -> Self {
        let (host, unknown, origin) = (None, Vec::new(), origin.clone());
        Self { manifest, extent: Extent::Whole, host, unknown, origin, is_waiting: false }
    }

    pub fn is_whole_document(&self) -> bool {
        self.host.is_none() && self.extent == Extent::Whole
    }

    pub fn is_stored(&self) -> bool {
        self.is_whole_document() && self.manifest.is_stored()
    }

    /// Whether fields that it lacks may be there all the same.
    pub fn is_fragment(&self) -> bool {
        // With no name it cannot be created, so it is part of something else.
        let may_exist =
            matches!(self.manifest.name(), "master" | "worker" | "") || self.is_name_unknown();
        let is_pool = self.manifest.guarded_kind() == Some(Kind::MachineConfigPool);
        // The compliance operator's remediations are such, and it merges them into one for each pool.
        let is_nameless_source = self.manifest.name().is_empty()
            && matches!(
                self.manifest.guarded_kind(),
                Some(Kind::KubeletConfig | Kind::ContainerRuntimeConfig)
            );
        self.extent != Extent::Whole
            || is_nameless_source
            || (is_pool && may_exist && !self.is_stored() && !self.is_mirrored())
    }

    /// `mustonlyhave` removes whatever the manifest lacks.
    pub fn is_mirrored(&self) -> bool {
        self.host.as_ref().is_some_and(|host| host.writer.is_some())
    }

    /// Whether it is for a hosted cluster's nodes, and so not for the cluster that holds it.
    pub fn is_hosted(&self) -> bool {
        self.host.as_ref().is_some_and(|host| host.is_for_node_pools)
    }

    pub fn is_name_unknown(&self) -> bool {
        self.unknown.iter().any(|unknown| unknown.is_at(&["metadata", "name"]))
    }

    /// As it is sent: without a strategic merge patch's directives.
    pub fn sent(&self) -> Manifest {
        if self.extent != Extent::Patch {
            return self.manifest.clone();
        }
        let mut value = self.manifest.to_value();
        remove_directives(&mut value);
        self.manifest.with_value(&value)
    }

    /// [`Self::to_new_object`] for another state of it.
    pub fn as_new_object(&self, state: &Manifest) -> Manifest {
        if self.extent == Extent::Whole {
            return state.clone();
        }
        state.with_value(&Self { manifest: state.clone(), ..self.clone() }.to_new_object())
    }

    /// As a new object. A fragment's nulls only remove, and its config has a version elsewhere.
    pub fn to_new_object(&self) -> Value {
        if self.extent == Extent::Whole {
            return self.manifest.to_value();
        }
        let config = self.manifest.tree.get(&["spec", "config"]).map_or(&[][..], Tree::members);
        let is_config = self.manifest.guarded_kind() == Some(Kind::MachineConfig);
        let mut object = if is_config && !config.is_empty() {
            json!({"spec": {"config": {"ignition": {"version": ASSUMED_IGNITION}}}})
        } else {
            json!({})
        };
        json_patch::merge(&mut object, &self.sent().to_value());
        object
    }
}

impl Write {
    /// Equal for two that say the same.
    pub fn digest(&self) -> u64 {
        let host = self.host.as_ref().filter(|_| !self.unknown.is_empty());
        let parameters = host.and_then(|host| host.parameters);
        digest(&(&self.manifest.tree, self.is_waiting, parameters))
    }
}

const ASSUMED_IGNITION: &str = "3.4.0";

pub(crate) fn is_directive(key: &str) -> bool {
    let name = key.split('/').next().unwrap_or_default();
    matches!(name, "$patch" | "$retainKeys" | "$setElementOrder" | "$deleteFromPrimitiveList")
}

pub(crate) fn has_directive(tree: &Tree) -> bool {
    tree.items().iter().any(has_directive)
        || tree.members().iter().any(|(key, member)| is_directive(key) || has_directive(member))
}

fn remove_directives(value: &mut Value) {
    match value {
        Value::Object(members) => {
            members.retain(|key, _| !is_directive(key));
            members.values_mut().for_each(remove_directives);
        }
        Value::Array(items) => {
            items.retain(|item| item.get("$patch").is_none());
            items.iter_mut().for_each(remove_directives);
        }
        _ => {}
    }
}
