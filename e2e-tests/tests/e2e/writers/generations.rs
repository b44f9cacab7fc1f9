//! A controller that records the generation it has seen comes to rest.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use k8s_openapi::jiff::Timestamp;
use kube::api::Patch;
use rstest::rstest;
use serde_json::json;
use statusguard::condition::Condition;
use statusguard_kube::{AdaptiveWriter, Route, StatusPatch, WriteError};

use super::gadget::json_patch;
use super::meter::{Meter, MeterStatus, create, in_namespace, serve, stored_status};

#[derive(Clone, Copy, Debug)]
enum Method {
    Update,
    Replace,
    MergePatch,
    JsonPatch,
}

async fn reconcile(
    writer: &AdaptiveWriter<Meter>,
    meter: &Meter,
    method: Method,
) -> Result<Meter, WriteError> {
    let generation = meter.metadata.generation;
    let ready = Condition::new("Ready", true).with_observed_generation(generation);
    let observe = |status: &mut MeterStatus| {
        status.observed_generation = generation;
        status.conditions.set(ready.clone(), &Time(Timestamp::now()));
    };
    let mut next = meter.clone();
    observe(next.status.get_or_insert_default());
    let whole = json!([{"op": "add", "path": "/status", "value": next.status}]);
    match method {
        Method::Update => writer.update_status(meter, observe).await,
        Method::Replace => writer.replace(&next).await,
        Method::MergePatch => {
            writer.patch(meter, &StatusPatch::Merge(json!({"status": next.status}))).await
        }
        Method::JsonPatch => writer.patch(meter, &json_patch(whole)).await,
    }
}

#[rstest]
#[tokio::test]
async fn one_write_is_enough_for_each_spec(#[values(Route::Status, Route::Main)] route: Route) {
    let (_cluster, all) = serve(route).await;
    let api = in_namespace(&all, "default");
    let writer = AdaptiveWriter::new(api.clone());
    let edit = async |size: u32| {
        let patch = Patch::Merge(json!({"spec": {"size": size}}));
        api.patch("demo", &Default::default(), &patch).await.unwrap()
    };
    for method in [Method::Update, Method::Replace, Method::MergePatch, Method::JsonPatch] {
        create(&api).await;
        for size in [1, 2] {
            let reported = reconcile(&writer, &edit(size).await, method).await.unwrap();
            let again = reconcile(&writer, &reported, method).await.unwrap();
            let versions = [&again, &reported].map(|meter| &meter.metadata.resource_version);
            assert_eq!(versions[0], versions[1], "{method:?}");
            let status = stored_status(&api).await;
            let observed =
                [&status, &status["conditions"][0]].map(|s| s["observedGeneration"].as_i64());
            assert_eq!(observed, [again.metadata.generation; 2], "{method:?}");
        }

        // A spec that the controller has not seen is not passed off as observed.
        let (seen, unseen) = (edit(3).await, edit(4).await);
        if let Err(error) = reconcile(&writer, &seen, method).await {
            assert_eq!(error.code(), Some(409));
        }
        let observed = stored_status(&api).await["observedGeneration"].as_i64();
        assert!(observed < unseen.metadata.generation, "{method:?}");
    }
}

#[tokio::test]
async fn a_write_that_the_server_prunes_away_raises_no_generation() {
    let (_cluster, all) = serve(Route::Main).await;
    let api = in_namespace(&all, "default");
    let writer = AdaptiveWriter::new(api.clone());
    let meter = reconcile(&writer, &create(&api).await, Method::Update).await.unwrap();
    let novel = StatusPatch::Merge(json!({"status": {"novel": true}}));
    assert!(matches!(writer.patch(&meter, &novel).await, Err(WriteError::NotKept { .. })));
    assert_eq!(api.get("demo").await.unwrap().metadata.generation, meter.metadata.generation);
}
