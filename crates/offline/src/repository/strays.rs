//! Changed files that no recipe reads, and that may be read all the same.

use std::collections::{BTreeSet, HashMap};

use serde_json::Value;

use super::clusters::Both;
use super::files::{
    File, Files, Item, Target, ancestors, below, file_name, has_extension, is_yaml_or_json, parent,
};
use super::kustomize;
use super::reach::items;
use super::recipe::{BUILD_IT_YOURSELF, Gap};
use super::syncs::{Roots, TEMPLATES};
use super::unseen_values::{changed_keys, has_node_template, passes_value_on, reads_value};
use crate::Unjudged;
use crate::manifests::KUSTOMIZATIONS;

const NAME_ITS_CLUSTER: &str = "Name both folders in Applications, or review the move yourself.";

/// Why the change of this path cannot be called harmless.
pub(super) fn doubt(
    sides: [&Roots<'_, '_>; 2],
    loose: &HashMap<&str, File>,
    path: &str,
) -> Option<Unjudged> {
    let name = sides[1].commit.files.name(path);
    let doubt = |reason: String, remedy: &str| Gap::new(&name, reason, remedy, ()).doubt;
    if let Some((reason, remedy)) = sides.iter().rev().find_map(|side| unreadable(side, path)) {
        return Some(doubt(reason, remedy));
    }
    if sides.iter().any(|side| is_program_for_nodes(side, path)) {
        return Some(doubt(
            "it names what can change nodes, and is never run".into(),
            BUILD_IT_YOURSELF,
        ));
    }
    let has_variables = has_extension(path, &["env", "properties", "vars"]);
    let files = sides.map(|side| {
        side.commit.files.file("", path).filter(|_| is_yaml_or_json(path) || has_variables)
    });
    let contents = sides[1].commit.contents;
    let read = |file: &File| {
        if has_variables { [variables(file)].into() } else { contents.documents(&file.blob) }
    };
    let [old, new] = files.each_ref().map(|file| file.as_ref().map(read).unwrap_or_default());
    let changed =
        old.iter().filter(|it| !new.contains(it)).chain(new.iter().filter(|it| !old.contains(it)));
    let is_read = sides.iter().any(|side| side.commit.read.borrow().contains(path));
    let is_values = |it: &Value| {
        let is_manifest = it["kind"].is_string() && it["apiVersion"].is_string();
        it.is_object() && !is_manifest && it["object-templates-raw"].is_null()
    };
    let Roots { commit, charts, .. } = sides[1];
    let own_chart = ancestors(path).find(|folder| charts.contains(folder));
    if is_read
        || is_for_tools(own_chart.and_then(|chart| below(path, chart)), path)
        || KUSTOMIZATIONS.contains(&file_name(path))
        || !changed.clone().any(is_values)
    {
        return None;
    }
    let [old, new] = [&old, &new].map(|documents| documents.first().unwrap_or(&Value::Null));
    let keys = Vec::from_iter(changed_keys([old, new]));
    let remedy = "Name it in an Application or a kustomization, or list it in .statusguardignore.";
    let reads = |chart: &&&str| {
        let is_its_own = below(path, chart).is_some();
        // A chart at the top has the whole repository in it.
        (is_its_own || own_chart.is_none_or(str::is_empty))
            && keys.iter().any(|key| {
                reads_value(commit, chart, key)
                    || (is_its_own && passes_value_on(commit, chart, key))
            })
    };
    let uses = |values| uses_of_charts(sides[1], parent(path), values);
    let holds_objects = |file: &File| contents.named_in(&file.blob).nodes;
    if let Some(chart) = charts.iter().find(reads) {
        let chart = commit.files.name(chart);
        Some(doubt(
            format!("nothing names it, and it may be values for the chart in {chart}"),
            remedy,
        ))
    } else if uses(old) != uses(new) {
        Some(doubt(
            "it installs a chart that can change nodes, by a tool that is not run".into(),
            BUILD_IT_YOURSELF,
        ))
    } else if let Some(template) =
        loose.values().filter(|it| has_blank_for(it, &keys)).map(|it| &it.name).min()
    {
        Some(doubt(format!("it may fill in {template}, which can change nodes"), BUILD_IT_YOURSELF))
    } else if files.iter().flatten().any(holds_objects) {
        Some(doubt("nothing names it, and it holds an object that can change nodes".into(), remedy))
    } else {
        None
    }
}

/// Whether the file is for CI, or for a chart's tests, by its path and by that within its chart.
fn is_for_tools(in_chart: Option<&str>, path: &str) -> bool {
    [".github/", ".gitlab-ci."].iter().any(|start| path.starts_with(start))
        || file_name(path) == "package.json"
        || in_chart.is_some_and(|inner| inner.starts_with("ci/") || inner.starts_with("tests/"))
}

/// The lines of a file for a shell, such as `export NAME=value`.
fn variables(file: &File) -> Value {
    let text = String::from_utf8_lossy(&file.blob.bytes);
    let pairs = text.lines().filter_map(|line| line.split_once('='));
    pairs.map(|(name, value)| (name.trim_start_matches("export ").trim(), value)).collect()
}

/// Whether a placeholder in the file, as in `{{ name }}` or `${NAME}`, has one of these names.
fn has_blank_for(file: &File, names: &[&str]) -> bool {
    let text = String::from_utf8_lossy(&file.blob.bytes);
    let starts = ["{{", "{%", "${"].into_iter().flat_map(|start| text.split(start).skip(1));
    let words = starts
        .filter_map(|rest| rest.split('}').next())
        .flat_map(|blank| blank.split(|letter: char| !letter.is_alphanumeric() && letter != '_'));
    let words = BTreeSet::from_iter(words);
    names.iter().any(|name| words.contains(name))
}

fn unreadable<'a>(side: &Roots<'_, 'a>, path: &str) -> Option<(String, &'a str)> {
    let (files, contents) = (side.commit.files, side.commit.contents);
    let may_be_manifests = is_yaml_or_json(path) || !file_name(path).contains('.');
    match (files.items.get(path)?, files.resolve("", path)) {
        (Item::Unavailable(what), _) => Some((what.reason.clone(), &what.remedy)),
        (Item::Link(_), Target::Outside) if may_be_manifests => Some((
            "it is a link that leads out of the repository".into(),
            "Put the file in its place.",
        )),
        (Item::Link(_), Target::Folder(folder)) if kustomize::file_in(files, &folder).is_none() => {
            let is_loose = |(_, target): &(String, Target<'_>)| {
                matches!(target, Target::File(file) if contents.held_in(&file.blob).nodes
                    && !side.commit.read.borrow().contains(&file.path))
            };
            let reason = "it is a link to a folder of manifests that can change nodes";
            files.walk(&folder).iter().any(is_loose).then(|| (reason.into(), BUILD_IT_YOURSELF))
        }
        _ => None,
    }
}

/// For a move between two folders that lie side by side and both stay, as clusters' folders do.
pub(super) fn moved_across(files: Both<&Files>, [old, new]: Both<&str>) -> Option<Unjudged> {
    let (from, to) =
        ancestors(old).zip(ancestors(new)).find(|(from, to)| file_name(from) != file_name(to))?;
    let stays =
        |folder| files.iter().all(|side| matches!(side.resolve("", folder), Target::Folder(_)));
    let is_across = file_name(old) == file_name(new)
        && parent(from) == parent(to)
        && !parent(from).is_empty()
        && stays(from)
        && stays(to);
    let reason = format!("it comes from {}, which may be another cluster's", files[0].name(from));
    is_across.then(|| Gap::new(&files[1].name(new), reason, NAME_ITS_CLUSTER, ()).doubt)
}

/// For a manifest that is synced on one side only, because its folder gains or loses a kustomization.
pub(super) fn left_unlisted(sides: Both<&Roots<'_, '_>>, path: &str) -> Option<Unjudged> {
    let [had, has] =
        sides.map(|side| kustomize::file_in(side.commit.files, parent(path)).is_some());
    let is_read = sides.iter().any(|side| side.commit.read.borrow().contains(path));
    let reason = "its folder gains or loses a kustomization that does not list it";
    let name = sides[1].commit.files.name(path);
    (had != has && !is_read).then(|| Gap::new(&name, reason, "List it, or remove it.", ()).doubt)
}

/// The parts of a file that each name a chart for nodes, as the releases of a helmfile do.
fn uses_of_charts<'v>(side: &Roots<'_, '_>, folder: &str, value: &'v Value) -> Vec<&'v Value> {
    let is_chart = |path: &str| {
        [folder, ""].iter().any(|from| {
            matches!(side.commit.files.resolve(from, path), Target::Folder(chart)
                if side.charts.contains(&*chart) && has_node_template(side.commit, &chart))
        })
    };
    let inner = match value {
        _ if ["chart", "path"].iter().any(|key| value[key].as_str().is_some_and(is_chart)) => {
            return vec![value];
        }
        Value::Object(members) => Vec::from_iter(members.values()),
        _ => Vec::from_iter(items(value)),
    };
    inner.into_iter().flat_map(|it| uses_of_charts(side, folder, it)).collect()
}

/// Whether it is in a language that is never run here, and names what can change nodes.
fn is_program_for_nodes(side: &Roots<'_, '_>, path: &str) -> bool {
    let file =
        side.commit.files.file("", path).filter(|_| !side.commit.read.borrow().contains(path));
    file.is_some_and(|File { blob, .. }| match has_extension(path, &TEMPLATES) {
        true => blob.has("variant: openshift"),
        false => {
            has_extension(path, &["cue", "jsonnet", "libsonnet"])
                && side.commit.contents.named_in(&blob).nodes
        }
    })
}
