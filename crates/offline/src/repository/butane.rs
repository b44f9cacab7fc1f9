//! Puts a Butane file together with the local files that it embeds.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde_json::Value;

use super::commit::Commit;
use super::files::{Blob, File, Target, ancestors, has_extension, join};
use super::reach::{Contents, Reach, strings};
use super::recipe::{Build, Recipe, Tool};

/// Its other variants are for machines that are no nodes of OpenShift.
pub(super) fn is_butane(contents: &Contents<'_>, path: &str, blob: &Blob) -> bool {
    has_extension(path, &["bu", "butane", "yaml", "yml"]) && blob.has("variant") && {
        let document = contents.document(blob);
        let is_broken = document.is_null() && has_extension(path, &["bu", "butane"]);
        let is_ours = matches!(document["variant"].as_str(), Some("openshift" | "rhcos"));
        is_broken || (is_ours && document["kind"].is_null())
    }
}

pub(super) fn recipe(commit: &Commit<'_>, file: &File) -> Recipe {
    commit.note(file);
    let config = format!("{}{}", Build::REPOSITORY, file.path);
    let mut files = BTreeMap::from([(config.clone(), Arc::clone(&file.blob))]);
    let document = commit.contents.document(&file.blob);
    for path in local_paths(&document).into_iter().filter(|path| !path.contains("..")) {
        let embedded = match find(commit, file, path) {
            Some(Target::Folder(folder)) => commit.files.walk(&folder),
            found => Vec::from_iter(found.map(|target| (String::new(), target))),
        };
        for (inner, target) in embedded {
            if let Target::File(embedded) = target {
                commit.note(&embedded);
                files.insert(join("files", &join(path, &inner)), embedded.blob);
            }
        }
    }
    let mut recipe = Recipe::named(&file.name);
    recipe.add_input(file, Reach::NODES);
    let args = vec!["--files-dir=files".into(), format!("./{config}")];
    recipe.build = Some(Build::new(Tool::Butane, file.name.clone(), args, files, Vec::new()));
    recipe
}

/// Nothing says which folder its paths start from. The nearest that has the path is taken.
fn find<'a>(commit: &Commit<'a>, file: &File, path: &str) -> Option<Target<'a>> {
    let mut folders = ancestors(&file.path).flat_map(|above| {
        let beside = commit.files.folders().into_iter();
        let beside = beside.filter(move |folder| super::files::parent(folder) == above);
        std::iter::once(above).chain(beside)
    });
    folders.find_map(|folder| {
        Some(commit.files.resolve(folder, path))
            .filter(|it| matches!(it, Target::File(_) | Target::Folder(_)))
    })
}

fn local_paths(value: &Value) -> Vec<&str> {
    match value {
        Value::Array(items) => items.iter().flat_map(local_paths).collect(),
        Value::Object(members) => {
            let paths = members.iter().map(|(key, member)| {
                if key == "local" || key.ends_with("_local") {
                    strings(member)
                } else {
                    local_paths(member)
                }
            });
            paths.flatten().collect()
        }
        _ => Vec::new(),
    }
}
