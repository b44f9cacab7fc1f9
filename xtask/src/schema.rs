//! The JSON Schema of the settings, and the description of each.

use serde_json::{Value, json};
use statusguard_core::{Kind, Rule, Settings};

pub(crate) const MODE: &str = "`enforce`, or `warn`, in which nothing is denied.";
pub(crate) const RULES: &str = "The level of any rule, by its id: `deny`, `warn` or `off`.";
pub(crate) const ENFORCE_ON_CONTROLLERS: &str =
    "Deny controllers and automation too, where they would otherwise get a warning.";
pub(crate) const STATUS_WRITERS: &str =
    "Users and groups that may write status. Other rules can still deny them.";
pub(crate) const CONTROLLERS: &str =
    "Users and groups to treat as controllers, beside the built-in ones.";
pub(crate) const BREAK_GLASS_GROUP: &str = "The group whose members are never denied.";
pub(crate) const LOOKUPS: &str =
    "Run the rules that read other objects. The policy then needs `contextAwareResources`.";
pub(crate) const OTHER_KINDS: &str = "More kinds to guard against dropped writes.";
pub(crate) const OTHER_GROUP: &str = "The API group, empty for the core group, or *.";
pub(crate) const OTHER_KIND: &str = "The kind as manifests spell it, or *.";
pub(crate) const STATUS_SUBRESOURCE: &str =
    "Whether the kind has /status. If this is left out, lookups read it from the CRD.";

pub(crate) fn schema() -> Value {
    let levels = Rule::ALL.iter().map(|rule| {
        let info = rule.info();
        (info.id, json!({"$ref": "#/definitions/level", "description": info.summary, "default": info.default_level}))
    });
    let writers = |description: &str| json!({"description": description, "type": ["array", "null"], "items": {"$ref": "#/definitions/writer"}});
    let named = |key: &str| json!({"required": [key], "properties": {key: {"type": "string", "minLength": 1}}});
    let pattern = json!({"type": ["string", "null"], "pattern": "^[^*]*\\*?$"});
    let kinds: Vec<_> = Kind::names().collect();
    let only_guarded = json!({"items": {"properties": {"kinds": {"items": {"enum": kinds}}}}});
    json!({
        "$schema": "http://json-schema.org/draft-07/schema#",
        "$comment": crate::NOTICE,
        "title": "statusguard settings",
        "type": ["object", "null"],
        "additionalProperties": false,
        "properties": {
            "mode": {"description": MODE, "enum": ["enforce", "warn", null], "default": "enforce"},
            "rules": {
                "description": RULES,
                "type": ["object", "null"],
                "additionalProperties": false,
                "properties": Value::from_iter(levels),
            },
            "enforceOnControllers": {"description": ENFORCE_ON_CONTROLLERS, "type": ["boolean", "null"], "default": false},
            "statusWriters": writers(STATUS_WRITERS),
            "controllers": writers(CONTROLLERS),
            "breakGlassGroup": {
                "description": BREAK_GLASS_GROUP,
                "type": ["string", "null"],
                "pattern": "^[^*]+$",
                "default": Settings::default().break_glass_group(),
            },
            "lookups": {"description": LOOKUPS, "type": ["boolean", "null"], "default": false},
            "otherKinds": {"description": OTHER_KINDS, "type": ["array", "null"], "items": other_kind()},
        },
        // Which other kinds a writer may name is left to the policy to check.
        "if": {"required": ["otherKinds"], "properties": {"otherKinds": {"type": "array", "minItems": 1}}},
        "else": {"properties": {"statusWriters": only_guarded, "controllers": only_guarded}},
        "definitions": {
            "level": {"enum": ["deny", "warn", "off", false, null]},
            "writer": {
                "type": "object",
                "additionalProperties": false,
                "oneOf": [named("user"), named("group")],
                "properties": {
                    "user": pattern,
                    "group": pattern,
                    "kinds": {"type": ["array", "null"], "items": {"type": "string", "minLength": 1}},
                },
            },
        },
    })
}

fn other_kind() -> Value {
    const LABEL: &str = "[a-z0-9]([-a-z0-9]*[a-z0-9])?";
    json!({
        "type": "object",
        "additionalProperties": false,
        "required": ["group", "kind"],
        "properties": {
            "group": {
                "description": OTHER_GROUP,
                "type": "string",
                "pattern": format!(r"^(\*|{LABEL}(\.{LABEL})*)?$"),
                "not": {"enum": ["core", "v1"]},
            },
            "kind": {"description": OTHER_KIND, "type": "string", "pattern": r"^(\*|[A-Z][-A-Za-z0-9]*)$"},
            "statusSubresource": {"description": STATUS_SUBRESOURCE, "type": ["boolean", "null"]},
        },
    })
}
