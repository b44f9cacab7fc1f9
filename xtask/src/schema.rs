//! The JSON Schema of the settings, and the description of each.

use serde_json::{Value, json};
use statusguard::{Kind, Rule, Settings};

pub(crate) const MODE: &str = "`enforce`, or `warn`, in which nothing is denied.";
pub(crate) const RULES: &str = "The level of any rule, by its id: `deny`, `warn` or `off`.";
pub(crate) const ENFORCE_ON_CONTROLLERS: &str =
    "Deny controllers and automation too, where they would otherwise get a warning.";
pub(crate) const STATUS_WRITERS: &str =
    "Users and groups that may write status. Other rules can still deny them.";
pub(crate) const CONTROLLERS: &str =
    "Users and groups to treat as controllers, beside the built-in ones.";
pub(crate) const BREAK_GLASS_GROUP: &str = "The group whose members are never denied.";

pub(crate) fn schema() -> Value {
    let levels = Rule::ALL.iter().map(|rule| {
        let info = rule.info();
        (info.id, json!({"$ref": "#/definitions/level", "description": info.summary, "default": info.default_level}))
    });
    let writers = |description: &str| json!({"description": description, "type": ["array", "null"], "items": {"$ref": "#/definitions/writer"}});
    let named = |key: &str| json!({"required": [key], "properties": {key: {"type": "string", "minLength": 1}}});
    let pattern = json!({"type": ["string", "null"], "pattern": "^[^*]*\\*?$"});
    let kinds: Vec<_> = Kind::ALL.iter().map(|kind| kind.name()).collect();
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
        },
        "definitions": {
            "level": {"enum": ["deny", "warn", "off", false, null]},
            "writer": {
                "type": "object",
                "additionalProperties": false,
                "oneOf": [named("user"), named("group")],
                "properties": {
                    "user": pattern,
                    "group": pattern,
                    "kinds": {"type": ["array", "null"], "items": {"enum": kinds}},
                },
            },
        },
    })
}
