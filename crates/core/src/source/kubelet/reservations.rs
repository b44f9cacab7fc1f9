//! The checks on what a node keeps from pods.

use super::decode::Decoded;
use super::form::Form;
use super::settings::Settings;
use crate::json::Type;
use crate::release::{Fact, Holds};
use crate::source::flaw::Flaws;
use crate::source::units::text;

/// The keys of `systemReserved` that the operator moves to a file of their own.
pub(super) const SIZED: [&str; 3] = ["cpu", "memory", "ephemeral-storage"];
const RESOURCES: Form = Form::OneOf(&["cpu", "memory", "ephemeral-storage", "pid"]);
const SYSTEM_CGROUP: &str = "/system.slice";

pub(super) fn check(decoded: &mut Decoded<'_>) {
    amounts(decoded);
    let Decoded { settings, fatal, .. } = decoded;
    repeated_enforcement(settings, fatal);
    enforcement(settings, fatal);
    enforced_both_ways(settings, fatal);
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

pub(super) fn cgroups_match(settings: &Settings<'_>, refused: &mut Flaws<'_>) -> Option<()> {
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
    let is_enforcing = count == 0 || enforced.items().any(|item| text(item) != "none");
    let per_qos = settings.get("cgroupsPerQOS").filter(|flag| flag.as_bool() == Some(false));
    if let Some(flag) = per_qos.filter(|_| is_enforcing) {
        let clause = "but enforceNodeAllocatable needs it";
        fatal.add(flag, clause, "Remove it.").resting_on_a_default(count == 0);
    }
}

fn repeated_enforcement(settings: &Settings<'_>, fatal: &mut Flaws<'_>) -> Option<()> {
    /// There are six valid items, so a longer list has another flaw, or a repeat among these.
    const COMPARED: usize = 7;
    let items = Vec::from_iter(settings.get("enforceNodeAllocatable")?.items().take(COMPARED));
    let mut positions = items.iter().enumerate();
    let (_, repeat) =
        positions.find(|(at, it)| items[..*at].iter().any(|a| text(*a) == text(**it)))?;
    let flaw = fatal.add(*repeat, "which is listed twice", "Remove one of the two.");
    flaw.only_where(Fact::KubeletRefusesRepeats, Holds::Yes);
    Some(())
}

fn enforced_both_ways(settings: &Settings<'_>, fatal: &mut Flaws<'_>) -> Option<()> {
    let enforced = settings.get("enforceNodeAllocatable")?;
    let find = |name: &str| enforced.items().find(|item| text(*item) == name);
    for whole in ["kube-reserved", "system-reserved"] {
        // The operator of a newer release drops both of these.
        let is_dropped = whole == "system-reserved" && settings.has("reservedSystemCPUs");
        let partly = find(whole).and_then(|_| find(&format!("{whole}-compressible")));
        if let Some(item) = partly.filter(|_| !is_dropped) {
            fatal.add(item, &format!("but {whole} is listed too"), "Keep only one of the two.");
        }
    }
    Some(())
}
