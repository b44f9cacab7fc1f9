//! A controller that records the generation it has seen comes to rest.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use k8s_openapi::jiff::Timestamp;
use kube::api::Patch;
use rstest::rstest;
use serde_json::json;
use statusguard::condition::Condition;
use statusguard_kube::{AdaptiveWriter, Route};

use super::meter::{Meter, create, in_namespace, serve, stored_status};

async fn reconcile(writer: &AdaptiveWriter<Meter>, meter: &Meter) -> Meter {
    let generation = meter.metadata.generation;
    let ready = Condition::new("Ready", true).with_observed_generation(generation);
    let written = writer.update_status(meter, |status| {
        status.observed_generation = generation;
        status.conditions.set(ready.clone(), &Time(Timestamp::now()));
    });
    written.await.unwrap()
}

#[rstest]
#[tokio::test]
async fn one_write_is_enough_for_each_spec(#[values(Route::Status, Route::Main)] route: Route) {
    let (_cluster, all) = serve(route).await;
    let api = in_namespace(&all, "default");
    let writer = AdaptiveWriter::new(api.clone()).keep_observed_generation_current();
    create(&api).await;
    let edit = async |size: u32| {
        let patch = Patch::Merge(json!({"spec": {"size": size}}));
        api.patch("demo", &Default::default(), &patch).await.unwrap()
    };
    for size in [1, 2] {
        let reported = reconcile(&writer, &edit(size).await).await;
        let (again, status) = (reconcile(&writer, &reported).await, stored_status(&api).await);
        assert_eq!(again.metadata.resource_version, reported.metadata.resource_version);
        let observed =
            [&status, &status["conditions"][0]].map(|s| s["observedGeneration"].as_i64());
        assert_eq!(observed, [again.metadata.generation; 2]);
    }

    // A spec that the controller has not seen is not passed off as observed.
    let (seen, unseen) = (edit(3).await, edit(4).await);
    let observed = reconcile(&writer, &seen).await.status.unwrap().observed_generation;
    assert!(observed < unseen.metadata.generation);
}
