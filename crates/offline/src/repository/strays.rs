//! Changed files that no recipe reads, and that may be read all the same.

use std::collections::{BTreeSet, HashMap};

use serde_json::Value;

use super::files::{File, Item, Target, file_name, has_extension, is_yaml_or_json};
use super::recipe::{BUILD_IT_YOURSELF, Gap};
use super::syncs::Roots;
use super::{helm, kustomize};
use crate::Unjudged;
use crate::manifests::KUSTOMIZATIONS;

/// With these, a fleet policy's template reads another object on the hub or on the cluster.
const HUB_LOOKUPS: [&str; 4] =
    ["fromConfigMap", "fromSecret", "copyConfigMapData", "copySecretData"];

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
    if let Some(policy) = changed.clone().find_map(|object| policy_that_reads(sides[1], object)) {
        let reason =
            format!("a template in {policy} may read it, and only a cluster can fill that in");
        return Some(doubt(
            reason,
            "Resolve both commits with policytools template-resolver, and give the results to --old.",
        ));
    }

    let is_read = sides.iter().any(|side| side.commit.read.borrow().contains(path));
    let is_values =
        |it: &Value| it.is_object() && it["kind"].is_null() && it["object-templates-raw"].is_null();
    if is_read || KUSTOMIZATIONS.contains(&file_name(path)) || !changed.clone().any(is_values) {
        return None;
    }
    let [old, new] = [&old, &new].map(|documents| documents.first().unwrap_or(&Value::Null));
    let keys = [old, new].into_iter().filter_map(Value::as_object).flat_map(|values| values.keys());
    let keys = Vec::from_iter(keys.filter(|key| old[key] != new[key]));
    let remedy = "Name it in an Application or a kustomization, or list it in .statusguardignore.";
    let Roots { commit, charts, .. } = sides[1];
    let reads = |chart: &&&str| keys.iter().any(|key| helm::reads_value(commit, chart, key));
    let holds_objects = |file: &File| contents.named_in(&file.blob).nodes;
    if let Some(chart) = charts.iter().find(reads) {
        let chart = commit.files.name(chart);
        Some(doubt(
            format!("nothing names it, and it may be values for the chart in {chart}"),
            remedy,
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

/// The lines of a file for a shell, such as `export NAME=value`.
fn variables(file: &File) -> Value {
    let text = String::from_utf8_lossy(&file.blob.bytes);
    let pairs = text.lines().filter_map(|line| line.split_once('='));
    pairs.map(|(name, value)| (name.trim_start_matches("export ").trim(), value)).collect()
}

/// Whether a placeholder in the file, as in `{{ name }}` or `${NAME}`, has one of these names.
fn has_blank_for(file: &File, names: &[&String]) -> bool {
    let text = String::from_utf8_lossy(&file.blob.bytes);
    let starts = ["{{", "{%", "${"].into_iter().flat_map(|start| text.split(start).skip(1));
    let words = starts
        .filter_map(|rest| rest.split('}').next())
        .flat_map(|blank| blank.split(|letter: char| !letter.is_alphanumeric() && letter != '_'));
    let words = BTreeSet::from_iter(words);
    names.iter().any(|name| words.contains(name.as_str()))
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

/// The file of a policy that can change nodes, and that asks for this ConfigMap or Secret.
fn policy_that_reads(side: &Roots<'_, '_>, object: &Value) -> Option<String> {
    let name = object["metadata"]["name"].as_str()?;
    let kind = object["kind"].as_str().filter(|kind| ["ConfigMap", "Secret"].contains(kind))?;
    let keys = ["data", "stringData"].iter().filter_map(|it| object[it].as_object()).flatten();
    let words = Vec::from_iter(keys.map(|(key, _)| key.as_str()).chain([name]));
    let lookups = Vec::from_iter(HUB_LOOKUPS.iter().filter(|lookup| lookup.contains(kind)));
    let asks = |text: &str| {
        lookups.iter().any(|lookup| text.contains(**lookup))
            && text.split('"').any(|quoted| words.contains(&quoted))
    };
    let contents = side.commit.contents;
    let may_ask = side.commit.files.all().filter(|(_, blob)| lookups.iter().any(|it| blob.has(it)));
    let mut matter = may_ask.filter(|(_, blob)| contents.named_in(blob).nodes);
    let (path, _) = matter.find(|(_, blob)| {
        let documents = contents.documents(blob);
        let each = documents.iter().flat_map(|it| {
            it["objects"].as_array().map_or(std::slice::from_ref(it), Vec::as_slice)
        });
        let mut asking = each.filter(|it| super::reach::strings(it).into_iter().any(asks));
        asking.any(|it| contents.named_in_text(&it.to_string()).nodes)
    })?;
    Some(side.commit.files.name(path))
}
