//! ContainerRuntimeConfigs: what the operator refuses, and the files that it writes.

use super::flaw::{Flaws, REFUSED, choose, faults, write};
use super::targeting::{self, Edit};
use super::units::{quantity, quantity_meant, text};
use crate::Rule;
use crate::catalogue::finding::Fault;
use crate::json::{Json, Object};
use crate::judging::checks::Checks;
use crate::judging::inspection::Inspection;
use crate::lookup::query::RUNTIME_CONFIGS;
use crate::request::reader::Reader;

const SECTION: &str = "containerRuntimeConfig";
const MIN_PIDS: i64 = 20;
/// A limit must be above this many bytes.
const MIN_LOG_SIZE: f64 = 8192.0;
const LOG_LEVELS: [&str; 7] = ["fatal", "panic", "error", "warn", "info", "debug", "trace"];
const RUNTIMES: [&str; 2] = ["crun", "runc"];

const STORAGE_CONF: &str = "/etc/containers/storage.conf";

/// Each setting, and the file that the operator writes it to.
const FILES: [(&str, &str); 8] = [
    ("additionalArtifactStores", "/etc/crio/crio.conf.d/01-ctrcfg-additionalArtifactStores"),
    ("additionalImageStores", STORAGE_CONF),
    ("additionalLayerStores", STORAGE_CONF),
    ("defaultRuntime", "/etc/crio/crio.conf.d/01-ctrcfg-defaultRuntime"),
    ("logLevel", "/etc/crio/crio.conf.d/01-ctrcfg-logLevel"),
    ("logSizeMax", "/etc/crio/crio.conf.d/01-ctrcfg-logSizeMax"),
    ("overlaySize", STORAGE_CONF),
    ("pidsLimit", "/etc/crio/crio.conf.d/01-ctrcfg-pidsLimit"),
];

pub(crate) fn inspect(write: &Inspection<'_>, checks: &mut Checks<'_>) {
    let Some(edit) = Edit::of(write) else { return };
    checks.run(Rule::RuntimeConfigInvalid, || runtime_config_invalid(&edit));
    checks.run(Rule::ConfigUnselected, || targeting::config_unselected(&edit));
}

fn runtime_config_invalid(edit: &Edit<'_, '_>) -> Vec<Fault> {
    let cluster = &edit.write.cluster;
    let after = refusals(edit.after, &edit.write.read);
    if after.is_empty() {
        return Vec::from_iter(targeting::no_name_left(edit, &RUNTIME_CONFIGS));
    }
    let before = edit.before.map(|spec| refusals(spec, &Reader::default()));
    faults(&after.new_since(before.as_ref(), &|fact| cluster.holds(fact)), REFUSED)
}

pub(super) fn refusals<'a>(spec: &Object<'a>, read: &Reader<'a>) -> Flaws<'a> {
    let section = spec.get(SECTION);
    let mut refused = Flaws::in_section("spec.containerRuntimeConfig", section);
    targeting::check_selector(spec, read, &mut refused);
    let keys = ["pidsLimit", "logSizeMax", "overlaySize", "logLevel", "defaultRuntime"];
    let Some([pids, log_size, overlay, level, runtime]) = read.fields(section, keys) else {
        return refused;
    };
    if !pids.is_zero() && pids.as_integer().is_none_or(|limit| limit < MIN_PIDS) {
        let clause = format!("which is not a whole number of {MIN_PIDS} or more");
        let remedy =
            "Write one such as 2048. For no limit, set podPidsLimit: -1 in a KubeletConfig.";
        refused.add(pids, &clause, remedy);
    }
    if size(log_size, &mut refused).is_some_and(|bytes| bytes > 0.0 && bytes <= MIN_LOG_SIZE) {
        let remedy = "Write more, such as \"50Mi\", or -1 for no limit.";
        refused.add(log_size, "which is not above 8192 bytes", remedy);
    }
    if size(overlay, &mut refused).is_some_and(|bytes| bytes < 0.0) {
        refused.add(
            overlay,
            "which is negative",
            "Write a size such as \"8G\", or 0 for no limit.",
        );
    }
    for (value, known) in [(level, &LOG_LEVELS[..]), (runtime, &RUNTIMES)] {
        if !value.is_zero() && !known.contains(&&*text(value)) {
            refused.add(value, "which is not known to the runtime", choose(&text(value), known));
        }
    }
    refused
}

/// `None` if it is not set, or is no quantity.
fn size(json: Json<'_>, refused: &mut Flaws<'_>) -> Option<f64> {
    let written = text(json);
    let size = quantity(&written).map(|quantity| quantity.value);
    if size.is_none() && !json.is_null() {
        let meant = quantity_meant(&written).unwrap_or_else(|| "50Mi".to_owned());
        refused.add(json, "which is not a quantity", write(&meant));
    }
    size
}

/// Each setting that the spec makes: the path of its file, its name and its value.
pub(super) fn settings(spec: &Object<'_>) -> Vec<(&'static str, &'static str, String)> {
    let settings = Object::split(spec.get(SECTION));
    let setting = |(name, path): (&'static str, &'static str)| {
        let json = settings.get(name);
        let value = match name {
            "logSizeMax" | "overlaySize" => {
                let bytes = quantity(&text(json))?.value.ceil() as i64;
                (bytes != 0).then(|| bytes.to_string())?
            }
            "pidsLimit" => json.as_integer()?.to_string(),
            _ => (!json.is_zero()).then(|| json.source().to_owned())?,
        };
        Some((path, name, value))
    };
    FILES.into_iter().filter_map(setting).collect()
}
