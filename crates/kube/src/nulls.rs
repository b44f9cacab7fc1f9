//! A `null` nearly always stands for a `None` that is meant to be left out. But a schema can
//! require a field and let it be `null`, and only the server's refusal tells which fields those are.

use serde_json::Value;

use crate::WriteError;

/// The fields whose nulls are sent, such as `status.history.completionTime`. The paths have no
/// indexes, because a server-side apply merges lists before the server judges them.
#[derive(Default)]
pub(crate) struct RequiredNulls(Vec<String>);

impl RequiredNulls {
    /// The nulls of `status` for lack of which the server refused a write, if there are any.
    pub fn asked_for(error: &WriteError, status: &Value) -> Option<Self> {
        let causes = &error.status()?.details.as_ref()?.causes;
        let missing = causes.iter().filter(|cause| cause.reason == "FieldValueRequired");
        let required = Self(missing.map(|cause| without_indexes(&cause.field)).collect());
        (required.without_others(status) != without_nulls(status)).then_some(required)
    }

    /// The status with these nulls, and no others.
    pub fn without_others(&self, status: &Value) -> Value {
        let mut status = status.clone();
        self.prune(&mut status, "status");
        status
    }

    fn prune(&self, value: &mut Value, path: &str) {
        match value {
            Value::Object(members) => members.retain(|key, member| {
                let path = format!("{path}.{key}");
                self.prune(member, &path);
                !member.is_null() || self.0.contains(&without_indexes(&path))
            }),
            Value::Array(items) => items.iter_mut().for_each(|item| self.prune(item, path)),
            _ => {}
        }
    }
}

/// The object's status without its nulls. `0` and `false` still differ from absent.
pub(crate) fn status_of(object: &Value) -> Value {
    without_nulls(&object["status"])
}

pub(crate) fn without_nulls(status: &Value) -> Value {
    RequiredNulls::default().without_others(status)
}

fn without_indexes(path: &str) -> String {
    path.split(['[', ']']).step_by(2).collect()
}
