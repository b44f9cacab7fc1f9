//! The kubelet's checks that compare one setting with another, or with its default.
//! A value that cannot be read is unknown to them, and is no evidence.

use super::decode::{Decoded, Settings, member};
use super::form::Form;
use crate::json::{Json, Type};
use crate::pool::MASTER;
use crate::release::{Fact, Holds};
use crate::source::flaw::Flaws;
use crate::source::targeting::named_pool;
use crate::source::units::{seconds, text};
use crate::wording::text::Shown;

const GC_HIGH: &str = "imageGCHighThresholdPercent";
const GC_LOW: &str = "imageGCLowThresholdPercent";
const DEFAULT_GC_HIGH: i64 = 85;
const DEFAULT_GC_LOW: i64 = 80;
const DEFAULT_MINIMUM_GC_AGE: f64 = 120.0;
/// The masters of a cluster of two nodes have this many seconds by default. Other nodes have none.
const TWO_NODE_SHUTDOWN: f64 = 90.0;

/// `selector` is the config's `machineConfigPoolSelector`.
pub(super) fn check<'a>(decoded: &mut Decoded<'a>, selector: Json<'a>) {
    let Decoded { settings, fatal, .. } = decoded;
    image_thresholds(settings, fatal);
    image_ages(settings, fatal);
    negative_image_age(settings, fatal);
    soft_evictions(settings, fatal);
    shutdown(settings, fatal, selector);
    switches(settings, fatal);
    preloaded_images(settings, fatal);
    user_ids(settings, fatal);
}

fn image_thresholds(settings: &Settings<'_>, fatal: &mut Flaws<'_>) -> Option<()> {
    let (high, low) = (settings.get(GC_HIGH), settings.get(GC_LOW));
    let percent = |set: Option<Json<'_>>, default| {
        set.map_or(Some(default), Json::as_integer).filter(|percent| (0..=100).contains(percent))
    };
    let (above, below) = (percent(high, DEFAULT_GC_HIGH)?, percent(low, DEFAULT_GC_LOW)?);
    if below < above {
        return None;
    }
    let is_default = high.is_none() || low.is_none();
    let origin = if is_default { " by default" } else { "" };
    let flaw = match high {
        Some(high) => fatal.add(
            high,
            &format!("which is not above {GC_LOW} ({below}{origin})"),
            format!("Set {GC_LOW} below {above}, or this above {below}."),
        ),
        None => fatal.add(
            low?,
            &format!("which is not below {GC_HIGH} ({above}{origin})"),
            format!("Set {GC_HIGH} above {below}, or this below {above}."),
        ),
    };
    flaw.resting_on_a_default(is_default);
    Some(())
}

fn image_ages(settings: &Settings<'_>, fatal: &mut Flaws<'_>) -> Option<()> {
    let (maximum, minimum) =
        (settings.get("imageMaximumGCAge")?, settings.get("imageMinimumGCAge"));
    let least = minimum.map_or(Some(DEFAULT_MINIMUM_GC_AGE), |age| seconds(&text(age)))?;
    seconds(&text(maximum)).filter(|most| *most > 0.0 && *most <= least)?;
    let shown = minimum.map_or("2m by default".to_owned(), |age| Shown(age).to_string());
    let clause = format!("which is not above imageMinimumGCAge ({shown})");
    let flaw = fatal.add(maximum, &clause, "Raise it, or lower imageMinimumGCAge.");
    flaw.only_where(Fact::KubeletHasImageMaximumAge, Holds::Yes);
    flaw.resting_on_a_default(minimum.is_none());
    Some(())
}

fn negative_image_age(settings: &Settings<'_>, fatal: &mut Flaws<'_>) -> Option<()> {
    let age = settings.get("imageMinimumGCAge")?;
    seconds(&text(age)).filter(|age| *age < 0.0)?;
    let flaw = fatal.add(age, "which is negative", "Write one such as \"2m\".");
    flaw.only_where(Fact::KubeletRefusesNegativeImageAge, Holds::Yes);
    Some(())
}

fn soft_evictions(settings: &Settings<'_>, fatal: &mut Flaws<'_>) {
    const PERIODS: &str = "evictionSoftGracePeriod";
    if !settings.has("evictionSoft") {
        return;
    }
    let periods = settings.map(PERIODS);
    if settings.has(PERIODS) && periods.iter().next().is_none() {
        return;
    }
    for (signal, threshold) in settings.map("evictionSoft").iter() {
        let written = text(threshold);
        // These two turn the threshold off.
        let is_on =
            !matches!(&*written, "0%" | "100%") && Form::Threshold.misfit(&written).is_none();
        if is_on && periods.get(signal).is_null() {
            let remedy =
                format!("Add the same key to {PERIODS}, with a duration such as \"1m30s\".");
            let flaw = fatal.note(threshold, "has no grace period".to_owned(), remedy.into());
            flaw.resting_on_a_default(true);
        }
    }
}

fn shutdown(settings: &Settings<'_>, fatal: &mut Flaws<'_>, selector: Json<'_>) -> Option<()> {
    let whole = settings.get("shutdownGracePeriod");
    let critical = settings.get("shutdownGracePeriodCriticalPods");
    if let Some(period) = whole.filter(|_| settings.has("shutdownGracePeriodByPodPriority")) {
        let clause = "but shutdownGracePeriodByPodPriority is set too";
        fatal.add(period, clause, "Keep only one of the two.");
    }
    let needed = seconds(&text(critical?))?;
    let given = match whole {
        Some(period) => seconds(&text(period))?,
        None if named_pool(selector).is_some_and(|pool| pool != MASTER) => 0.0,
        None => TWO_NODE_SHUTDOWN,
    };
    if needed > given {
        let shown = Shown(whole.unwrap_or_default());
        let clause = format!("which is longer than shutdownGracePeriod ({shown})");
        let remedy =
            "Set shutdownGracePeriod to at least that: it includes the critical pods' time.";
        fatal.add(critical?, &clause, remedy).resting_on_a_default(whole.is_none());
    }
    Some(())
}

fn switches(settings: &Settings<'_>, fatal: &mut Flaws<'_>) {
    let set_to = |name, state| settings.get(name).filter(|flag| flag.as_bool() == Some(state));
    let pulls = settings.get("maxParallelImagePulls").filter(|pulls| pulls.as_integer() > Some(1));
    if let Some(pulls) = pulls.filter(|_| set_to("serializeImagePulls", true).is_some()) {
        fatal.add(pulls, "but serializeImagePulls is true", "Remove serializeImagePulls.");
    }
    if let Some(handler) = set_to("enableSystemLogHandler", false) {
        let clause = "but the operator turns on enableSystemLogQuery, which needs it";
        fatal.add(handler, clause, "Remove it.");
    }
    if let Some(once) = set_to("runOnce", true) {
        fatal.add(once, "which tells the kubelet to exit", "Remove it.");
    }
}

fn preloaded_images(settings: &Settings<'_>, fatal: &mut Flaws<'_>) -> Option<()> {
    const POLICY: &str = "imagePullCredentialsVerificationPolicy";
    let list = settings.get("preloadedImagesVerificationAllowlist")?;
    if matches!(
        &*settings.text(POLICY),
        "" | "NeverVerify" | "NeverVerifyPreloadedImages" | "AlwaysVerify"
    ) {
        let remedy = format!("Set {POLICY} to NeverVerifyAllowlistedImages.");
        let flaw =
            fatal.note(list, "is set for a policy that has no list".to_owned(), remedy.into());
        flaw.only_where(Fact::KubeletHasSettingsOf1_33, Holds::Yes);
        flaw.resting_on_a_default(!settings.has(POLICY));
    }
    Some(())
}

fn user_ids(settings: &Settings<'_>, fatal: &mut Flaws<'_>) -> Option<()> {
    const UNIT: i64 = 65536;
    let ids = member(settings.get("userNamespaces")?, "idsPerPod");
    ids.as_integer()
        .filter(|&count| count > UNIT && (count % UNIT != 0 || count > u32::MAX.into()))?;
    let flaw = fatal.add(ids, "which is no 32-bit multiple of 65536", "Write one such as 131072.");
    flaw.only_where(Fact::KubeletHasSettingsOf1_33, Holds::Yes);
    Some(())
}

/// The keys of `systemReserved` that the operator moves to a file of their own.
pub(super) const SIZED: [&str; 3] = ["cpu", "memory", "ephemeral-storage"];
const RESOURCES: Form = Form::OneOf(&["cpu", "memory", "ephemeral-storage", "pid"]);
const SYSTEM_CGROUP: &str = "/system.slice";

/// The checks on what a node keeps from pods.
pub(super) fn check_reservations(decoded: &mut Decoded<'_>) {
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
