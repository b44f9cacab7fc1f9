//! The Applications that an ApplicationSet generates.
//!
//! List and Git generators are followed, with plain substitution. A parameter that only a cluster
//! knows takes each value that makes one of the template's paths exist.

use std::collections::{BTreeMap, BTreeSet};

use glob::{MatchOptions, Pattern};
use serde_json::Value;

use super::application::{Application, from_top, pin};
use super::commit::Commit;
use super::files::{digest, file_name, parent};
use super::reach::{is_word_in, items, strings, text};

/// More than any fleet has, and few enough that a matrix cannot run away.
const MAX_APPLICATIONS: usize = 10_000;

/// By the expression that stands for each, such as `path.basename`.
type Parameters = BTreeMap<String, String>;

/// What a generator gives for one Application.
#[derive(Hash)]
struct Element {
    parameters: Parameters,
    /// What else decides it.
    unfollowed: Vec<Value>,
}

pub(super) fn expand(commit: &Commit<'_>, set: &Value) -> Vec<Application> {
    let (spec, name) = (&set["spec"], text(&set["metadata"]["name"]));
    let mut applications = Vec::new();
    for generator in items(&spec["generators"]) {
        let mut template = spec["template"].clone();
        let own =
            generator.as_object().into_iter().flatten().filter_map(|(_, it)| it.get("template"));
        own.for_each(|own| json_patch::merge(&mut template, own));
        let clusters = digest(&named_of_clusters(commit, generator, &template));
        let generated = generate(commit, generator).into_iter().take(MAX_APPLICATIONS);
        for Element { parameters, mut unfollowed } in generated {
            unfollowed.extend([spec["templatePatch"].clone(), clusters.into()]);
            let filled = substituted(&template, &parameters);
            let read = read_by(&parameters, &unfollowed, &filled);
            for (object, guessed) in bind_paths(commit, &filled) {
                let mut application = Application::of_argo(&object);
                if application.destination.as_ref().is_some_and(|to| to.contains("{{")) {
                    let whose = if guessed.is_empty() {
                        format!("the clusters of {name}")
                    } else {
                        guessed
                    };
                    application.destination = Some(whose);
                }
                // What is still to be filled in may read any parameter.
                let sources = [&object["spec"]["source"], &object["spec"]["sources"]];
                let is_open = sources.iter().any(|source| source.to_string().contains("{{"));
                let decides =
                    digest(&(&unfollowed, &read, is_open.then_some((&parameters, sources))));
                let reason =
                    "its ApplicationSet has a generator or a template that is not followed";
                application.settings.push((reason, decides));
                applications.push(application);
            }
        }
    }
    applications
}

/// The parameters that may be read by what is not followed, or by an expression in a source.
fn read_by<'p>(
    parameters: &'p Parameters,
    unfollowed: &[Value],
    filled: &Value,
) -> Vec<(&'p String, &'p String)> {
    let sources = ["source", "sources"].into_iter().flat_map(|key| strings(&filled["spec"][key]));
    let expressions =
        sources.flat_map(|text| text.split("{{").skip(1)).filter_map(|it| it.split("}}").next());
    let readers = unfollowed.iter().map(Value::to_string).chain(expressions.map(String::from));
    let readers = Vec::from_iter(readers).join(" ");
    let is_read = |name: &str| is_word_in(&readers, name.split('.').next().unwrap_or(name));
    parameters.iter().filter(|(name, _)| is_read(name)).collect()
}

fn generate(commit: &Commit<'_>, generator: &Value) -> Vec<Element> {
    let mut elements = match items(&generator["matrix"]["generators"]) {
        [first, second] => {
            let pairs = generate(commit, first).into_iter().flat_map(|outer| {
                let inner = generate(commit, &substituted(second, &outer.parameters));
                inner.into_iter().map(move |mut inner| {
                    inner.parameters.extend(outer.parameters.clone());
                    inner.unfollowed.extend(outer.unfollowed.clone());
                    inner
                })
            });
            pairs.take(MAX_APPLICATIONS).collect()
        }
        _ => generate_alone(commit, generator),
    };
    let revision = Some(pin(&generator["git"]["revision"])).filter(|it| !it.is_empty());
    let own = Vec::from_iter(
        generator.get("selector").cloned().into_iter().chain(revision.map(Value::from)),
    );
    elements.iter_mut().for_each(|element| element.unfollowed.extend(own.clone()));
    elements
}

fn generate_alone(commit: &Commit<'_>, generator: &Value) -> Vec<Element> {
    let list = &generator["list"];
    let listed = items(&list["elements"]).iter().map(|element| flattened(element, ""));
    let found = Vec::from_iter(listed.chain(in_git(commit, &generator["git"])));
    if !found.is_empty() || (list["elements"].is_array() && list["elementsYaml"].is_null()) {
        return found
            .into_iter()
            .map(|parameters| Element { parameters, unfollowed: Vec::new() })
            .collect();
    }
    let merged = items(&generator["merge"]["generators"]).iter();
    let merged = Vec::from_iter(merged.map(|inner| generate(commit, inner)));
    let placements = strings(&generator["clusterDecisionResource"]["labelSelector"]).into_iter();
    let placements = Vec::from_iter(placements.map(|name| commit.digest_of("Placement", name)));
    let unfollowed = vec![generator.clone(), digest(&(merged, placements)).into()];
    vec![Element { parameters: Parameters::new(), unfollowed }]
}

/// The labels and annotations of Argo CD's clusters that a generator or a source names, where Git
/// has their Secrets.
fn named_of_clusters(commit: &Commit<'_>, generator: &Value, template: &Value) -> BTreeSet<String> {
    let spec = &template["spec"];
    let readers = format!("{generator} {} {}", spec["source"], spec["sources"]);
    let clusters = if readers.contains("\"clusters\":") { commit.clusters() } else { &[] };
    let named = clusters.iter().flat_map(|metadata| {
        let all = ["labels", "annotations"].into_iter().filter_map(|key| metadata[key].as_object());
        let named = all.flatten().filter(|(key, _)| is_word_in(&readers, key));
        named.map(|(key, value)| format!("{} {key} {value}", metadata["name"]))
    });
    named.collect()
}

fn in_git(commit: &Commit<'_>, git: &Value) -> Vec<Parameters> {
    let is_picked = |entries: &Value, path: &str, options| {
        let matching = items(entries).iter().filter(|entry| {
            let glob = text(&entry["path"]).trim_start_matches("./").trim_end_matches('/');
            Pattern::new(glob).is_ok_and(|pattern| pattern.matches_with(path, options))
        });
        let excludes = Vec::from_iter(matching.map(|entry| entry["exclude"] == true));
        !excludes.is_empty() && !excludes.contains(&true)
    };
    let mut found = Vec::new();
    if git["directories"].is_array() {
        let by_segment = MatchOptions { require_literal_separator: true, ..MatchOptions::new() };
        let folders = commit.files.folders().into_iter();
        let folders = folders.filter(|folder| is_picked(&git["directories"], folder, by_segment));
        found.extend(folders.map(|folder| of_path(folder, "")));
    }
    for (path, _) in commit.files.all().filter(|_| git["files"].is_array()) {
        if is_picked(&git["files"], path, MatchOptions::new())
            && let super::files::Target::File(file) = commit.read("", path)
        {
            let document = commit.contents.document(&file.blob);
            let each = if document.is_array() {
                items(&document)
            } else {
                std::slice::from_ref(&document)
            };
            let at = of_path(parent(path), file_name(path));
            found.extend(
                each.iter().map(|it| flattened(it, "").into_iter().chain(at.clone()).collect()),
            );
        }
    }
    for parameters in &mut found {
        if let Some(prefix) = git["pathParamPrefix"].as_str() {
            let prefixed = |key: &str| {
                if key.starts_with("path") { format!("{prefix}.{key}") } else { key.into() }
            };
            *parameters =
                parameters.iter().map(|(key, value)| (prefixed(key), value.clone())).collect();
        }
        parameters.extend(flattened(&substituted(&git["values"], parameters), "values"));
    }
    found
}

fn of_path(folder: &str, file: &str) -> Parameters {
    let normalized = |name: &str| {
        name.to_lowercase().replace(|it: char| !it.is_alphanumeric() && it != '.', "-")
    };
    let named = [
        ("path", folder.to_owned()),
        ("path.path", folder.to_owned()),
        ("path.basename", file_name(folder).to_owned()),
        ("path.basenameNormalized", normalized(file_name(folder))),
        ("path.filename", file.to_owned()),
        ("path.filenameNormalized", normalized(file)),
    ];
    let segments = folder.split('/').enumerate().flat_map(|(index, segment)| {
        [format!("path[{index}]"), format!("index .path.segments {index}")]
            .map(|key| (key, segment.to_owned()))
    });
    named.map(|(key, value)| (key.to_owned(), value)).into_iter().chain(segments).collect()
}

fn flattened(value: &Value, key: &str) -> Parameters {
    let inner = |name: &str| if key.is_empty() { name.to_owned() } else { format!("{key}.{name}") };
    match value {
        Value::Null => Parameters::new(),
        Value::Object(members) => {
            members.iter().flat_map(|(name, it)| flattened(it, &inner(name))).collect()
        }
        Value::String(text) => Parameters::from([(key.into(), text.clone())]),
        _ => Parameters::from([(key.into(), value.to_string())]),
    }
}

/// The text before the first `{{ }}`, its expression, and the text after it.
fn split(text: &str) -> Option<(&str, &str, &str)> {
    let (before, rest) = text.split_once("{{")?;
    let (expression, after) = rest.split_once("}}")?;
    Some((before, expression.trim().trim_start_matches('.'), after))
}

fn substituted(template: &Value, parameters: &Parameters) -> Value {
    let fill = |mut rest: &str| {
        let mut filled = String::new();
        while let Some((before, expression, after)) = split(rest) {
            match parameters.get(expression) {
                Some(value) => filled.extend([before, value]),
                None => filled += &rest[..rest.len() - after.len()],
            }
            rest = after;
        }
        filled + rest
    };
    match template {
        Value::String(text) => fill(text).into(),
        Value::Array(items) => items.iter().map(|item| substituted(item, parameters)).collect(),
        Value::Object(members) => {
            members.iter().map(|(key, it)| (fill(key), substituted(it, parameters))).collect()
        }
        _ => template.clone(),
    }
}

/// The Application for each way to fill in its paths, with the values that were taken.
fn bind_paths(commit: &Commit<'_>, object: &Value) -> Vec<(Value, String)> {
    let spec = &object["spec"];
    let mut ways = BTreeSet::new();
    for source in items(&spec["sources"]).iter().chain(spec.get("source")) {
        let folder = text(&source["path"]).trim_matches('/').trim_start_matches("./");
        if folder.contains("{{") {
            ways.extend(commit.files.folders().into_iter().filter_map(|path| bound(folder, path)));
            continue;
        }
        for path in
            items(&source["helm"]["valueFiles"]).iter().map(text).filter(|it| it.contains("{{"))
        {
            let (mut from, mut rest) = from_top(path).map_or((folder, path), |rest| ("", rest));
            while let Some(inner) = rest.strip_prefix("../") {
                (from, rest) = (parent(from), inner);
            }
            let pattern = super::files::join(from, rest.trim_start_matches("./"));
            ways.extend(commit.files.all().filter_map(|(path, _)| bound(&pattern, path)));
        }
    }
    if ways.is_empty() {
        return vec![(object.clone(), String::new())];
    }
    let each = ways.into_iter().take(MAX_APPLICATIONS).map(|parameters| {
        (substituted(object, &parameters), Vec::from_iter(parameters.into_values()).join(" "))
    });
    each.collect()
}

/// The parameters that make the pattern this path. None of them holds a slash.
fn bound(mut pattern: &str, mut path: &str) -> Option<Parameters> {
    let mut parameters = Parameters::new();
    while let Some((before, expression, after)) = split(pattern) {
        path = path.strip_prefix(before)?;
        let segment = path.split('/').next()?;
        let next = after.split('/').next()?.split("{{").next()?;
        let (value, rest) =
            path.split_at(if next.is_empty() { segment.len() } else { segment.rfind(next)? });
        if value.is_empty() || *parameters.entry(expression.into()).or_insert(value.into()) != value
        {
            return None;
        }
        (pattern, path) = (after, rest);
    }
    (pattern == path).then_some(parameters)
}
