//! What a write makes of a stored object. Every command applies manifests through this.

use serde_json::{Value, json};

use super::{Dump, Live};
use crate::read::{Manifest, Tree};

const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";

/// How a manifest meets its stored object.
#[derive(Clone, Debug)]
pub(crate) enum Method {
    /// As a JSON merge patch (RFC 7386).
    Merge,
    /// Likewise, once the fields are removed that this earlier manifest had and the new one lacks.
    Since(Value),
    Replace,
}

impl Method {
    /// That of `kubectl apply`, which keeps the earlier manifest in an annotation.
    pub fn of_kubectl(stored: &Manifest) -> Self {
        let earlier = stored.tree.text(&["metadata", "annotations", LAST_APPLIED]);
        earlier.and_then(|text| serde_json::from_str(text).ok()).map_or(Self::Merge, Self::Since)
    }

    /// The object that is sent, before the server drops any of it.
    pub fn applied(&self, mut stored: Value, manifest: &Value) -> Value {
        match self {
            Self::Replace => return manifest.clone(),
            Self::Since(earlier) => withdraw(&mut stored, earlier, manifest),
            Self::Merge => {}
        }
        json_patch::merge(&mut stored, manifest);
        stored
    }
}

/// Field by field, so that what others have set in the same map stays.
fn withdraw(stored: &mut Value, earlier: &Value, manifest: &Value) {
    let (Value::Object(stored), Value::Object(earlier)) = (stored, earlier) else { return };
    for (key, had) in earlier {
        let Some(field) = stored.get_mut(key) else { continue };
        withdraw(field, had, &manifest[key]);
        let has_others = had.is_object() && field.as_object().is_some_and(|rest| !rest.is_empty());
        if manifest.get(key).is_none() && !has_others {
            stored.remove(key);
        }
    }
}

impl Dump {
    /// Stores a manifest as the API server would, which keeps the status whatever is sent.
    pub(crate) fn apply(&mut self, file: &str, manifest: &Manifest, method: &Method) {
        let old = self.partner(manifest).ok().flatten().map(|live| &live.manifest);
        let stored = old.map(Manifest::to_value).unwrap_or_default();
        let kept = json!({
            "metadata": {
                "name": manifest.name(),
                "namespace": old.unwrap_or(manifest).metadata("namespace"),
                "creationTimestamp": stored["metadata"]["creationTimestamp"],
            },
            "status": stored["status"],
        });
        let mut object = Value::Null;
        let sent = method.applied(stored, &manifest.to_value());
        for part in [sent, json!({"status": null}), kept] {
            json_patch::merge(&mut object, &part);
        }
        let tree = Tree::from_value(&object, old.map(|old| &old.tree), &manifest.tree);
        self.put(Live { file: file.to_owned(), manifest: manifest.with_tree(tree) });
    }

    /// Takes out the manifest's namesake. A pool's rendered configs go with it.
    pub(crate) fn delete(&mut self, manifest: &Manifest) {
        if self.remove(manifest).is_none() || manifest.kind() != "MachineConfigPool" {
            return;
        }
        let pool = (manifest.kind(), manifest.name());
        let owned = self.of_kind("MachineConfig").filter(|live| live.owners().any(|o| o == pool));
        for config in Vec::from_iter(owned.map(|live| live.manifest.clone())) {
            self.remove(&config);
        }
    }
}
