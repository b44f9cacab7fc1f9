//! Kinds that take single nodes away, outside any pool's rollout.

use serde_json::Value;

use super::row::Effect::{Disrupts, Nothing};
use super::row::{Edit, Effect, field};

/// Each client may add a suffix of its own.
pub(super) const REBOOT: &str = "/metadata/annotations/reboot.metal3.io";

pub(super) fn set(edit: &Edit<'_, '_>) -> Effect {
    let [old, new] = [edit.before, edit.after].map(|set| set["spec"]["replicas"].as_u64());
    let shrinks = match (old, new) {
        (Some(0), _) => false,
        (Some(old), Some(new)) => new < old,
        // The number was an autoscaler's, and may have been higher.
        (None, Some(_)) => return Effect::OperatorDecides,
        (_, None) if !edit.after["spec"]["replicas"].is_null() => return Effect::OperatorDecides,
        (_, None) => edit.after.is_null(),
    };
    if shrinks { Disrupts("removes machines, whose nodes are drained first") } else { Nothing }
}

pub(super) fn deployment<'e>(edit: &Edit<'e, '_>) -> Effect {
    if !edit.after.is_null() && edit.changes(|it: &'e Value| &it["spec"]["template"]["spec"]) {
        Disrupts("replaces machines, whose nodes are drained first")
    } else {
        set(edit)
    }
}

pub(super) fn machine(edit: &Edit<'_, '_>) -> Effect {
    if edit.after.is_null() {
        Disrupts("removes a machine, whose node is drained first")
    } else {
        Nothing
    }
}

pub(super) fn replaces_masters(set: &Value) -> bool {
    set["spec"]["state"] == "Active" && set["spec"]["strategy"]["type"] != "OnDelete"
}

pub(super) fn host(edit: &Edit<'_, '_>) -> Effect {
    let (old, new) = (&edit.before["spec"], &edit.after["spec"]);
    let image = &old["image"]["url"];
    if edit.after.is_null() || (image.is_string() && *image != new["image"]["url"]) {
        Disrupts("takes a host out of service")
    } else if old["online"] != false && new["online"] == false {
        Disrupts("powers a host off")
    } else {
        Nothing
    }
}

pub(super) fn is_told_to_reboot(host: &Value) -> bool {
    !field(host, REBOOT).is_null()
}

pub(super) fn maintenance(edit: &Edit<'_, '_>) -> Effect {
    if edit.after.is_null() { Nothing } else { Disrupts("drains a node for maintenance") }
}

pub(super) fn remediation(edit: &Edit<'_, '_>) -> Effect {
    if edit.after.is_null() { Nothing } else { Disrupts("reboots or replaces a node") }
}

/// Whether a ConfigMap's text is one of the objects that a NodePool can name.
pub(super) fn is_node_config(text: &str) -> bool {
    // A redacted dump has only the ConfigMaps that counted when it was made.
    crate::secrets::digest_in(text) == Some(text)
        || ["machineconfiguration", "config", "operator", "tuned", "performance"]
            .iter()
            .any(|group| text.contains(&format!("{group}.openshift.io/v")))
            && [
                "MachineConfig",
                "KubeletConfig",
                "ContainerRuntimeConfig",
                "Image",
                "Tuned",
                "PerformanceProfile",
            ]
            .iter()
            .any(|kind| text.contains(kind))
}
