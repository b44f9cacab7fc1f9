//! The compliance operator's scans, whose remediations are often MachineConfigs.

use serde_json::Value;

use super::row::Effect::{Nothing, OperatorDecides};
use super::row::{Edit, Effect, field, items, text};
use crate::lookup::query;
use crate::model::Unknown;

pub(super) const SUBJECT: &str = "a scan that applies its remediations";
pub(super) const APPLY: &str = "/metadata/annotations/compliance.openshift.io/apply-remediations";
pub(super) const UPDATE: &str = "/metadata/annotations/compliance.openshift.io/remove-outdated";

/// An update rewrites the remediations that were applied before.
pub(super) fn setting_applies(setting: &Value) -> bool {
    setting["autoApplyRemediations"] == true || setting["autoUpdateRemediations"] == true
}

pub(super) fn suite_applies(suite: &Value) -> bool {
    setting_applies(&suite["spec"]) || [APPLY, UPDATE].iter().any(|it| !field(suite, it).is_null())
}

pub(super) fn binding(edit: &Edit<'_, '_>) -> Effect {
    if edit.after.is_null() { Nothing } else { effect_of(edit, edit.after) }
}

/// The next scan of each binding that names it finds other remediations.
pub(super) fn tailored_profile(edit: &Edit<'_, '_>) -> Effect {
    let mut bindings = edit.others(&query::SCAN_BINDINGS);
    bindings
        .retain(|binding| items(&binding["profiles"]).any(|profile| profile["name"] == edit.name));
    let mut effects = bindings.iter().map(|binding| effect_of(edit, binding));
    effects.find(|effect| !matches!(effect, Nothing)).unwrap_or(Nothing)
}

fn effect_of(edit: &Edit<'_, '_>, binding: &Value) -> Effect {
    let name = Some(text(&binding["settingsRef"]["name"]))
        .filter(|name| !name.is_empty())
        .unwrap_or("default");
    let settings = edit.others(&query::SCAN_SETTINGS);
    match settings.iter().find(|setting| setting["metadata"]["name"] == name) {
        Some(setting) if setting_applies(setting) => OperatorDecides,
        Some(_) => Nothing,
        // The operator makes these two.
        None if name == "default" => Nothing,
        None if name == "default-auto-apply" => OperatorDecides,
        None => {
            let reason =
                "its scan may apply remediations, and the input lacks the ScanSetting that says";
            Effect::Unknown(
                Unknown::because(reason)
                    .settled_by("Add the output of oc get scansettings -A -o yaml."),
            )
        }
    }
}
