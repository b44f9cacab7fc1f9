//! Answers the policy's lookups from a recorded cluster, as policy-server would.

use serde_json::{Value, json};

#[derive(Clone, Default)]
pub struct Cluster(pub Vec<Value>);

impl Cluster {
    /// A request with a name is for one object, and any other is for a list.
    pub fn answer(&self, request: &Value) -> Result<String, String> {
        let text = |key: &str| request[key].as_str().unwrap_or_default();
        let (version, kind, name) = (text("api_version"), text("kind"), text("name"));
        let mut objects =
            self.0.iter().filter(|it| it["apiVersion"] == version && it["kind"] == kind);
        if name.is_empty() {
            let label = text("label_selector");
            let items = objects
                .filter(|it| label.is_empty() || it["metadata"]["labels"][label].is_string());
            return Ok(json!({"items": Vec::from_iter(items)}).to_string());
        }
        let found = objects.find(|it| it["metadata"]["name"] == name).map(Value::to_string);
        found.ok_or_else(|| format!("Cannot find {version}/{kind} named '{name}'"))
    }
}
