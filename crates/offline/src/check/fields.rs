//! `field-unknown`: the API server prunes a misspelt field before the policy can see it.

use statusguard_core::{Finding, Kind, PathStep, Rule, Settings, nearest};

use crate::error::quoted;
use crate::manifests::placeholders::key_of;
use crate::manifests::write::is_directive;
use crate::read::Tree;

/// Enough to show that a whole section is in the wrong place.
const MAX_FINDINGS: usize = 10;

/// The fields of an object, or of each object in a list. One with none of its own is not entered.
struct Fields(&'static [(&'static str, Fields)]);

const ANY: Fields = Fields(&[]);
const NAMED: Fields = Fields(&[("name", ANY)]);

const SELECTOR: Fields = Fields(&[
    ("matchExpressions", Fields(&[("key", ANY), ("operator", ANY), ("values", ANY)])),
    ("matchLabels", ANY),
]);

const POOL: Fields = Fields(&[
    ("configuration", ANY),
    ("machineConfigSelector", SELECTOR),
    ("maxUnavailable", ANY),
    ("nodeSelector", SELECTOR),
    ("osImageStream", NAMED),
    ("paused", ANY),
    ("pinnedImageSets", NAMED),
]);

const UPDATE: Fields = Fields(&[
    ("acceptRisks", NAMED),
    ("architecture", ANY),
    ("force", ANY),
    ("image", ANY),
    ("mode", ANY),
    ("version", ANY),
]);

const OVERRIDE: Fields =
    Fields(&[("group", ANY), ("kind", ANY), ("name", ANY), ("namespace", ANY), ("unmanaged", ANY)]);

const VERSION: Fields = Fields(&[
    (
        "capabilities",
        Fields(&[("additionalEnabledCapabilities", ANY), ("baselineCapabilitySet", ANY)]),
    ),
    ("channel", ANY),
    ("clusterID", ANY),
    ("desiredUpdate", UPDATE),
    ("overrides", OVERRIDE),
    ("signatureStores", Fields(&[("ca", NAMED), ("url", ANY)])),
    ("upstream", ANY),
]);

/// `config-key-ignored` judges the keys under `config`.
const CONFIG: Fields = Fields(&[
    ("baseOSExtensionsContainerImage", ANY),
    ("config", ANY),
    ("extensions", ANY),
    ("fips", ANY),
    ("kernelArguments", ANY),
    ("kernelType", ANY),
    ("osImageURL", ANY),
]);

/// A field that `partner` has is no news: a newer server kept it, or an earlier change added it.
pub(super) fn unknown(
    kind: Kind,
    object: &Tree,
    partner: Option<&Tree>,
    settings: &Settings,
) -> Vec<Finding> {
    let known = match kind {
        Kind::MachineConfigPool => &POOL,
        Kind::ClusterVersion => &VERSION,
        Kind::MachineConfig => &CONFIG,
        _ => return Vec::new(),
    };
    let mut strays = Vec::new();
    if let Some(spec) = object.get(&["spec"]) {
        collect(spec, known, &mut vec![PathStep::Key("spec".to_owned())], &mut strays);
    }
    strays.retain(|(path, _)| partner.is_none_or(|partner| partner.at(path).is_none()));
    let findings = strays.into_iter().take(MAX_FINDINGS);
    findings.filter_map(|(path, known)| finding(kind, path, known, settings)).collect()
}

fn collect(
    tree: &Tree,
    known: &'static Fields,
    path: &mut Vec<PathStep>,
    strays: &mut Vec<(Vec<PathStep>, &'static Fields)>,
) {
    if known.0.is_empty() {
        return;
    }
    for (index, item) in tree.items().iter().enumerate() {
        path.push(PathStep::Index(index));
        collect(item, known, path, strays);
        path.pop();
    }
    for (key, member) in tree.members().iter().filter(|(key, _)| !is_directive(key)) {
        path.push(PathStep::Key(key.to_string()));
        match known.0.iter().find(|(name, _)| **name == **key) {
            Some((_, fields)) => collect(member, fields, path, strays),
            None if member.is_null() => {}
            None => strays.push((path.clone(), known)),
        }
        path.pop();
    }
}

fn finding(
    kind: Kind,
    path: Vec<PathStep>,
    known: &Fields,
    settings: &Settings,
) -> Option<Finding> {
    let mut keys = Vec::from_iter(path.iter().filter_map(key_of));
    let (key, parent) = (keys.pop()?, keys.join("."));
    let names = Vec::from_iter(known.0.iter().map(|(name, _)| *name));
    let problem =
        format!("{parent} of a {kind} has no field {}, so the API server drops it", quoted(key));
    let remedy = match nearest(key, names.iter().copied()) {
        Some(meant) => format!("Did you mean \"{meant}\"?"),
        None => format!("Its fields are {}.", names.join(", ")),
    };
    settings.finding(Rule::FieldUnknown, path, problem, Some(remedy))
}
