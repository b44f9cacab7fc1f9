//! `questions-ui.yml`: the settings as a form, for Rancher's Kubewarden extension.

use serde_json::{Value, json};
use statusguard_core::{Reads, Rule, Settings};

use crate::schema::{
    BREAK_GLASS_GROUP, CONTROLLERS, ENFORCE_ON_CONTROLLERS, LOOKUPS, MODE, OTHER_GROUP, OTHER_KIND,
    OTHER_KINDS, STATUS_SUBRESOURCE, STATUS_WRITERS,
};

pub(crate) fn questions() -> Value {
    let general = [
        choice(question("mode", "Mode", MODE, "enum", "enforce"), &["enforce", "warn"]),
        question(
            "enforceOnControllers",
            "Enforce on controllers",
            ENFORCE_ON_CONTROLLERS,
            "boolean",
            false,
        ),
        question(
            "breakGlassGroup",
            "Break-glass group",
            BREAK_GLASS_GROUP,
            "string",
            Settings::default().break_glass_group(),
        ),
        writers("statusWriters", "Status writers", STATUS_WRITERS),
        writers("controllers", "Controllers", CONTROLLERS),
        question("lookups", "Lookups", LOOKUPS, "boolean", false),
        other_kinds(),
    ];
    let in_policy =
        |rule: &&Rule| matches!(rule.info().reads, Reads::Request | Reads::OtherObjects);
    let rules = Rule::ALL.iter().filter(in_policy).map(|rule| {
        let (info, variable) = (rule.info(), format!("rules.{rule}"));
        let mut question =
            question(&variable, info.id, info.summary, "enum", info.default_level.name());
        question["group"] = "Rules".into();
        choice(question, &["deny", "warn", "off"])
    });
    json!({"questions": Value::from_iter(general.into_iter().chain(rules))})
}

fn question(
    variable: &str,
    label: &str,
    tooltip: &str,
    type_: &str,
    default: impl Into<Value>,
) -> Value {
    json!({"variable": variable, "label": label, "tooltip": tooltip, "type": type_, "default": default.into(), "group": "Settings"})
}

fn choice(mut question: Value, options: &[&str]) -> Value {
    question["options"] = json!(options);
    question
}

fn writers(variable: &str, label: &str, tooltip: &str) -> Value {
    let fields = json!([
        question("user", "User", "Give a user or a group. The name may end in *.", "string", ""),
        question("group", "Group", "Give a user or a group. The name may end in *.", "string", ""),
        question(
            "kinds",
            "Kinds",
            "Empty means every guarded kind but MachineConfig and Node.",
            "array[",
            json!([])
        ),
    ]);
    sequence(variable, label, tooltip, fields)
}

fn other_kinds() -> Value {
    let fields = json!([
        question("group", "Group", OTHER_GROUP, "string", ""),
        question("kind", "Kind", OTHER_KIND, "string", ""),
        question("statusSubresource", "Has /status", STATUS_SUBRESOURCE, "boolean", Value::Null),
    ]);
    sequence("otherKinds", "Other kinds", OTHER_KINDS, fields)
}

fn sequence(variable: &str, label: &str, tooltip: &str, fields: Value) -> Value {
    let mut list = question(variable, label, tooltip, "sequence[", json!([]));
    list["hide_input"] = true.into();
    list["sequence_questions"] = fields;
    list
}
