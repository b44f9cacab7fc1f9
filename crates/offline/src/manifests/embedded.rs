//! Where Templates, fleet policies, ManifestWorks, SyncSets and ConfigMaps keep other objects.

use std::sync::Arc;

use serde_json::json;

use super::fleet_policy::{self, Remediation};
use super::write::Usage;
use crate::Source;
use crate::read::{self, Content, Manifest, Tree};

/// The kinds that are there to hold other objects, by API group.
pub(crate) const HOST_KINDS: [(&str, &str); 8] = [
    ("", "Template"),
    ("template.openshift.io", "Template"),
    ("hive.openshift.io", "SelectorSyncSet"),
    ("hive.openshift.io", "SyncSet"),
    (fleet_policy::GROUP, "ConfigurationPolicy"),
    (fleet_policy::GROUP, "Policy"),
    ("work.open-cluster-management.io", "ManifestWork"),
    ("work.open-cluster-management.io", "ManifestWorkReplicaSet"),
];

pub(crate) const RAW_TEMPLATES: &str = "object-templates-raw";

/// A field of a host that holds objects.
pub(crate) enum Slot<'t> {
    Object(&'t Tree, Usage),
    /// A Policy's template, with the Policy's own action.
    PolicyTemplate(&'t Tree, Option<Remediation>),
    /// A string with a list of object templates in it.
    RawTemplates(&'t Tree, Remediation),
    /// A SyncSet's entry that names an object, and has its patch in a string.
    HivePatch(&'t Tree),
    /// A ConfigMap's string, which a hosted cluster's NodePool takes as its config.
    NodePoolConfig(&'t Tree),
}

/// `None` for a kind that is no host. `inherited` is the action of the Policy that it is in.
pub(crate) fn slots(
    host: &Manifest,
    inherited: Option<Remediation>,
    usage: Usage,
) -> Option<Vec<Slot<'_>>> {
    let tree = &host.tree;
    let action = || tree.text(&["spec", "remediationAction"]).map(Remediation::named);
    Some(match (host.group(), host.kind()) {
        ("template.openshift.io" | "", "Template") => whole(tree.items_at(&["objects"])).collect(),
        (fleet_policy::GROUP, "Policy") => {
            let templates = tree.items_at(&["spec", "policy-templates"]).iter();
            let definitions = templates.filter_map(|template| template.get(&["objectDefinition"]));
            definitions.map(|definition| Slot::PolicyTemplate(definition, action())).collect()
        }
        (fleet_policy::GROUP, "ConfigurationPolicy") => {
            let remediation = action().unwrap_or(Remediation::Inform).under(inherited);
            let raw = tree.get(&["spec", RAW_TEMPLATES]);
            object_templates(tree.items_at(&["spec", "object-templates"]), remediation)
                .chain(raw.map(|raw| Slot::RawTemplates(raw, remediation)))
                .collect()
        }
        ("work.open-cluster-management.io", "ManifestWork") => work(tree.get(&["spec"])?),
        ("work.open-cluster-management.io", "ManifestWorkReplicaSet") => {
            work(tree.get(&["spec", "manifestWorkTemplate"])?)
        }
        ("hive.openshift.io", "SyncSet" | "SelectorSyncSet") => {
            let patches = tree.items_at(&["spec", "patches"]).iter().map(Slot::HivePatch);
            whole(tree.items_at(&["spec", "resources"])).chain(patches).collect()
        }
        ("", "ConfigMap") => {
            let strings =
                ["config", "tuning"].into_iter().filter_map(|key| tree.get(&["data", key]));
            let holds_objects =
                |string: &&Tree| string.text(&[]).is_some_and(|it| it.contains("apiVersion"));
            strings.filter(holds_objects).map(Slot::NodePoolConfig).collect()
        }
        // A PolicyGenerator makes a policy of such a file.
        ("", "") => {
            let remediation = if let Usage::Informs(_) = usage {
                Remediation::Inform
            } else {
                Remediation::Enforce
            };
            vec![Slot::RawTemplates(tree.get(&[RAW_TEMPLATES])?, remediation)]
        }
        _ => return None,
    })
}

/// As HyperShift passes it on: for the workers, whatever it selects.
pub(crate) fn for_node_pool(config: &Tree) -> Tree {
    let mut value = config.to_value();
    let workers = json!({"pools.operator.machineconfiguration.openshift.io/worker": ""});
    let edits = match config.text(&["kind"]) {
        Some("MachineConfig") => vec![
            json!({"metadata": {"labels": {"machineconfiguration.openshift.io/role": "worker"}}}),
        ],
        Some("KubeletConfig" | "ContainerRuntimeConfig") => {
            [json!(null), json!({"matchLabels": workers})]
                .map(|selector| json!({"spec": {"machineConfigPoolSelector": selector}}))
                .into()
        }
        _ => Vec::new(),
    };
    edits.iter().for_each(|edit| json_patch::merge(&mut value, edit));
    Tree::from_value(&value, None, config)
}

fn whole(objects: &[Tree]) -> impl Iterator<Item = Slot<'_>> {
    objects.iter().map(|object| Slot::Object(object, Usage::Whole))
}

pub(crate) fn object_templates(
    templates: &[Tree],
    remediation: Remediation,
) -> impl Iterator<Item = Slot<'_>> {
    templates.iter().filter_map(move |template| {
        let compliance_type = template.text(&["complianceType"]).unwrap_or_default();
        let object = template.get(&["objectDefinition"])?;
        Some(Slot::Object(object, fleet_policy::usage(compliance_type, remediation)))
    })
}

fn work(spec: &Tree) -> Vec<Slot<'_>> {
    let usage = |manifest: &Tree| {
        let config = spec.items_at(&["manifestConfigs"]).iter().find(|config| {
            let resource = config.text(&["resourceIdentifier", "resource"]).unwrap_or_default();
            let kind = manifest.text(&["kind"]).unwrap_or_default().to_ascii_lowercase();
            resource.strip_suffix('s') == Some(&kind)
                && config.text(&["resourceIdentifier", "name"])
                    == manifest.text(&["metadata", "name"])
        });
        match config.and_then(|config| config.text(&["updateStrategy", "type"])) {
            Some("ReadOnly") => Usage::NoWrite,
            Some("ServerSideApply") => Usage::Merged,
            _ => Usage::Whole,
        }
    };
    let manifests = spec.items_at(&["workload", "manifests"]).iter();
    manifests.map(|manifest| Slot::Object(manifest, usage(manifest))).collect()
}

/// A SyncSet's merge patch, as a manifest of the object that its entry names.
pub(crate) fn hive_patch(source: &Source, entry: &Tree) -> Option<Tree> {
    let patch = read::documents_in_string(source, entry.get(&["patch"])?).ok()?.pop()?;
    let own = |keys: [&str; 2]| {
        Vec::from_iter(entry.members().iter().filter(|(key, _)| keys.contains(&&**key)).cloned())
    };
    let map = |members: Vec<(Arc<str>, Tree)>| Tree {
        line: entry.line,
        content: Content::Map(members.into()),
    };
    let (mut members, mut metadata) = (own(["apiVersion", "kind"]), own(["name", "namespace"]));
    metadata.extend_from_slice(patch.get(&["metadata"]).map_or(&[], Tree::members));
    members.push(("metadata".into(), map(metadata)));
    let is_new = |key: &str| !["apiVersion", "kind", "metadata"].contains(&key);
    members.extend(patch.members().iter().filter(|(key, _)| is_new(key)).cloned());
    (!patch.members().is_empty()).then(|| map(members))
}
