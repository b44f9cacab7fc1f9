//! The checks on what a node keeps from pods, and on the managers that share out the rest.

use super::decode::Decoded;
use super::form::Form;
use super::settings::{Settings, member};
use crate::json::{Json, Object, Type};
use crate::nearest;
use crate::release::{Fact, Holds};
use crate::source::flaw::Flaws;
use crate::source::units::{quantity, text};

/// The keys of `systemReserved` that the operator moves to a file of their own.
pub(super) const SIZED: [&str; 3] = ["cpu", "memory", "ephemeral-storage"];
const RESOURCES: Form = Form::OneOf(&["cpu", "memory", "ephemeral-storage", "pid"]);
const MEBIBYTE: f64 = 1024.0 * 1024.0;
const DEFAULT_SYSTEM_MEMORY: f64 = 1024.0 * MEBIBYTE;
const DEFAULT_EVICTION_MEMORY: f64 = 100.0 * MEBIBYTE;
const SYSTEM_CGROUP: &str = "/system.slice";

const CPU_OPTIONS: [&str; 6] = [
    "full-pcpus-only",
    "distribute-cpus-across-numa",
    "align-by-socket",
    "distribute-cpus-across-cores",
    "strict-cpu-reservation",
    "prefer-align-cpus-by-uncorecache",
];

pub(super) fn check(decoded: &mut Decoded<'_>) {
    amounts(decoded);
    manager_options(decoded);
    let Decoded { settings, refused, fatal, .. } = decoded;
    cgroups_match(settings, refused);
    enforcement(settings, fatal);
    static_cpus(settings, fatal);
    static_memory(settings, fatal);
}

fn amounts(decoded: &mut Decoded<'_>) {
    let has_cpu_set = decoded.settings.has("reservedSystemCPUs");
    for name in ["kubeReserved", "systemReserved"] {
        for (resource, amount) in decoded.settings.map(name).iter() {
            let is_system = name == "systemReserved";
            let is_sized = is_system && SIZED.contains(&&**resource);
            let is_replaced =
                (has_cpu_set && resource == "cpu") || (is_sized && text(amount).is_empty());
            if is_replaced || !matches!(amount.type_of(), Type::String | Type::Number | Type::Bool)
            {
                continue;
            }
            let found = decoded.fatal.len();
            decoded.key(RESOURCES, resource, amount);
            decoded.text(Form::Reservation, amount);
            // On older releases a flag of the kubelet's unit replaces the whole map.
            for flaw in decoded.fatal.since(found).iter_mut().filter(|_| is_system && !is_sized) {
                flaw.only_where(Fact::KubeletReservesFromConfig, Holds::Yes);
            }
        }
    }
}

fn manager_options(decoded: &mut Decoded<'_>) {
    let policy = decoded.settings.text("cpuManagerPolicy");
    let options = decoded.settings.map("cpuManagerPolicyOptions");
    if options.iter().next().is_some() && matches!(&*policy, "" | "none") {
        let problem = "is set, but cpuManagerPolicy is not static".to_owned();
        let remedy = "Set cpuManagerPolicy to \"static\", or remove the options.";
        let flaw = decoded.fatal.note(options.json(), problem, remedy.into());
        flaw.resting_on_a_default(policy.is_empty());
    }
    flags(decoded, &options, &CPU_OPTIONS);
    if !matches!(&*decoded.settings.text("topologyManagerPolicy"), "" | "none") {
        let options = decoded.settings.map("topologyManagerPolicyOptions");
        flags(decoded, &options, &["prefer-closest-numa-nodes"]);
    }
}

/// Most releases add an option, so only a near miss of a known one is taken for a mistake.
fn flags<'a>(decoded: &mut Decoded<'a>, options: &Object<'a>, known: &'static [&'static str]) {
    const MAX_OPTIONS: usize = 16;
    for (option, value) in options.iter().filter(|(_, value)| !value.is_null()).take(MAX_OPTIONS) {
        if known.contains(&&**option) {
            decoded.text(Form::Boolean, value);
        } else if nearest(option, known.iter().copied()).is_some() {
            decoded.key(Form::OneOf(known), option, value);
        }
    }
}

fn cgroups_match(settings: &Settings<'_>, refused: &mut Flaws<'_>) -> Option<()> {
    let reserved = settings.get("systemReservedCgroup")?;
    let system = match settings.get("systemCgroups") {
        Some(cgroup) => text(cgroup),
        // The operator drops it before it compares it with the base.
        None if settings.has("reservedSystemCPUs") => return None,
        None => SYSTEM_CGROUP.into(),
    };
    if text(reserved) != system && system.starts_with('/') {
        let remedy =
            format!("Give both the same cgroup; systemCgroups is {SYSTEM_CGROUP} by default.");
        let flaw = refused.add(reserved, "which must match systemCgroups", remedy);
        flaw.only_where(Fact::KubeletCgroupsMustMatch, Holds::Yes);
        flaw.resting_on_a_default(!settings.has("systemCgroups"));
    }
    Some(())
}

fn enforcement(settings: &Settings<'_>, fatal: &mut Flaws<'_>) {
    let enforced = settings.get("enforceNodeAllocatable").unwrap_or_default();
    let count = enforced.items().count();
    for item in enforced.items() {
        let cgroup = match &*text(item) {
            "none" if count > 1 => {
                fatal.add(item, "which must be the only item", "Remove it, or the others.");
                continue;
            }
            "kube-reserved" | "kube-reserved-compressible" => "kubeReservedCgroup",
            "system-reserved" | "system-reserved-compressible" => "systemReservedCgroup",
            _ => continue,
        };
        if !settings.has(cgroup) {
            let remedy = format!("Set {cgroup}, or remove this item.");
            let flaw = fatal.add(item, &format!("which needs {cgroup}"), remedy);
            if cgroup == "systemReservedCgroup" {
                flaw.only_where(Fact::KubeletEnforcesSystemReserved, Holds::No);
            }
            flaw.resting_on_a_default(true);
        }
    }
    for name in ["kubeReservedCgroup", "systemReservedCgroup"] {
        if let Some(cgroup) = settings.get(name).filter(|_| settings.has("reservedSystemCPUs")) {
            let flaw =
                fatal.add(cgroup, "but reservedSystemCPUs is set too", "Remove one of the two.");
            if name == "systemReservedCgroup" {
                flaw.only_where(Fact::KubeletEnforcesSystemReserved, Holds::No);
            }
        }
    }
    let enforces_pods = count == 0 || enforced.items().any(|item| text(item) == "pods");
    let per_qos = settings.get("cgroupsPerQOS").filter(|flag| flag.as_bool() == Some(false));
    if let Some(flag) = per_qos.filter(|_| enforces_pods) {
        let clause = "but enforceNodeAllocatable has pods, which needs it";
        fatal.add(flag, clause, "Remove it.").resting_on_a_default(count == 0);
    }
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
