//! The Image and the mirror sets, which together make one config for each built-in pool.

mod conf;
mod settings;

use serde_json::Value;
use statusguard_core::source::registries::Harm;

use self::conf::RegistriesConf;
use self::settings::Settings;
use super::config::{self, files_of, fingerprinted};
use super::{Evidence, Operator};
use crate::Unjudged;
use crate::cluster::{BUILT_IN_POOLS, POOL};
use crate::plan::change::Drains;
use crate::words::sentence;

const REGISTRIES_CONF: &str = "/etc/containers/registries.conf";
const POLICY_JSON: &str = "/etc/containers/policy.json";
const SEARCH_CONF: &str = "/etc/containers/registries.conf.d/01-image-searchRegistries.conf";
const SUBJECT: &str = "The registry settings";

/// Returns whether nodes drain for `registries.conf`, if this is what changes it.
pub(super) fn sync(operator: &mut Operator<'_>) -> Option<Drains> {
    let old = Settings::of(operator.before, operator.release);
    let new = Settings::of(operator.after, operator.release);
    if old == new {
        return None;
    }
    note_new_flaws(operator, &old, &new);
    if let Some(flaw) = new.flaws(Harm::Freezes).next() {
        let warning = format!("No registry setting reaches a node until this is mended: {flaw}");
        operator.notes.warnings.push(sentence(warning));
        return None;
    }
    if old.flaws(Harm::Freezes).next().is_some() {
        thaw(operator, &new);
        return Some(Drains::Unknown);
    }
    for ((path, old), (_, new)) in files(&old).into_iter().zip(files(&new)) {
        if old != new {
            replace(operator, path, old, new);
        }
    }
    let none = RegistriesConf::default();
    let drains = new
        .registries
        .as_ref()
        .unwrap_or(&none)
        .drains_after(old.registries.as_ref().unwrap_or(&none));
    (old.registries != new.registries).then_some(if drains { Drains::Yes } else { Drains::No })
}

fn note_new_flaws(operator: &mut Operator<'_>, old: &Settings, new: &Settings) {
    let first_new =
        |harm| new.flaws(harm).find(|flaw| old.flaws(harm).all(|earlier| earlier != *flaw));
    if let Some(flaw) = first_new(Harm::NotStored) {
        let unjudged =
            Unjudged::new(SUBJECT, format!("the API server would refuse them, since {flaw}"));
        operator.notes.unjudged.push(unjudged.settled_by("Correct that first."));
    }
    if let Some(flaw) = first_new(Harm::BreaksRuntime) {
        let warning = format!("The container runtime could not load its settings: {flaw}");
        operator.notes.warnings.push(sentence(warning));
    }
}

/// The stored config is of a time before the freeze, and nothing says what its text stands for.
fn thaw(operator: &mut Operator<'_>, new: &Settings) {
    let was_searching = files_of(operator.before, &config_name("worker")).contains_key(SEARCH_CONF);
    if was_searching || new.searched.is_some() || operator.evidence == Evidence::Git {
        let reason =
            "they were frozen, and an edit of the search registries may have been held back";
        operator
            .notes
            .unjudged
            .push(Unjudged::new(SUBJECT, reason).settled_by("Review the Image's history by hand."));
    }
    let warning =
        "The registry settings were frozen. If no edit of them was held back, no node moves.";
    operator.notes.warnings.push(warning.to_owned());
    for (path, file) in files(new).into_iter().filter(|(path, _)| *path != SEARCH_CONF) {
        replace(operator, path, None, file);
    }
}

fn files(settings: &Settings) -> [(&'static str, Option<Value>); 3] {
    [
        (
            REGISTRIES_CONF,
            settings.registries.as_ref().map(|it| fingerprinted(REGISTRIES_CONF, it)),
        ),
        (POLICY_JSON, settings.policy.as_ref().map(|it| fingerprinted(POLICY_JSON, it))),
        (SEARCH_CONF, settings.searched.as_ref().map(|it| fingerprinted(SEARCH_CONF, it))),
    ]
}

/// `old` stands in where the input lacks the file that the operator wrote.
fn replace(operator: &mut Operator<'_>, path: &str, old: Option<Value>, new: Option<Value>) {
    let arbiter = operator.after.named(POOL, "arbiter").map(|_| "arbiter");
    for pool in BUILT_IN_POOLS.into_iter().chain(arbiter) {
        let name = config_name(pool);
        let mut files = files_of(operator.before, &name);
        if let Some(old) = old.clone().filter(|_| !files.contains_key(path)) {
            files.insert(path.to_owned(), old);
            config::write(operator.before, &name, pool, &files);
        }
        let mut files = files_of(operator.after, &name);
        files.remove(path);
        files.extend(new.clone().map(|new| (path.to_owned(), new)));
        config::write(operator.after, &name, pool, &files);
    }
}

fn config_name(pool: &str) -> String {
    format!("99-{pool}-generated-registries")
}
