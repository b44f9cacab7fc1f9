//! Puts a scene's objects into a real cluster.

use std::collections::BTreeMap;

use kube::api::{DynamicObject, PostParams};
use kube::{Api, Client};
use serde_json::{Value, json};
use statusguard::Kind;
use statusguard_e2e::{Cluster, resource_of};
use statusguard_testkit::merged;

/// Writes as a member of the break-glass group, so that no policy stands in the way.
pub struct Stage {
    client: Client,
    /// The uid that each recorded object has now.
    uids: BTreeMap<String, Value>,
}

impl Stage {
    pub async fn on(cluster: &Cluster) -> Self {
        let mut config = cluster.config("stagehand").await;
        config
            .auth_info
            .impersonate_groups
            .get_or_insert_default()
            .push("statusguard-break-glass".into());
        Self { client: config.try_into().unwrap(), uids: BTreeMap::new() }
    }

    /// Replaces whatever is there with these objects.
    pub async fn set(&mut self, objects: &[Value]) {
        for kind in [Kind::Node, Kind::MachineConfigPool, Kind::MachineConfig, Kind::ClusterVersion]
        {
            self.api(kind)
                .delete_collection(&Default::default(), &Default::default())
                .await
                .unwrap();
        }
        // Owners come first.
        let (owned, free): (Vec<_>, Vec<_>) =
            objects.iter().partition(|object| object["metadata"]["ownerReferences"].is_array());
        for object in free.into_iter().chain(owned) {
            self.store(object).await;
        }
    }

    /// A recorded object, as a manifest for this cluster.
    pub fn manifest(&self, object: &Value) -> Value {
        let from_the_server = json!({"uid": null, "resourceVersion": null, "managedFields": null});
        let mut manifest = merged(object.clone(), json!({"metadata": from_the_server}));
        let owners = manifest["metadata"].get_mut("ownerReferences").and_then(Value::as_array_mut);
        for owner in owners.into_iter().flatten() {
            owner["uid"] = self.uids[owner["uid"].as_str().unwrap()].clone();
        }
        manifest
    }

    async fn store(&mut self, object: &Value) {
        let group = object["apiVersion"].as_str().unwrap().split_once('/').unwrap_or_default().0;
        let kind = Kind::find(group, object["kind"].as_str().unwrap()).unwrap();
        let (api, params) = (self.api(kind), PostParams::default());
        let manifest = serde_json::from_value(self.manifest(object)).unwrap();
        let mut created = api.create(&params, &manifest).await.unwrap();
        if let Some(recorded) = object["metadata"]["uid"].as_str() {
            self.uids.insert(recorded.to_owned(), json!(created.metadata.uid));
        }
        if kind.has_status_subresource() && object["status"].is_object() {
            created.data["status"] = object["status"].clone();
            let name = object["metadata"]["name"].as_str().unwrap();
            api.replace_status(name, &params, &created).await.unwrap();
        }
    }

    fn api(&self, kind: Kind) -> Api<DynamicObject> {
        Api::all_with(self.client.clone(), &resource_of(kind))
    }
}
