//! Files that say how other files are used: kustomizations and PolicyGenerators.

use std::collections::HashMap;
use std::path::{Component, Path, PathBuf};

use super::fleet_policy::{self, Remediation};
use super::write::Usage;
use crate::Source;
use crate::prefilter::POLICY_GENERATOR;
use crate::read::{self, Tree};

/// The names under which kustomize looks for a folder's kustomization.
pub const KUSTOMIZATIONS: [&str; 3] = ["kustomization.yaml", "kustomization.yml", "Kustomization"];

#[derive(Clone, Debug, Default)]
pub(crate) struct Usages {
    /// How each file or folder that one of them names is used.
    by_path: HashMap<PathBuf, Usage>,
}

impl Usages {
    pub fn read(sources: &[Source]) -> Self {
        let mut usages = Self::default();
        for source in sources {
            let folder = source.path().parent().unwrap_or(Path::new(""));
            for tree in read::documents(source).into_iter().flatten() {
                if tree.text(&["kind"]) == Some(POLICY_GENERATOR) {
                    let inputs = generator_inputs(&tree).into_iter();
                    usages
                        .by_path
                        .extend(inputs.map(|(path, usage)| (tidy(&folder.join(path)), usage)));
                } else if is_kustomization(source) {
                    let files = patches(&tree).filter_map(patch_file);
                    usages
                        .by_path
                        .extend(files.map(|path| (tidy(&folder.join(path)), Usage::Patch)));
                }
            }
        }
        usages
    }

    pub fn usage_of(&self, source: &Source) -> Usage {
        let path = tidy(source.path());
        // A generator takes the files of a folder, unless kustomize builds that folder.
        let named = path.ancestors().take(2).find_map(|path| self.by_path.get(path));
        named.copied().unwrap_or(Usage::Whole)
    }
}

pub(crate) fn is_kustomization(source: &Source) -> bool {
    source.path().file_name().is_some_and(|name| KUSTOMIZATIONS.iter().any(|known| name == *known))
}

fn patches(kustomization: &Tree) -> impl Iterator<Item = &Tree> {
    let keys = ["patches", "patchesJson6902", "patchesStrategicMerge"];
    keys.into_iter().flat_map(|key| kustomization.items_at(&[key]))
}

fn patch_file(patch: &Tree) -> Option<&str> {
    patch.text(&["path"]).or(patch.text(&[])).filter(|path| !path.contains('\n'))
}

/// The strings of a kustomization that are patches themselves.
pub(crate) fn inline_patches(kustomization: &Tree) -> impl Iterator<Item = &Tree> {
    let inline = patches(kustomization).filter(|patch| patch_file(patch).is_none());
    inline.map(|patch| patch.get(&["patch"]).unwrap_or(patch))
}

/// A manifest's own setting beats its policy's, which beats the generator's default.
fn generator_inputs(generator: &Tree) -> Vec<(&str, Usage)> {
    let mut inputs = Vec::new();
    for policy in generator.items_at(&["policies"]) {
        for manifest in policy.items_at(&["manifests"]) {
            let setting = |key| {
                let inherited = policy.text(&[key]).or(generator.text(&["policyDefaults", key]));
                manifest.text(&[key]).or(inherited)
            };
            let remediation = Remediation::named(setting("remediationAction").unwrap_or_default());
            let usage =
                fleet_policy::usage(setting("complianceType").unwrap_or_default(), remediation);
            inputs.extend(manifest.text(&["path"]).map(|path| (path, usage)));
        }
    }
    inputs
}

/// Without `.` and `..`, so that two spellings of a path are equal.
fn tidy(path: &Path) -> PathBuf {
    let mut tidy = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir if tidy.file_name().is_some() => drop(tidy.pop()),
            _ => tidy.push(component),
        }
    }
    tidy
}
