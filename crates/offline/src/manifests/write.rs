//! An object that a file asks a cluster to hold, and how much of it the file shows.

use serde_json::{Value, json};
use statusguard::Kind;

use super::placeholders::Placeholder;
use crate::read::{Manifest, Tree};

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
    /// It says what must not be, or is only read.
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
            Self::Informs(extent) => (!has_status(manifest)).then_some(extent),
            Self::NoWrite => None,
        }
    }
}

pub(crate) fn has_status(manifest: &Manifest) -> bool {
    manifest.tree.get(&["status"]).is_some_and(|status| !status.members().is_empty())
}

/// The object that another is embedded in.
#[derive(Clone, Debug)]
pub(crate) struct Host {
    /// Its kind and name.
    pub title: String,
    /// Who makes the write, if that is known.
    pub writer: Option<&'static str>,
    pub is_stored: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Write {
    pub manifest: Manifest,
    pub extent: Extent,
    pub host: Option<Host>,
    /// The values that its host fills in.
    pub unknown: Vec<Placeholder>,
}

impl Write {
    pub fn is_stored(&self) -> bool {
        self.host.is_none() && self.extent == Extent::Whole && self.manifest.is_stored()
    }

    /// Whether fields that it lacks may be there all the same.
    pub fn is_fragment(&self) -> bool {
        // With no name it cannot be created, so it is part of something else.
        let may_exist =
            matches!(self.manifest.name(), "master" | "worker" | "") || self.is_name_unknown();
        let is_pool = self.manifest.guarded_kind() == Some(Kind::MachineConfigPool);
        self.extent != Extent::Whole
            || (is_pool && may_exist && !self.is_stored() && !self.is_mirrored())
    }

    /// `mustonlyhave` removes whatever the manifest lacks.
    fn is_mirrored(&self) -> bool {
        self.host.as_ref().is_some_and(|host| host.writer.is_some())
    }

    pub fn is_name_unknown(&self) -> bool {
        self.unknown.iter().any(|unknown| unknown.is_at(&["metadata", "name"]))
    }

    /// As it is sent: without a strategic merge patch's directives.
    pub fn to_value(&self) -> Value {
        let mut value = self.manifest.to_value();
        if self.extent == Extent::Patch {
            remove_directives(&mut value);
        }
        value
    }

    /// As a new object. A fragment's nulls only remove, and its config has a version elsewhere.
    pub fn to_new_object(&self) -> Value {
        if self.extent == Extent::Whole {
            return self.to_value();
        }
        let config = self.manifest.tree.get(&["spec", "config"]).map_or(&[][..], Tree::members);
        let is_config = self.manifest.guarded_kind() == Some(Kind::MachineConfig);
        let mut object = if is_config && !config.is_empty() {
            json!({"spec": {"config": {"ignition": {"version": ASSUMED_IGNITION}}}})
        } else {
            json!({})
        };
        json_patch::merge(&mut object, &self.to_value());
        object
    }
}

const ASSUMED_IGNITION: &str = "3.5.0";

pub(crate) fn is_directive(key: &str) -> bool {
    let name = key.split('/').next().unwrap_or_default();
    matches!(name, "$patch" | "$retainKeys" | "$setElementOrder" | "$deleteFromPrimitiveList")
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
