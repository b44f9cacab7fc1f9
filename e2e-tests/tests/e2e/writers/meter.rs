//! A namespaced kind whose status has defaults, floats, and fields that are required but nullable.

use kube::{Api, CustomResource};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use statusguard::condition::Conditions;
use statusguard_e2e::{Cluster, open_crd};
use statusguard_kube::Route;
use statusguard_testkit::fixtures::ADMIN;

#[derive(CustomResource, Clone, Debug, Serialize, Deserialize)]
#[kube(group = "example.com", version = "v1", kind = "Meter", status = "MeterStatus")]
#[kube(namespaced, schema = "disabled")]
pub struct MeterSpec {}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct MeterStatus {
    /// serde fills it in, and the CRD does not.
    pub count: u32,
    pub note: Option<String>,
    pub ratio: Option<f64>,
    pub share: Option<f32>,
    pub runs: Option<Vec<Run>>,
    pub observed_generation: Option<i64>,
    #[serde(skip_serializing_if = "Conditions::is_empty")]
    pub conditions: Conditions,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Run {
    /// The CRD requires it, and lets it be `null`.
    pub end: Option<String>,
    /// The CRD does not let it be `null`.
    pub note: Option<String>,
    pub tries: u32,
}

/// Serves meters with their status on `route`. The `Api` is for all namespaces.
pub async fn serve(route: Route) -> (Cluster, Api<Meter>) {
    let [text, integer, number] = ["string", "integer", "number"].map(|name| json!({"type": name}));
    let end = json!({"type": "string", "nullable": true});
    let run = json!({"end": end, "note": text, "tries": integer, "foreign": text});
    let open = json!({"type": "object", "x-kubernetes-preserve-unknown-fields": true});
    let mut crd = open_crd("example.com", "Meter", "meters");
    crd["spec"]["scope"] = "Namespaced".into();
    let version = &mut crd["spec"]["versions"][0];
    version["schema"]["openAPIV3Schema"]["properties"]["status"] = json!({
        "type": "object",
        "properties": {
            "count": integer,
            "note": text,
            "foreign": text,
            "ratio": number,
            "share": number,
            "runs": {"type": "array", "items": {"type": "object", "required": ["end"], "properties": run}},
            "observedGeneration": integer,
            "conditions": {"type": "array", "items": open},
        },
    });
    if route == Route::Status {
        version["subresources"] = json!({"status": {}});
    }
    let cluster = Cluster::start_bare();
    cluster.install(&[crd]);
    let api = Api::all(cluster.client(ADMIN).await);
    (cluster, api)
}

pub fn in_namespace(api: &Api<Meter>, namespace: &str) -> Api<Meter> {
    Api::namespaced(api.clone().into_client(), namespace)
}

/// Creates the meter `demo`, in place of any that is there.
pub async fn create(api: &Api<Meter>) -> Meter {
    let _ = api.delete("demo", &Default::default()).await;
    api.create(&Default::default(), &Meter::new("demo", MeterSpec {})).await.unwrap()
}

/// The status of `demo` as the server has it.
pub async fn stored_status(api: &Api<Meter>) -> Value {
    let request = http::Request::get(format!("{}/demo", api.resource_url())).body(Vec::new());
    let mut stored: Value = api.clone().into_client().request(request.unwrap()).await.unwrap();
    stored["status"].take()
}

pub fn noted(note: &str) -> impl Fn(&mut MeterStatus) {
    move |status| status.note = Some(note.to_owned())
}
