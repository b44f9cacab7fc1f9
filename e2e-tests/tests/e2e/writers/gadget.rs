//! A kind whose Rust type and CRD are of different ages: each has fields that the other lacks.

use kube::{Api, CustomResource};
use serde::{Deserialize, Serialize};
use serde_json::json;
use statusguard::condition::Conditions;
use statusguard_e2e::{Cluster, open_crd};
use statusguard_kube::{Route, StatusPatch};
use statusguard_testkit::fixtures::ADMIN;

#[derive(CustomResource, Clone, Debug, Serialize, Deserialize)]
#[kube(group = "example.com", version = "v1", kind = "Gadget", status = "GadgetStatus")]
#[kube(schema = "disabled")]
pub struct GadgetSpec {
    pub size: u32,
    /// Not stored, so serde fills it in.
    #[serde(default)]
    pub spare: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct GadgetStatus {
    pub count: Option<u32>,
    pub note: Option<String>,
    /// The CRD gives it a default.
    pub tier: Option<String>,
    /// The CRD lacks it.
    pub novel: Option<bool>,
    /// The CRD knows only their `type` and `status`.
    #[serde(skip_serializing_if = "Conditions::is_empty")]
    pub conditions: Conditions,
}

/// Serves gadgets with their status on `route`, and stores one named `demo`.
pub async fn serve(route: Route) -> (Cluster, Api<Gadget>) {
    let (text, number) = (json!({"type": "string"}), json!({"type": "integer"}));
    let condition = json!({"type": "object", "properties": {"type": text, "status": text}});
    let mut crd = open_crd("example.com", "Gadget", "gadgets");
    let version = &mut crd["spec"]["versions"][0];
    version["schema"]["openAPIV3Schema"]["properties"]["status"] = json!({
        "type": "object",
        "properties": {
            "count": number,
            "note": text,
            "tier": {"type": "string", "default": "basic"},
            "foreign": text,
            "conditions": {"type": "array", "items": condition},
        },
    });
    if route == Route::Status {
        version["subresources"] = json!({"status": {}});
    }
    let cluster = Cluster::start_bare();
    cluster.install(&[crd]);
    let gadget = json!({
        "apiVersion": "example.com/v1",
        "kind": "Gadget",
        "metadata": {"name": "demo", "labels": {"team": "a"}, "finalizers": ["example.com/keep"]},
        "spec": {"size": 1, "foreign": "kept"},
    });
    cluster.kubectl("create").manifest(&gadget).succeed();
    let api = Api::all(cluster.client(ADMIN).await);
    (cluster, api)
}

/// The stored gadget, after `change`.
pub async fn changed(api: &Api<Gadget>, change: impl FnOnce(&mut Gadget)) -> Gadget {
    let mut gadget = api.get("demo").await.unwrap();
    change(&mut gadget);
    gadget
}

pub fn status(gadget: &mut Gadget) -> &mut GadgetStatus {
    gadget.status.get_or_insert_default()
}

pub fn json_patch(operations: serde_json::Value) -> StatusPatch {
    StatusPatch::Json(serde_json::from_value(operations).unwrap())
}
