//! The node tuning operator's kinds.

use serde_json::{Value, json};

use super::row::Effect::{Nothing, OperatorDecides};
use super::row::{Edit, Effect, field, items, text, without_empty_parts};
use super::settings::is_cgroup_v1;
use crate::collections::set_of;
use crate::json::Object;
use crate::lookup::pools::PoolView;
use crate::lookup::query;
use crate::model::Unknown;
use crate::release::{Fact, Holds};

const PREFIX: &str = "performance.openshift.io/";
const PAUSE: &str = "pause-reconcile";
const IGNORE_CGROUPS: &str = "ignore-cgroups-version";
const RPS: &str = "enable-rps";
const PHYSICAL_RPS: &str = "enable-physical-dev-rps";

/// These reach only TuneD, which applies them to a running node. Red Hat's reference configuration
/// says that `net` reboots nodes all the same, so that one is left open.
const TUNED_LIVE: [&str; 2] = ["/net", "/globallyDisableIrqLoadBalancing"];

fn is_on(profile: &Value, annotation: &str) -> bool {
    profile["metadata"]["annotations"][format!("{PREFIX}{annotation}")] == "true"
}

pub(super) fn performance_profile(edit: &Edit<'_, '_>) -> Effect {
    if is_on(edit.after, PAUSE) {
        Nothing
    } else if edit.changes(generated_from) {
        let sides = [edit.before, edit.after].into_iter();
        Effect::RebootsPools(set_of(sides.flat_map(|profile| tuned_pools(edit, profile))))
    } else if is_on(edit.before, PAUSE) {
        let reason =
            "it resumes a paused profile, and nodes reboot for any edit that the pause held back";
        Effect::Unknown(
            Unknown::because(reason)
                .settled_by("Compare the profile with what it was when it was paused."),
        )
    } else if edit.changes(|profile| field(profile, "/spec/net")) {
        OperatorDecides
    } else {
        edit.if_changed(further_annotations, || OperatorDecides)
    }
}

/// What the operator makes the MachineConfig, the KubeletConfig and the kernel's arguments from.
fn generated_from(profile: &Value) -> Option<(Value, Value, [bool; 2])> {
    let mut spec = profile.as_object()?.get("spec").cloned().unwrap_or_default();
    let defaults = [
        ("/cpu/balanceIsolated", json!(true)),
        ("/numa/topologyPolicy", json!("best-effort")),
        ("/realTimeKernel/enabled", json!(false)),
        ("/workloadHints/realTime", json!(true)),
        ("/workloadHints/highPowerConsumption", json!(false)),
        ("/workloadHints/perPodPowerManagement", json!(false)),
        ("/workloadHints/mixedCpus", json!(false)),
    ];
    let idle = defaults.iter().filter(|(path, default)| spec.pointer(path) == Some(default));
    for path in Vec::from_iter(idle.map(|(path, _)| *path).chain(TUNED_LIVE)) {
        spec.pointer_mut(path).map(Value::take);
    }
    let kubelet = &profile["metadata"]["annotations"]["kubeletconfig.experimental"];
    let kubelet = serde_json::from_str(text(kubelet)).unwrap_or_else(|_| kubelet.clone());
    let rps = is_on(profile, RPS);
    Some((without_empty_parts(&spec), kubelet, [rps, rps && is_on(profile, PHYSICAL_RPS)]))
}

/// Each release of the operator reads some more.
fn further_annotations(profile: &Value) -> Vec<(&String, &Value)> {
    let is_further = |(key, value): &(&String, &Value)| match key.strip_prefix(PREFIX) {
        Some(RPS) => *value == "enable",
        Some(PAUSE | IGNORE_CGROUPS | PHYSICAL_RPS) | None => false,
        Some(_) => true,
    };
    profile["metadata"]["annotations"]
        .as_object()
        .into_iter()
        .flatten()
        .filter(is_further)
        .collect()
}

/// The pools of a PerformanceProfile: by their labels, or else by the nodes that both select. Any
/// other pool that selects its MachineConfig gets that too.
fn tuned_pools(edit: &Edit<'_, '_>, profile: &Value) -> Vec<String> {
    let pools =
        Vec::from_iter(edit.world.pools().into_iter().flatten().filter_map(|pool| pool.after));
    let (of_pool, of_nodes) =
        (&profile["spec"]["machineConfigPoolSelector"], &profile["spec"]["nodeSelector"]);
    let has_labels = |pool: &PoolView<'_>| {
        let (own, wanted) =
            (Object::split(pool.labels), of_pool.as_object().filter(|it| !it.is_empty()));
        let has = |(key, value): (&String, &Value)| {
            own.get(key).as_str().as_deref() == Some(value.as_str().unwrap_or(""))
        };
        wanted.is_some_and(|wanted| wanted.iter().all(has))
    };
    let selects_nodes = |pool: &PoolView<'_>| {
        let label = |key: &str| of_nodes.get(key).map(|value| value.as_str().unwrap_or(""));
        pool.node_selector.as_ref().is_some_and(|selector| selector.selects(label))
    };
    let is_own: &dyn Fn(&PoolView<'_>) -> bool =
        if pools.iter().any(has_labels) { &has_labels } else { &selects_nodes };
    let first_key = of_nodes.as_object().and_then(|labels| labels.keys().next());
    let role = first_key.and_then(|key| Some(key.split_once('/')?.1));
    let label_of_config = |key: &str| match &profile["spec"]["machineConfigLabel"] {
        Value::Null => role.filter(|_| key == query::ROLE),
        labels => labels[key].as_str(),
    };
    let has_own = pools.iter().any(is_own);
    let inherits = |pool: &PoolView<'_>| {
        has_own && pool.config_selector.as_ref().is_some_and(|it| it.selects(label_of_config))
    };
    let reached = pools.iter().filter(|pool| is_own(pool) || inherits(pool));
    reached.map(|pool| pool.name.to_string()).collect()
}

pub(super) fn asks_for_cgroup_v1(profile: &Value) -> bool {
    !is_on(profile, IGNORE_CGROUPS)
}

pub(super) fn cgroup_mode(edit: &Edit<'_, '_>) -> Effect {
    if !edit.counts_afterwards()
        || Fact::ProfileForcesCgroupV1.on(edit.world.cluster.release()) != Holds::Yes
    {
        return Nothing;
    }
    match edit.other(&query::NODE_CONFIG, "cluster") {
        Some(node) if is_cgroup_v1(&node) => Nothing,
        Some(_) => Effect::RebootsEveryNode(
            "the move to cgroup v1, which a performance profile brings on this release".to_owned(),
        ),
        None => {
            let reason = "on this release it reboots every node unless the cluster has cgroup v1, and the input does not show the mode";
            Effect::Unknown(
                Unknown::because(reason)
                    .settled_by("Add the output of oc get nodes.config cluster -o yaml."),
            )
        }
    }
}

/// A profile that makes no MachineConfig itself may be included by one that does, in any Tuned.
pub(super) fn may_set_kernel_arguments(tuned: &Value) -> bool {
    let is_recommended =
        |name: &str| items(&tuned["spec"]["recommend"]).any(|it| it["profile"] == name);
    let is_telling = |(name, (section, _)): (&str, (&str, &str))| {
        section == "[bootloader]" || !is_recommended(name)
    };
    config_makers(tuned).next().is_some() || boot_lines(tuned).any(is_telling)
}

pub(super) fn tuned<'e>(edit: &Edit<'e, '_>) -> Effect {
    let deciding = |tuned: &'e Value| {
        (Vec::from_iter(config_makers(tuned)), Vec::from_iter(boot_lines(tuned)))
    };
    edit.if_changed(deciding, || OperatorDecides)
}

fn config_makers(tuned: &Value) -> impl Iterator<Item = &Value> {
    items(&tuned["spec"]["recommend"]).filter(|it| it["machineConfigLabels"].is_object())
}

/// The lines from which TuneD makes the kernel's arguments, each with its profile and its section.
fn boot_lines(tuned: &Value) -> impl Iterator<Item = (&str, (&str, &str))> {
    items(&tuned["spec"]["profile"]).flat_map(|profile| {
        let mut section = "";
        text(&profile["data"]).lines().map(str::trim).filter_map(move |line| {
            if line.starts_with('[') {
                section = line;
            }
            // A section of any name can say that it is the boot loader's, and a template can hold one.
            if line.replace(' ', "") == "type=bootloader" || line.starts_with(['{', '$']) {
                section = "[bootloader]";
            }
            let decides = matches!(section, "[bootloader]" | "[variables]")
                || ["include", "cmdline"].iter().any(|key| line.starts_with(key));
            let is_blank = line.is_empty() || line.starts_with(['#', '[']);
            (decides && !is_blank).then_some((text(&profile["name"]), (section, line)))
        })
    })
}
