//! What a chart may make of values that no Application names.

use std::sync::Arc;

use serde_json::Value;

use super::built::Built;
use super::clusters::Both;
use super::commit::Commit;
use super::files::{Blob, File, Target, file_name};
use super::helm::{CHART, is_spare_values, is_template, reach_of};
use super::reach::{Contents, is_word_in, items, text};
use super::recipe::{Build, Gap, Recipe};
use crate::Unjudged;

const VALUES: &str = "values.yaml";

/// Whether a template that names what matters, or a helper of it, may read this top-level value.
pub(super) fn reads_value(commit: &Commit<'_>, folder: &str, key: &str) -> bool {
    let files = Vec::from_iter(files_in(commit, folder));
    let matter = Vec::from_iter(files.iter().filter(|it| can_reach_nodes(commit.contents, it)));
    // `tpl` takes a value for a template.
    let runs_values = || matter.iter().any(|(_, blob)| blob.has("tpl "));
    let others =
        files.iter().filter(|(path, _)| is_helper(path) || (path == VALUES && runs_values()));
    let reads = |(path, blob): &(String, Arc<Blob>)| {
        path.starts_with(&format!("charts/{key}/")) || mentions(blob, key)
    };
    (!matter.is_empty() && matter.iter().copied().chain(others).any(reads))
        || dependencies_given(commit, folder, key).iter().any(|repository| {
            let inner =
                repository.strip_prefix("file://").map(|it| commit.files.resolve(folder, it));
            matches!(inner, Some(Target::Folder(inner)) if has_node_template(commit, &inner))
        })
}

/// Whether a dependency that is not at hand gets this top-level value.
pub(super) fn passes_value_on(commit: &Commit<'_>, folder: &str, key: &str) -> bool {
    dependencies_given(commit, folder, key)
        .iter()
        .any(|it| it.contains("://") && !it.starts_with("file:"))
}

pub(super) fn has_node_template(commit: &Commit<'_>, folder: &str) -> bool {
    files_in(commit, folder).any(|file| can_reach_nodes(commit.contents, &file))
}

/// The repository of each dependency that gets this top-level value.
fn dependencies_given(commit: &Commit<'_>, folder: &str, key: &str) -> Vec<String> {
    let chart = commit.files.file(folder, CHART).map(|it| commit.contents.document(&it.blob));
    let chart = chart.unwrap_or_default();
    let gets_it = |it: &&Value| key == "global" || it.get("alias").unwrap_or(&it["name"]) == key;
    items(&chart["dependencies"])
        .iter()
        .filter(gets_it)
        .map(|it| text(&it["repository"]).into())
        .collect()
}

fn files_in(commit: &Commit<'_>, folder: &str) -> impl Iterator<Item = (String, Arc<Blob>)> {
    commit.files.walk(folder).into_iter().filter_map(|(path, target)| match target {
        Target::File(File { blob, .. }) => Some((path, blob)),
        _ => None,
    })
}

fn can_reach_nodes(contents: &Contents<'_>, (path, blob): &(String, Arc<Blob>)) -> bool {
    is_template(path) && reach_of(contents, path, blob).matters()
}

fn is_helper(path: &str) -> bool {
    file_name(path).starts_with('_')
}

fn mentions(template: &Blob, key: &str) -> bool {
    let text = String::from_utf8_lossy(&template.bytes);
    let is_in_name = |letter: char| letter.is_alphanumeric() || letter == '_';
    text.split(".Values").skip(1).any(|rest| match rest.strip_prefix('.') {
        Some(rest) => rest.split(|letter| !is_in_name(letter)).next() == Some(key),
        None => text.contains(&format!(".{key}")) || text.contains(&format!("\"{key}\"")),
    })
}

/// A chart that no Application names is built with its own values, which may turn a template or a
/// part of one off. These are the templates for which the two builds' agreement proves nothing.
pub(super) fn unproved_templates(
    recipes: Both<&Recipe>,
    output: &[Built],
    contents: &Contents<'_>,
) -> Vec<Unjudged> {
    let [Some(old), Some(new)] = recipes.map(|it| it.build.as_ref().map(|build| &build.files))
    else {
        return Vec::new();
    };
    let blob = |side: usize, path: &String| [old, new][side].get(path);
    let differs =
        |path: &&String| blob(0, path).map(|it| it.digest) != blob(1, path).map(|it| it.digest);
    let changed = Vec::from_iter(old.keys().chain(new.keys()).filter(differs));
    let values =
        |side, path: &String| blob(side, path).map(|it| contents.document(it)).unwrap_or_default();
    let reads = |template: &Blob, key: &str| {
        let mut helpers = new.iter().filter(|(path, _)| is_helper(path) && calls_helpers(template));
        mentions(template, key) || helpers.any(|(_, helper)| mentions(helper, key))
    };
    let depends_on = |file: &File, path: &String| match file_name(path) {
        _ if path.strip_prefix(Build::REPOSITORY).is_some_and(|it| it.ends_with(&file.path)) => {
            true
        }
        VALUES => {
            changed_keys([&values(0, path), &values(1, path)]).any(|it| reads(&file.blob, it))
        }
        _ if is_helper(path) => calls_helpers(&file.blob),
        CHART => false,
        _ => !is_template(path) && file.blob.has("Files"),
    };
    let may_take_another_branch = |template: &Blob| {
        let text = String::from_utf8_lossy(&template.bytes);
        let spare = new.keys().filter(|path| is_spare_values(path)).map(|path| values(1, path));
        ["if", "range", "with"].iter().any(|word| is_word_in(&text, word))
            && spare
                .into_iter()
                .any(|it| changed_keys([&Value::Null, &it]).any(|key| reads(template, key)))
    };
    let is_unproved = |file: &&File| {
        let Some((_, name)) = file.path.rsplit_once("templates/") else { return false };
        let is_given = output.iter().any(|it| it.blob.has(&format!("/templates/{name}\n")));
        contents.named_in(&file.blob).nodes
            && changed.iter().any(|path| depends_on(file, path))
            && (!is_given || may_take_another_branch(&file.blob))
    };
    let reason =
        "its chart's own values turn it off, or a part of it, and nothing names any others";
    let remedy = "Name the chart and its values in an Application or a kustomization.";
    let unproved = recipes.iter().flat_map(|recipe| recipe.inputs.values()).filter(is_unproved);
    unproved.map(|file| Gap::new(&file.name, reason, remedy, ()).doubt).collect()
}

fn calls_helpers(template: &Blob) -> bool {
    template.has("include") || template.has("template ")
}

/// The top-level keys at which two files of values differ.
pub(super) fn changed_keys([old, new]: Both<&Value>) -> impl Iterator<Item = &str> {
    let keys = [old, new].into_iter().filter_map(Value::as_object).flat_map(|values| values.keys());
    keys.filter(move |key| old[key] != new[key]).map(String::as_str)
}
