//! Fits a ClusterAdmissionPolicy to the arguments and the user's settings.

use serde_json::{Value, json};
use statusguard_core::Settings;

use super::args::{ManifestsArgs, Mode, Policy};

/// OpenShift reports a webhook whose rules match these groups' virtual resources. The policy
/// judges nothing in them, so leaving them out loses nothing.
const GROUPS_OF_VIRTUAL_RESOURCES: [&str; 4] = [
    "authentication.k8s.io",
    "authentication.openshift.io",
    "authorization.k8s.io",
    "authorization.openshift.io",
];

pub fn fit(spec: &mut Value, policy: Policy, args: &ManifestsArgs, settings: &Value) {
    spec["module"] = args.module.to_string().into();
    add_settings(&mut spec["settings"], policy, settings);
    spec["settings"]["mode"] = match (args.mode, settings["mode"].as_str()) {
        (None, Some(written)) => json!(written),
        (given, _) => json!(given.unwrap_or(Mode::Warn)),
    };
    if let Some(group) = settings["breakGlassGroup"].as_str() {
        spare_break_glass_group(spec, group);
    }
    if policy == Policy::OtherKinds {
        add_api_groups(spec, &args.api_groups);
    }
}

fn add_settings(own: &mut Value, policy: Policy, written: &Value) {
    for (key, value) in written.as_object().into_iter().flatten() {
        match key.as_str() {
            _ if value.is_null() => {}
            // Only a policy that has the rights may look up, and it does already.
            "lookups" => {}
            // A form sends an empty list, which would leave this policy nothing to judge.
            "otherKinds" if policy == Policy::OtherKinds && value == &json!([]) => {}
            // A rule that this policy leaves to another stays off, or it would report twice.
            "rules" => {
                for (rule, level) in value.as_object().into_iter().flatten() {
                    if own["rules"][rule].is_null() {
                        own["rules"][rule] = level.clone();
                    }
                }
            }
            _ => own[key] = value.clone(),
        }
    }
}

/// The API server's conditions do not read the settings.
fn spare_break_glass_group(spec: &mut Value, group: &str) {
    let default = format!("'{}'", Settings::default().break_glass_group());
    // A JSON string is a CEL string too.
    let quoted = json!(group).to_string();
    for condition in spec["matchConditions"].as_array_mut().into_iter().flatten() {
        if let Value::String(expression) = &mut condition["expression"] {
            *expression = expression.replace(&default, &quoted);
        }
    }
}

/// The core group has rules of its own, which name each resource.
fn add_api_groups(spec: &mut Value, added: &[String]) {
    let rules = spec["rules"].as_array_mut().into_iter().flatten();
    let lists = rules.filter_map(|rule| rule["apiGroups"].as_array_mut());
    for groups in lists.filter(|groups| **groups != [""]) {
        if added.iter().any(|group| group == "*") {
            *groups = vec![json!("*")];
            continue;
        }
        for group in added {
            let is_virtual = GROUPS_OF_VIRTUAL_RESOURCES.contains(&group.as_str());
            if !is_virtual && !groups.contains(&json!(group)) {
                groups.push(json!(group));
            }
        }
    }
}
