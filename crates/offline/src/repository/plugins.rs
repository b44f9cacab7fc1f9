//! Kustomize's plugins are never run. It is enough to know which files each reads.

use serde_json::Value;

use super::commit::Commit;
use super::files::{File, Target, digest};
use super::kustomize;
use super::reach::{Reach, items, strings, text};
use super::recipe::{BUILD_IT_YOURSELF, Gap, Recipe};
use crate::prefilter::POLICY_GENERATOR;

/// These only decrypt the files that they name.
const SECRET_PLUGINS: [&str; 3] = ["ksops", "SopsSecretGenerator", "SopsSecret"];

/// Adds the gap that a plugin leaves, unless it cannot give anything that matters.
pub(super) fn leave_out(
    commit: &Commit<'_>,
    folder: &str,
    file: &File,
    config: &Value,
    recipe: &mut Recipe,
) {
    let kind = text(&config["kind"]);
    if kind == POLICY_GENERATOR {
        return policy_generator(commit, folder, file, config)
            .into_iter()
            .for_each(|gap| recipe.add_gap(gap));
    }
    let read =
        Vec::from_iter(strings(config).into_iter().flat_map(|path| files_at(commit, folder, path)));
    read.iter().for_each(|file| commit.note(file));
    let reason = format!("it needs the plugin {kind}, which is never run");
    if !SECRET_PLUGINS.contains(&kind) {
        let blobs = Vec::from_iter(read.iter().map(|file| &file.blob));
        return recipe.add_gap(Gap::new(&file.name, reason, BUILD_IT_YOURSELF, (config, blobs)));
    }
    for secret in read.iter().filter(|file| commit.contents.held_in(&file.blob).matters()) {
        recipe.add_gap(Gap::new(&secret.name, &reason, BUILD_IT_YOURSELF, &secret.blob));
    }
}

fn files_at(commit: &Commit<'_>, folder: &str, path: &str) -> Vec<File> {
    let files = match commit.files.resolve(folder, path) {
        Target::Folder(inner) if !path.is_empty() => commit.files.walk(&inner),
        target => vec![(String::new(), target)],
    };
    let file = |(_, target)| if let Target::File(file) = target { Some(file) } else { None };
    files.into_iter().filter_map(file).collect()
}

/// Its manifests are judged where they lie. The gap is which of them it takes, how, and for whom.
pub(super) fn policy_generator(
    commit: &Commit<'_>,
    folder: &str,
    file: &File,
    config: &Value,
) -> Option<Gap> {
    commit.generated_from.borrow_mut().insert(file.path.clone());
    let mut policies = Vec::new();
    for policy in items(&config["policies"]) {
        let manifests = items(&policy["manifests"]).iter();
        let taken = manifests.map(|manifest| (manifest, taken_by(commit, folder, manifest)));
        let taken = Vec::from_iter(taken.filter(|(_, taken)| !taken.is_empty()));
        if !taken.is_empty() {
            policies.push((without(&deciding(policy), &["manifests"]), taken));
        }
    }
    if policies.is_empty() {
        return None;
    }
    commit.generators_for_nodes.borrow_mut().insert(file.path.clone());
    let mut shared = without(config, &["policies"]);
    shared["policyDefaults"] = deciding(&config["policyDefaults"]);
    let mut audience = Vec::new();
    let settings = [&shared["policyDefaults"], &shared["policySetDefaults"]].into_iter();
    let settings =
        settings.chain(items(&shared["policySets"])).chain(policies.iter().map(|it| &it.0));
    for name in settings.flat_map(|settings| strings(&settings["placement"])) {
        audience.extend(["Placement", "PlacementRule"].map(|kind| commit.digest_of(kind, name)));
        audience.extend(commit.files.file(folder, name).map(|file| digest(&file.blob)));
    }
    let reason = "it is a PolicyGenerator, which is never run, and its policies can change nodes";
    Some(Gap::new(&file.name, reason, BUILD_IT_YOURSELF, (shared, policies, audience)))
}

/// Digests of the paths that matter, among those that one entry of a policy takes.
fn taken_by(commit: &Commit<'_>, folder: &str, manifest: &Value) -> Vec<u64> {
    let path = text(&manifest["path"]);
    match commit.files.resolve(folder, path) {
        Target::Folder(inner) if kustomize::file_in(commit.files, &inner).is_some() => {
            let recipe = kustomize::recipe(commit, &inner, &Default::default());
            let matters = recipe.reach.matters() || recipe.gaps().next().is_some();
            return Vec::from_iter(matters.then(|| digest(path)));
        }
        Target::Outside => return vec![digest(path)],
        Target::Unavailable(what) => return vec![digest(what)],
        _ => {}
    }
    let patches: Reach = commit.contents.named_in_text(&manifest["patches"].to_string());
    let mut files = files_at(commit, folder, path);
    files.retain(|file| patches.nodes || commit.contents.held_in(&file.blob).matters());
    commit.generated_from.borrow_mut().extend(files.iter().map(|file| file.path.clone()));
    files.iter().map(|file| digest(super::files::file_name(&file.path))).collect()
}

/// Without the settings that only describe a policy, or say how often it is looked at.
fn deciding(policy: &Value) -> Value {
    without(
        policy,
        &["categories", "controls", "description", "evaluationInterval", "severity", "standards"],
    )
}

fn without(map: &Value, keys: &[&str]) -> Value {
    let members = map.as_object().into_iter().flatten();
    members
        .filter(|(key, _)| !keys.contains(&key.as_str()))
        .map(|(key, it)| (key, it.clone()))
        .collect()
}
