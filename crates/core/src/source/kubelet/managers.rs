//! The checks of the managers that share out a node's CPUs and memory, and of their options.

use super::decode::{Decoded, Settings, member};
use super::form::{Form, TRUE};
use super::relations::SIZED;
use crate::json::{Json, Object, Type};
use crate::release::{Fact, Holds};
use crate::source::flaw::Flaws;
use crate::source::units::{quantity, text};

const MEBIBYTE: f64 = 1024.0 * 1024.0;
const DEFAULT_SYSTEM_MEMORY: f64 = 1024.0 * MEBIBYTE;
const DEFAULT_EVICTION_MEMORY: f64 = 100.0 * MEBIBYTE;

pub(super) fn check(settings: &Settings<'_>, fatal: &mut Flaws<'_>) {
    static_cpus(settings, fatal);
    static_memory(settings, fatal);
    repeated_memory(settings, fatal);
}

fn static_cpus(settings: &Settings<'_>, fatal: &mut Flaws<'_>) {
    if settings.text("cpuManagerPolicy") != "static" || settings.has("reservedSystemCPUs") {
        return;
    }
    let [system, kube] =
        ["systemReserved", "kubeReserved"].map(|name| settings.map(name).get("cpu"));
    if amount(system) == Some(0.0) && (kube.is_null() || amount(kube) == Some(0.0)) {
        let clause = "but the static CPU policy needs some reserved";
        fatal.add(system, clause, "Write one such as \"500m\".").resting_on_a_default(true);
    }
}

fn static_memory(settings: &Settings<'_>, fatal: &mut Flaws<'_>) -> Option<()> {
    let policy = settings.get("memoryManagerPolicy").filter(|policy| text(*policy) == "Static")?;
    let Some(nodes) = settings.get("reservedMemory") else {
        let remedy = "Add reservedMemory, with the sum of systemReserved, kubeReserved and evictionHard's memory.";
        fatal.add(policy, "which needs reservedMemory", remedy).resting_on_a_default(true);
        return None;
    };
    let limits = nodes.items().map(|node| amount(member(node, "limits").pick(["memory"])[0]));
    let given: f64 = limits.sum::<Option<_>>().filter(|_| nodes.type_of() == Type::List)?;
    let needed = kept_memory(settings)?;
    if (given - needed).abs() >= 1.0 {
        let [given, needed] = [given, needed].map(bytes);
        let problem = format!(
            "adds up to {given}, but the memory of systemReserved, kubeReserved and evictionHard adds up to {needed}"
        );
        let flaw = fatal.note(nodes, problem, format!("Make it add up to {needed}.").into());
        flaw.resting_on_a_default(true);
    }
    Some(())
}

fn repeated_memory(settings: &Settings<'_>, fatal: &mut Flaws<'_>) {
    const MAX_COMPARED: usize = 64;
    let mut seen = Vec::new();
    for entry in settings.get("reservedMemory").unwrap_or_default().items() {
        let node = member(entry, "numaNode");
        let Some(node) = node.as_integer().or(node.is_null().then_some(0)) else { continue };
        for (kind, limit) in Object::split(member(entry, "limits")).iter() {
            let reserved = (node, kind.clone());
            if seen.contains(&reserved) {
                let problem = format!("is given twice for NUMA node {node}");
                fatal.note(limit, problem, "Give each entry its own numaNode.".into());
            } else if seen.len() < MAX_COMPARED {
                seen.push(reserved);
            }
        }
    }
}

/// `None` if it depends on the machine, on the release or on another config.
fn kept_memory(settings: &Settings<'_>) -> Option<f64> {
    let or = |json: Json<'_>, default| if json.is_null() { Some(default) } else { amount(json) };
    let system = settings.map("systemReserved");
    SIZED.iter().find(|resource| !system.get(resource).is_null())?;
    let evicted = match settings.get("evictionHard") {
        None => DEFAULT_EVICTION_MEMORY,
        Some(thresholds) => {
            let [memory] = thresholds.pick(["memory.available"]);
            let is_merged = settings.text("mergeDefaultEvictionSettings") == "true";
            if is_merged { amount(memory)? } else { or(memory, 0.0)? }
        }
    };
    let kube = or(settings.map("kubeReserved").get("memory"), 0.0)?;
    Some(or(system.get("memory"), DEFAULT_SYSTEM_MEMORY)? + kube + evicted)
}

fn amount(json: Json<'_>) -> Option<f64> {
    quantity(&text(json)).map(|quantity| quantity.value)
}

fn bytes(amount: f64) -> String {
    let (bytes, mebibyte) = (amount as i64, MEBIBYTE as i64);
    if bytes % mebibyte == 0 { format!("{}Mi", bytes / mebibyte) } else { bytes.to_string() }
}

const WHOLE_CORES: &str = "full-pcpus-only";
const ACROSS_NUMA: &str = "distribute-cpus-across-numa";
const ACROSS_CORES: &str = "distribute-cpus-across-cores";
const BY_CACHE: &str = "prefer-align-cpus-by-uncorecache";
const CPU_OPTIONS: &[&str] = &[
    WHOLE_CORES,
    ACROSS_NUMA,
    ACROSS_CORES,
    BY_CACHE,
    "align-by-socket",
    "strict-cpu-reservation",
];
const EXCLUSIVE: [(&str, &str); 4] = [
    (ACROSS_CORES, WHOLE_CORES),
    (ACROSS_CORES, ACROSS_NUMA),
    (ACROSS_CORES, BY_CACHE),
    (BY_CACHE, ACROSS_NUMA),
];

const NUMA_LIMIT: &str = "max-allowable-numa-nodes";
const TOPOLOGY_OPTIONS: &[&str] = &["prefer-closest-numa-nodes", NUMA_LIMIT];

/// Comparing names is dear, so their number is bounded.
const MAX_OPTIONS: usize = 16;
/// Real options differ from each other by more letters than this.
const MAX_SLIPS: usize = 2;

/// The kubelet refuses an option that it does not know.
pub(super) fn check_options(decoded: &mut Decoded<'_>) {
    cpu_options(decoded);
    if !matches!(&*decoded.settings.text("topologyManagerPolicy"), "" | "none") {
        let options = decoded.settings.map("topologyManagerPolicyOptions");
        each_option(decoded, &options, TOPOLOGY_OPTIONS);
    }
}

fn cpu_options(decoded: &mut Decoded<'_>) {
    let options = decoded.settings.map("cpuManagerPolicyOptions");
    if options.iter().next().is_none() {
        return;
    }
    let policy = decoded.settings.text("cpuManagerPolicy");
    if matches!(&*policy, "" | "none") {
        let problem = "is set, but cpuManagerPolicy is not static".to_owned();
        let remedy = "Set cpuManagerPolicy to \"static\", or remove the options.";
        let flaw = decoded.fatal.note(options.json(), problem, remedy.into());
        flaw.resting_on_a_default(policy.is_empty());
    }
    each_option(decoded, &options, CPU_OPTIONS);
    let is_on = |option| TRUE.contains(&&*text(options.get(option)));
    for (one, other) in EXCLUSIVE {
        if is_on(one) && is_on(other) {
            let clause = format!("but {other} is on too");
            decoded.fatal.add(options.get(one), &clause, "Keep only one of the two.");
        }
    }
}

fn each_option<'a>(
    decoded: &mut Decoded<'a>,
    options: &Object<'a>,
    known: &'static [&'static str],
) {
    for (option, value) in options.iter().filter(|(_, value)| !value.is_null()).take(MAX_OPTIONS) {
        if known.contains(&&**option) {
            decoded.key(Form::OneOf(known), option, value);
            decoded.text(if option == NUMA_LIMIT { Form::NumaLimit } else { Form::Boolean }, value);
            continue;
        }
        let found = decoded.fatal.len();
        decoded.key(Form::OneOf(known), option, value);
        // Most releases add an option, so one that is no slip of the fingers may be newer than we are.
        if !known.iter().any(|known| is_slip(option, known)) {
            for flaw in decoded.fatal.since(found) {
                flaw.only_where(Fact::KubeletHasOtherOptions, Holds::No);
            }
        }
    }
}

fn is_slip(typed: &str, known: &str) -> bool {
    typed.len().abs_diff(known.len()) <= MAX_SLIPS
        && strsim::osa_distance(typed, known) <= MAX_SLIPS
}
