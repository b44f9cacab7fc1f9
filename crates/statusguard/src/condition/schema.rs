//! The schema of conditions in a CRD. It is written out, because a derived one would not be
//! structural: it would have a branch for invalid statuses, and additional properties.

use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};

use super::{Condition, ConditionStatus, Conditions};

impl JsonSchema for ConditionStatus {
    fn schema_name() -> Cow<'static, str> {
        "statusguard.ConditionStatus".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({
            "description": "Whether the condition holds.",
            "type": "string",
            "enum": ["True", "False", "Unknown"],
        })
    }
}

impl JsonSchema for Condition {
    fn schema_name() -> Cow<'static, str> {
        "statusguard.Condition".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        json_schema!({
            "type": "object",
            "required": ["type", "status"],
            "properties": {
                "type": {"description": "What the condition is about.", "type": "string"},
                "status": ConditionStatus::json_schema(generator),
                "lastTransitionTime": {
                    "description": "When the status last changed.",
                    "type": "string",
                    "format": "date-time",
                },
                "observedGeneration": {
                    "description": "The metadata.generation that the condition is about.",
                    "type": "integer",
                    "format": "int64",
                },
                "reason": {"description": "Why, for programs.", "type": "string"},
                "message": {"description": "Why, for people.", "type": "string"},
            },
        })
    }
}

impl JsonSchema for Conditions {
    fn schema_name() -> Cow<'static, str> {
        "statusguard.Conditions".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        json_schema!({
            "type": "array",
            "items": Condition::json_schema(generator),
            "x-kubernetes-list-type": "map",
            "x-kubernetes-list-map-keys": ["type"],
        })
    }
}
