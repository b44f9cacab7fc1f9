//! Reports on each Greeting whether it names someone, and what it would say.

use std::sync::Arc;
use std::time::Duration;

use futures::StreamExt;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use k8s_openapi::jiff::Timestamp;
use kube::runtime::controller::{self, Action, Controller};
use kube::runtime::watcher;
use kube::{Api, Client, CustomResource};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use statusguard::condition::{Condition, Conditions};
use statusguard_kube::{StrictWriter, WriteError};

#[derive(CustomResource, Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[kube(group = "example.com", version = "v1", kind = "Greeting", status = "GreetingStatus")]
pub struct GreetingSpec {
    pub name: String,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct GreetingStatus {
    pub text: Option<String>,
    #[serde(default)]
    pub conditions: Conditions,
}

pub async fn run(
    client: Client,
    mut on_error: impl FnMut(controller::Error<WriteError, watcher::Error>),
) {
    let api = Api::all(client);
    let writer = StrictWriter::new(api.clone()).with_field_manager("greeting-operator");
    let retry = |_, _: &WriteError, _| Action::requeue(Duration::from_secs(5));
    let controller = Controller::new(api, watcher::Config::default());
    let mut results = std::pin::pin!(controller.run(reconcile, retry, Arc::new(writer)));
    while let Some(result) = results.next().await {
        result.map_or_else(&mut on_error, drop);
    }
}

async fn reconcile(
    greeting: Arc<Greeting>,
    writer: Arc<StrictWriter<Greeting>>,
) -> Result<Action, WriteError> {
    let name = greeting.spec.name.trim();
    let text = (!name.is_empty()).then(|| format!("Hello, {name}!"));
    let ready = Condition::new("Ready", text.is_some())
        .with_reason(if text.is_some() { "Greeted" } else { "NobodyToGreet" })
        .with_observed_generation(greeting.metadata.generation);
    // Our own write wakes us again. That pass changes nothing, and so sends nothing.
    writer
        .update_status(&greeting, |status| {
            status.text = text.clone();
            status.conditions.set(ready.clone(), &Time(Timestamp::now()));
        })
        .await?;
    Ok(Action::await_change())
}
