//! One object that the manifests have twice. Which of the two a cluster gets is a matter of order.

use std::collections::BTreeMap;

use serde_json::Value;

use super::pairs::Destination;
use crate::manifests::write::{Extent, Write};
use crate::read::digest;
use crate::{Unjudged, node_effects};

pub(super) const ONE_AT_A_TIME: &str = "Plan the rendered manifests of one cluster at a time.";

/// A manifest in the base and in the new files. It is in at least one of them.
pub(super) struct Version<'a> {
    pub old: Option<&'a Write>,
    pub new: Option<&'a Write>,
    /// The later of the two.
    pub write: &'a Write,
    pub is_unchanged: bool,
}

impl Version<'_> {
    pub fn may_matter(&self) -> bool {
        self.old.into_iter().chain(self.new).any(may_matter)
    }
}

/// Whether it sets anything that could change a node.
pub(super) fn may_matter(write: &Write) -> bool {
    let manifest = &write.manifest;
    node_effects::is_planned(manifest.group(), manifest.kind())
        || node_effects::rows(manifest).any(|row| row.is_set_by(&manifest.to_value()))
}

/// Equal for two manifests that differ only in their annotations, or in a namespace.
pub(super) fn substance(write: &Write) -> u64 {
    let tree = &write.manifest.tree;
    let rest = tree.members().iter().filter(|(key, _)| !["metadata", "status"].contains(&&**key));
    digest(&(tree.get(&["metadata", "labels"]), BTreeMap::from_iter(rest.map(|(k, v)| (k, v)))))
}

/// The versions but for changed twins that disagree. With no dump, two that each have a partner of
/// their own are for two clusters, and no twins.
pub(super) fn settled<'a>(
    versions: Vec<Version<'a>>,
    destination: Destination,
    unjudged: &mut Vec<Unjudged>,
) -> Vec<Version<'a>> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for version in versions {
        let partner = version.old.filter(|_| destination == Destination::Unknown);
        let is_whole = version.write.extent == Extent::Whole;
        let key = (version.write.manifest.identity(), is_whole, partner.map(std::ptr::from_ref));
        groups.entry(key).or_default().push(version);
    }
    let mut settled = Vec::new();
    for group in groups.into_values() {
        let changed = group.iter().find(|version| !version.is_unchanged && version.may_matter());
        match changed.and_then(|one| Some((one, group.iter().find(|other| disagree(one, other))?)))
        {
            Some((one, other)) => unjudged.push(conflict(one, other)),
            None => settled.extend(group),
        }
    }
    settled
}

fn disagree(one: &Version<'_>, other: &Version<'_>) -> bool {
    let is_whole = one.write.extent == Extent::Whole;
    match (one.new, other.new) {
        (Some(one), Some(other)) if is_whole => substance(one) != substance(other),
        (Some(one), Some(other)) => merged(one, other) != merged(other, one),
        (None, None) => false,
        _ => is_whole,
    }
}

fn merged(first: &Write, second: &Write) -> Value {
    let mut value = Value::Null;
    for part in [first, second] {
        json_patch::merge(&mut value, &part.manifest.to_value());
    }
    value
}

fn conflict(one: &Version<'_>, other: &Version<'_>) -> Unjudged {
    let Write { origin, manifest, .. } = other.write;
    let place = format!("{}:{}", origin.name, manifest.tree.line);
    let reason = match (one.new, other.new) {
        (None, _) => format!("it is gone from this file, and is still at {place}"),
        (_, None) => format!("it is here, and is gone from {place}"),
        _ => format!("it is also at {place}, with other contents"),
    };
    Unjudged::of_write(one.write, reason).settled_by(ONE_AT_A_TIME)
}
