//! Follows kustomizations out of the named folders. An edit of a base changes every overlay on it.

use std::path::{Path, PathBuf};

use statusguard_offline::{KUSTOMIZATIONS, kustomization_inputs};

use super::read;
use super::walk::{Entry, Walker};

/// Adds the files that the entries' kustomizations build on, and that the walker has not yet seen.
pub(super) fn add_to(entries: &mut Vec<Entry>, walker: &mut Walker<'_>) {
    let mut next = 0;
    while let Some(entry) = entries.get(next) {
        next += 1;
        let Entry::File(file) = entry else { continue };
        if file.is_kustomization() {
            let inputs = inputs_of(&file.shown);
            entries.extend(inputs.iter().filter_map(|path| walker.found(path)));
        }
    }
}

/// A folder stands for its kustomization. An address, or a path to nothing, is left out.
fn inputs_of(kustomization: &Path) -> Vec<PathBuf> {
    let folder = kustomization.parent().unwrap_or(Path::new(""));
    let source = kustomization.is_file().then(|| read(kustomization).ok()).flatten();
    let paths = source.iter().flat_map(kustomization_inputs).map(|input| folder.join(input));
    let files = paths.filter_map(|path| {
        let inner = KUSTOMIZATIONS.map(|name| path.join(name));
        [path].into_iter().chain(inner).find(|file| file.is_file())
    });
    files.collect()
}
